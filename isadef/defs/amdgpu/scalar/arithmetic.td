// Scalar moves, integer arithmetic and comparisons.

def ScalarArithmetic : Functions<[{
  def scalar_carry(total):
    return u32(total), total[32]

  def scalar_add_signed(a, b):
    total = a + b
    return total, ((a ^ total) & (b ^ total)) < 0

  def scalar_max(a, b):
    return max(a, b), a >= b if GFX11 else a > b
}]>;

//===-- Moves --===//

def S_MOV_B32 : SOP1Op<(ops 0x03, GFX8, 0x00, GFX10, 0x03, GFX11, 0x00, GFX12, 0x00), u32, u32, "sdst = src0">;
def S_MOV_B64 : SOP1Op<(ops 0x04, GFX8, 0x01, GFX10, 0x04, GFX11, 0x01, GFX12, 0x01), u64, u64, "sdst = src0">;

class SOPKOp<dag opcodes, code body>
    : ScalarInstruction<SOPKFormat, opcodes, (outs SDst_i32:$sdst), (ins SImm16:$simm16), body>;
def S_MOVK_I32 : SOPKOp<(ops 0x00, GFX12, 0x00), "sdst = simm16">;

let Uses = [SCC] in {
  def S_CMOV_B32    : SOP1Op<(ops 0x05, GFX8, 0x02, GFX10, 0x05, GFX11, 0x02, GFX12, 0x02), u32, u32, "if SCC: sdst = src0">;
  def S_CMOV_B64    : SOP1Op<(ops 0x06, GFX8, 0x03, GFX10, 0x06, GFX11, 0x03, GFX12, 0x03), u64, u64, "if SCC: sdst = src0">;
  def S_CMOVK_I32   : SOPKOp<(ops 0x02, GFX8, 0x01, GFX10, 0x02, GFX11, 0x02, GFX12, 0x02), "if SCC: sdst = simm16">;
  def S_CSELECT_B32 : SOP2Op<(ops 0x0a, GFX11, 0x30, GFX12, 0x30), u32, "sdst = src0 if SCC else src1">;
  def S_CSELECT_B64 : SOP2Op<(ops 0x0b, GFX11, 0x31, GFX12, 0x31), u64, "sdst = src0 if SCC else src1">;
}

// M0 is added to the number of the source, of the destination, or a half of it to each.
def SRegSource_b32 : RegisterOperand<SS_32, u32>;
defvar MoveFromIndexed = "src0.shift = M0\nsdst = src0";
defvar MoveToIndexed = "sdst.shift = M0\nsdst = src0";
let Uses = [M0] in {
  let Ins = (ins SRegSource_b32:$src0) in
    def S_MOVRELS_B32 : SOP1Op<(ops 0x2e, GFX8, 0x2a, GFX10, 0x2e, GFX11, 0x40, GFX12, 0x40), u32, u32, MoveFromIndexed>;
  let Ins = (ins SDst_b64:$src0) in
    def S_MOVRELS_B64 : SOP1Op<(ops 0x2f, GFX8, 0x2b, GFX10, 0x2f, GFX11, 0x41, GFX12, 0x41), u64, u64, MoveFromIndexed>;
  def S_MOVRELD_B32 : SOP1Op<(ops 0x30, GFX8, 0x2c, GFX10, 0x30, GFX11, 0x42, GFX12, 0x42), u32, u32, MoveToIndexed>;
  def S_MOVRELD_B64 : SOP1Op<(ops 0x31, GFX8, 0x2d, GFX10, 0x31, GFX11, 0x43, GFX12, 0x43), u64, u64, MoveToIndexed>;
  def S_MOVRELSD_2_B32 : SOP1Op<(ops GFX10, 0x49, GFX11, 0x44, GFX12, 0x44), u32, u32, [{
    src0.shift = M0[9:0]
    sdst.shift = M0[25:16]
    sdst = src0
  }]>;
}

//===-- Arithmetic --===//

// SCC is an unsigned operation's carry or borrow, and a signed one's overflow.
let Defs = [SCC] in {
  let AlsoTraits = [Commutable] in {
    def S_ADD_U32 : SOP2Op<(ops 0x00, GFX12, 0x00, (renamed "s_add_co_u32")), u32, "total = src0 + src1\nsdst, SCC = total, total < src0">;
    def S_ADD_I32 : SOP2Op<(ops 0x02, GFX12, 0x02, (renamed "s_add_co_i32")), i32, "sdst, SCC = scalar_add_signed(src0, src1)">;
  }
  def S_SUB_U32 : SOP2Op<(ops 0x01, GFX12, 0x01, (renamed "s_sub_co_u32")), u32, "sdst, SCC = src0 - src1, src0 < src1">;
  def S_SUB_I32 : SOP2Op<(ops 0x03, GFX12, 0x03, (renamed "s_sub_co_i32")), i32, [{
    difference = src0 - src1
    sdst, SCC = difference, ((src0 ^ src1) & (src0 ^ difference)) < 0
  }]>;

  let Uses = [SCC] in {
    def S_ADDC_U32 : SOP2Op<(ops 0x04, GFX12, 0x04, (renamed "s_add_co_ci_u32")), u32,
        "sdst, SCC = scalar_carry(u64(src0) + u64(src1) + u64(SCC))"> { let AlsoTraits = [Commutable]; }
    def S_SUBB_U32 : SOP2Op<(ops 0x05, GFX12, 0x05, (renamed "s_sub_co_ci_u32")), u32,
        "sdst, SCC = scalar_carry(u64(src0) - u64(src1) - u64(SCC))">;
  }

  foreach n = 1...4 in
    def S_LSHL # n # _ADD_U32 : SOP2Op<(ops GFX9, !add(0x2d, n), GFX11, !add(0x0d, n), GFX12, !add(0x0d, n)), u32,
        "total = (u64(src0) << " # n # ") + u64(src1)\nsdst, SCC = u32(total), total[63:32] != 0">;

  // SCC says that the first source was taken.
  let AlsoTraits = [Commutable] in {
    def S_MIN_I32 : SOP2Op<(ops 0x06, GFX11, 0x12, GFX12, 0x12), i32, "sdst, SCC = min(src0, src1), src0 < src1">;
    def S_MIN_U32 : SOP2Op<(ops 0x07, GFX11, 0x13, GFX12, 0x13), u32, "sdst, SCC = min(src0, src1), src0 < src1">;
    def S_MAX_I32 : SOP2Op<(ops 0x08, GFX11, 0x14, GFX12, 0x14), i32, "sdst, SCC = scalar_max(src0, src1)">;
    def S_MAX_U32 : SOP2Op<(ops 0x09, GFX11, 0x15, GFX12, 0x15), u32, "sdst, SCC = scalar_max(src0, src1)">;
  }
}

