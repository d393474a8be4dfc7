// The VOP3P encoding: its formats, sources and modifiers.

def VOP3P : Trait;

//===-- Formats --===//

// All but the first source's field, which DPP takes over. A mixed instruction's sources are
// single values, so their Neg and Abs go where a packed one has neg_lo and neg_hi.
class VOP3PLayout<bits<9> prefix, bit mixed> : Format {
  bits<7> opcode;
  bits<8> vdst;
  bits<14> src0;
  bits<14> src1;
  bits<14> src2;
  bits<3> op_sel;
  bits<3> op_sel_hi;
  bits<3> neg_lo;
  bits<3> neg_hi;
  bits<1> clamp;

  field bits<32> Low;
  let Low{7-0} = vdst;
  let Low{10-8} = !if(mixed, {src2{13}, src1{13}, src0{13}}, neg_hi);
  let Low{13-11} = op_sel;
  let Low{14} = op_sel_hi{2};
  let Low{15} = clamp;
  let Low{22-16} = opcode;
  let Low{31-23} = prefix;

  field bits<23> High;
  let High{8-0} = src1{8-0};
  let High{17-9} = src2{8-0};
  let High{19-18} = op_sel_hi{1-0};
  let High{22-20} = !if(mixed, {src2{12}, src1{12}, src0{12}}, neg_lo);

  // Assemblers disagree on the bits of op_sel_hi that an instruction has no use for.
  let Defaults = (fixed 7:$op_sel_hi);
  let Ignored = ["op_sel_hi"];
}

class VOP3PFormat<bits<9> prefix, bit mixed = false> : VOP3PLayout<prefix, mixed> {
  field bits<64> Inst = {High, src0{8-0}, Low};
}

class VOP3PBinaryFormat<bits<9> prefix> : VOP3PFormat<prefix> {
  bits<1> third_sel_hi;
  let Inst{14} = third_sel_hi;
  let Defaults = (fixed 1:$third_sel_hi);
  let Ignored = ["third_sel_hi", "src2"];
}

class VOP3PDppFormat<bit mixed> : VOP3PLayout<0x198, mixed> {
  bits<9> dpp_ctrl;
  bits<4> row_mask;
  bits<4> bank_mask;
  bits<1> bound_ctrl;
  bits<1> fi;
  field bits<96> Inst = {row_mask, bank_mask, 0b0000, bound_ctrl, fi, 0b0, dpp_ctrl, src0{7-0},
                         High, 0b011111010, Low};
}

// The first source's field is 0xe9, or 0xea with fi.
class VOP3PDpp8Format<bit mixed> : VOP3PLayout<0x198, mixed> {
  bits<24> dpp8;
  bits<2> fi;
  field bits<96> Inst = {dpp8, src0{7-0}, High, 0b0111010, fi, Low};
}

def VOP3P_GFX9        : VOP3PFormat<0x1a7>;
def VOP3P_GFX10       : VOP3PFormat<0x198>;
def VOP3P_Two_GFX9    : VOP3PBinaryFormat<0x1a7>;
def VOP3P_Two_GFX10   : VOP3PBinaryFormat<0x198>;
def VOP3P_Mixed_GFX9  : VOP3PFormat<0x1a7, true>;
def VOP3P_Mixed_GFX10 : VOP3PFormat<0x198, true>;
def VOP3P_DPP         : VOP3PDppFormat<false>;
def VOP3P_DPP8        : VOP3PDpp8Format<false>;
def VOP3P_Mixed_DPP   : VOP3PDppFormat<true>;
def VOP3P_Mixed_DPP8  : VOP3PDpp8Format<true>;

def VOP3P_Three : FormatSwitch<(on GFX9, VOP3P_GFX9, GFX10, VOP3P_GFX10)>;
def VOP3P_Two   : FormatSwitch<(on GFX9, VOP3P_Two_GFX9, GFX10, VOP3P_Two_GFX10)>;
def VOP3P_Mixed : FormatSwitch<(on GFX9, VOP3P_Mixed_GFX9, GFX10, VOP3P_Mixed_GFX10)>;

//===-- Sources --===//

// A constant is one 32-bit word, not a copy for each element: op_sel_hi makes the copy. A float
// has the elements' format, but is an f32 where they are integers.
class PackedNumbers<ValueType type> : NumberRules<32> {
  let FloatBits = !if(!or(!eq(type.Category, "float"), !eq(type.Category, "bfloat")),
                      type.Bits, 32);
  let BrainFloat = !eq(type.Category, "bfloat");
}

