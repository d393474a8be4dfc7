// Matrix products on CDNA whose first factor is sparse.

// Of every four elements in a row of A, two are stored and the others are zero. idx has two bits
// for each stored one, which give its place. It has room for several sets of these: abid picks one.
// A lane holds B in runs of 16 bytes, so where it has 32, all lanes' first runs come before the second.
defvar SparseProduct = [{
  a_run = [a_value(src0[k]) for k in range(len(src0))]
  b_run = [b_value(src1[k]) for k in range(len(src1))]
  run = 128 // width(src1[0])
  places = idx >> abid * 2 * len(src0) if cbsz[1:0] == 0 else idx
  for item in range(len(vdst)):
    row = matrix_row(item, size, False)
    total = sum_type(src2[item])
    for first in range(0, 64, size):
      row_places = places.at(first + row)
      for k in range(len(src0)):
        place, column = row_places >> 2 * k, first // size * len(src1) + k // 2 * 4
        b_at = column // run * size % 64 + lane % size
        four = column // run * size // 64 * run + column % run
        even = b_run[four + 2].at(b_at) if place[1] else b_run[four].at(b_at)
        odd = b_run[four + 3].at(b_at) if place[1] else b_run[four + 1].at(b_at)
        total += a_run[k].at(first + row) * (odd if place[0] else even)
    vdst[item] = like(src2[item], total)
}];

multiclass SparseMfma<int size, int depth, MatrixElement a, dag opcodes, MatrixElement b = a> {
  defvar shape = MatrixShape<size, depth, 1, a, b>;
  defvar total = MatrixOperand<"AV", a.Total, shape.Items>;
  defvar name = !tolower(NAME);
  defvar stem = "v_smfmac_" # !cast<string>(a.Total) # "_" # size # "x" # size # "x" # depth;
  defvar joined = stem # !subst("_", "", !subst(stem, "", name));

  def _e64 : MatrixInstruction<
      (outs total:$vdst),
      (ins MatrixOperand<"AV", a.Stored, !div(shape.Run, 2)>:$src0,
           MatrixOperand<"AV", b.Stored, shape.Run>:$src1, VReg_b32:$idx, Cbsz:$cbsz, Abid:$abid,
           total:$src2),
      !con(opcodes, (ops Always, (alias joined))), name> {
    let Format = VOP3P_MAI_Sparse;
    let Syntax = "$vdst, $src0, $src1, $idx $cbsz $abid";
    let Ties = "$src2 = $vdst";
    let AlsoTraits = [VOP3P, MFMA, SMFMAC, XDL, !if(!eq(size, 16), Gfx940Passes4, Gfx940Passes8)];
    let Parameters = shape.Parameters;
    let Semantics = SparseProduct;
  }
}

defm V_SMFMAC_F32_16X16X32_F16  : SparseMfma<16, 32, MatF16, (ops GFX940, 0x62)>;
defm V_SMFMAC_F32_32X32X16_F16  : SparseMfma<32, 16, MatF16, (ops GFX940, 0x64)>;
defm V_SMFMAC_F32_16X16X32_BF16 : SparseMfma<16, 32, MatBF16, (ops GFX940, 0x66)>;
defm V_SMFMAC_F32_32X32X16_BF16 : SparseMfma<32, 16, MatBF16, (ops GFX940, 0x68)>;
defm V_SMFMAC_I32_16X16X64_I8   : SparseMfma<16, 64, MatI8, (ops GFX940, 0x6a)>;
defm V_SMFMAC_I32_32X32X32_I8   : SparseMfma<32, 32, MatI8, (ops GFX940, 0x6c)>;

defm V_SMFMAC_F32_16X16X64_F16  : SparseMfma<16, 64, MatF16, (ops GFX950, 0x5a)>;
defm V_SMFMAC_F32_32X32X32_F16  : SparseMfma<32, 32, MatF16, (ops GFX950, 0x5b)>;
defm V_SMFMAC_F32_16X16X64_BF16 : SparseMfma<16, 64, MatBF16, (ops GFX950, 0x39)>;
defm V_SMFMAC_F32_32X32X32_BF16 : SparseMfma<32, 32, MatBF16, (ops GFX950, 0x46)>;
defm V_SMFMAC_I32_16X16X128_I8  : SparseMfma<16, 128, MatI8, (ops GFX950, 0x3a)>;
defm V_SMFMAC_I32_32X32X64_I8   : SparseMfma<32, 64, MatI8, (ops GFX950, 0x47)>;

multiclass Smfmac8<int size, int depth, int opcode> {
  defm _BF8_BF8 : SparseMfma<size, depth, MatBF8, WithByteFloats<opcode>.Ops, MatBF8>;
  defm _BF8_FP8 : SparseMfma<size, depth, MatBF8, WithByteFloats<!add(opcode, 1)>.Ops, MatFP8>;
  defm _FP8_BF8 : SparseMfma<size, depth, MatFP8, WithByteFloats<!add(opcode, 2)>.Ops, MatBF8>;
  defm _FP8_FP8 : SparseMfma<size, depth, MatFP8, WithByteFloats<!add(opcode, 3)>.Ops, MatFP8>;
}
defm V_SMFMAC_F32_16X16X64 : Smfmac8<16, 64, 0x78>;
defm V_SMFMAC_F32_32X32X32 : Smfmac8<32, 32, 0x7c>;

defm V_SMFMAC_F32_16X16X128_BF8_BF8 : SparseMfma<16, 128, MatBF8, (ops GFX950, 0x3b), MatBF8>;
defm V_SMFMAC_F32_16X16X128_BF8_FP8 : SparseMfma<16, 128, MatBF8, (ops GFX950, 0x3c), MatFP8>;
defm V_SMFMAC_F32_16X16X128_FP8_BF8 : SparseMfma<16, 128, MatFP8, (ops GFX950, 0x3d), MatBF8>;
defm V_SMFMAC_F32_16X16X128_FP8_FP8 : SparseMfma<16, 128, MatFP8, (ops GFX950, 0x43), MatFP8>;
defm V_SMFMAC_F32_32X32X64_BF8_BF8  : SparseMfma<32, 64, MatBF8, (ops GFX950, 0x4b), MatBF8>;
defm V_SMFMAC_F32_32X32X64_BF8_FP8  : SparseMfma<32, 64, MatBF8, (ops GFX950, 0x4e), MatFP8>;
defm V_SMFMAC_F32_32X32X64_FP8_BF8  : SparseMfma<32, 64, MatFP8, (ops GFX950, 0x4f), MatBF8>;
defm V_SMFMAC_F32_32X32X64_FP8_FP8  : SparseMfma<32, 64, MatFP8, (ops GFX950, 0x53), MatFP8>;
