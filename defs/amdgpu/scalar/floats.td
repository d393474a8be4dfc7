// Scalar floating point, which came with gfx11.5.

let When = GFX11_5, Uses = [MODE] in {
  class ScalarFloat1<int number, ValueType result, ValueType source, string value>
      : SOP1Op<(ops number), result, source, "sdst = " # value>;
  class ScalarFloat2<int number, ValueType type, string value>
      : SOP2Op<(ops number), type, "sdst = " # value>;
  class ScalarFloatTest<int number, ValueType type, string condition>
      : SOPCOp<(ops number), type, condition>;
}

multiclass ScalarRounding<int single, int half, string function> {
  def _F32 : ScalarFloat1<single, f32, f32, function # "(src0)">;
  def _F16 : ScalarFloat1<half, f16, f16, function # "(src0)">;
}
defm S_CEIL  : ScalarRounding<0x60, 0x6b, "ceil">;
defm S_FLOOR : ScalarRounding<0x61, 0x6c, "floor">;
defm S_TRUNC : ScalarRounding<0x62, 0x6d, "trunc">;
defm S_RNDNE : ScalarRounding<0x63, 0x6e, "rint">;

def S_CVT_F32_I32    : ScalarFloat1<0x64, f32, i32, "f32(src0)">;
def S_CVT_F32_U32    : ScalarFloat1<0x65, f32, u32, "f32(src0)">;
def S_CVT_I32_F32    : ScalarFloat1<0x66, i32, f32, "i32(src0)">;
def S_CVT_U32_F32    : ScalarFloat1<0x67, u32, f32, "u32(src0)">;
def S_CVT_F16_F32    : ScalarFloat1<0x68, f16, f32, "f16(src0)">;
def S_CVT_F32_F16    : ScalarFloat1<0x69, f32, u32, "f32(as_f16(u16(src0)))">;
def S_CVT_HI_F32_F16 : ScalarFloat1<0x6a, f32, u32, "f32(as_f16(u16(src0 >> 16)))">;

multiclass ScalarFloatArithmetic<int single, int half, string value> {
  def _F32 : ScalarFloat2<single, f32, value>;
  def _F16 : ScalarFloat2<half, f16, value>;
}
defm S_SUB : ScalarFloatArithmetic<0x41, 0x4a, "src0 - src1">;
let AlsoTraits = [Commutable] in {
  defm S_ADD : ScalarFloatArithmetic<0x40, 0x49, "src0 + src1">;
  defm S_MIN : ScalarFloatArithmetic<0x42, 0x4b, "min(src0, src1)">;
  defm S_MAX : ScalarFloatArithmetic<0x43, 0x4c, "max(src0, src1)">;
  defm S_MUL : ScalarFloatArithmetic<0x44, 0x4d, "src0 * src1">;
}

let Ins = (ins SSrc_f32:$src0, SSrc_f32:$src1, KImm_f32:$imm) in
  def S_FMAAK_F32 : ScalarFloat2<0x45, f32, "fma(src0, src1, imm)">;
let Ins = (ins SSrc_f32:$src0, KImm_f32:$imm, SSrc_f32:$src1) in
  def S_FMAMK_F32 : ScalarFloat2<0x46, f32, "fma(src0, imm, src1)">;
let Ties = "$src2 = $sdst" in {
  let Ins = (ins SSrc_f32:$src0, SSrc_f32:$src1, SDst_f32:$src2) in
    def S_FMAC_F32 : ScalarFloat2<0x47, f32, "fma(src0, src1, src2)">;
  let Ins = (ins SSrc_f16:$src0, SSrc_f16:$src1, SDst_f16:$src2) in
    def S_FMAC_F16 : ScalarFloat2<0x4e, f16, "fma(src0, src1, src2)">;
}

let Outs = (outs SDst_b32:$sdst) in
  def S_CVT_PK_RTZ_F16_F32 : ScalarFloat2<0x48, f32, ""> { let Semantics = ""; }

multiclass ScalarFloatCompare<int number, string condition> {
  def _F32 : ScalarFloatTest<!add(0x40, number), f32, condition>;
  def _F16 : ScalarFloatTest<!add(0x50, number), f16, condition>;
}
defm S_CMP_LT  : ScalarFloatCompare<1, "src0 < src1">;
defm S_CMP_EQ  : ScalarFloatCompare<2, "src0 == src1">;
defm S_CMP_LE  : ScalarFloatCompare<3, "src0 <= src1">;
defm S_CMP_GT  : ScalarFloatCompare<4, "src0 > src1">;
defm S_CMP_LG  : ScalarFloatCompare<5, "src0 < src1 or src0 > src1">;
defm S_CMP_GE  : ScalarFloatCompare<6, "src0 >= src1">;
defm S_CMP_O   : ScalarFloatCompare<7, "not (is_nan(src0) or is_nan(src1))">;
defm S_CMP_U   : ScalarFloatCompare<8, "is_nan(src0) or is_nan(src1)">;
defm S_CMP_NGE : ScalarFloatCompare<9, "not src0 >= src1">;
defm S_CMP_NLG : ScalarFloatCompare<10, "not (src0 < src1 or src0 > src1)">;
defm S_CMP_NGT : ScalarFloatCompare<11, "not src0 > src1">;
defm S_CMP_NLE : ScalarFloatCompare<12, "not src0 <= src1">;
defm S_CMP_NEQ : ScalarFloatCompare<13, "src0 != src1">;
defm S_CMP_NLT : ScalarFloatCompare<14, "not src0 < src1">;
