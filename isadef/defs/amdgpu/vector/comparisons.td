// Comparisons. v_cmp writes a lane mask, and v_cmpx EXEC: before gfx10, as well as the mask.

class Compare<VectorType first, VectorType second, bit givesMask> : Signature<[], [first, second]> {
  let GivesMask = givesMask;
}
class Classify<VectorType first, VectorType second, bit givesMask> : Compare<first, second, givesMask> {
  let HasClamp = false;
  let UsesMode = false;
  let FlushSourcesWith = [];
  let SourcesWithModifiers = 1;
}

// A number for each of gfx6, gfx8, gfx10 and gfx11, or -1 where there is none.
class ByGeneration<list<int> numbers, list<bit> present> {
  defvar generations = [GFX6, GFX8, GFX10, GFX11];
  dag D = !foldl((ops), [0, 1, 2, 3], all, at,
                 !con(all, (ops generations[at]),
                      !if(!and(present[at], !ge(numbers[at], 0)), (ops numbers[at]), (ops dropped))));
}
class Shifted<list<int> numbers, list<int> by> {
  list<int> N = !foreach(at, [0, 1, 2, 3], !if(!lt(numbers[at], 0), -1, !add(numbers[at], by[at])));
}

// A lane that DPP turns off fails the test.
def ComparisonToExec : Functions<[{
  def keep_lanes(holds):
    if Wave32: EXEC[31:0] = u32(ballot(holds and enabled))
    else: EXEC = ballot(holds and enabled)
}]>;
// gfx11 prints the test that always holds as t for every type, and also reads it as tru.
class TrueOnGFX11<string name> {
  dag D = !cond(!ge(!find(name, "_tru_"), 0) : (ops (renamed !subst("_tru_", "_t_", name))),
                !ge(!find(name, "_t_"), 0) : (ops (alias !subst("_t_", "_tru_", name))), true : (ops));
}

