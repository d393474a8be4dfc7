// The DS format, for the local and the global data share, and the shapes of its instructions.

def GDS : Trait;  // it always goes to the global data share; others have a gds operand
def GWS : Trait;  // global wave sync

//===-- Formats --===//

// With `pair` the offset is two. With `sync` the data takes the place of the address.
class DSFields<bit pair, bit sync> : Format64 {
  bits<8> opcode;
  bits<1> gds;
  bits<16> offset;
  bits<8> offset0;
  bits<8> offset1;
  bits<8> addr;
  bits<10> data0;
  bits<10> data1;
  bits<10> vdst;
  let Inst{7-0} = !if(pair, offset0, offset{7-0});
  let Inst{15-8} = !if(pair, offset1, offset{15-8});
  let Inst{31-26} = 0b110110;
  let Inst{39-32} = !if(sync, data0{7-0}, addr);
  let Inst{47-40} = !if(sync, 0, data0{7-0});
  let Inst{55-48} = data1{7-0};
  let Inst{63-56} = vdst{7-0};
  let Ignored = !listconcat(["data0", "data1", "vdst"], !if(sync, []<string>, ["addr"]));
}

// gfx90a's AGPR bit belongs to the first data operand, and the others must agree with it.
class DSFieldsGFX90A<bit pair, bit sync, bit returns> : DSFields<pair, sync> {
  field bits<64> Overlay;
  field bits<64> Overlay2;
  let Inst{25-16} = {!if(returns, vdst{9}, data0{9}), opcode, gds};
  let Overlay{25} = !if(returns, data0{9}, ?);
  let Overlay2{25} = data1{9};
}

