// Matrix products on gfx11: D = A * B + C, all 16 x 16, over the whole wave whatever EXEC says.
//
// Lane n holds all of row n % 16 of A and of column n % 16 of B, so every 16 lanes hold a copy.
// The rows of C and D are dealt one at a time to the groups of 16 lanes, a register each.

def WMMA : Trait;

def : Functions<[{
  def wmma_row_lane(item):
    return (lane & ~15) + item * (lanes // 16) + lane // 16

  # neg_lo and neg_hi negate the even and the odd elements of a factor.
  def wmma_sum(a, b, c, item, neg_lo, neg_hi):
    total = signed_addend(c, neg_lo, neg_hi)
    row_lane = wmma_row_lane(item)
    for k in range(16):
      signs = neg_lo if k % 2 == 0 else neg_hi
      product = f64(a[k]).at(row_lane) * f64(b[k])
      total += -product if signs[0] != signs[1] else product
    return total
}]>;

// In wave32, LLVM prints this constant as it does for an f64.
def WmmaInverseTwoPi : InlineFloat<InverseTwoPi.Text, InverseTwoPi.Code> {
  let Except = (on Wave32, InverseTwoPi.DoubleText:$Text);
}

class WmmaAddend<ValueType element, int count> : MatrixAddend<"VReg", element, count> {
  let ConstantSets = !listconcat(!listremove(InlineConstants, [InverseTwoPi]<Constants>),
                                 [WmmaInverseTwoPi]<Constants>);
  let MirModifiers = true;
}

multiclass Wmma<int opcode, ValueType factor, int count, ValueType total, dag modifiers,
                string syntax, code body> {
  defvar source = PackedSource<Vector<factor, count>, MatrixRegisters<"VReg", factor, count>.Class,
                               []>;
  foreach lanes = [32, 64] in {
    defvar items = !div(!mul(16, 16, 32), !mul(lanes, total.Bits));
    def _twoaddr_w # lanes : PackedInstruction<
        (outs MatrixOperand<"VReg", total, items>:$vdst),
        !con((ins source:$src0, source:$src1, WmmaAddend<total, items>:$src2), modifiers,
             PackedNegations<3>.Ins),
        (ops GFX11, opcode)> {
      let When = !if(!eq(lanes, 32), Wave32, Not<Wave32>);
      let Mnemonic = !tolower(NAME);
      let Syntax = "$vdst, $src0, $src1, $src2 " # syntax;
      let AlsoTraits = [VOP3P, WMMA];
      let Masked = false;
      let Semantics = body;
    }
  }
}

multiclass WideWmma<int opcode, ValueType factor>
    : Wmma<opcode, factor, 16, f32, (ins), "$neg_lo $neg_hi", [{
  for item in range(len(vdst)):
    vdst[item] = f32(wmma_sum(src0, src1, src2[item], item, neg_lo, neg_hi))
}]>;

// The third bit of op_sel picks the half of each register of C and D.
multiclass NarrowWmma<int opcode, ValueType type>
    : Wmma<opcode, type, 16, type, PackedSelects<3>.Ins, "$op_sel $op_sel_hi $neg_lo $neg_hi", [{
  for item in range(len(vdst) // 2):
    addend = f64(src2[2 * item + 1]) if op_sel[2] else f64(src2[2 * item])
    result = like(src2[0], wmma_sum(src0, src1, addend, item, neg_lo, neg_hi))
    if op_sel[2]:
      vdst[2 * item + 1] = result
    else:
      vdst[2 * item] = result
}]>;

// Elements have 2 bits for each register of a factor. neg_lo marks a factor as signed.
multiclass IntegerWmma<int opcode, int words>
    : Wmma<opcode, u32, words, i32, (ins Clamp:$clamp), "$neg_lo $neg_hi $clamp", [{
  for item in range(len(vdst)):
    exact = i64(src2[item])
    for n in range(len(src0)):
      row = src0[n].at(wmma_row_lane(item))
      exact += i64(dot_of_words(row, src1[n], 2 * len(src0), neg_lo[0], neg_lo[1]))
    vdst[item] = saturate(src2[item], exact) if clamp else i32(exact)
}]>;

defm V_WMMA_F32_16X16X16_F16   : WideWmma<0x40, f16>;
defm V_WMMA_F32_16X16X16_BF16  : WideWmma<0x41, bf16>;
defm V_WMMA_F16_16X16X16_F16   : NarrowWmma<0x42, f16>;
defm V_WMMA_BF16_16X16X16_BF16 : NarrowWmma<0x43, bf16>;
defm V_WMMA_I32_16X16X16_IU8   : IntegerWmma<0x44, 4>;
defm V_WMMA_I32_16X16X16_IU4   : IntegerWmma<0x45, 2>;
