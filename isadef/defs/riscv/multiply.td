// The M extension. Division never traps: x // 0 is all ones, and x % 0 is x.

let When = HasM in {
  def MUL    : RegReg<1, 0, "rd = rs1 * rs2">;
  def MULH   : RegReg<1, 1, "rd = mulhi(signed(rs1), signed(rs2))">;
  def MULHSU : RegReg<1, 2, "rd = mulhi(rs1, rs2) - (rs2 if signed(rs1) < 0 else 0)">;
  def MULHU  : RegReg<1, 3, "rd = mulhi(rs1, rs2)">;
  def DIV    : RegReg<1, 4, "rd = signed(rs1) // signed(rs2)">;
  def DIVU   : RegReg<1, 5, "rd = rs1 // rs2">;
  def REM    : RegReg<1, 6, "rd = signed(rs1) % signed(rs2)">;
  def REMU   : RegReg<1, 7, "rd = rs1 % rs2">;
}

let When = AllOf<[HasM, RV64]> in {
  def MULW  : WordOp<1, 0, "rs1 * rs2">;
  def DIVW  : WordOp<1, 4, "i32(rs1) // i32(rs2)">;
  def DIVUW : WordOp<1, 5, "u32(rs1) // u32(rs2)">;
  def REMW  : WordOp<1, 6, "i32(rs1) % i32(rs2)">;
  def REMUW : WordOp<1, 7, "u32(rs1) % u32(rs2)">;
}
