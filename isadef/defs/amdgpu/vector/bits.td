// Logic, shifts and bit fields.

let AlsoTraits = [Commutable] in {
  defm V_AND_B32  : VOP2<Binary<B32>, (ops GFX6, 0x1b, GFX8, 0x13, GFX10, 0x1b, GFX12, 0x1b), "vdst = src0 & src1">;
  defm V_OR_B32   : VOP2<Binary<B32>, (ops GFX6, 0x1c, GFX8, 0x14, GFX10, 0x1c, GFX12, 0x1c), "vdst = src0 | src1">;
  defm V_XOR_B32  : VOP2<Binary<B32>, (ops GFX6, 0x1d, GFX8, 0x15, GFX10, 0x1d, GFX12, 0x1d), "vdst = src0 ^ src1">;
  defm V_XNOR_B32 : VOP2<Binary<B32>, (ops HasFmacF32, 0x3d, GFX10, 0x1e, GFX12, 0x1e), "vdst = ~(src0 ^ src1)">;
  defm V_AND_B16  : VOP3<Binary<B16>, (ops GFX11, 0x362, GFX12, 0x362), "vdst = src0 & src1">;
  defm V_OR_B16   : VOP3<Binary<B16>, (ops GFX11, 0x363, GFX12, 0x363), "vdst = src0 | src1">;
  defm V_XOR_B16  : VOP3<Binary<B16>, (ops GFX11, 0x364, GFX12, 0x364), "vdst = src0 ^ src1">;
}
defm V_NOT_B32 : VOP1<Unary<B32>, (ops GFX6, 0x37, GFX8, 0x2b, GFX10, 0x37, GFX12, 0x37), "vdst = ~src0">;
defm V_NOT_B16 : VOP1<Unary<B16>, (ops GFX11, 0x69, GFX12, 0x69), "vdst = ~src0">;

defm V_OR3_B32     : VOP3<Ternary<B32>, (ops GFX9, 0x202, GFX10, 0x372, GFX11, 0x258, GFX12, 0x258), "vdst = src0 | src1 | src2">;
defm V_XOR3_B32    : VOP3<Ternary<B32>, (ops GFX10, 0x178, GFX11, 0x240, GFX12, 0x240), "vdst = src0 ^ src1 ^ src2">;
defm V_AND_OR_B32  : VOP3<Ternary<B32>, (ops GFX9, 0x201, GFX10, 0x371, GFX11, 0x257, GFX12, 0x257), "vdst = src0 & src1 | src2">;
defm V_LSHL_OR_B32 : VOP3<Ternary<B32>, (ops GFX9, 0x200, GFX10, 0x36f, GFX11, 0x256, GFX12, 0x256), "vdst = src0 << src1 | src2">;

// Any function of three bits. Its truth table lies where the modifiers of floats would.
def TruthTableBits : Immediate<8> { let Hex = true; let Decimal = [0, 10]; }
def TruthTable : Named<"bitop3", TruthTableBits>;
def VOP3_TruthTable : Format64, VectorFields {
  bits<8> bitop3;  bits<4> op_sel;
  let Inst{63-32} = {bitop3{2-0}, bitop3{7-6}, src2{8-0}, src1{8-0}, src0{8-0}};
  let Inst{31-0} = {0b110100, opcode, 0, op_sel, bitop3{5-3}, vdst{7-0}};
}
class TruthTableSource<ValueType type> : SourceOperand<VS_32, type, InlineConstants> {
  let MirModifiers = !eq(type.Bits, 16);
}

class ByTruthTable<VectorType type, dag selects, dag opcodes>
    : LongOnly<(outs Typed<"VReg", type.Type>.Class:$vdst), (ins), (ins), (ins), opcodes, [{
  result = like(src0, 0)
  for row in range(8):
    if bitop3[row]:
      result |= (src0 if row & 4 else ~src0) & (src1 if row & 2 else ~src1) & (src2 if row & 1 else ~src2)
  vdst = result
}]> {
  defvar source = TruthTableSource<type.Type>;
  let Format = VOP3_TruthTable;
  let Ins = !con((ins source:$src0, source:$src1, source:$src2, TruthTable:$bitop3), selects);
  let Syntax = "$vdst, $src0, $src1, $src2 $bitop3" # !if(!empty(selects), "", " $op_sel");
}
def V_BITOP3_B32_e64 : ByTruthTable<B32, (ins), (ops GFX950, 0x234)>;
let Before = [IndexRegisters, SelectSourceHalves], After = [SelectResultHalf] in
  def V_BITOP3_B16_e64 : ByTruthTable<B16, (ins OpSel3:$op_sel), (ops GFX950, 0x233)>;