def S_ABS_I32     : SOP1Test<(ops 0x34, GFX8, 0x30, GFX10, 0x34, GFX11, 0x15, GFX12, 0x15), i32, i32, "abs(src0)">;
def S_ABSDIFF_I32 : SOP2Test<(ops 0x2c, GFX8, 0x2a, GFX10, 0x2c, GFX11, 0x06, GFX12, 0x06), i32, "abs(src0 - src1)">;

let AlsoTraits = [Commutable] in {
  def S_MUL_I32    : SOP2Op<(ops 0x26, GFX8, 0x24, GFX10, 0x26, GFX11, 0x2c, GFX12, 0x2c), i32, "sdst = src0 * src1">;
  def S_MUL_HI_U32 : SOP2Op<(ops GFX9, 0x2c, GFX10, 0x35, GFX11, 0x2d, GFX12, 0x2d), u32, "sdst = mulhi(src0, src1)">;
  def S_MUL_HI_I32 : SOP2Op<(ops GFX9, 0x2d, GFX10, 0x36, GFX11, 0x2e, GFX12, 0x2e), i32, "sdst = mulhi(src0, src1)">;
  def S_MUL_U64    : SOP2Op<(ops GFX12, 0x55), u64, "sdst = src0 * src1">;
  def S_ADD_U64    : SOP2Op<(ops GFX12, 0x53, (renamed "s_add_nc_u64")), u64, "sdst = src0 + src1">;
}
def S_SUB_U64 : SOP2Op<(ops GFX12, 0x54, (renamed "s_sub_nc_u64")), u64, "sdst = src0 - src1">;

let Ins = (ins SDst_i32:$src0, SImm16:$simm16), Ties = "$src0 = $sdst" in {
  let Defs = [SCC] in
    def S_ADDK_I32 : SOPKOp<(ops 0x0f, GFX8, 0x0e, GFX10, 0x0f, GFX11, 0x0f, GFX12, 0x0f, (renamed "s_addk_co_i32")), "sdst, SCC = scalar_add_signed(src0, simm16)">;
  def S_MULK_I32 : SOPKOp<(ops 0x10, GFX8, 0x0f, GFX10, 0x10, GFX11, 0x10, GFX12, 0x10), "sdst = src0 * simm16">;
}

//===-- Comparisons --===//

class SOPKCompare<int number, ValueType type, AnyOperand immediate, string operator>
    : ScalarInstruction<SOPKFormat, Next<(ops 3, GFX8, 2, GFX10, 3), number>.Ops, (outs),
                        (ins Typed<"SDst", type>.Class:$sdst, immediate:$simm16),
                        "SCC = sdst " # operator # " simm16"> {
  let Defs = [SCC];
}

multiclass ScalarCompare<string name, int number, string operator> {
  def _ # name # _I32 : SOPCOp<(ops number, GFX12, number), i32, "src0 " # operator # " src1">;
  def _ # name # _U32 : SOPCOp<(ops !add(number, 6), GFX12, !add(number, 6)), u32, "src0 " # operator # " src1">;
  def K_ # name # _I32 : SOPKCompare<number, i32, SImm16, operator>;
  def K_ # name # _U32 : SOPKCompare<!add(number, 6), u32, UImm16, operator>;
}
defm S_CMP : ScalarCompare<"EQ", 0, "==">;
defm S_CMP : ScalarCompare<"LG", 1, "!=">;
defm S_CMP : ScalarCompare<"GT", 2, ">">;
defm S_CMP : ScalarCompare<"GE", 3, ">=">;
defm S_CMP : ScalarCompare<"LT", 4, "<">;
defm S_CMP : ScalarCompare<"LE", 5, "<=">;

def S_CMP_EQ_U64 : SOPCOp<(ops GFX8, 0x12, GFX11, 0x10, GFX12, 0x10), u64, "src0 == src1">;
def S_CMP_LG_U64 : SOPCOp<(ops GFX8, 0x13, GFX11, 0x11, GFX12, 0x11), u64, "src0 != src1">;
