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

// An operation comes in 32 bits, and with the next number in 64. `later` starts its name from gfx11.
class Sized<dag opcodes, int width, string later = ""> {
  dag Ops = !con(Next<opcodes, !eq(width, 64)>.Ops,
                 !if(!empty(later), (ops), (ops GFX11, (renamed later # "_b" # width))));
}

//===-- Logic --===//

multiclass UnaryLogic<dag opcodes, string value> {
  foreach type = [u32, u64] in
    def _B # type.Bits : SOP1Test<Sized<opcodes, type.Bits>.Ops, type, type, value>;
}
defm S_NOT      : UnaryLogic<(ops 0x07, GFX8, 0x04, GFX10, 0x07, GFX11, 0x1e, GFX12, 0x1e), "~src0">;
defm S_WQM      : UnaryLogic<(ops 0x09, GFX8, 0x06, GFX10, 0x09, GFX11, 0x1c, GFX12, 0x1c), "scalar_live_quads(src0) * 15">;
defm S_QUADMASK : UnaryLogic<(ops 0x2c, GFX8, 0x28, GFX10, 0x2c, GFX11, 0x1a, GFX12, 0x1a), "scalar_quad_mask(src0)">;

multiclass BinaryLogic<dag opcodes, string value, string later = ""> {
  foreach type = [u32, u64] in
    def _B # type.Bits : SOP2Test<Sized<opcodes, type.Bits, later>.Ops, type, value>;
}
let AlsoTraits = [Commutable] in {
  defm S_AND  : BinaryLogic<(ops 0x0e, GFX8, 0x0c, GFX10, 0x0e, GFX11, 0x16, GFX12, 0x16), "src0 & src1">;
  defm S_OR   : BinaryLogic<(ops 0x10, GFX8, 0x0e, GFX10, 0x10, GFX11, 0x18, GFX12, 0x18), "src0 | src1">;
  defm S_XOR  : BinaryLogic<(ops 0x12, GFX8, 0x10, GFX10, 0x12, GFX11, 0x1a, GFX12, 0x1a), "src0 ^ src1">;
  defm S_NAND : BinaryLogic<(ops 0x18, GFX8, 0x16, GFX10, 0x18, GFX11, 0x1c, GFX12, 0x1c), "~(src0 & src1)">;
  defm S_NOR  : BinaryLogic<(ops 0x1a, GFX8, 0x18, GFX10, 0x1a, GFX11, 0x1e, GFX12, 0x1e), "~(src0 | src1)">;
  defm S_XNOR : BinaryLogic<(ops 0x1c, GFX8, 0x1a, GFX10, 0x1c, GFX11, 0x20, GFX12, 0x20), "~(src0 ^ src1)">;
}
defm S_ANDN2 : BinaryLogic<(ops 0x14, GFX8, 0x12, GFX10, 0x14, GFX11, 0x22, GFX12, 0x22), "src0 & ~src1", "s_and_not1">;
defm S_ORN2  : BinaryLogic<(ops 0x16, GFX8, 0x14, GFX10, 0x16, GFX11, 0x24, GFX12, 0x24), "src0 | ~src1", "s_or_not1">;

//===-- Logic on EXEC --===//

// `value` combines src0 with `old` into the new EXEC. `saved` says which of the two sdst gets.
multiclass ExecOperation<dag wide, dag narrow, string value, string later = "", string saved = "old"> {
  let Uses = [EXEC], Defs = [EXEC, SCC], Parameters = (with value:$value, saved:$saved) in {
    def _B32 : SOP1Op<!con(narrow, !if(!empty(later), (ops), (ops GFX11, (renamed later # "_b32")))), u32, u32, [{
      old = EXEC[31:0]
      new = value
      sdst, SCC = saved, new != 0
      EXEC[31:0] = new
    }]>;
    def _B64 : SOP1Op<!con(wide, !if(!empty(later), (ops), (ops GFX11, (renamed later # "_b64")))), u64, u64, [{
      old = EXEC
      new = value
      sdst, SCC, EXEC = saved, new != 0, new
    }]>;
  }
}
defm S_AND_SAVEEXEC   : ExecOperation<(ops 0x24, GFX8, 0x20, GFX10, 0x24, GFX11, 0x21, GFX12, 0x21), (ops GFX10, 0x3c, GFX11, 0x20, GFX12, 0x20),
    "src0 & old">;
defm S_OR_SAVEEXEC    : ExecOperation<(ops 0x25, GFX8, 0x21, GFX10, 0x25, GFX11, 0x23, GFX12, 0x23), (ops GFX10, 0x3d, GFX11, 0x22, GFX12, 0x22),
    "src0 | old">;
defm S_XOR_SAVEEXEC   : ExecOperation<(ops 0x26, GFX8, 0x22, GFX10, 0x26, GFX11, 0x25, GFX12, 0x25), (ops GFX10, 0x3e, GFX11, 0x24, GFX12, 0x24),
    "src0 ^ old">;
defm S_NAND_SAVEEXEC  : ExecOperation<(ops 0x29, GFX8, 0x25, GFX10, 0x29, GFX11, 0x27, GFX12, 0x27), (ops GFX10, 0x41, GFX11, 0x26, GFX12, 0x26),
    "~(src0 & old)">;
defm S_NOR_SAVEEXEC   : ExecOperation<(ops 0x2a, GFX8, 0x26, GFX10, 0x2a, GFX11, 0x29, GFX12, 0x29), (ops GFX10, 0x42, GFX11, 0x28, GFX12, 0x28),
    "~(src0 | old)">;
defm S_XNOR_SAVEEXEC  : ExecOperation<(ops 0x2b, GFX8, 0x27, GFX10, 0x2b, GFX11, 0x2b, GFX12, 0x2b), (ops GFX10, 0x43, GFX11, 0x2a, GFX12, 0x2a),
    "~(src0 ^ old)">;
defm S_ANDN2_SAVEEXEC : ExecOperation<(ops 0x27, GFX8, 0x23, GFX10, 0x27, GFX11, 0x31, GFX12, 0x31), (ops GFX10, 0x3f, GFX11, 0x30, GFX12, 0x30),
    "src0 & ~old", "s_and_not1_saveexec">;
defm S_ORN2_SAVEEXEC  : ExecOperation<(ops 0x28, GFX8, 0x24, GFX10, 0x28, GFX11, 0x33, GFX12, 0x33), (ops GFX10, 0x40, GFX11, 0x32, GFX12, 0x32),
    "src0 | ~old", "s_or_not1_saveexec">;
defm S_ANDN1_SAVEEXEC : ExecOperation<(ops GFX9, 0x33, GFX10, 0x37, GFX11, 0x2d, GFX12, 0x2d), (ops GFX10, 0x44, GFX11, 0x2c, GFX12, 0x2c),
    "~src0 & old", "s_and_not0_saveexec">;
defm S_ORN1_SAVEEXEC  : ExecOperation<(ops GFX9, 0x34, GFX10, 0x38, GFX11, 0x2f, GFX12, 0x2f), (ops GFX10, 0x45, GFX11, 0x2e, GFX12, 0x2e),
    "~src0 | old", "s_or_not0_saveexec">;
defm S_ANDN1_WREXEC   : ExecOperation<(ops GFX9, 0x35, GFX10, 0x39, GFX11, 0x35, GFX12, 0x35), (ops GFX10, 0x46, GFX11, 0x34, GFX12, 0x34),
    "~src0 & old", "s_and_not0_wrexec", "new">;
defm S_ANDN2_WREXEC   : ExecOperation<(ops GFX9, 0x36, GFX10, 0x3a, GFX11, 0x37, GFX12, 0x37), (ops GFX10, 0x47, GFX11, 0x36, GFX12, 0x36),
    "src0 & ~old", "s_and_not1_wrexec", "new">;

//===-- Shifts and fields --===//

def S_LSHL_B32 : SOP2Test<(ops 0x1e, GFX8, 0x1c, GFX10, 0x1e, GFX11, 0x08, GFX12, 0x08), u32, "src0 << src1">;
def S_LSHL_B64 : SOP2Test<(ops 0x1f, GFX8, 0x1d, GFX10, 0x1f, GFX11, 0x09, GFX12, 0x09), u64, "src0 << src1", u32>;
def S_LSHR_B32 : SOP2Test<(ops 0x20, GFX8, 0x1e, GFX10, 0x20, GFX11, 0x0a, GFX12, 0x0a), u32, "src0 >> src1">;
def S_LSHR_B64 : SOP2Test<(ops 0x21, GFX8, 0x1f, GFX10, 0x21, GFX11, 0x0b, GFX12, 0x0b), u64, "src0 >> src1", u32>;
def S_ASHR_I32 : SOP2Test<(ops 0x22, GFX8, 0x20, GFX10, 0x22, GFX11, 0x0c, GFX12, 0x0c), i32, "src0 >> src1", u32>;
def S_ASHR_I64 : SOP2Test<(ops 0x23, GFX8, 0x21, GFX10, 0x23, GFX11, 0x0d, GFX12, 0x0d), i64, "src0 >> src1", u32>;

def S_BFE_U32 : SOP2Test<(ops 0x27, GFX8, 0x25, GFX10, 0x27, GFX11, 0x26, GFX12, 0x26), u32, "scalar_field(src0, src1)">;
def S_BFE_I32 : SOP2Test<(ops 0x28, GFX8, 0x26, GFX10, 0x28, GFX11, 0x27, GFX12, 0x27), i32, "scalar_field(src0, src1)", u32>;
def S_BFE_U64 : SOP2Test<(ops 0x29, GFX8, 0x27, GFX10, 0x29, GFX11, 0x28, GFX12, 0x28), u64, "scalar_field(src0, src1)", u32>;
def S_BFE_I64 : SOP2Test<(ops 0x2a, GFX8, 0x28, GFX10, 0x2a, GFX11, 0x29, GFX12, 0x29), i64, "scalar_field(src0, src1)", u32>;
def S_BFM_B32 : SOP2Op<(ops 0x24, GFX8, 0x22, GFX10, 0x24, GFX11, 0x2a, GFX12, 0x2a), u32, "sdst = ((u32(1) << src0) - 1) << src1">;
def S_BFM_B64 : SOP2Op<(ops 0x25, GFX8, 0x23, GFX10, 0x25, GFX11, 0x2b, GFX12, 0x2b), u64, "sdst = ((u64(1) << src0) - 1) << src1", u32>;

def S_SEXT_I32_I8  : SOP1Op<(ops 0x19, GFX8, 0x16, GFX10, 0x19, GFX11, 0x0e, GFX12, 0x0e), i32, u32, "sdst = sign_extend(src0, 8)">;
def S_SEXT_I32_I16 : SOP1Op<(ops 0x1a, GFX8, 0x17, GFX10, 0x1a, GFX11, 0x0f, GFX12, 0x0f), i32, u32, "sdst = sign_extend(src0, 16)">;

def S_PACK_LL_B32_B16 : SOP2Op<(ops GFX9, 0x32, GFX12, 0x32), u32, "sdst = src0[15:0] | (src1 << 16)">;
def S_PACK_LH_B32_B16 : SOP2Op<(ops GFX9, 0x33, GFX12, 0x33), u32, "sdst = src0[15:0] | (src1 & 0xffff0000)">;
def S_PACK_HH_B32_B16 : SOP2Op<(ops GFX9, 0x34, GFX12, 0x34), u32, "sdst = src0[31:16] | (src1 & 0xffff0000)">;
def S_PACK_HL_B32_B16 : SOP2Op<(ops GFX11, 0x35, GFX12, 0x35), u32, "sdst = src0[31:16] | (src1 << 16)">;

def S_BREV_B32 : SOP1Op<(ops 0x0b, GFX8, 0x08, GFX10, 0x0b, GFX11, 0x04, GFX12, 0x04), u32, u32, "sdst = bitreverse(src0)">;
def S_BREV_B64 : SOP1Op<(ops 0x0c, GFX8, 0x09, GFX10, 0x0c, GFX11, 0x05, GFX12, 0x05), u64, u64, "sdst = bitreverse(src0)">;
def S_BITREPLICATE_B64_B32
    : SOP1Op<(ops GFX9, 0x37, GFX10, 0x3b, GFX11, 0x14, GFX12, 0x14), u64, u32, "sdst = scalar_double_bits(src0)">;

//===-- Single bits --===//

multiclass BitSet<dag opcodes, code body> {
  let Ties = "$sdst_in = $sdst" in {
    let Ins = (ins SSrc_b32:$src0, SDst_b32:$sdst_in) in
      def _B32 : SOP1Op<opcodes, u32, u32, body>;
    let Ins = (ins SSrc_b32:$src0, SDst_b64:$sdst_in) in
      def _B64 : SOP1Op<Next<opcodes>.Ops, u64, u32, body>;
  }
}
defm S_BITSET0 : BitSet<(ops 0x1b, GFX8, 0x18, GFX10, 0x1b, GFX11, 0x10, GFX12, 0x10), "sdst = sdst_in & ~scalar_bit(sdst_in, src0)">;
defm S_BITSET1 : BitSet<(ops 0x1d, GFX8, 0x1a, GFX10, 0x1d, GFX11, 0x12, GFX12, 0x12), "sdst = sdst_in | scalar_bit(sdst_in, src0)">;

def S_BITCMP0_B32 : SOPCOp<(ops 0x0c, GFX12, 0x0c), u32, "not (src0 >> src1)[0]">;
def S_BITCMP1_B32 : SOPCOp<(ops 0x0d, GFX12, 0x0d), u32, "(src0 >> src1)[0]">;
def S_BITCMP0_B64 : SOPCOp<(ops 0x0e, GFX12, 0x0e), u64, "not (src0 >> src1)[0]", u32>;
def S_BITCMP1_B64 : SOPCOp<(ops 0x0f, GFX12, 0x0f), u64, "(src0 >> src1)[0]", u32>;

//===-- Counts and searches --===//

def S_BCNT0_I32_B32 : SOP1Test<(ops 0x0d, GFX8, 0x0a, GFX10, 0x0d, GFX11, 0x16, GFX12, 0x16), i32, u32, "i32(popcount(~src0))">;
def S_BCNT0_I32_B64 : SOP1Test<(ops 0x0e, GFX8, 0x0b, GFX10, 0x0e, GFX11, 0x17, GFX12, 0x17), i32, u64, "i32(popcount(~src0))">;
def S_BCNT1_I32_B32 : SOP1Test<(ops 0x0f, GFX8, 0x0c, GFX10, 0x0f, GFX11, 0x18, GFX12, 0x18), i32, u32, "i32(popcount(src0))">;
def S_BCNT1_I32_B64 : SOP1Test<(ops 0x10, GFX8, 0x0d, GFX10, 0x10, GFX11, 0x19, GFX12, 0x19), i32, u64, "i32(popcount(src0))">;

class ScalarSearch<dag opcodes, ValueType type, string found>
    : SOP1Op<opcodes, i32, type, "sdst = " # found>;
def S_FF0_I32_B32   : ScalarSearch<(ops 0x11, GFX8, 0x0e, GFX10, 0x11, GFX11, dropped), u32,
    "scalar_lowest_one(~src0)">;
def S_FF0_I32_B64   : ScalarSearch<(ops 0x12, GFX8, 0x0f, GFX10, 0x12, GFX11, dropped), u64,
    "scalar_lowest_one(~src0)">;
def S_FF1_I32_B32   : ScalarSearch<(ops 0x13, GFX8, 0x10, GFX10, 0x13, GFX11, 0x08, (renamed "s_ctz_i32_b32"), GFX12, 0x08), u32,
    "scalar_lowest_one(src0)">;
def S_FF1_I32_B64   : ScalarSearch<(ops 0x14, GFX8, 0x11, GFX10, 0x14, GFX11, 0x09, (renamed "s_ctz_i32_b64"), GFX12, 0x09), u64,
    "scalar_lowest_one(src0)">;
def S_FLBIT_I32_B32 : ScalarSearch<(ops 0x15, GFX8, 0x12, GFX10, 0x15, GFX11, 0x0a, (renamed "s_clz_i32_u32"), GFX12, 0x0a), u32,
    "scalar_highest_one(src0)">;
def S_FLBIT_I32_B64 : ScalarSearch<(ops 0x16, GFX8, 0x13, GFX10, 0x16, GFX11, 0x0b, (renamed "s_clz_i32_u64"), GFX12, 0x0b), u64,
    "scalar_highest_one(src0)">;
def S_FLBIT_I32     : ScalarSearch<(ops 0x17, GFX8, 0x14, GFX10, 0x17, GFX11, 0x0c, (renamed "s_cls_i32"), GFX12, 0x0c), i32,
    "scalar_sign_run(src0)">;
def S_FLBIT_I32_I64 : ScalarSearch<(ops 0x18, GFX8, 0x15, GFX10, 0x18, GFX11, 0x0d, (renamed "s_cls_i32_i64"), GFX12, 0x0d), i64,
    "scalar_sign_run(src0)">;