//===-- Shifts --===//

defm V_LSHL_B32 : VOP2<Binary<B32>, (ops GFX6, 0x19, GFX8, dropped), "vdst = src0 << src1", Plain>;
defm V_LSHR_B32 : VOP2<Binary<B32>, (ops GFX6, 0x15, GFX8, dropped), "vdst = src0 >> src1", Plain>;
defm V_ASHR_I32 : VOP2<Binary<I32>, (ops GFX6, 0x17, GFX8, dropped), "vdst = src0 >> src1", Plain>;
defm V_LSHL_B64 : VOP3<Op<B64, [B64, B32]>, (ops GFX6, 0x161, GFX8, dropped), "vdst = src0 << src1">;
defm V_LSHR_B64 : VOP3<Op<B64, [B64, B32]>, (ops GFX6, 0x162, GFX8, dropped), "vdst = src0 >> src1">;
defm V_ASHR_I64 : VOP3<Op<I64, [I64, B32]>, (ops GFX6, 0x163, GFX8, dropped), "vdst = src0 >> src1">;

// The amount comes first in these, where it can be a constant in the short encoding.
defvar Left = "vdst = src1 << src0";
defvar Right = "vdst = src1 >> src0";
let AlsoConstraints = [NoLdsDirect] in {
  defm V_LSHLREV_B32 : VOP2<Binary<B32>, (ops GFX6, 0x1a, GFX8, 0x12, GFX10, 0x1a, GFX11, 0x18, GFX12, 0x18), Left>;
  defm V_LSHRREV_B32 : VOP2<Binary<B32>, (ops GFX6, 0x16, GFX8, 0x10, GFX10, 0x16, GFX11, 0x19, GFX12, 0x19), Right>;
  defm V_ASHRREV_I32 : VOP2<Binary<I32>, (ops GFX6, 0x18, GFX8, 0x11, GFX10, 0x18, GFX11, 0x1a, GFX12, 0x1a), Right>;

  defm V_LSHLREV_B16 : VOP2<Binary<B16>, (ops GFX8, 0x2a, GFX10, dropped), Left, UntilGFX9>;
  defm V_LSHRREV_B16 : VOP2<Binary<B16>, (ops GFX8, 0x2b, GFX10, dropped), Right, UntilGFX9>;
  defm V_ASHRREV_I16 : VOP2<Binary<I16>, (ops GFX8, 0x2c, GFX10, dropped), Right, UntilGFX9>;
  defm V_LSHLREV_B16_opsel : VOP3<ShortBinary<B16>, (ops GFX10, 0x314, GFX11, 0x338, GFX12, 0x338), Left>;
  defm V_LSHRREV_B16_opsel : VOP3<ShortBinary<B16>, (ops GFX10, 0x307, GFX11, 0x339, GFX12, 0x339), Right>;
  defm V_ASHRREV_I16_opsel : VOP3<ShortBinary<I16>, (ops GFX10, 0x308, GFX11, 0x33a, GFX12, 0x33a), Right>;
}
let Constraints = [NarrowConstantBus, OneLiteral, NoLdsDirect] in {
  defm V_LSHLREV_B64 : VOP3<Op<B64, [B32, B64]>, (ops GFX8, 0x28f, GFX10, 0x2ff, GFX11, 0x33c), Left>;
  defm V_LSHLREV_B64_pseudo : VOP2<Op<B64, [B32, B64]>, (ops GFX12, 0x1f), Left>;
  defm V_LSHRREV_B64 : VOP3<Op<B64, [B32, B64]>, (ops GFX8, 0x290, GFX10, 0x300, GFX11, 0x33d, GFX12, 0x33d), Right>;
  defm V_ASHRREV_I64 : VOP3<Op<I64, [B32, I64]>, (ops GFX8, 0x291, GFX10, 0x301, GFX11, 0x33e, GFX12, 0x33e), Right>;
}

