// From one line that gives an operation's types, numbers and meaning to an opcode for each variant:
// _e32, _e64, _sdwa, _dpp and so on, and each again as _t16 where halves are registers.

//===-- Signatures --===//

def NoClamp : Stage<"">;

// With no results it is a comparison.
class Signature<list<VectorType> results, list<VectorType> sources, Stage saturation = NoClamp> {
  list<VectorType> Results = results;
  list<VectorType> Sources = sources;
  Stage Saturation = saturation;

  bit GivesFloat = !foldl(false, results, any, each, !or(any, each.IsFloat));
  bit TakesFloat = !foldl(false, sources, any, each, !or(any, each.IsFloat));
  bit IsWide = !foldl(false, !listconcat(results, sources), any, each, !or(any, each.IsWide));
  bit HasHalves = !foldl(false, !listconcat(results, sources), any, each,
                         !or(any, !ne(each.Suffix, each.HalfSuffix)));

  bit HasModifiers = !foldl(false, sources, any, each, !or(any, !not(!empty(each.Signs))));
  bit HasClamp = !or(GivesFloat, TakesFloat, !ne(saturation, NoClamp));
  bit HasOMod = GivesFloat;
  bit HasOpSel = false;
  bit HasDstSel = !not(!empty(results));
  bit GivesFloatBits = false;  // several floats, which the body packs
  bit UsesMode = !or(GivesFloat, TakesFloat);
  list<Stage> FlushSourcesWith = !if(TakesFloat, [FlushSources], []<Stage>);
  list<Stage> FlushResultWith = !if(GivesFloat, [FlushResult], []<Stage>);
  bit Accumulates = false;   // the result is also the last source
  bit GivesCarry = false;
  bit TakesMask = false;     // a carry-in or a condition
  bit GivesMask = !empty(results);
  int SourcesWithModifiers = 3;
  bit HasClampWithHalves = HasClamp;
  list<bit> WithHalves = [false, true];  // is it written with whole registers, halves, or either?

  Stage IndexWith = !if(Accumulates, IndexAccumulator, IndexRegisters);

  Predicate ShortOnly = Never;  // where it has no long encoding
  Predicate SdwaWhen = !if(Accumulates, Before<GFX9>, Always);
  Predicate DppWhen = !cond(!empty(results) : GFX11, sources[0].IsWide : GFX90A,
                            IsWide : Before<GFX10>, true : Always);
}
class Op<VectorType result, list<VectorType> sources, Stage saturation = NoClamp>
    : Signature<[result], sources, saturation>;
class Unary<VectorType type> : Op<type, [type]>;
class Binary<VectorType type, Stage saturation = NoClamp> : Op<type, [type, type], saturation>;
class Ternary<VectorType type, Stage saturation = NoClamp> : Op<type, [type, type, type], saturation>;
class Accumulating<VectorType result, VectorType source = result, Stage saturation = NoClamp>
    : Op<result, [source, source], saturation> {
  let Accumulates = true;
}
class ShortBinary<VectorType type> : Binary<type> {
  let HasOpSel = true;
  let HasClamp = true;
  let HasClampWithHalves = false;
}
class WithOpSel<VectorType result, list<VectorType> sources, Stage saturation = NoClamp>
    : Op<result, sources, saturation> {
  let HasOpSel = true;
}

//===-- Variants --===//

class Variant<string name, int rank, Predicate when, list<Trait> traits> {
  string Name = name;
  string Suffix = !subst("8", "", name);
  int Rank = rank;
  Predicate When = when;
  list<Trait> Traits = traits;
  bit IsLong = !ne(!find(name, "_e64"), -1);
  list<string> Families;          // of operand classes, for each source
  list<string> ModifierFamilies;  // and where the instruction has source modifiers
  dag Controls = (ins);
  string ControlSyntax = "";
  list<Stage> Before = [];
}

def E32 : Variant<"_e32", 0, Always, []> {
  let Families = ["VOP2Src", "VOP2Reg"];
  let ModifierFamilies = Families;
}
def E64 : Variant<"_e64", 2, Always, [VOP3]> {
  let Families = !listsplat("VOP3Src", 3);
  let ModifierFamilies = !listsplat("VOP3SrcMods", 3);
}
def Sdwa : Variant<"_sdwa", 4, Between<GFX8, GFX11>, [SDWA]> {
  let Families = ["SDWASrc", "SDWASrc"];
  let ModifierFamilies = Families;
  let Before = [SelectSubDwords];
}

