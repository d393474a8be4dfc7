// A whole instruction set in a page: 16-bit words, eight registers and a zero flag.

include "isadef.td"

def Tiny : InstructionSet<"tiny"> {
  let Doc = "A 16-bit example.";
  let UnitBytes = 2;
  let AddressBits = 16;
}
def : Processor<"tiny16">;
def Memory : AddressSpace;

def Cells : RegisterFile<16, 8>;
def FlagCells : RegisterFile<1, 1>;
def R : RegisterRange<"r", Cells, 8>;
def ZERO : Register<"zero", FlagCells, 0> { let Internal = true; }

def GPR : RegisterClass<[u16], (add R)>;
def Reg : RegisterOperand<GPR>;
def Byte : Immediate<8, false, u16>;
def Label : BranchTarget<12, 2, 2, u16>;

class Word : Format16 { bits<4> opcode; let Inst{15-12} = opcode; }
def Bare : Word { let Inst{11-0} = 0; }
def ThreeRegisters : Word {
  bits<3> rd;  bits<3> a;  bits<3> b;
  let Inst{11-9} = rd;  let Inst{8-6} = a;  let Inst{5-3} = b;  let Inst{2-0} = 0;
}
def RegisterAndByte : Word {
  bits<3> rd;  bits<8> imm;
  let Inst{11-9} = rd;  let Inst{8} = 0;  let Inst{7-0} = imm;
}
def Jump : Word { bits<12> target; let Inst{11-0} = target; }

class Op<Format format, int opcode, dag results, dag sources, code body>
    : Instruction<results, sources> {
  let Format = format;
  let Opcodes = (ops opcode);
  let Semantics = body;
}

def SetZero : Stage<"ZERO = rd == 0">;
let Defs = [ZERO], After = [SetZero] in
class Arithmetic<int opcode, code body>
    : Op<ThreeRegisters, opcode, (outs Reg:$rd), (ins Reg:$a, Reg:$b), body>;

def ADD : Arithmetic<1, "rd = a + b">;
def SUB : Arithmetic<2, "rd = a - b">;
def AND : Arithmetic<3, "rd = a & b">;
def LI  : Op<RegisterAndByte, 4, (outs Reg:$rd), (ins Byte:$imm), "rd = imm">;

let Syntax = "$rd, ($a)" in {
  def LD : Op<ThreeRegisters, 5, (outs Reg:$rd), (ins Reg:$a), "rd = load(Memory, u16, a)">;
  def ST : Op<ThreeRegisters, 6, (outs), (ins Reg:$rd, Reg:$a), "store(Memory, a, rd)">;
}

let Uses = [ZERO], Traits = [Branch] in
def BNZ : Op<Jump, 7, (outs), (ins Label:$target), "if not ZERO: pc = target">;
let Traits = [Halts, NoFallThrough] in
def HALT : Op<Bare, 0, (outs), (ins), "halt()">;