class PackedSource<ValueType type, RegisterClass registers = VS_32,
                   list<Constants> constants = VOP3Constants> : RegisterOperand<registers, type> {
  let ConstantSets = constants;
  let Numbers = PackedNumbers<type>;
  let MirModifiers = true;
}

//===-- Modifiers --===//

// op_sel_hi is all ones by default, also for a source that is not there, and may say so.
class PerSourceBits<int sources, int default> : NumberList<!range(sources)> {
  let Longest = 4;
  let DropsExtra = !ne(default, 0);
}

// name:[1,0,1] has a bit for each source.
class PerSource<string name, int sources, int default = 0> : Named<name, PerSourceBits<sources, default>> {
  let Default = default;
}

// op_sel and op_sel_hi say which half of each source goes to the low and to the high operation.
class PackedSelects<int sources> {
  dag Ins = (ins PerSource<"op_sel", sources>:$op_sel,
                 PerSource<"op_sel_hi", sources, !sub(!shl(1, sources), 1)>:$op_sel_hi);
}
class PackedNegations<int sources> {
  dag Ins = (ins PerSource<"neg_lo", sources>:$neg_lo, PerSource<"neg_hi", sources>:$neg_hi);
}

class NegatesOnly<int sources, string which>
    : Constraint<"operand.negation", "neg_lo and neg_hi apply only to " # which,
                 "(neg_lo | neg_hi) & ~" # sources # " == 0"> {
  let Reason = "the other sources have no sign that the hardware can change";
  let Example = "v_dot4_f32_fp8_fp8 v0, v1, v2, v3 neg_lo:[1,0,0]";
}
def NegatesFactors : NegatesOnly<3, "the factors"> {
  let Example = "v_wmma_i32_16x16x16_iu4 v[0:7], v8, v9, v[0:7] neg_lo:[0,0,1]";
}
def NegatesAddend : NegatesOnly<4, "the addend">;

def : Functions<[{
  # neg_hi takes an addend's magnitude, and neg_lo then negates it.
  def signed_addend(c, neg_lo, neg_hi):
    total = abs(f64(c)) if neg_hi[2] else f64(c)
    return -total if neg_lo[2] else total

  def one_half(raw, is_high, is_negated):
    size = width(raw) // 2
    half = raw >> size if is_high else raw << size >> size
    return half ^ like(raw, 1) << size - 1 if is_negated else half

  def arranged_halves(raw, n, op_sel, op_sel_hi, neg_lo, neg_hi):
    high = one_half(raw, op_sel_hi[n], neg_hi[n])
    return high << width(raw) // 2 | one_half(raw, op_sel[n], neg_lo[n])
}]>;

let OnlyWith = ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"] in {
  def ArrangeTwoSources : Stage<[{
    src0.raw = arranged_halves(src0.raw, 0, op_sel, op_sel_hi, neg_lo, neg_hi)
    src1.raw = arranged_halves(src1.raw, 1, op_sel, op_sel_hi, neg_lo, neg_hi)
  }]>;
  def ArrangeThirdSource : Stage<[{
    src2.raw = arranged_halves(src2.raw, 2, op_sel, op_sel_hi, neg_lo, neg_hi)
  }]>;
}

let OnlyWith = ["neg_lo", "neg_hi"] in
  def NoNegatedIntegers : Stage<[{
    if (neg_lo | neg_hi) != 0:
      fail("neg_lo and neg_hi are defined only for floats")
  }]>;

//===-- Instructions --===//

class PackedInstruction<dag results, dag sources, dag opcodes>
    : VectorInstruction<results, sources> {
  let Format = VOP3P_Three;
  let Opcodes = opcodes;
  let Suffix = "_e64";
  let PrintSuffix = false;
  let Ambient = [MODE, M0];
  let AlsoTraits = [VOP3P];
}

// On gfx11, some instructions can take their first source from another lane.
class PackedDppForm<string name, dag controls, string syntax, Stage fetch, Format plain,
                    Format mixed> {
  string Name = name;
  dag Controls = controls;
  string Syntax = syntax;
  Stage Fetch = fetch;
  Format PlainFormat = plain;
  Format MixedFormat = mixed;
}
defvar PackedDppForms = [
  PackedDppForm<"_dpp", DppControls, DppSyntax, DppStage, VOP3P_DPP, VOP3P_Mixed_DPP>,
  PackedDppForm<"_dpp8", Dpp8Controls, Dpp8Syntax, Dpp8Stage, VOP3P_DPP8, VOP3P_Mixed_DPP8>,
];
