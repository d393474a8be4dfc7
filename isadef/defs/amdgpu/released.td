// Classes that version 0.1 numbered instructions with. Descriptions that include this one may use them.

class ScalarOps<int gfx6, int gfx8, int gfx11, string newName = ""> {
  dag Ops = !con((ops GFX6, gfx6, GFX8, gfx8, GFX10, gfx6, GFX11, gfx11),
                 !if(!empty(newName), (ops), (ops (renamed newName))));
}
class WideOps<int gfx6, int gfx8, int gfx11, string newName = "">
    : ScalarOps<!add(gfx6, 1), !add(gfx8, 1), !add(gfx11, 1), !subst("32", "64", newName)>;

multiclass ScalarUnaryLogic<int gfx6, int gfx8, int gfx11, string value>
    : UnaryLogic<ScalarOps<gfx6, gfx8, gfx11>.Ops, value>;
multiclass ScalarLogic<int gfx6, int gfx8, int gfx11, string value, string newName = "">
    : BinaryLogic<ScalarOps<gfx6, gfx8, gfx11>.Ops, value, !subst("_b32", "", newName)>;
multiclass ScalarBitSet<int gfx6, int gfx8, int gfx11, code body> : BitSet<ScalarOps<gfx6, gfx8, gfx11>.Ops, body>;
multiclass ExecLogic<dag wide, int gfx10Narrow, int gfx11, string value, string newName = "", string saved = "old">
    : ExecOperation<!con(wide, (ops GFX11, !add(gfx11, 1))), (ops GFX10, gfx10Narrow, GFX11, gfx11), value, newName, saved>;
class WaitOnCounter<int gfx10, int gfx11> : CounterWait<(ops GFX10, gfx10, GFX11, gfx11)>;

class NumberOrNone<Predicate where, int number, int none = -1> {
  dag Ops = !if(!eq(number, none), (ops where, dropped), (ops where, number));
}
class ByGeneration<list<int> numbers> {
  dag Ops = !con(NumberOrNone<GFX6, numbers[0]>.Ops, NumberOrNone<GFX8, numbers[1]>.Ops,
                 NumberOrNone<GFX10, numbers[2]>.Ops, NumberOrNone<GFX11, numbers[3]>.Ops);
}
multiclass Comparisons<string kind, string suffix, VectorType type, list<int> first, list<Variant> variants = AllVariants>
    : Tests<kind, suffix, type, ByGeneration<first>.Ops, variants>;
multiclass ClassTest<string suffix, VectorType type, VectorType mask, list<int> numbers>
    : Classification<suffix, type, mask, ByGeneration<numbers>.Ops>;

multiclass Mfma<int size, int depth, int blocks, MatrixElement a, list<int> opcodes, MatrixElement b = a>
    : DenseMfma<size, depth, blocks, a,
                !con(NumberOrNone<GFX90A, opcodes[0], 0>.Ops, NumberOrNone<GFX940, opcodes[1], 0>.Ops), b>;
multiclass Smfmac<int size, int depth, MatrixElement a, int opcode, MatrixElement b = a>
    : SparseMfma<size, depth, a, (ops GFX940, opcode), b>;

class LdsHalf<LdsShape shape, int gfx9, int gfx10, string name> : LdsD16<shape, (ops GFX9, gfx9, GFX10, gfx10), name>;
multiclass WholeLoad<Transfer data, int gfx6, int gfx8, string later>
    : VectorLoad<data, ScalarOps<gfx6, gfx8, gfx8>.Ops, later>;
multiclass ShortLoad<Transfer data, int gfx6, int gfx8, int gfx940ToLds, string later>
    : LoadOrCopy<data, ScalarOps<gfx6, gfx8, gfx8>.Ops, (ops GFX940, gfx940ToLds), later>;
multiclass HalfLoad<Transfer data, int gfx9, int gfx11, string later>
    : VectorLoad<data, (ops GFX9, gfx9, GFX11, gfx11), later>;
multiclass HalfStore<Transfer data, int gfx9, int gfx11, string later>
    : VectorStore<data, (ops GFX9, gfx9, GFX11, gfx11), later>;
multiclass IntegerAtomic<int gfx6, int gfx8, int gfx11, int gfx11X2, string later, string update>
    : SizedAtomic<ScalarOps<gfx6, gfx8, gfx11>.Ops, (ops GFX11, gfx11X2), later, update>;
class FloatAtomicOpcodes<int gfx6, dag rest> { dag Opcodes = !con((ops GFX6, gfx6, GFX8, dropped, GFX10, gfx6), rest); }

class SamplerOps<int number, int gfx11, Predicate since = GFX6> {
  dag Ops = !con((ops since, number), NumberOrNone<GFX11, gfx11>.Ops);
}
class ImageSample<int number, int gfx11 = -1, Predicate since = GFX6, bit hasD16 = true>
    : Sample<SamplerOps<number, gfx11, since>.Ops, hasD16>;
class ImageGather<int number, int gfx11 = -1> : Gather<SamplerOps<number, gfx11>.Ops>;
multiclass ImageSampleByDerivatives<int number, int gfx11 = -1, int gfx11Twin = -1>
    : SampleWithTwin<SamplerOps<number, gfx11>.Ops, SamplerOps<!add(number, 0x80), gfx11Twin, GFX10>.Ops>;