def Funnel : WithOpSel<B32, [B32, B32, B32OrHalf]> { let HasClamp = true; }
def FunnelShifts : Functions<[{
  def funnel(high, low, amount, unit):
    if defined(op_sel) and width(amount) == 32:
      if op_sel[2]: amount >>= 16
    return u32((u64(high) << 32 | u64(low)) >> (amount * unit & 31))
}]>;
defvar AlignBit = "vdst = funnel(src0, src1, src2, 1)";
defvar AlignByte = "vdst = funnel(src0, src1, src2, 8)";
defm V_ALIGNBIT_B32        : VOP3<Ternary<B32>, (ops GFX6, 0x14e, GFX8, 0x1ce, GFX9, dropped), AlignBit, Plain>;
defm V_ALIGNBYTE_B32       : VOP3<Ternary<B32>, (ops GFX6, 0x14f, GFX8, 0x1cf, GFX9, dropped), AlignByte, Plain>;
defm V_ALIGNBIT_B32_opsel  : VOP3<Funnel, (ops GFX9, 0x1ce, GFX10, 0x14e, GFX11, 0x216, GFX12, 0x216), AlignBit>;
defm V_ALIGNBYTE_B32_opsel : VOP3<Funnel, (ops GFX9, 0x1cf, GFX10, 0x14f, GFX11, 0x217, GFX12, 0x217), AlignByte>;

//===-- Fields --===//

defm V_BFE_U32 : VOP3<Ternary<B32>, (ops GFX6, 0x148, GFX8, 0x1c8, GFX10, 0x148, GFX11, 0x210, GFX12, 0x210),
                      "vdst = src0 >> src1 & (u32(1) << src2) - 1">;
defm V_BFE_I32 : VOP3<Op<I32, [I32, B32, B32]>, (ops GFX6, 0x149, GFX8, 0x1c9, GFX10, 0x149, GFX11, 0x211, GFX12, 0x211),
                      "vdst = src0 >> src1 << 32 - src2 >> 32 - src2 if src2 & 31 != 0 else 0">;
defm V_BFI_B32 : VOP3<Ternary<B32>, (ops GFX6, 0x14a, GFX8, 0x1ca, GFX10, 0x14a, GFX11, 0x212, GFX12, 0x212),
                      "vdst = src0 & src1 | ~src0 & src2">;
defm V_BFM_B32 : VOP2Or3<Binary<B32>, (ops GFX6, 0x1e, GFX8, dropped), (ops GFX8, 0x293, GFX10, 0x363, GFX11, 0x31d, GFX12, 0x31d),
                         "vdst = (u32(1) << src0) - 1 << src1">;

// Each byte of src2 picks a byte of {src0, src1}, or the sign of one of its words, or 0, or 0xff.
defm V_PERM_B32 : VOP3<Ternary<B32>, (ops GFX8, 0x1ed, GFX10, 0x344, GFX11, 0x244, GFX12, 0x244), [{
  both, result = u64(src0) << 32 | u64(src1), u32(0)
  for place in range(0, 32, 8):
    select = src2 >> place & 0xff
    if select < 8: byte = u32(both >> select * 8) & 0xff
    elif select < 12: byte = u32(both[(select & 3) * 16 + 15]) * 0xff
    else: byte = u32(select > 12) * 0xff
    result |= byte << place
  vdst = result
}]>;

//===-- Counting --===//

defm V_BFREV_B32 : VOP1<Unary<B32>, (ops GFX6, 0x38, GFX8, 0x2c, GFX10, 0x38, GFX12, 0x38), "vdst = bitreverse(src0)">;
defm V_BCNT_U32_B32 : VOP2Or3<Binary<B32>, (ops GFX6, 0x22, GFX8, dropped), (ops GFX8, 0x28b, GFX10, 0x364, GFX11, 0x31e, GFX12, 0x31e),
                              "vdst = popcount(src0) + src1">;
defm V_FFBH_U32 : VOP1<Unary<B32>, (ops GFX6, 0x39, GFX8, 0x2d, GFX10, 0x39, GFX11, (renamed "v_clz_i32_u32"), GFX12, 0x39),
                       "vdst = clz(src0) if src0 != 0 else 0xffffffff">;
defm V_FFBL_B32 : VOP1<Unary<B32>, (ops GFX6, 0x3a, GFX8, 0x2e, GFX10, 0x3a, GFX11, (renamed "v_ctz_i32_b32"), GFX12, 0x3a),
                       "vdst = ctz(src0) if src0 != 0 else 0xffffffff">;
defm V_FFBH_I32 : VOP1<Op<B32, [I32]>, (ops GFX6, 0x3b, GFX8, 0x2f, GFX10, 0x3b, GFX11, (renamed "v_cls_i32"), GFX12, 0x3b), [{
  unlike_sign = u32(src0 ^ src0 >> 31)
  vdst = clz(unlike_sign) if unlike_sign != 0 else 0xffffffff
}]>;
