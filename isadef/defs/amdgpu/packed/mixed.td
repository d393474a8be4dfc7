// Multiply-add in f32 of sources that are each an f32, or either half of a register as an f16.

// In assembly a constant is an f16, though the hardware may be asked to read an f32.
def MixedNumbers : NumberRules<16>;

class MixedSource<RegisterClass registers, list<Constants> constants>
    : RegisterOperand<registers, f32> {
  let Kind = "isadef.targets.amdgpu.syntax.mixed:MixedSource";
  let ConstantSets = constants;
  let Numbers = MixedNumbers;
  let Wrappers = [Neg, Abs];
}
def MixSrc    : MixedSource<VS_32, VOP3Constants>;
def MixInline : MixedSource<VS_32, InlineConstants>;
def MixVGPR   : MixedSource<VGPR_32, []>;

// An inline float comes in the precision that is asked for. Any other source is 32 plain bits.
def : Functions<[{
  def mixed_source(raw, is_inline, is_half, is_high):
    if not is_half:
      return raw
    if is_inline and abs(as_f32(raw)) > 0.125:
      raw = u32(bits(f16(as_f32(raw))))
    return bits(f32(flush(as_f16(u16(raw >> 16 if is_high else raw)))))
}]>;

def WidenMixedSources : Stage<[{
  inline0 = not is_register(src0) and not is_literal(src0)
  inline1 = not is_register(src1) and not is_literal(src1)
  inline2 = not is_register(src2) and not is_literal(src2)
  src0.raw = mixed_source(src0.raw, inline0, op_sel_hi[0], op_sel[0])
  src1.raw = mixed_source(src1.raw, inline1, op_sel_hi[1], op_sel[1])
  src2.raw = mixed_source(src2.raw, inline2, op_sel_hi[2], op_sel[2])
}]> {
  let OnlyWith = ["op_sel_hi"];
}

// Where the result goes: the whole register, or as an f16 to one half, which keeps the other.
class MixedResult<AnyOperand operand, dag kept, code body, int half = 0> {
  AnyOperand Class = operand;
  dag Kept = kept;
  string Tie = !if(!empty(kept), "", "$vdst_in = $vdst");
  code Body = body;
  int Half = half;
}
def MixedWhole : MixedResult<VReg_f32, (ins), [{
  result = operation
  vdst = clamp_float(result) if clamp else result
}]>;
class MixedHalf<int half> : MixedResult<RegisterOperand<VGPR_32, Vector<f16, 2>>, (ins VReg_b32:$vdst_in), [{
  result = flush_result(float_like(f16, operation))
  vdst[half] = clamp_float(result) if clamp else result
}], half>;

class MixedOperation<MixedResult to, dag opcodes, string result,
                     dag sources = (ins MixSrc:$src0, MixSrc:$src1, MixSrc:$src2),
                     dag controls = (ins)>
    : PackedInstruction<
        (outs to.Class:$vdst),
        !con(sources, (ins Clamp:$clamp), to.Kept,
             (ins PerSource<"op_sel", 3>:$op_sel, PerSource<"op_sel_hi", 3>:$op_sel_hi), controls),
        opcodes> {
  let Format = VOP3P_Mixed;
  let Syntax = "$vdst, $src0, $src1, $src2 $op_sel $op_sel_hi $clamp";
  let Ties = to.Tie;
  let AlsoConstraints = [LdsDirectFirst];
  let AlsoUses = [MODE];
  let Before = [IndexRegisters, WidenMixedSources];
  let Parameters = (with result:$operation, to.Half:$half);
  let Semantics = to.Body;
}

class MixedMad<MixedResult to, int opcode>
    : MixedOperation<to, (ops GFX9, opcode, HasFmaMix, dropped, GenericTarget, dropped), "mad(src0, src1, src2)">;

def V_MAD_MIX_F32   : MixedMad<MixedWhole, 0x20>;
def V_MAD_MIXLO_F16 : MixedMad<MixedHalf<0>, 0x21>;
def V_MAD_MIXHI_F16 : MixedMad<MixedHalf<1>, 0x22>;

multiclass MixedFma<MixedResult to, int opcode> {
  defvar result = "flush_result(float_fma(flush(src0), flush(src1), flush(src2)))";
  def "" : MixedOperation<to, (ops HasFmaMix, opcode, GFX12, opcode), result>;

  foreach dpp = PackedDppForms in
    def dpp.Name : MixedOperation<
        to, (ops GFX11, opcode, GFX12, opcode), result,
        (ins VReg_b32:$old, MixVGPR:$src0, MixVGPR:$src1, MixInline:$src2), dpp.Controls> {
      let Mnemonic = !tolower(NAME);
      let Suffix = "_e64_dpp";
      let PrintSuffix = true;
      let Format = dpp.MixedFormat;
      let Syntax = "$vdst, $src0, $src1, $src2 $op_sel $op_sel_hi $clamp" # dpp.Syntax;
      let Ties = "$old = $vdst, " # to.Tie;
      let Before = [dpp.Fetch, WidenMixedSources];
      let AlsoTraits = [VOP3P, DPP];
    }
}

defm V_FMA_MIX_F32   : MixedFma<MixedWhole, 0x20>;
defm V_FMA_MIXLO_F16 : MixedFma<MixedHalf<0>, 0x21>;
defm V_FMA_MIXHI_F16 : MixedFma<MixedHalf<1>, 0x22>;
