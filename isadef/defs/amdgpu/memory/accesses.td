// What an access does, apart from how it finds its address.
//
// A body is put together from the two. Words in capitals are blanks that the other part fills in.

def Atomic : Trait;
def LdsDma : Trait;  // it moves data between memory and LDS, through no register

defvar AtomicTraits = [MayLoad, MayStore, Atomic];

//===-- Registers that hold data --===//

// From gfx90a on they may be AGPRs. One bit says so for all of an instruction's data.
class DataOperand<ValueType type> : RegisterOperand<
    !cast<RegisterClass>("AV_" # !mul(type.Bits, type.Elements)), type>;

foreach type = [u32, i32, f32, u64, i64, f64] in {
  def Data_ # type # x1 : DataOperand<type>;
  def Data_ # type # x2 : DataOperand<Vector<type, 2>>;
}
foreach n = [3, 4, 5] in
  def Data_u32x # n : DataOperand<Dwords<n>>;

class DataOf<ValueType type, int count = 1> {
  AnyOperand Class = !cast<AnyOperand>("Data_" # !cast<string>(type) # "x" # count);
}

//===-- Loads and stores --===//

// How memory maps to registers. Loaded is the register, given the VALUE in memory and what it held
// BEFORE; Stored is the reverse, given the register's DATA.
class Transfer<ValueType unit, int count, string loaded, string stored> {
  string Unit = !cast<string>(unit);
  int UnitBytes = !div(unit.Bits, 8);
  int Count = count;
  AnyOperand Registers = DataOf<u32, count>.Class;
  string Loaded = loaded;
  string Stored = stored;
  string Zero = !if(!eq(count, 1), !subst("VALUE", Unit # "(0)", loaded),
                    "[" # !interleave(!listsplat("0", count), ", ") # "]");
  bit KeepsHalf = !ge(!find(loaded, "BEFORE"), 0);
  string Load = !subst("VALUE", "load(SPACE, " # !if(!eq(count, 1), Unit, "vdst") # ", address)",
                       loaded);
}

class Words<int count> : Transfer<u32, count, "VALUE", "DATA">;
class Narrow<ValueType unit>
    : Transfer<unit, 1, "u32(i32(VALUE))", !cast<string>(unit) # "(DATA)">;
class LowHalf<ValueType unit>
    : Transfer<unit, 1, "other_half(BEFORE, 0xffff0000) | u32(i32(VALUE)) & 0xffff", "">;
class HighHalf<ValueType unit>
    : Transfer<unit, 1, "other_half(BEFORE, 0xffff) | u32(i32(VALUE)) << 16",
               !cast<string>(unit) # "(DATA >> 16)">;

def HalfLoads : Functions<[{
  def other_half(before, mask):
    # A register with error correction can only be written whole.
    return u32(0) if SramEcc else before & mask
}]>;

// Where a lane's dword goes when a load writes to LDS, and where the addtid forms look.
defvar LdsOfLane = "M0[15:0] + u32(offset) + 4 * u32(lane)";
defvar StoreLdsOfLane = !strconcat("store(Local, ", LdsOfLane, ", VALUE)");

// One statement that reaches `address` in some SPACE, and what happens instead out of range.
class Access<string statement, string missed = "pass"> {
  string InGlobal = !subst("SPACE", "Global", statement);
  string InLocal = !subst("SPACE", "Local", statement);
  string InPrivate = !subst("SPACE", "Private", statement);
  string Missed = missed;
}

class LoadAccess<Transfer data> : Access<"vdst = " # !subst("BEFORE", "vdst_in", data.Load),
                                         "vdst = " # !subst("BEFORE", "vdst_in", data.Zero)>;
class StoreAccess<Transfer data, string source>
    : Access<"store(SPACE, address, " # !subst("DATA", source, data.Stored) # ")">;
class LoadToLdsAccess<Transfer data>
    : Access<!subst("VALUE", data.Load, StoreLdsOfLane), !subst("VALUE", "u32(0)", StoreLdsOfLane)>;

//===-- Atomics --===//

// `update` is the new contents, given the `old`. These go to `result`, if there is one.
class AtomicAccess<ValueType type, string update, string result = ""> : Access<
    !if(!empty(result), "", result # " = ")
        # "atomic(SPACE, " # !cast<string>(type) # ", address, lambda old: " # update # ")",
    !if(!empty(result), "pass", result # " = " # !cast<string>(type) # "(0)")>;

def AtomicUpdates : Functions<[{
  def count_up(old, limit):
    return like(old, 0) if old >= limit else old + 1

  def count_down(old, limit):
    return limit if old == 0 or old > limit else old - 1

  def memory_sum(a, b):
    # Memory does not see MODE. gfx90a always flushes f32 denormals, and later processors never do.
    if GFX940 or GFX11:
      return a + b
    return without_denormals(without_denormals(a) + without_denormals(b))

  def memory_min(a, b):
    return unless_signalling(min(a, b), a, b)

  def memory_max(a, b):
    return unless_signalling(max(a, b), a, b)

  def sum_of_f16_pairs(a, b):
    low = as_f16(u16(a)) + as_f16(u16(b))
    high = as_f16(u16(a >> 16)) + as_f16(u16(b >> 16))
    return u32(bits(high)) << 16 | u32(bits(low))

  def sum_of_bf16_pairs(a, b):
    low = bf16(as_f32(a << 16) + as_f32(b << 16))
    high = bf16(as_f32(a & 0xffff0000) + as_f32(b & 0xffff0000))
    return u32(bits(high)) << 16 | u32(bits(low))
}]>;