let Families = ["VOP2Reg", "VOP2Reg"] in {
  let Controls = DppControls, ControlSyntax = DppSyntax, Before = [DppStage] in
  def Dpp : Variant<"_dpp", 6, GFX8, [DPP]> { let ModifierFamilies = ["DPPSrcMods", "DPPSrcMods"]; }
  let Controls = Dpp8Controls, ControlSyntax = Dpp8Syntax, Before = [Dpp8Stage] in
  def Dpp8 : Variant<"_dpp8", 6, GFX10, [DPP]> { let ModifierFamilies = Families; }
}
let Families = ["VOP3DPPReg", "VOP3DPPSrc", "VOP3DPPSrc"],
    ModifierFamilies = ["VOP3DPPRegMods", "VOP3DPPSrcMods", "VOP3DPPSrcMods"] in {
  let Controls = DppControls, ControlSyntax = DppSyntax, Before = [DppStage] in
  def E64Dpp : Variant<"_e64_dpp", 8, GFX11, [VOP3, DPP]>;
  let Controls = Dpp8Controls, ControlSyntax = Dpp8Syntax, Before = [Dpp8Stage] in
  def E64Dpp8 : Variant<"_e64_dpp8", 8, GFX11, [VOP3, DPP]>;
}

defvar AllVariants = [E32, E64, Sdwa, Dpp, Dpp8, E64Dpp, E64Dpp8];
defvar UntilGFX9 = [E32, E64, Sdwa, Dpp];
defvar Plain = [E32, E64];

def DppSecondSource : Constraint<"operand.dpp-source", "with DPP, {src1} must be a VGPR",
                                 [{ src1 in VGPR_32 or src1 in VGPR_16 }]> {
  let When = Before<GFX11_5>;
  let Reason = "a scalar second source with DPP came with gfx11.5";
  let Cure = "copy it to a VGPR first, with v_mov_b32";
  let Example = "v_add_f32_e64_dpp v0, v1, s2 row_shl:1";
}

def NoResultHalf : Constraint<"operand.op-sel", "op_sel cannot pick a half of a lane mask",
                              [{ op_sel & 8 == 0 }]> {
  let Reason = "a comparison writes one bit for each lane";
  let Example = "v_cmp_eq_u16_e64 s0, v0.l, v1.l op_sel:[0,0,1]";
}

//===-- A signature in a variant --===//

class ClassOf<string family, VectorType type, bit halves> {
  AnyOperand Class = !cast<AnyOperand>(family # "_" # !if(halves, type.HalfSuffix, type.Suffix));
}
class Optional<bit present, dag operands> { dag D = !if(present, operands, (ins)); }
class Placeholders<dag operands> {
  list<string> Each = !foreach(at, !range(!size(operands)), "$" # !getdagname(operands, at));
}

class Operands<Signature sig, Variant variant, bit halves> {
  defvar isLong = variant.IsLong;
  defvar isSdwa = !eq(variant, Sdwa);
  defvar isDpp = !not(!empty(variant.Controls));
  defvar isCompare = !empty(sig.Results);
  defvar count = !size(sig.Sources);
  defvar hasOpSel = !and(isLong, !or(sig.HasOpSel, halves));
  defvar hasClamp = !or(isSdwa, !and(isLong, !if(halves, sig.HasClampWithHalves, sig.HasClamp)));
  defvar hasOMod = !if(isSdwa, !or(sig.GivesFloat, sig.GivesFloatBits), !and(isLong, sig.HasOMod));
  defvar withModifiers = !if(!or(halves, sig.HasOpSel), 3,
                             !if(sig.HasModifiers, sig.SourcesWithModifiers, 0));
  defvar resultClasses = !foreach(type, sig.Results,
                                  ClassOf<!if(isLong, "VOP3Dst", "VOP2Reg"), type, halves>.Class);
  defvar givesShort = !foldl(false, sig.Results, any, each, !or(any, !eq(each.Type.Bits, 16)));

