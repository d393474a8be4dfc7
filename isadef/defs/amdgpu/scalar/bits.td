// Scalar logic, shifts and bit fields, and the logic that works on EXEC.

def ScalarBits : Functions<[{
  def scalar_bit(x, n):
    return like(x, 1) << n

  # `control` has the field's offset in its low bits and its width in bits 22 to 16.
  def scalar_field(x, control):
    size = control[22:16]
    spare = width(x) - min(size, width(x))
    return like(x, 0) if size == 0 else ((x >> control) << spare) >> spare

  # A search that finds nothing gives -1.
  def scalar_lowest_one(x):
    return i32(-1) if x == 0 else i32(ctz(x))

  def scalar_highest_one(x):
    return i32(-1) if x == 0 else i32(clz(x))

  def scalar_sign_run(x):
    return scalar_highest_one(bits(x ^ (x >> (width(x) - 1))))

  # The lowest bit of each group of four that has any bit set.
  def scalar_live_quads(x):
    pairs = x | (x >> 1)
    return (pairs | (pairs >> 2)) & like(x, u64(0x1111111111111111))

  def scalar_quad_mask(x):
    quads = u64(scalar_live_quads(x))
    quads = (quads | (quads >> 3)) & 0x0303030303030303
    quads = (quads | (quads >> 6)) & 0x000f000f000f000f
    quads = (quads | (quads >> 12)) & 0x000000ff000000ff
    return like(x, (quads | (quads >> 24)) & 0xffff)

  def scalar_double_bits(x):
    spread = u64(x)
    spread = (spread | (spread << 16)) & 0x0000ffff0000ffff
    spread = (spread | (spread << 8)) & 0x00ff00ff00ff00ff
    spread = (spread | (spread << 4)) & 0x0f0f0f0f0f0f0f0f
    spread = (spread | (spread << 2)) & 0x3333333333333333
    return ((spread | (spread << 1)) & 0x5555555555555555) * 3
}]>;

// The 64-bit form of an operation has the number after the 32-bit one's.
class WideOps<int gfx6, int gfx8, int gfx11, string newName = "">
    : ScalarOps<!add(gfx6, 1), !add(gfx8, 1), !add(gfx11, 1), !subst("32", "64", newName)>;

//===-- Logic --===//

multiclass ScalarUnaryLogic<int gfx6, int gfx8, int gfx11, string value> {
  def _B32 : SOP1Test<ScalarOps<gfx6, gfx8, gfx11>.Ops, u32, u32, value>;
  def _B64 : SOP1Test<WideOps<gfx6, gfx8, gfx11>.Ops, u64, u64, value>;
}
defm S_NOT      : ScalarUnaryLogic<0x07, 0x04, 0x1e, "~src0">;
defm S_WQM      : ScalarUnaryLogic<0x09, 0x06, 0x1c, "scalar_live_quads(src0) * 15">;
defm S_QUADMASK : ScalarUnaryLogic<0x2c, 0x28, 0x1a, "scalar_quad_mask(src0)">;

multiclass ScalarLogic<int gfx6, int gfx8, int gfx11, string value, string newName = ""> {
  def _B32 : SOP2Test<ScalarOps<gfx6, gfx8, gfx11, newName>.Ops, u32, value>;
  def _B64 : SOP2Test<WideOps<gfx6, gfx8, gfx11, newName>.Ops, u64, value>;
}
let AlsoTraits = [Commutable] in {
  defm S_AND  : ScalarLogic<0x0e, 0x0c, 0x16, "src0 & src1">;
  defm S_OR   : ScalarLogic<0x10, 0x0e, 0x18, "src0 | src1">;
  defm S_XOR  : ScalarLogic<0x12, 0x10, 0x1a, "src0 ^ src1">;
  defm S_NAND : ScalarLogic<0x18, 0x16, 0x1c, "~(src0 & src1)">;
  defm S_NOR  : ScalarLogic<0x1a, 0x18, 0x1e, "~(src0 | src1)">;
  defm S_XNOR : ScalarLogic<0x1c, 0x1a, 0x20, "~(src0 ^ src1)">;
}
defm S_ANDN2 : ScalarLogic<0x14, 0x12, 0x22, "src0 & ~src1", "s_and_not1_b32">;
defm S_ORN2  : ScalarLogic<0x16, 0x14, 0x24, "src0 | ~src1", "s_or_not1_b32">;

