"""A small instruction set to hang bodies on. `wide` has four lanes, and `narrow` one."""

PRELUDE = """include "isadef.td"
def Wide : Feature;
def Cells : RegisterFile<64, 8> { let PerLane = true; }
def Shared : RegisterFile<32, 8>;
def FlagCell : RegisterFile<1, 1>;
def V : RegisterRange<"v", Cells, 8>;
def S : RegisterRange<"s", Shared, 4>;
def MASK : Register<"mask", Shared, 4>;
def MODE : Register<"mode", Shared, 5> { let Steady = true; let Reset = 3; }
def FLAG : Register<"flag", FlagCell, 0> { let Internal = true; }
def TWICE : ComputedRegister<"twice", 6, "MODE * 2">;
def VOID : ComputedRegister<"void", 7, "">;
def Toy : InstructionSet<"toy"> {
  let Except = (on Wide, 4:$Lanes);
  let LaneMask = MASK;
  let UnitBytes = 4;
  let BigEndian = BIG_ENDIAN;
}
def : Processor<"wide", [Wide]>;
def : Processor<"narrow">;
def Ram : AddressSpace;
def Own : AddressSpace<"lane">;
def Vs : RegisterClass<[u64], (add V)>;
def Ss : RegisterClass<[u32], (add S, TWICE, VOID)>;
def Layout : Format32 {
  bits<8> opcode;  bits<8> d;  bits<8> a;  bits<8> b;
  let Inst{31-24} = opcode;  let Inst{23-16} = d;  let Inst{15-8} = a;  let Inst{7-0} = b;
}
class Of<ValueType type> : RegisterOperand<Vs, type>;
def Scalar : RegisterOperand<Ss>;
def Bits : RegisterOperand<Ss, lane_mask>;
def Pair : Vector<u16, 2>;
class Op<int number, AnyOperand result, AnyOperand source, code body>
    : Instruction<(outs result:$d), (ins source:$a, source:$b)> {
  let Format = Layout;
  let Opcodes = (ops number);
  let Semantics = body;
  let Masked = true;
}
"""


def write_description(folder, text, big_endian=False):
    path = folder / "toy.td"
    path.write_text(PRELUDE.replace("BIG_ENDIAN", str(big_endian).lower()) + text)
    return path
