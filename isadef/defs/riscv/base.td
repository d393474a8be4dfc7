// RV32I and RV64I.

def ADD  : RegReg<0x00, 0, "rd = rs1 + rs2">;
def SUB  : RegReg<0x20, 0, "rd = rs1 - rs2">;
def SLL  : RegReg<0x00, 1, "rd = rs1 << rs2">;
def SLT  : RegReg<0x00, 2, "rd = signed(rs1) < signed(rs2)">;
def SLTU : RegReg<0x00, 3, "rd = rs1 < rs2">;
def XOR  : RegReg<0x00, 4, "rd = rs1 ^ rs2">;
def SRL  : RegReg<0x00, 5, "rd = rs1 >> rs2">;
def SRA  : RegReg<0x20, 5, "rd = signed(rs1) >> rs2">;
def OR   : RegReg<0x00, 6, "rd = rs1 | rs2">;
def AND  : RegReg<0x00, 7, "rd = rs1 & rs2">;

def ADDI  : RegImm<0, "rd = rs1 + imm">;
def SLTI  : RegImm<2, "rd = signed(rs1) < signed(imm)">;
def SLTIU : RegImm<3, "rd = rs1 < imm">;
def XORI  : RegImm<4, "rd = rs1 ^ imm">;
def ORI   : RegImm<6, "rd = rs1 | imm">;
def ANDI  : RegImm<7, "rd = rs1 & imm">;

class ShiftImm<int funct7, int funct3, code body, Format format = ShiftFormat, Operand by = Shift>
    : Op<format, !or(!shl(funct7, 3), funct3), (outs Reg:$rd), (ins Reg:$rs1, by:$imm), body>;
def SLLI : ShiftImm<0x00, 1, "rd = rs1 << imm">;
def SRLI : ShiftImm<0x00, 5, "rd = rs1 >> imm">;
def SRAI : ShiftImm<0x20, 5, "rd = signed(rs1) >> imm">;

class Upper<Format format, code body> : Op<format, 0, (outs Reg:$rd), (ins Upper20:$imm), body>;
def LUI   : Upper<LuiFormat, "rd = upper(imm)">;
def AUIPC : Upper<AuipcFormat, "rd = pc + upper(imm)">;

def ADDW : WordOp<0x00, 0, "rs1 + rs2">;
def SUBW : WordOp<0x20, 0, "rs1 - rs2">;
def SLLW : WordOp<0x00, 1, "u32(rs1) << rs2">;
def SRLW : WordOp<0x00, 5, "u32(rs1) >> rs2">;
def SRAW : WordOp<0x20, 5, "i32(rs1) >> rs2">;
let When = RV64 in {
  def ADDIW : RegImm<0, "rd = i64(i32(rs1 + imm))", OpImm32Format>;
  def SLLIW : ShiftImm<0x00, 1, "rd = i64(i32(rs1) << imm)", Shift32Format, Imm5>;
  def SRLIW : ShiftImm<0x00, 5, "rd = i64(i32(u32(rs1) >> imm))", Shift32Format, Imm5>;
  def SRAIW : ShiftImm<0x20, 5, "rd = i64(i32(rs1) >> imm)", Shift32Format, Imm5>;
}

let Syntax = "$rd, ${imm}($rs1)", Traits = [MayLoad] in
class AnyLoad<Format format, int opcode, string type, Operand to, Operand base, Operand offset>
    : Op<format, opcode, (outs to:$rd), (ins base:$rs1, offset:$imm),
         "rd = like(rs1, load(Memory, " # type # ", rs1 + imm))">;
let Syntax = "$rs2, ${imm}($rs1)", Traits = [MayStore] in
class AnyStore<Format format, int opcode, string type, Operand from, Operand base, Operand offset>
    : Op<format, opcode, (outs), (ins from:$rs2, base:$rs1, offset:$imm),
         "store(Memory, rs1 + imm, " # type # "(rs2))">;
class Load<int funct3, string type> : AnyLoad<LoadFormat, funct3, type, Reg, Reg, Offset12>;
class Store<int funct3, string type> : AnyStore<StoreFormat, funct3, type, Reg, Reg, Offset12>;

def LB  : Load<0, "i8">;
def LH  : Load<1, "i16">;
def LW  : Load<2, "i32">;
def LBU : Load<4, "u8">;
def LHU : Load<5, "u16">;
def SB  : Store<0, "u8">;
def SH  : Store<1, "u16">;
def SW  : Store<2, "u32">;
let When = RV64 in {
  def LD  : Load<3, "u64">;
  def LWU : Load<6, "u32">;
  def SD  : Store<3, "u64">;
}

let Traits = [Branch] in
class BranchIf<int funct3, code condition>
    : Op<BranchFormat, funct3, (outs), (ins Reg:$rs1, Reg:$rs2, Near:$target),
         "if " # condition # ": pc = target">;
def BEQ  : BranchIf<0, "rs1 == rs2">;
def BNE  : BranchIf<1, "rs1 != rs2">;
def BLT  : BranchIf<4, "signed(rs1) < signed(rs2)">;
def BGE  : BranchIf<5, "signed(rs1) >= signed(rs2)">;
def BLTU : BranchIf<6, "rs1 < rs2">;
def BGEU : BranchIf<7, "rs1 >= rs2">;

let Traits = [Branch, Calls] in {
  def JAL : Op<JalFormat, 0, (outs Reg:$rd), (ins Far:$target),
               "rd, pc = next_pc, target">;
  let Syntax = "$rd, ${imm}($rs1)" in
  def JALR : Op<JalrFormat, 0, (outs Reg:$rd), (ins Reg:$rs1, Offset12:$imm),
                "rd, pc = next_pc, (rs1 + imm) & ~1">;
}
