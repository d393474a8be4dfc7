// gfx950's matrix products of small floats. cbsz gives A's format and blgp B's: fp8, bf8, fp6, bf6 or
// fp4. Each block of 32 elements along K may have a scale, which is a byte in that block's lane.

def SmallFactors : Functions<[{
  # The block that belongs to this lane. Bytes come in two runs of 16, and all lanes' first runs
  # come before the second.
  def own_block(words, size):
    if len(words) < 8: return words
    block = [u32(0) for n in range(8)]
    for n in range(8):
      start = (lane // size * 2 + n // 4) * size
      holder = start % 64 + lane % size
      block[n] = words[n % 4].at(holder) if start < 64 else words[4 + n % 4].at(holder)
    return block

  def small_element(words, k, format):
    code = field_at(words, k, len(words))
    if len(words) == 4: return small_float_value(code, 2, 1)
    elif len(words) == 6: return small_float_value(code, 2, 3) if format == 2 else small_float_value(code, 3, 2)
    else: return fp8_value(code) if format == 0 else bf8_value(code)

  def small_factor(words, size, format, exponent):
    if format > 4: fail("cbsz and blgp name a format that does not exist")
    block = own_block(words, size)
    return [f64(small_element(block, k, format)) * scale_value(exponent) for k in range(32)]

  def scale_byte(scales, n):
    return scales >> (u32(op_sel_hi[n]) * 16 + u32(op_sel[n]) * 8) & 0xff
}]>;

defvar SmallProduct = [{
  a_run = small_factor(src0, size, cbsz, scale_byte(scale_src0, 0) if defined(scale_src0) else u32(127))
  b_run = small_factor(src1, size, blgp, scale_byte(scale_src1, 1) if defined(scale_src1) else u32(127))
  for item in range(len(vdst)):
    row, total = matrix_row(item, size, False), f64(src2[item])
    for first in range(0, 64, size):
      for k in range(32):
        total += a_run[k].at(first + row) * b_run[k].at(first + lane % size)
    vdst[item] = f32(total)
}];

//===-- Encoding --===//

// The scales are the operands of v_mfma_ld_scale_b32, which comes first. abid says that it is there.
def VOP3P_MAI_Scaled : Format {
  bits<7> opcode;  bits<10> vdst;  bits<10> src0;  bits<10> src1;  bits<9> src2;  bits<3> cbsz;  bits<3> blgp;
  bits<9> scale_src0;  bits<9> scale_src1;  bits<2> op_sel;  bits<2> op_sel_hi;
  bits<2> third_selects;  bits<9> unused;
  field bits<128> Inst;
  let Inst{31-0} = {0b110100111, 0b0101100, 0, third_selects, op_sel, 0b00000000000};
  let Inst{63-32} = {0b000, op_sel_hi, unused, scale_src1, scale_src0};
  let Inst{95-64} = {0b110100111, opcode, vdst{9}, 0b0001, cbsz, vdst{7-0}};
  let Inst{127-96} = {blgp, src1{9}, src0{9}, src2, src1{8-0}, src0{8-0}};
  let Ignored = ["third_selects", "unused"];
}

def ScaleBytes : NumberList<[0, 1, 2]> {  // the third means nothing
  let Longest = 4;
  let Cleared = 4;
  let DecodesCleared = false;
}
def ScaleSelect : Named<"op_sel", ScaleBytes>;
def ScaleSelectHigh : Named<"op_sel_hi", ScaleBytes> { let AlwaysPrint = true; }

// A factor takes a register for each bit of an element. Formats beyond the fifth assemble as bytes do.
class FormatsFrom<int first, int last> : Immediate<3> { let Min = first; let Max = last; }
def ByteFormats : Enum<[Symbol<"5", 5>, Symbol<"6", 6>, Symbol<"7", 7>]> { let Otherwise = FormatsFrom<0, 1>; }
class FactorFormat<string name, int width>
    : Named<name, !cond(!eq(width, 8) : ByteFormats, !eq(width, 6) : FormatsFrom<2, 3>, true : FormatsFrom<4, 4>)> {
  let Required = !ne(width, 8);
}

//===-- Instructions --===//

multiclass MfmaOfSmallFloats<int size, dag opcodes, bit isScaled> {
  defvar items = !div(!mul(size, size), 64);
  foreach a = [8, 6, 4] in
    foreach b = [8, 6, 4] in
      foreach file = ["AReg", "VReg"] in
        def _f # a # _f # b # !if(!eq(file, "AReg"), "_e64", "_vgprcd_e64") : MatrixInstruction<
            (outs MatrixOperand<file, f32, items>:$vdst),
            !con((ins MatrixOperand<"AV", u32, a>:$src0, MatrixOperand<"AV", u32, b>:$src1,
                      MatrixAddend<file, f32, items>:$src2, FactorFormat<"cbsz", a>:$cbsz, FactorFormat<"blgp", b>:$blgp),
                 !if(isScaled, (ins VReg_b32:$scale_src0, VReg_b32:$scale_src1, ScaleSelect:$op_sel,
                                    ScaleSelectHigh:$op_sel_hi), (ins))),
            opcodes, !tolower(NAME)> {
          // It takes twice as long if either factor is of bytes.
          defvar passes = !div(size, !if(!or(!eq(a, 8), !eq(b, 8)), 2, 4));
          let Format = !if(isScaled, VOP3P_MAI_Scaled, VOP3P_MAI);
          let Priority = isScaled;
          let Syntax = "$vdst, $src0, $src1, $src2" # !if(isScaled, ", $scale_src0, $scale_src1 $op_sel $op_sel_hi", "")
                     # " $cbsz $blgp";
          let AlsoTraits = [VOP3P, MFMA, XDL, PassCount<"Gfx940", passes>.Trait];
          let AlsoConstraints = [WholeAccumulator];
          let Parameters = (with size:$size);
          let Semantics = SmallProduct;
        }
}
defm V_MFMA_F32_16X16X128_F8F6F4       : MfmaOfSmallFloats<16, (ops GFX950, 0x2d), false>;
defm V_MFMA_F32_32X32X64_F8F6F4        : MfmaOfSmallFloats<32, (ops GFX950, 0x2e), false>;
defm V_MFMA_SCALE_F32_16X16X128_F8F6F4 : MfmaOfSmallFloats<16, (ops GFX950, 0x2d), true>;
defm V_MFMA_SCALE_F32_32X32X64_F8F6F4  : MfmaOfSmallFloats<32, (ops GFX950, 0x2e), true>;

def V_MFMA_LD_SCALE_B32 : PackedInstruction<(outs),
    !con((ins PackedSource<u32>:$src0, PackedSource<u32>:$src1), PackedSelects<2>.Ins), (ops GFX950, 0x2c)> {
  let Format = VOP3P_Two;
  let Syntax = "$src0, $src1 $op_sel $op_sel_hi";
  let OutOfScope = "half of a scaled matrix product";
}
