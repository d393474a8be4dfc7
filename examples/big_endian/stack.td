// A big-endian stack machine, whose instructions are 1, 2, 3 or 5 bytes long.

include "isadef.td"

def StackMachine : InstructionSet<"stack"> {
  let BigEndian = true;
  let AddressBits = 16;
}
def : Processor<"stack32">;
def Memory : AddressSpace;

// The top of the stack is a register. The rest lies in a space of its own.
def Stack : AddressSpace<"wave">;
def Cells : RegisterFile<32, 2>;
def TOP : Register<"top", Cells, 0> { let Internal = true; }
def DEPTH : Register<"depth", Cells, 1> { let Internal = true; }

def : Functions<[{
  def push(value):
      store(Stack, 4 * DEPTH, TOP)
      TOP, DEPTH = value, DEPTH + 1

  def pop():
      if DEPTH == 0:
          fail("the stack is empty")
      value = TOP
      TOP, DEPTH = load(Stack, u32, 4 * (DEPTH - 1)), DEPTH - 1
      return value
}]>;

// An opcode byte, and then an operand with its highest byte first.
def Bare : Format8 { bits<8> opcode; let Inst = opcode; }
class WithOperand : Format { bits<8> opcode; }
def With8  : WithOperand { bits<8> n;  field bits<16> Inst = { opcode, n }; }
def With16 : WithOperand { bits<16> n; field bits<24> Inst = { opcode, n }; }
def With32 : WithOperand { bits<32> n; field bits<40> Inst = { opcode, n }; }

let Uses = [TOP, DEPTH], Defs = [TOP, DEPTH] in
class Op<int opcode, code body, Format format = Bare, dag operands = (ins)>
    : Instruction<(outs), operands> {
  let Format = format;
  let Opcodes = (ops opcode);
  let Semantics = body;
}

// The assembler takes the shortest form that fits.
let Mnemonic = "push" in {
  def PUSH8  : Op<0x10, "push(n)", With8, (ins Immediate<8>:$n)>;
  def PUSH32 : Op<0x11, "push(n)", With32, (ins Immediate<32>:$n)>;
}

def DUP  : Op<0x01, "push(TOP)">;
def DROP : Op<0x02, "pop()">;
def ADD  : Op<0x03, "b = pop()\npush(pop() + b)">;
def SUB  : Op<0x04, "b = pop()\npush(pop() - b)">;
def MUL  : Op<0x05, "b = pop()\npush(pop() * b)">;

def Address : Immediate<16, false, u16>;
def GET : Op<0x20, "push(load(Memory, u32, n))", With16, (ins Address:$n)>;
def PUT : Op<0x21, "store(Memory, n, pop())", With16, (ins Address:$n)>;

let Mnemonic = "jnz", Traits = [Branch] in {
  def JNZ16 : Op<0x30, "if pop() != 0: pc = n", With16, (ins BranchTarget<16, 1, 3, u16>:$n)>;
  def JNZ8  : Op<0x31, "if pop() != 0: pc = n", With8, (ins BranchTarget<8, 1, 2, u16>:$n)>;
}
let Traits = [Halts, NoFallThrough] in
def HALT : Op<0xff, "halt()">;