multiclass Comparison<string kind, string name, Signature withMask, Signature withoutMask,
                      list<int> numbers, list<int> toExec, string condition, list<Variant> variants> {
  defvar execNumbers = Shifted<numbers, toExec>.N;
  defm kind # "_" # name : Variants<"VOPC", withMask,
      !con(ByGeneration<numbers, [1, 1, 1, 1]>.D, TrueOnGFX11<"v_cmp_" # !tolower(name)>.D),
      "sdst = " # condition, variants>;
  let Defs = [EXEC] in {
    defm kind # "X_" # name : Variants<"VOPC", withMask, ByGeneration<execNumbers, [1, 1, 0, 0]>.D,
        "holds = " # condition # "\nsdst, EXEC = holds, ballot(holds)", !listremove(variants, [Dpp, Dpp8, E64Dpp, E64Dpp8])>;
    if !ge(numbers[2], 0) then
      defm kind # "X_" # name # "_nosdst" : Variants<"VOPC", withoutMask,
          !con(ByGeneration<execNumbers, [0, 0, 1, 1]>.D, TrueOnGFX11<"v_cmpx_" # !tolower(name)>.D),
          "keep_lanes(" # condition # ")", variants>;
  }
}

class Test<string name, string condition> { string Name = name;  string Condition = condition; }

// A number's bits say which of less, equal, greater and unordered make the test true.
defvar FloatTests = [
  Test<"F", "False">, Test<"LT", "src0 < src1">, Test<"EQ", "src0 == src1">, Test<"LE", "src0 <= src1">,
  Test<"GT", "src0 > src1">, Test<"LG", "src0 < src1 or src0 > src1">, Test<"GE", "src0 >= src1">,
  Test<"O", "not (is_nan(src0) or is_nan(src1))">, Test<"U", "is_nan(src0) or is_nan(src1)">,
  Test<"NGE", "not src0 >= src1">, Test<"NLG", "not (src0 < src1 or src0 > src1)">,
  Test<"NGT", "not src0 > src1">, Test<"NLE", "not src0 <= src1">, Test<"NEQ", "src0 != src1">,
  Test<"NLT", "not src0 < src1">, Test<"TRU", "True">,
];
defvar IntegerTests = [
  Test<"F", "False">, Test<"LT", "src0 < src1">, Test<"EQ", "src0 == src1">, Test<"LE", "src0 <= src1">,
  Test<"GT", "src0 > src1">, Test<"NE", "src0 != src1">, Test<"GE", "src0 >= src1">, Test<"T", "True">,
];

// `first` is the first test's number on gfx6, gfx8, gfx10 and gfx11, or -1 where there is none.
multiclass Comparisons<string kind, string suffix, VectorType type, list<int> first,
                       list<Variant> variants = AllVariants> {
  defvar tests = !if(type.IsFloat, FloatTests, IntegerTests);
  foreach at = !range(tests) in {
    // gfx10 fits its 16-bit tests into gaps, and has no room for the constant integer ones.
    defvar isShort = !eq(type.Type.Bits, 16);
    defvar isMissing = !and(isShort, !not(type.IsFloat), !or(!eq(at, 0), !eq(at, 7)));
    defvar gap = !if(!and(isShort, !ge(at, 8)), 0x18, 0);
    defvar numbers = Shifted<!if(isMissing, [first[0], first[1], -1, -1], first), [at, at, !add(at, gap), at]>.N;
    defm "" : Comparison<kind, tests[at].Name # suffix, Compare<type, type, true>, Compare<type, type, false>,
                         numbers, [0x10, 0x10, 0x10, 0x80], tests[at].Condition, variants>;
  }
}

defm V : Comparisons<"_CMP", "_F16", F16, [  -1, 0x20, 0xc8, 0x00]>;
defm V : Comparisons<"_CMP", "_F32", F32, [0x00, 0x40, 0x00, 0x10]>;
defm V : Comparisons<"_CMP", "_F64", F64, [0x20, 0x60, 0x20, 0x20]>;
defm V : Comparisons<"_CMP", "_I16", I16, [  -1, 0xa0, 0x88, 0x30]>;
defm V : Comparisons<"_CMP", "_U16", B16, [  -1, 0xa8, 0xa8, 0x38]>;
defm V : Comparisons<"_CMP", "_I32", I32, [0x80, 0xc0, 0x80, 0x40]>;
defm V : Comparisons<"_CMP", "_U32", B32, [0xc0, 0xc8, 0xc0, 0x48]>;
defm V : Comparisons<"_CMP", "_I64", I64, [0xa0, 0xe0, 0xa0, 0x50]>;
defm V : Comparisons<"_CMP", "_U64", B64, [0xe0, 0xe8, 0xe0, 0x58]>;

// These also signal on a quiet NaN, which changes no result.
defm V : Comparisons<"_CMPS", "_F32", F32, [0x40, -1, -1, -1], Plain>;
defm V : Comparisons<"_CMPS", "_F64", F64, [0x60, -1, -1, -1], Plain>;

def FloatClasses : Functions<[{
  # Signalling and quiet NaN, then from negative infinity up to positive infinity.
  def float_class(x):
    if is_nan(x): return u32(not is_signalling(x))
    size = u32(3 if is_inf(x) else 2 if not is_tiny(x) else 1 if bits(abs(x)) != 0 else 0)
    return 5 - size if is_negative(x) else 6 + size
}]>;

multiclass ClassTest<string suffix, VectorType type, VectorType mask, list<int> numbers>
    : Comparison<"_CMP", "CLASS" # suffix, Classify<type, mask, true>, Classify<type, mask, false>,
                 numbers, [0x10, 1, 0x10, 0x80], "bits(src1)[float_class(src0)]", AllVariants>;
defm V : ClassTest<"_F16", F16, ClassMask, [  -1, 0x14, 0x8f, 0x7d]>;
defm V : ClassTest<"_F32", F32, B32, [0x88, 0x10, 0x88, 0x7e]>;
defm V : ClassTest<"_F64", F64, B32, [0xa8, 0x12, 0xa8, 0x7f]>;