  defvar results = !con(
    !dag(ins, resultClasses, !listsplat("vdst", !size(resultClasses))),
    Optional<sig.GivesCarry, (ins !cond(isLong : SDst_i1, !or(isSdwa, isDpp, sig.TakesMask) : ImplicitVCC,
                                        true : CarryOutVCC):$sdst)>.D,
    Optional<sig.GivesMask, (ins !cond(isLong : CompareDst, isSdwa : SdwaCompareDst,
                                       true : OptionalVCC):$sdst)>.D);
  defvar sources = !con(
    !dag(ins,
         !foreach(at, !range(count),
                  ClassOf<!if(!lt(at, withModifiers), variant.ModifierFamilies, variant.Families)[at],
                          sig.Sources[at], halves>.Class),
         !foreach(at, !range(count), "src" # at)),
    Optional<sig.TakesMask, (ins !cond(isLong : SCSrc_i1, !or(isSdwa, isDpp, sig.GivesCarry) : ImplicitVCC,
                                       true : OptionalVCC):$src2)>.D);

  // DPP may leave a lane's result as it was, so that is an input too.
  defvar keepsOld = !and(isDpp, !not(isCompare), !not(sig.Accumulates));
  defvar old = !dag(ins, resultClasses, !listsplat("old", !size(resultClasses)));
  defvar accumulator = !dag(ins,
    !foreach(type, sig.Results,
             ClassOf<!if(!and(isLong, withModifiers), "VOP3SrcMods", "VOP2Reg"), type, halves>.Class),
    !listsplat("src2", !size(resultClasses)));

  defvar clamp = Optional<hasClamp, (ins !cond(!and(isSdwa, isCompare) : SdwaCompareClamp,
                                               sig.GivesCarry : IntClamp,
                                               !ne(sig.HasClamp, sig.HasClampWithHalves) : ClampOnGFX10,
                                               !or(sig.GivesFloat, sig.GivesFloatBits) : Clamp,
                                               true : IntClamp):$clamp)>.D;
  defvar omod = Optional<hasOMod, (ins !if(isSdwa, SdwaOMod, OMod):$omod)>.D;
  defvar opSel = Optional<hasOpSel, (ins !cond(
    !and(isCompare, !or(isDpp, !not(sig.GivesMask))) : OpSelWithoutResult,
    sig.Accumulates : AccumulatorOpSel, !eq(count, 3) : OpSel3,
    !and(!not(halves), !ne(sig.HasClamp, sig.HasClampWithHalves)) : OpSel2OnGFX10,
    sig.TakesMask : SilentOpSel2, !eq(count, 2) : OpSel2, true : OpSel1):$op_sel)>.D;
  defvar selects = Optional<isSdwa, !con(
    Optional<sig.HasDstSel,
             (ins !if(!and(sig.Accumulates, sig.GivesFloat), WholeDstSel, DstSel):$dst_sel, DstUnused:$dst_unused)>.D,
    (ins Src0Sel:$src0_sel), Optional<!eq(count, 2), (ins Src1Sel:$src1_sel)>.D)>.D;

  dag Outs = !setdagop(results, outs);
  dag Ins = !con(Optional<keepsOld, old>.D, sources, Optional<sig.Accumulates, accumulator>.D,
                 clamp, omod, opSel, selects, variant.Controls);
  string Ties = !cond(sig.Accumulates : "$src2 = $vdst", keepsOld : "$old = $vdst", true : "");
  string Syntax = !interleave(Placeholders<!con(results, sources)>.Each, ", ") # " "
                # !interleave(Placeholders<!con(opSel, clamp, omod, selects)>.Each, " ")
                # variant.ControlSyntax;

  Predicate When = AllOf<[variant.When, !if(halves, True16, Always), !if(isLong, Not<sig.ShortOnly>, Always),
                          !cond(isDpp : sig.DppWhen, isSdwa : sig.SdwaWhen, true : Always)]>;

  list<Constraint> Constraints = !listconcat(
    !if(!or(isLong, isSdwa, sig.TakesMask), [ConstantBus], []<Constraint>),
    !if(!and(!eq(variant, E64), !gt(count, 1)), [OneLiteral, LdsDirectFirst], []<Constraint>),
    !if(!and(isLong, isDpp, !gt(count, 1)), [DppSecondSource], []<Constraint>),
    !if(!and(isCompare, hasOpSel), [NoResultHalf], []<Constraint>),
    !if(!and(isDpp, sig.IsWide), [WideDpp], []<Constraint>));

  list<Trait> Traits = !listconcat([VALU], variant.Traits, !if(isCompare, [VOPC], []<Trait>));
  list<AnyRegister> Uses = !if(sig.UsesMode, [MODE, EXEC], [EXEC]<Register>);

  list<Stage> Before = !listconcat(
    [sig.IndexWith], variant.Before,
    !if(hasOpSel, [SelectSourceHalves], []<Stage>),
    sig.FlushSourcesWith);
  list<Stage> After = !listconcat(
    sig.FlushResultWith,
    !if(!and(sig.GivesFloat, hasOMod), [ScaleResult], []<Stage>),
    !if(!and(sig.GivesFloat, hasClamp), [ClampResult], []<Stage>),
    !if(!and(sig.GivesFloatBits, hasOMod), [RefuseScaling], []<Stage>),
    !if(!and(!ne(sig.Saturation, NoClamp), hasClamp), [sig.Saturation], []<Stage>),
    !cond(isSdwa : !if(sig.HasDstSel, [PlaceSubDword], []<Stage>),
          !or(halves, !not(givesShort)) : []<Stage>,
          hasOpSel : [SelectResultHalf],
          sig.Accumulates : [KeepHighHalfOfAccumulator],
          true : [KeepHighHalf]));
}

//===-- Opcodes --===//

// An encoding that is printed without its suffix, since there is no other to tell it from.
class LoneEncoding<AnyFormat format, dag opcodes, Variant variant, Predicate when = Always>
    : Encoding<format, opcodes> {
  let Suffix = variant.Suffix;
  let PrintSuffix = !and(variant.IsLong, !ne(variant, E64));
  let Rank = !sub(variant.Rank, 1);
  let Priority = !if(!eq(variant, E32), 1, -1);
  let When = when;
}

class VariantOpcode<string operation, Operands operands, Variant variant, dag opcodes, code body>
    : VectorInstruction<operands.Outs, operands.Ins> {
  string Operation = operation;  // the name that its variants share
  let Mnemonic = !tolower(!subst("_gfx9", "", !subst("_gfx11", "", !subst("_opsel", "",
                          !subst("_nosdst", "", operation)))));
  let Opcodes = opcodes;
  let Suffix = variant.Suffix;
  let Rank = variant.Rank;
  let When = operands.When;
  let Syntax = operands.Syntax;
  let Ties = operands.Ties;
  let Constraints = operands.Constraints;
  let Traits = operands.Traits;
  let Uses = operands.Uses;
  let Ambient = [MODE, M0];
  let Before = operands.Before;
  let Semantics = body;
  let After = operands.After;
}

// `layout` names the formats, and `long` gives the numbers on processors that have only a long one.
multiclass Variants<string layout, Signature sig, dag opcodes, code body, list<Variant> variants,
                    dag long = (ops)> {
  defvar carry = !if(sig.GivesCarry, "b", "");
  defvar longLayout = layout # !if(!and(!empty(sig.Results), !not(sig.GivesMask)), "x", carry);
  defvar isLongOnly = !eq(layout, "VOP3");

  foreach variant = variants in
    if !and(!or(variant.IsLong, !not(isLongOnly)),
            !or(!not(sig.IsWide), !eq(variant, E32), !eq(variant, E64),
                !and(!eq(variant, Sdwa), sig.GivesFloatBits),
                !and(!eq(variant, Dpp), !ne(layout, "VOPC")))) then
      foreach halves = !if(!and(sig.HasHalves, !ne(variant, Sdwa), !eq(!size(variants), 7)),
                           sig.WithHalves, [false]) in
        def !if(halves, !subst("_opsel", "", NAME) # "_t16", NAME) # variant.Name
            : VariantOpcode<NAME, Operands<sig, variant, halves>, variant, opcodes, body> {
          let Format = !cast<AnyFormat>(!if(variant.IsLong, longLayout, layout) # variant.Name);
          let PrintSuffix = !not(!or(!and(isLongOnly, !eq(variant, E64)),
                                     !and(!eq(layout, "VOPC"), !eq(variant.Rank, Dpp.Rank))));
          let AlsoEncoded =
            !if(!and(variant.IsLong, !not(!empty(long))),
                [LoneEncoding<!cast<AnyFormat>("VOP3" # carry # variant.Name), long, variant>],
            !if(!and(!eq(layout, "VOPC"), !eq(variant, Sdwa)),
                [LoneEncoding<VOPC_sdwa_gfx8, opcodes, variant, Before<GFX9>>],
            !if(!and(!eq(variant, E32), !ne(sig.ShortOnly, Never)),
                [LoneEncoding<VOP2_e32, opcodes, variant, sig.ShortOnly>],
                []<LoneEncoding>)));
          let Priority = halves;
        }
}

multiclass VOP1<Signature sig, dag opcodes, code body, list<Variant> variants = AllVariants>
    : Variants<"VOP1", sig, opcodes, body, variants>;
multiclass VOP2<Signature sig, dag opcodes, code body, list<Variant> variants = AllVariants>
    : Variants<"VOP2", sig, opcodes, body, variants>;
multiclass VOP3<Signature sig, dag opcodes, code body, list<Variant> variants = AllVariants>
    : Variants<"VOP3", sig, opcodes, body, variants>;
// VOP2 on some processors, and only VOP3 on others.
multiclass VOP2Or3<Signature sig, dag short, dag long, code body, list<Variant> variants = AllVariants>
    : Variants<"VOP2", sig, short, body, variants, long>;

// An instruction with one encoding and no variants.
class Lone<AnyFormat format, dag results, dag sources, dag opcodes, code body>
    : VectorInstruction<results, sources> {
  let Format = format;
  let Opcodes = opcodes;
  let Suffix = "_e32";
  let PrintSuffix = false;
  let Ambient = [MODE, M0];
  let Before = [IndexRegisters];
  let Semantics = body;
}
