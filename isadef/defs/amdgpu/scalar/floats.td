// Scalar floating point, which came with gfx11.5. A 16-bit result clears its register's high half.

def ScalarFloats : Functions<[{
  def scalar_fma(a, b, c):
    return flush_result(float_fma(flush(a), flush(b), flush(c)))

  # The assembler matches these sources to the inline constants as 32 bits, but the hardware gives
  # an inline float in the width that the instruction works in.
  def scalar_half(source):
    is_inline = not is_register(source) and not is_literal(source)
    if is_inline and abs(as_i32(source.raw)) > 64: return f16(as_f32(source.raw))
    return as_f16(u16(source))
}]>;

let When = GFX11_5, Uses = [MODE] in {
  class ScalarFloat1<int number, ValueType result, ValueType source, string value>
      : SOP1Op<(ops number, GFX12, number), result, source, "sdst = " # value>;
  class ScalarFloat2<int number, ValueType type, string value, ValueType source = type>
      : SOP2Op<(ops number, GFX12, number), type, "sdst = " # value, source>;
  class ScalarFloatTest<int number, AnyOperand source, string operands, string condition>
      : SOPCOp<(ops number, GFX12, number), f32, ""> {
    let Ins = (ins source:$src0, source:$src1);
    let Semantics = "a, b = " # operands # "\nSCC = " # condition;
  }
}

//===-- Rounding and conversions --===//

multiclass ScalarRounding<int single, int half, string function> {
  def _F32 : ScalarFloat1<single, f32, f32, function # "(flush(src0))">;
  def _F16 : ScalarFloat1<half, f16, u32, function # "(flush(scalar_half(src0)))">;
}
defm S_CEIL  : ScalarRounding<0x60, 0x6b, "ceil">;
defm S_FLOOR : ScalarRounding<0x61, 0x6c, "floor">;
defm S_TRUNC : ScalarRounding<0x62, 0x6d, "trunc">;
defm S_RNDNE : ScalarRounding<0x63, 0x6e, "rint">;

def S_CVT_F32_I32    : ScalarFloat1<0x64, f32, i32, "float_like(f32, src0)">;
def S_CVT_F32_U32    : ScalarFloat1<0x65, f32, u32, "float_like(f32, src0)">;
def S_CVT_I32_F32    : ScalarFloat1<0x66, i32, f32, "i32(src0)">;
def S_CVT_U32_F32    : ScalarFloat1<0x67, u32, f32, "u32(src0)">;
def S_CVT_F16_F32    : ScalarFloat1<0x68, f16, f32, "flush_result(float_like(f16, flush(src0)))">;
def S_CVT_F32_F16    : ScalarFloat1<0x69, f32, u32, "f32(flush(scalar_half(src0)))">;
def S_CVT_HI_F32_F16 : ScalarFloat1<0x6a, f32, u32, "f32(flush(as_f16(u16(src0 >> 16))))">;

def S_CVT_PK_RTZ_F16_F32 : ScalarFloat2<0x48, u32, "", f32> {
  let Semantics = [{
    low = flush_result(half_toward_zero(flush(src0)))
    high = flush_result(half_toward_zero(flush(src1)))
    sdst = u32(bits(high)) << 16 | u32(bits(low))
  }];
}

//===-- Arithmetic --===//

multiclass ScalarFloatArithmetic<int single, int half, string value> {
  def _F32 : ScalarFloat2<single, f32, value>;
  def _F16 : ScalarFloat2<half, f16, value>;
}
multiclass ScalarChoice<string which, int single, int half, int strictSingle, int strictHalf> {
  foreach type = [f32, f16] in {
    defvar number = !if(!eq(type, f32), single, half);
    let Opcodes = (ops number, GFX12, number, (renamed "s_" # which # "_num_f" # type.Bits)) in
      def _F # type.Bits : ScalarFloat2<number, type, "flush_result(float_" # which # "(flush(src0), flush(src1)))">;
  }
  let When = GFX12 in
    defm IMUM : ScalarFloatArithmetic<strictSingle, strictHalf,
                                      "flush_result(float_" # which # "imum(flush(src0), flush(src1)))">;
}
defm S_SUB : ScalarFloatArithmetic<0x41, 0x4a, "flush_result(float_sub(flush(src0), flush(src1)))">;
let AlsoTraits = [Commutable] in {
  defm S_ADD : ScalarFloatArithmetic<0x40, 0x49, "flush_result(float_add(flush(src0), flush(src1)))">;
  defm S_MUL : ScalarFloatArithmetic<0x44, 0x4d, "flush_result(float_mul(flush(src0), flush(src1)))">;
  defm S_MIN : ScalarChoice<"min", 0x42, 0x4b, 0x4f, 0x51>;
  defm S_MAX : ScalarChoice<"max", 0x43, 0x4c, 0x50, 0x52>;
}

let Ins = (ins SSrc_f32:$src0, SSrc_f32:$src1, KImm_f32:$imm) in
  def S_FMAAK_F32 : ScalarFloat2<0x45, f32, "scalar_fma(src0, src1, imm)">;
let Ins = (ins SSrc_f32:$src0, KImm_f32:$imm, SSrc_f32:$src1) in
  def S_FMAMK_F32 : ScalarFloat2<0x46, f32, "scalar_fma(src0, imm, src1)">;
let Ties = "$src2 = $sdst" in {
  let Ins = (ins SSrc_f32:$src0, SSrc_f32:$src1, SDst_f32:$src2) in
    def S_FMAC_F32 : ScalarFloat2<0x47, f32, "scalar_fma(src0, src1, src2)">;
  let Ins = (ins SSrc_f16:$src0, SSrc_f16:$src1, SDst_f16:$src2) in
    def S_FMAC_F16 : ScalarFloat2<0x4e, f16, "scalar_fma(src0, src1, src2)">;
}

//===-- Comparisons --===//

def SSrc_compared_f16 : SourceOperand<SS_32, u32, AnyConstant> { let Numbers = ShortNumbers; }

multiclass ScalarFloatCompare<int number, string condition> {
  def _F32 : ScalarFloatTest<!add(0x40, number), SSrc_f32, "flush(src0), flush(src1)", condition>;
  def _F16 : ScalarFloatTest<!add(0x50, number), SSrc_compared_f16,
                             "flush(scalar_half(src0)), flush(scalar_half(src1))", condition>;
}
defm S_CMP_LT  : ScalarFloatCompare<1, "a < b">;
defm S_CMP_EQ  : ScalarFloatCompare<2, "a == b">;
defm S_CMP_LE  : ScalarFloatCompare<3, "a <= b">;
defm S_CMP_GT  : ScalarFloatCompare<4, "a > b">;
defm S_CMP_LG  : ScalarFloatCompare<5, "a < b or a > b">;
defm S_CMP_GE  : ScalarFloatCompare<6, "a >= b">;
defm S_CMP_O   : ScalarFloatCompare<7, "not (is_nan(a) or is_nan(b))">;
defm S_CMP_U   : ScalarFloatCompare<8, "is_nan(a) or is_nan(b)">;
defm S_CMP_NGE : ScalarFloatCompare<9, "not a >= b">;
defm S_CMP_NLG : ScalarFloatCompare<10, "not (a < b or a > b)">;
defm S_CMP_NGT : ScalarFloatCompare<11, "not a > b">;
defm S_CMP_NLE : ScalarFloatCompare<12, "not a <= b">;
defm S_CMP_NEQ : ScalarFloatCompare<13, "a != b">;
defm S_CMP_NLT : ScalarFloatCompare<14, "not a < b">;