class DSSwitch<string name, string gfx90a> : FormatSwitch<
    (on GFX6, !cast<Format>(name # "_GFX6"), GFX8, !cast<Format>(name # "_GFX8"),
        GFX90A, !cast<Format>(name # gfx90a), GFX10, !cast<Format>(name # "_GFX6"))>;

multiclass DSFormats<bit pair = false, bit sync = false> {
  def _GFX6 : DSFields<pair, sync> { let Inst{25-16} = {opcode, gds, 0}; }
  def _GFX8 : DSFields<pair, sync> { let Inst{25-16} = {0, opcode, gds}; }
  def _GFX90A : DSFieldsGFX90A<pair, sync, false>;
  def _Returning_GFX90A : DSFieldsGFX90A<pair, sync, true>;
  def "" : DSSwitch<NAME, "_GFX90A">;
  def _Returning : DSSwitch<NAME, "_Returning_GFX90A">;
}

defm DS_Single : DSFormats;
defm DS_Pair : DSFormats<pair = true>;
defm DS_Sync : DSFormats<sync = true>;

//===-- Operands --===//

def DSOffset : Named<"offset", Immediate<16>>;
def DSOffset0 : Named<"offset0", Immediate<8>>;
def DSOffset1 : Named<"offset1", Immediate<8>>;
def DSGds : Flag<"gds"> { let When = AllOf<[HasGraphics, Before<GFX12>]>; }

def RefuseGds : Stage<[{
  if gds != 0:
    fail("the global data share (gds) is not modelled")
}]> { let OnlyWith = ["gds"]; }

//===-- Instructions --===//

class DSInstruction<dag opcodes, dag results, dag sources, string syntax>
    : LaneInstruction<results, sources> {
  let Format = !if(!empty(results), DS_Single, DS_Single_Returning);
  let Opcodes = opcodes;
  let Syntax = syntax;
  let Traits = [DS];
}

// The operands of an access to LDS, and what it does at each of its `Count` addresses.
class LdsShape<dag results, dag data, string syntax, list<Trait> traits> {
  dag Outs = results;
  dag Ins = !con((ins VReg_b32:$addr), data, (ins DSOffset:$offset, DSGds:$gds));
  string Syntax = syntax # " $offset $gds";
  list<Trait> Traits = traits;
  AnyFormat Format = !if(!empty(results), DS_Single, DS_Single_Returning);
  string Ties = "";
  int Count = 1;
  string Address = "addr + offset";
  Access Each = ?;
}

class LdsLoad<Transfer data>
    : LdsShape<(outs data.Registers:$vdst), (ins), "$vdst, $addr", [MayLoad]> {
  let Ins = !con((ins VReg_b32:$addr, DSOffset:$offset, DSGds:$gds),
                 !if(data.KeepsHalf, (ins Data_u32x1:$vdst_in), (ins)));
  let Ties = !if(data.KeepsHalf, "$vdst_in = $vdst", "");
  let Each = LoadAccess<data>;
}

class LdsStore<Transfer data>
    : LdsShape<(outs), (ins data.Registers:$data0), "$addr, $data0", [MayStore]> {
  let Each = StoreAccess<data, "data0">;
}

class LdsAtomic<ValueType type, string update, bit returns,
                AnyOperand data = DataOf<type>.Class, bit two = !ge(!find(update, "data1"), 0)>
    : LdsShape<!if(returns, (outs data:$vdst), (outs)),
               !if(two, (ins data:$data0, data:$data1), (ins data:$data0)),
               !if(returns, "$vdst, ", "") # "$addr, $data0" # !if(two, ", $data1", ""),
               AtomicTraits> {
  let Each = AtomicAccess<type, update, !if(returns, "vdst", "")>;
}

// The operand is in LDS too. The offset, or else the top of the address, says how far away.
class LdsFromLds<ValueType type, string update>
    : LdsShape<(outs), (ins), "$addr", [MayLoad, MayStore]> {
  let Address = "src2_addresses(addr, offset)[0]";
  let Each = AtomicAccess<type, update, first = "data0 = load(space, unit, src2_addresses(addr, offset)[1])\n  ">;
}

def LdsAddressing : Functions<[{
  def src2_addresses(addr, offset):
    if offset[15]:
      return addr[16:0], addr[16:0] + 4 * u32(sign_extend(addr >> 17, 15))
    return addr, addr + 4 * u32(sign_extend(offset, 15))
}]>;

// Two elements, each at its own offset, which counts `stride` elements at a time.
class LdsPair<ValueType type, int stride, bit loads, bit stores, list<Trait> traits,
              AnyOperand data = DataOf<type>.Class>
    : LdsShape<!if(loads, (outs DataOf<type, 2>.Class:$vdst), (outs)), (ins), "", traits> {
  let Ins = !con((ins VReg_b32:$addr), !if(stores, (ins data:$data0, data:$data1), (ins)),
                 (ins DSOffset0:$offset0, DSOffset1:$offset1, DSGds:$gds));
  let Syntax = !if(loads, "$vdst, ", "") # "$addr" # !if(stores, ", $data0, $data1", "")
               # " $offset0 $offset1 $gds";
  let Format = !if(loads, DS_Pair_Returning, DS_Pair);
  let Count = 2;
  let Address = "addr + [offset0, offset1][n] * " # !mul(stride, !div(type.Bits, 8));
}

class LdsLoad2<ValueType type, int stride> : LdsPair<type, stride, true, false, [MayLoad]> {
  let Each = Access<"vdst[n] = load(space, unit, address)", "vdst[n] = 0", !div(type.Bits, 8), (with type:$unit)>;
}
class LdsStore2<ValueType type, int stride> : LdsPair<type, stride, false, true, [MayStore]> {
  // With equal offsets there is only the first store.
  let Each = StoreAccess<Words<1>, "data0 if n == 0 or offset0 == offset1 else data1", !div(type.Bits, 8)>;
}
class LdsExchange2<ValueType type, int stride> : LdsPair<type, stride, true, true, AtomicTraits> {
  let Each = AtomicAccess<type, "[data0, data1][n]", "vdst[n]">;
}

// Before gfx9, M0 holds the size of LDS. Beyond it, a load gives zero and a store is dropped.
class LdsInstruction<LdsShape shape, dag opcodes, bit limited = false>
    : DSInstruction<opcodes, shape.Outs, shape.Ins, shape.Syntax> {
  let Format = shape.Format;
  let Ties = shape.Ties;
  let AlsoTraits = shape.Traits;
  let Uses = !if(limited, [M0, EXEC], [EXEC]);
  let Ambient = [MODE];
  let Before = [RefuseGds];
  let Parameters = !con((with shape.Count:$addresses, shape.Address:$place, limited:$is_limited),
                        shape.Each.Parameters);
  let Semantics = [{
    for n in range(addresses):
      address = place
      if not is_limited or GFX9 or address < M0: access(Local)
      else: miss()
  }];
}

// One instruction is two opcodes, as only the older reads M0. `name` is its mnemonic from gfx11.
multiclass Lds<LdsShape shape, dag opcodes, string name = ""> {
  let When = Before<GFX9> in
    def "" : LdsInstruction<shape, opcodes, true>;
  let When = GFX9, Mnemonic = !tolower(NAME) in
    def _gfx9 : LdsInstruction<shape, !if(!empty(name), opcodes,
                                          !con(opcodes, (ops GFX11, (renamed "ds_" # name))))>;
}