//===-- Logic on EXEC --===//

// `value` combines src0 with `old` into the new EXEC. `saved` says which of the two sdst gets.
multiclass ExecLogic<dag wide, int gfx10Narrow, int gfx11, string value, string newName = "",
                     string saved = "old"> {
  defvar rest = "\nnew = " # value # "\nsdst, SCC = " # saved # ", new != 0\n";
  let Uses = [EXEC], Defs = [EXEC, SCC] in {
    def _B32 : SOP1Op<!con((ops GFX10, gfx10Narrow, GFX11, gfx11),
                           !if(!empty(newName), (ops), (ops (renamed newName # "_b32")))),
                      u32, u32, "old = EXEC[31:0]" # rest # "EXEC[31:0] = new">;
    def _B64 : SOP1Op<!con(wide, (ops GFX11, !add(gfx11, 1)),
                           !if(!empty(newName), (ops), (ops (renamed newName # "_b64")))),
                      u64, u64, "old = EXEC" # rest # "EXEC = new">;
  }
}
defm S_AND_SAVEEXEC   : ExecLogic<(ops 0x24, GFX8, 0x20, GFX10, 0x24), 0x3c, 0x20, "src0 & old">;
defm S_OR_SAVEEXEC    : ExecLogic<(ops 0x25, GFX8, 0x21, GFX10, 0x25), 0x3d, 0x22, "src0 | old">;
defm S_XOR_SAVEEXEC   : ExecLogic<(ops 0x26, GFX8, 0x22, GFX10, 0x26), 0x3e, 0x24, "src0 ^ old">;
defm S_NAND_SAVEEXEC  : ExecLogic<(ops 0x29, GFX8, 0x25, GFX10, 0x29), 0x41, 0x26, "~(src0 & old)">;
defm S_NOR_SAVEEXEC   : ExecLogic<(ops 0x2a, GFX8, 0x26, GFX10, 0x2a), 0x42, 0x28, "~(src0 | old)">;
defm S_XNOR_SAVEEXEC  : ExecLogic<(ops 0x2b, GFX8, 0x27, GFX10, 0x2b), 0x43, 0x2a, "~(src0 ^ old)">;
defm S_ANDN2_SAVEEXEC : ExecLogic<(ops 0x27, GFX8, 0x23, GFX10, 0x27), 0x3f, 0x30, "src0 & ~old",
    "s_and_not1_saveexec">;
defm S_ORN2_SAVEEXEC  : ExecLogic<(ops 0x28, GFX8, 0x24, GFX10, 0x28), 0x40, 0x32, "src0 | ~old",
    "s_or_not1_saveexec">;
defm S_ANDN1_SAVEEXEC : ExecLogic<(ops GFX9, 0x33, GFX10, 0x37), 0x44, 0x2c, "~src0 & old",
    "s_and_not0_saveexec">;
defm S_ORN1_SAVEEXEC  : ExecLogic<(ops GFX9, 0x34, GFX10, 0x38), 0x45, 0x2e, "~src0 | old",
    "s_or_not0_saveexec">;
defm S_ANDN1_WREXEC   : ExecLogic<(ops GFX9, 0x35, GFX10, 0x39), 0x46, 0x34, "~src0 & old",
    "s_and_not0_wrexec", "new">;
defm S_ANDN2_WREXEC   : ExecLogic<(ops GFX9, 0x36, GFX10, 0x3a), 0x47, 0x36, "src0 & ~old",
    "s_and_not1_wrexec", "new">;

//===-- Shifts and fields --===//

def S_LSHL_B32 : SOP2Test<ScalarOps<0x1e, 0x1c, 0x08>.Ops, u32, "src0 << src1">;
def S_LSHL_B64 : SOP2Test<ScalarOps<0x1f, 0x1d, 0x09>.Ops, u64, "src0 << src1", u32>;
def S_LSHR_B32 : SOP2Test<ScalarOps<0x20, 0x1e, 0x0a>.Ops, u32, "src0 >> src1">;
def S_LSHR_B64 : SOP2Test<ScalarOps<0x21, 0x1f, 0x0b>.Ops, u64, "src0 >> src1", u32>;
def S_ASHR_I32 : SOP2Test<ScalarOps<0x22, 0x20, 0x0c>.Ops, i32, "src0 >> src1", u32>;
def S_ASHR_I64 : SOP2Test<ScalarOps<0x23, 0x21, 0x0d>.Ops, i64, "src0 >> src1", u32>;

def S_BFE_U32 : SOP2Test<ScalarOps<0x27, 0x25, 0x26>.Ops, u32, "scalar_field(src0, src1)">;
def S_BFE_I32 : SOP2Test<ScalarOps<0x28, 0x26, 0x27>.Ops, i32, "scalar_field(src0, src1)", u32>;
def S_BFE_U64 : SOP2Test<ScalarOps<0x29, 0x27, 0x28>.Ops, u64, "scalar_field(src0, src1)", u32>;
def S_BFE_I64 : SOP2Test<ScalarOps<0x2a, 0x28, 0x29>.Ops, i64, "scalar_field(src0, src1)", u32>;
def S_BFM_B32 : SOP2Op<ScalarOps<0x24, 0x22, 0x2a>.Ops, u32, "sdst = ((u32(1) << src0) - 1) << src1">;
def S_BFM_B64 : SOP2Op<ScalarOps<0x25, 0x23, 0x2b>.Ops, u64, "sdst = ((u64(1) << src0) - 1) << src1", u32>;

def S_SEXT_I32_I8  : SOP1Op<ScalarOps<0x19, 0x16, 0x0e>.Ops, i32, u32, "sdst = sign_extend(src0, 8)">;
def S_SEXT_I32_I16 : SOP1Op<ScalarOps<0x1a, 0x17, 0x0f>.Ops, i32, u32, "sdst = sign_extend(src0, 16)">;

def S_PACK_LL_B32_B16 : SOP2Op<(ops GFX9, 0x32), u32, "sdst = src0[15:0] | (src1 << 16)">;
def S_PACK_LH_B32_B16 : SOP2Op<(ops GFX9, 0x33), u32, "sdst = src0[15:0] | (src1 & 0xffff0000)">;
def S_PACK_HH_B32_B16 : SOP2Op<(ops GFX9, 0x34), u32, "sdst = src0[31:16] | (src1 & 0xffff0000)">;
def S_PACK_HL_B32_B16 : SOP2Op<(ops GFX11, 0x35), u32, "sdst = src0[31:16] | (src1 << 16)">;

def S_BREV_B32 : SOP1Op<ScalarOps<0x0b, 0x08, 0x04>.Ops, u32, u32, "sdst = bitreverse(src0)">;
def S_BREV_B64 : SOP1Op<ScalarOps<0x0c, 0x09, 0x05>.Ops, u64, u64, "sdst = bitreverse(src0)">;
def S_BITREPLICATE_B64_B32
    : SOP1Op<(ops GFX9, 0x37, GFX10, 0x3b, GFX11, 0x14), u64, u32, "sdst = scalar_double_bits(src0)">;

//===-- Single bits --===//

multiclass ScalarBitSet<int gfx6, int gfx8, int gfx11, code body> {
  let Ties = "$sdst_in = $sdst" in {
    let Ins = (ins SSrc_b32:$src0, SDst_b32:$sdst_in) in
      def _B32 : SOP1Op<ScalarOps<gfx6, gfx8, gfx11>.Ops, u32, u32, body>;
    let Ins = (ins SSrc_b32:$src0, SDst_b64:$sdst_in) in
      def _B64 : SOP1Op<WideOps<gfx6, gfx8, gfx11>.Ops, u64, u32, body>;
  }
}
defm S_BITSET0 : ScalarBitSet<0x1b, 0x18, 0x10, "sdst = sdst_in & ~scalar_bit(sdst_in, src0)">;
defm S_BITSET1 : ScalarBitSet<0x1d, 0x1a, 0x12, "sdst = sdst_in | scalar_bit(sdst_in, src0)">;

def S_BITCMP0_B32 : SOPCOp<(ops 0x0c), u32, "not (src0 >> src1)[0]">;
def S_BITCMP1_B32 : SOPCOp<(ops 0x0d), u32, "(src0 >> src1)[0]">;
def S_BITCMP0_B64 : SOPCOp<(ops 0x0e), u64, "not (src0 >> src1)[0]", u32>;
def S_BITCMP1_B64 : SOPCOp<(ops 0x0f), u64, "(src0 >> src1)[0]", u32>;

//===-- Counts and searches --===//

def S_BCNT0_I32_B32 : SOP1Test<ScalarOps<0x0d, 0x0a, 0x16>.Ops, i32, u32, "i32(popcount(~src0))">;
def S_BCNT0_I32_B64 : SOP1Test<ScalarOps<0x0e, 0x0b, 0x17>.Ops, i32, u64, "i32(popcount(~src0))">;
def S_BCNT1_I32_B32 : SOP1Test<ScalarOps<0x0f, 0x0c, 0x18>.Ops, i32, u32, "i32(popcount(src0))">;
def S_BCNT1_I32_B64 : SOP1Test<ScalarOps<0x10, 0x0d, 0x19>.Ops, i32, u64, "i32(popcount(src0))">;

class ScalarSearch<dag opcodes, ValueType type, string found>
    : SOP1Op<opcodes, i32, type, "sdst = " # found>;
def S_FF0_I32_B32   : ScalarSearch<(ops 0x11, GFX8, 0x0e, GFX10, 0x11, GFX11, dropped), u32,
    "scalar_lowest_one(~src0)">;
def S_FF0_I32_B64   : ScalarSearch<(ops 0x12, GFX8, 0x0f, GFX10, 0x12, GFX11, dropped), u64,
    "scalar_lowest_one(~src0)">;
def S_FF1_I32_B32   : ScalarSearch<ScalarOps<0x13, 0x10, 0x08, "s_ctz_i32_b32">.Ops, u32,
    "scalar_lowest_one(src0)">;
def S_FF1_I32_B64   : ScalarSearch<ScalarOps<0x14, 0x11, 0x09, "s_ctz_i32_b64">.Ops, u64,
    "scalar_lowest_one(src0)">;
def S_FLBIT_I32_B32 : ScalarSearch<ScalarOps<0x15, 0x12, 0x0a, "s_clz_i32_u32">.Ops, u32,
    "scalar_highest_one(src0)">;
def S_FLBIT_I32_B64 : ScalarSearch<ScalarOps<0x16, 0x13, 0x0b, "s_clz_i32_u64">.Ops, u64,
    "scalar_highest_one(src0)">;
def S_FLBIT_I32     : ScalarSearch<ScalarOps<0x17, 0x14, 0x0c, "s_cls_i32">.Ops, i32,
    "scalar_sign_run(src0)">;
def S_FLBIT_I32_I64 : ScalarSearch<ScalarOps<0x18, 0x15, 0x0d, "s_cls_i32_i64">.Ops, i64,
    "scalar_sign_run(src0)">;
