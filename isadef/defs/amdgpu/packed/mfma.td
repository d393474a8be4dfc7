// Matrix products on CDNA.

// Size x Size x Depth, in some blocks. Each lane has Run elements of a factor and Items of D.
class MatrixShape<int size, int depth, int blocks, MatrixElement a, MatrixElement b> {
  int Run = !div(!mul(size, depth, blocks), 64);
  int Items = !div(!mul(size, size, blocks), 64);
  dag Parameters = (with size:$size, blocks:$blocks, a.Value:$a_value, b.Value:$b_value, a.Sum:$sum_type);
}

class MatrixInstruction<dag results, dag sources, dag opcodes, string mnemonic>
    : PackedInstruction<results, sources, opcodes> {
  let Mnemonic = mnemonic;
  let AlsoUses = [MODE];
  let Masked = false;
}

class PassCount<string generation, int passes> {
  Trait Trait = !cast<Trait>(generation # "Passes" # passes);
}

def WholeAccumulator : Constraint<"operand.matrix-overlap",
    "{src2} must be the same registers as {vdst}, or share none with it",
    [{ size(vdst) <= 4 or same(vdst, src2) or not overlap(vdst, src2) }]> {
  let Reason = "the first results are written before the last addends are read";
  let Cure = "accumulate in place, or move one of the two";
  let Example = "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[2:17]";
}

defvar DenseProduct = [{
  if cbsz != 0 and (u32(1) << cbsz > blocks or abid >> cbsz != 0):
    fail("cbsz and abid name a block that this instruction does not have")
  a_run = [a_value(src0[k]).at(broadcast_lane(size, cbsz, abid)) for k in range(len(src0))]
  b_run = [b_value(src1[k]).at(permuted_lane(blgp)) for k in range(len(src1))]
  for item in range(len(vdst)):
    row = matrix_row(item, size, False)
    column = matrix_column(row, size)
    total = sum_type(src2[item])
    for first in range(0, 64, size * blocks):
      for k in range(len(src0)):
        a, b = a_run[k].at(first + row), b_run[k].at(first + column)
        total = fma(a, b, total) if is_float(total) and width(total) == 32 else a * b + total
    vdst[item] = like(src2[item], total)
}];

// f64 has no broadcasts. On gfx942, blgp's bits negate A, B and C.
defvar DoubleProduct = [{
  signs = blgp if GFX940 else u32(0)
  a, b = -src0[0] if signs[0] else src0[0], -src1[0] if signs[1] else src1[0]
  for item in range(len(vdst)):
    row = matrix_row(item, size, True)
    column = matrix_column(row, size)
    total = -src2[item] if signs[2] else src2[item]
    for first in range(0, 64, 16):
      total = fma(a.at(first + row), b.at(first + column), total)
    vdst[item] = total
}];
def BlgpOrNeg : OperandSwitch<(on GFX6, Blgp, GFX940, MatrixNeg)>;

// gfx942 spells v_mfma_f32_4x4x4bf16_1k as v_mfma_f32_4x4x4_16b_bf16, and reads that without _1k too.
// C and D are both in AGPRs, or with _vgprcd both in VGPRs.
multiclass DenseMfma<int size, int depth, int blocks, MatrixElement a, dag opcodes, MatrixElement b = a> {
  defvar shape = MatrixShape<size, depth, blocks, a, b>;
  defvar factor = MatrixOperand<"AV", a.Stored, shape.Run>;
  defvar is_double = !eq(a, MatF64);

  defvar name = !tolower(NAME);
  defvar plain = !subst("_1k", "", name);
  defvar stem = "v_mfma_" # !cast<string>(a.Total) # "_" # size # "x" # size # "x" # depth;
  defvar types = !subst(stem, "", plain);
  defvar isSpaced = !eq(!substr(types, 0, 1), "_");
  defvar spaced = stem # !if(!gt(blocks, 1), "_" # blocks # "b_", "_") # types;
  defvar joined = stem # !subst("_", "", types);
  defvar numbering = !con(opcodes, !cond(!eq(a.Stored, u8) : (ops), isSpaced : (ops (alias joined)),
                                        true : (ops GFX940, (renamed spaced), (alias plain))));

  // gfx942 takes half as long over a single block of narrow elements.
  defvar passes = !if(!eq(size, 4), !if(is_double, 4, 2), !div(size, 2));
  defvar is_quick = !and(!eq(a.Unit, XDL), !eq(blocks, 1));
  defvar timing = [PassCount<"Gfx90a", passes>.Trait, PassCount<"Gfx940", !srl(passes, is_quick)>.Trait];

  foreach file = ["AReg", "VReg"] in
    def !if(!eq(file, "AReg"), "_e64", "_vgprcd_e64") : MatrixInstruction<
        (outs MatrixOperand<file, a.Total, shape.Items>:$vdst),
        (ins factor:$src0, factor:$src1, MatrixAddend<file, a.Total, shape.Items>:$src2,
             Cbsz:$cbsz, Abid:$abid, !if(is_double, BlgpOrNeg, Blgp):$blgp),
        numbering, name> {
      let When = !if(!eq(file, "AReg"), Always, HasUnifiedVgprs);
      let Format = VOP3P_MAI;
      let Syntax = "$vdst, $src0, $src1, $src2 $cbsz $abid $blgp";
      let AlsoTraits = !listconcat([VOP3P, MFMA, a.Unit], timing);
      let AlsoConstraints = [WholeAccumulator];
      let Parameters = shape.Parameters;
      let Semantics = !if(is_double, DoubleProduct, DenseProduct);
    }
}

defvar LacksXF32 = AnyOf<[GFX950, GenericTarget]>;

//                                           size, depth, blocks
defm V_MFMA_F32_32X32X1F32      : DenseMfma<32,  1,  2, MatF32,  (ops HasMAI, 0x40)>;
defm V_MFMA_F32_16X16X1F32      : DenseMfma<16,  1,  4, MatF32,  (ops HasMAI, 0x41)>;
defm V_MFMA_F32_4X4X1F32        : DenseMfma< 4,  1, 16, MatF32,  (ops HasMAI, 0x42)>;
defm V_MFMA_F32_32X32X2F32      : DenseMfma<32,  2,  1, MatF32,  (ops HasMAI, 0x44)>;
defm V_MFMA_F32_16X16X4F32      : DenseMfma<16,  4,  1, MatF32,  (ops HasMAI, 0x45)>;

defm V_MFMA_F64_16X16X4F64      : DenseMfma<16,  4,  1, MatF64,  (ops GFX90A, 0x6e)>;
defm V_MFMA_F64_4X4X4F64        : DenseMfma< 4,  4,  4, MatF64,  (ops GFX90A, 0x6f)>;

defm V_MFMA_F32_16X16X8XF32     : DenseMfma<16,  8,  1, MatXF32, (ops GFX940, 0x3e, LacksXF32, dropped)>;
defm V_MFMA_F32_32X32X4XF32     : DenseMfma<32,  4,  1, MatXF32, (ops GFX940, 0x3f, LacksXF32, dropped)>;

defm V_MFMA_F32_32X32X4F16      : DenseMfma<32,  4,  2, MatF16,  (ops HasMAI, 0x48)>;
defm V_MFMA_F32_16X16X4F16      : DenseMfma<16,  4,  4, MatF16,  (ops HasMAI, 0x49)>;
defm V_MFMA_F32_4X4X4F16        : DenseMfma< 4,  4, 16, MatF16,  (ops HasMAI, 0x4a)>;
defm V_MFMA_F32_32X32X8F16      : DenseMfma<32,  8,  1, MatF16,  (ops HasMAI, 0x4c)>;
defm V_MFMA_F32_16X16X16F16     : DenseMfma<16, 16,  1, MatF16,  (ops HasMAI, 0x4d)>;

defm V_MFMA_F32_32X32X4BF16_1K  : DenseMfma<32,  4,  2, MatBF16, (ops GFX90A, 0x63, GFX940, 0x5d)>;
defm V_MFMA_F32_16X16X4BF16_1K  : DenseMfma<16,  4,  4, MatBF16, (ops GFX90A, 0x64, GFX940, 0x5e)>;
defm V_MFMA_F32_4X4X4BF16_1K    : DenseMfma< 4,  4, 16, MatBF16, (ops GFX90A, 0x65, GFX940, 0x5f)>;
defm V_MFMA_F32_32X32X8BF16_1K  : DenseMfma<32,  8,  1, MatBF16, (ops GFX90A, 0x66, GFX940, 0x60)>;
defm V_MFMA_F32_16X16X16BF16_1K : DenseMfma<16, 16,  1, MatBF16, (ops GFX90A, 0x67, GFX940, 0x61)>;

defm V_MFMA_F32_32X32X2BF16     : DenseMfma<32,  2,  2, MatBF16, (ops HasMAI, 0x68, GFX940, dropped)>;
defm V_MFMA_F32_16X16X2BF16     : DenseMfma<16,  2,  4, MatBF16, (ops HasMAI, 0x69, GFX940, dropped)>;
defm V_MFMA_F32_4X4X2BF16       : DenseMfma< 4,  2, 16, MatBF16, (ops HasMAI, 0x6b, GFX940, dropped)>;
defm V_MFMA_F32_32X32X4BF16     : DenseMfma<32,  4,  1, MatBF16, (ops HasMAI, 0x6c, GFX940, dropped)>;
defm V_MFMA_F32_16X16X8BF16     : DenseMfma<16,  8,  1, MatBF16, (ops HasMAI, 0x6d, GFX940, dropped)>;

defm V_MFMA_I32_32X32X4I8       : DenseMfma<32,  4,  2, MatI8,   (ops HasMAI, 0x50)>;
defm V_MFMA_I32_16X16X4I8       : DenseMfma<16,  4,  4, MatI8,   (ops HasMAI, 0x51)>;
defm V_MFMA_I32_4X4X4I8         : DenseMfma< 4,  4, 16, MatI8,   (ops HasMAI, 0x52)>;
defm V_MFMA_I32_32X32X8I8       : DenseMfma<32,  8,  1, MatI8,   (ops HasMAI, 0x54, GFX940, dropped)>;
defm V_MFMA_I32_16X16X16I8      : DenseMfma<16, 16,  1, MatI8,   (ops HasMAI, 0x55, GFX940, dropped)>;
defm V_MFMA_I32_32X32X16I8      : DenseMfma<32, 16,  1, MatI8,   (ops GFX940, 0x56)>;
defm V_MFMA_I32_16X16X32I8      : DenseMfma<16, 32,  1, MatI8,   (ops GFX940, 0x57)>;

defm V_MFMA_F32_16X16X32_F16    : DenseMfma<16, 32,  1, MatF16,  (ops GFX950, 0x54)>;
defm V_MFMA_F32_32X32X16_F16    : DenseMfma<32, 16,  1, MatF16,  (ops GFX950, 0x55)>;
defm V_MFMA_F32_16X16X32_BF16   : DenseMfma<16, 32,  1, MatBF16, (ops GFX950, 0x35)>;
defm V_MFMA_F32_32X32X16_BF16   : DenseMfma<32, 16,  1, MatBF16, (ops GFX950, 0x37)>;
defm V_MFMA_I32_16X16X64_I8     : DenseMfma<16, 64,  1, MatI8,   (ops GFX950, 0x36)>;
defm V_MFMA_I32_32X32X32_I8     : DenseMfma<32, 32,  1, MatI8,   (ops GFX950, 0x38)>;

// The two factors may have different 8-bit formats.
multiclass Mfma8<int size, int depth, int opcode> {
  defm _BF8_BF8 : DenseMfma<size, depth, 1, MatBF8, WithByteFloats<opcode>.Ops, MatBF8>;
  defm _BF8_FP8 : DenseMfma<size, depth, 1, MatBF8, WithByteFloats<!add(opcode, 1)>.Ops, MatFP8>;
  defm _FP8_BF8 : DenseMfma<size, depth, 1, MatFP8, WithByteFloats<!add(opcode, 2)>.Ops, MatBF8>;
  defm _FP8_FP8 : DenseMfma<size, depth, 1, MatFP8, WithByteFloats<!add(opcode, 3)>.Ops, MatFP8>;
}
defm V_MFMA_F32_16X16X32 : Mfma8<16, 32, 0x70>;
defm V_MFMA_F32_32X32X16 : Mfma8<32, 16, 0x74>;
