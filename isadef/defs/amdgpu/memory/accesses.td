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
  int Bytes = !mul(UnitBytes, count);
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

// Compute runtimes put the hardware in its unaligned mode, but not every path honours that mode.
def AlignmentChecks : Functions<[{
  def check_alignment(address, size, is_free):
    if not is_free and u32(address) & size - 1 != 0:
      fail("the address is not aligned to the size of the access, as this processor needs")

  def check_global_alignment(address, size):
    if size > 1: check_alignment(address, min(u32(size), 4), GFX7)

  def check_private_alignment(address, size):
    if size > 1: check_alignment(address, min(u32(size), 4), GFX9)

  def check_local_alignment(address, size):
    if size > 1: check_alignment(address, u32(16 if size == 12 else size), GFX9)
    if size > 4: check_alignment(address, u32(4), CuMode or not LdsMisalignedBug)
}]>;

// One statement that reaches `size` bytes at `address` in some SPACE, and what happens instead out
// of range.
class Access<string statement, string missed = "pass", int size = 1> {
  defvar check = "_alignment(address, " # size # "); ";
  string InGlobal = "check_global" # check # !subst("SPACE", "Global", statement);
  string InLocal = "check_local" # check # !subst("SPACE", "Local", statement);
  string InPrivate = "check_private" # check # !subst("SPACE", "Private", statement);
  string Missed = missed;
}

class LoadAccess<Transfer data> : Access<"vdst = " # !subst("BEFORE", "vdst_in", data.Load),
                                         "vdst = " # !subst("BEFORE", "vdst_in", data.Zero),
                                         data.Bytes>;
class StoreAccess<Transfer data, string source, int size = data.Bytes>
    : Access<"store(SPACE, address, " # !subst("DATA", source, data.Stored) # ")",
             size = size>;
class LoadToLdsAccess<Transfer data>
    : Access<!subst("VALUE", data.Load, StoreLdsOfLane), !subst("VALUE", "u32(0)", StoreLdsOfLane),
             data.Bytes>;

//===-- Atomics --===//

// `update` is the new contents, given the `old`. These go to `result`, if there is one.
class AtomicAccess<ValueType type, string update, string result = ""> : Access<
    "check_alignment(address, u32(" # !div(type.Bits, 8) # "), False); "
        # !if(!empty(result), "", result # " = ")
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

  # A comparison flushes its inputs as MODE says, except in the caches of gfx90a and gfx942.
  def compared(x, is_local):
    return flush(x) if is_local or not GFX90A else x

  # What is stored is one of the two values, not flushed.
  def atomic_min(a, b, is_local):
    x, y = compared(a, is_local), compared(b, is_local)
    return unless_signalling(a if bits(min(x, y)) == bits(x) else b, a, b)

  def atomic_max(a, b, is_local):
    x, y = compared(a, is_local), compared(b, is_local)
    return unless_signalling(a if bits(max(x, y)) == bits(x) else b, a, b)

  def swap_if_equal(old, expected, new):
    if is_float(old):
      return flush(new) if flush(old) == flush(expected) else flush(old)
    else:
      return new if old == expected else old

  def memory_min(a, b):
    return atomic_min(a, b, False)

  def memory_max(a, b):
    return atomic_max(a, b, False)

  def sum_of_f16_pairs(a, b):
    low = as_f16(u16(a)) + as_f16(u16(b))
    high = as_f16(u16(a >> 16)) + as_f16(u16(b >> 16))
    return u32(bits(high)) << 16 | u32(bits(low))

  # Both halves, unless `keeps`. `exponent` is the mask of a half's exponent.
  def flushed_pair(x, exponent, keeps):
    low = x & 0xffff if x & exponent != 0 else x & 0x8000
    high = x & 0xffff0000 if x >> 16 & exponent != 0 else x & 0x80000000
    return x if keeps else high | low

  def sum_of_bf16_pairs(a, b):
    low = bf16(as_f32(a << 16) + as_f32(b << 16))
    high = bf16(as_f32(a & 0xffff0000) + as_f32(b & 0xffff0000))
    return u32(bits(high)) << 16 | u32(bits(low))
}]>;
