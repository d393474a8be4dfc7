// The layouts of the 32-bit instructions. Each takes its major opcode, and `opcode` is the minor
// one: funct3, with funct7 above it where there is one.

class Major<bits<7> major> : Format32 { let Inst{6-0} = major; }
class Minor<bits<7> major> : Major<major> {
  bits<10> opcode;  bits<5> rs1;
  let Inst{19-15} = rs1;  let Inst{14-12} = opcode{2-0};
}

class RType<bits<7> major> : Minor<major> {
  bits<5> rd;  bits<5> rs2;
  let Inst{31-25} = opcode{9-3};  let Inst{24-20} = rs2;  let Inst{11-7} = rd;
}
class IType<bits<7> major> : Minor<major> {
  bits<5> rd;  bits<12> imm;
  let Inst{31-20} = imm;  let Inst{11-7} = rd;
}
class ShiftType<bits<7> major> : Minor<major> {
  bits<5> rd;  bits<6> imm;
  let Inst{31-26} = opcode{9-4};  let Inst{25-20} = imm;  let Inst{11-7} = rd;
}
class SType<bits<7> major> : Minor<major> {
  bits<5> rs2;  bits<12> imm;
  let Inst{31-25} = imm{11-5};  let Inst{24-20} = rs2;  let Inst{11-7} = imm{4-0};
}
class BType<bits<7> major> : Minor<major> {
  bits<5> rs2;  bits<13> target;
  let Inst{31-25} = target{12, 10-5};  let Inst{24-20} = rs2;  let Inst{11-7} = target{4-1, 11};
}
class UType<bits<7> major> : Major<major> {
  bits<5> rd;  bits<20> imm;
  let Inst{31-12} = imm;  let Inst{11-7} = rd;
}
class JType<bits<7> major> : Major<major> {
  bits<5> rd;  bits<21> target;
  let Inst{31-12} = target{20, 10-1, 11, 19-12};  let Inst{11-7} = rd;
}

def LoadFormat     : IType<0b0000011>;
def OpImmFormat    : IType<0b0010011>;
def ShiftFormat    : ShiftType<0b0010011>;
def AuipcFormat    : UType<0b0010111>;
def OpImm32Format  : IType<0b0011011>;
def Shift32Format  : ShiftType<0b0011011>;
def StoreFormat    : SType<0b0100011>;
def OpFormat       : RType<0b0110011>;
def LuiFormat      : UType<0b0110111>;
def Op32Format     : RType<0b0111011>;
def BranchFormat   : BType<0b1100011>;
def JalrFormat     : IType<0b1100111>;
def JalFormat      : JType<0b1101111>;

// The mnemonic is the record's name, with dots for underscores.
class Op<Format format, int opcode, dag results, dag sources, code body>
    : Instruction<results, sources> {
  let Mnemonic = !tolower(!subst("_", ".", NAME));
  let Format = format;
  let Opcodes = (ops opcode);
  let Semantics = body;
}

class RegReg<int funct7, int funct3, code body, Format format = OpFormat>
    : Op<format, !or(!shl(funct7, 3), funct3), (outs Reg:$rd), (ins Reg:$rs1, Reg:$rs2), body>;
class RegImm<int funct3, code body, Format format = OpImmFormat>
    : Op<format, funct3, (outs Reg:$rd), (ins Reg:$rs1, Imm12:$imm), body>;

// RV64's operations on words, whose results are sign-extended.
let When = RV64 in
class WordOp<int funct7, int funct3, code word>
    : RegReg<funct7, funct3, "rd = i64(i32(" # word # "))", Op32Format>;
