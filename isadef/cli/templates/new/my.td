// A small instruction set to start from: 16-bit words, and eight registers of 16 bits.

include "isadef.td"

def My : InstructionSet<"myisa"> {
  let UnitBytes = 2;
  let AddressBits = 16;
}
def : Processor<"mycpu">;
def Memory : AddressSpace;

// Registers, and the classes of operands.

def Cells : RegisterFile<16, 8>;
def R : RegisterRange<"r", Cells, 8>;
def GPR : RegisterClass<[u16], (add R)>;

def Reg : RegisterOperand<GPR>;
def Byte : Immediate<8, false, u16>;
def Small : Immediate<6, true, u16>;
def Label : BranchTarget<9, 2, 2, u16>;  // 9 bits, in steps of 2 bytes, from the next instruction

// The halves of an address.
def : Specifier<"%lo", formula = "value & 0xff">;
def : Specifier<"%hi", formula = "value >> 8 & 0xff">;

// Formats. A field holds the operand that has its name.

class Word : Format16 {
  bits<4> opcode;  bits<3> rd;
  let Inst{15-12} = opcode;  let Inst{11-9} = rd;
}
def ThreeRegisters : Word {
  bits<3> a;  bits<3> b;
  let Inst{8-6} = a;  let Inst{5-3} = b;  let Inst{2-0} = 0;
}
def TwoRegisters : Word { bits<3> a;  bits<6> imm;  let Inst{8-6} = a;  let Inst{5-0} = imm; }
def OneRegister : Word { bits<8> imm;  let Inst{8} = 0;  let Inst{7-0} = imm; }
def Jump : Word { bits<9> target;  let Inst{8-0} = target; }

// Instructions: a format, an opcode, results, sources, and what it does.

class Op<Format format, int opcode, dag results, dag sources, code body>
    : Instruction<results, sources> {
  let Format = format;
  let Opcodes = (ops opcode);
  let Semantics = body;
}
class Arithmetic<int opcode, code body>
    : Op<ThreeRegisters, opcode, (outs Reg:$rd), (ins Reg:$a, Reg:$b), body>;

def ADD  : Arithmetic<1, "rd = a + b">;
def SUB  : Arithmetic<2, "rd = a - b">;
def ADDI : Op<TwoRegisters, 3, (outs Reg:$rd), (ins Reg:$a, Small:$imm), "rd = a + imm">;
def LI   : Op<OneRegister, 4, (outs Reg:$rd), (ins Byte:$imm), "rd = imm">;
let Ties = "$low = $rd" in
def LIH  : Op<OneRegister, 5, (outs Reg:$rd), (ins Reg:$low, Byte:$imm),
              "rd = imm << 8 | low & 0xff">;

def Even : Constraint<"operand.even", "the offset {imm} is odd", "imm % 2 == 0"> {
  let Reason = "memory is read and written in whole words";
}
let Syntax = "$rd, ${imm}($a)", Constraints = [Even] in {
  def LD : Op<TwoRegisters, 6, (outs Reg:$rd), (ins Reg:$a, Small:$imm),
              "rd = load(Memory, u16, a + imm)">;
  def ST : Op<TwoRegisters, 7, (outs), (ins Reg:$rd, Reg:$a, Small:$imm),
              "store(Memory, a + imm, rd)">;
}

let Traits = [Branch] in
def BNZ : Op<Jump, 8, (outs), (ins Reg:$rd, Label:$target), "if rd != 0: pc = target">;
let Traits = [Halts, NoFallThrough] in
def HALT : Op<Jump, 0, (outs), (ins), "halt()">;
def NOP : Op<Jump, 15, (outs), (ins), "pass">;

def : Alias<"mov $rd, $a", "addi $rd, $a, 0">;
def : Pseudo<"la $rd, $address", ["li $rd, %lo($address)", "lih $rd, %hi($address)"]>;

// A rule about sequences, which `isadef verify` checks and `--fix` mends.

def Idle : Nop<"named('NOP')", "nop">;
def LoadDelay : Hazard<"hazard.load", "{last} reads {register} right after {first} loads it",
                       [Writes<"named('LD')">, Reads<"True">], 1> {
  let Reason = "a load's result arrives one instruction late";
}
