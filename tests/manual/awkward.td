// Big-endian, with a five-byte instruction, and with markup and paths wherever text can go.

include "isadef.td"

defvar Markup = "</script><img src=x onerror=\"document.title='run'\"> ' \\ ../../up <!--";

def Awkward : InstructionSet<"awkward"> {
  let Doc = Markup;
  let BigEndian = true;
}
def : Processor<"awk1">;

def Cells : RegisterFile<8, 4>;
def R : RegisterRange<"r", Cells, 4>;
def GPR : RegisterClass<[u8], (add R)>;
def Reg : RegisterOperand<GPR>;
def "../<b>Wide" : Immediate<30> { let Doc = Markup; }

def "<i>Long" : Format {
  field bits<40> Inst;
  bits<8> opcode;  bits<2> rd;  bits<30> imm;
  let Inst{39-32} = opcode;  let Inst{31-30} = rd;  let Inst{29-0} = imm;
}

def NotZero : Constraint<"../<u>.rule", Markup, "imm != 0"> {
  let Reason = Markup;
  let Example = Markup;
}

class Op<string mnemonic, int number>
    : Instruction<(outs Reg:$rd), (ins !cast<AnyOperand>("../<b>Wide"):$imm)> {
  let Mnemonic = mnemonic;
  let Format = !cast<Format>("<i>Long");
  let Opcodes = (ops number);
  let Constraints = [NotZero];
  let Doc = Markup;
  let Semantics = !strconcat("rd = u8(imm)  # ", Markup);
}
def UP : Op<"../</script>", 0xa5>;
def PROTO : Op<"__proto__", 0x01>;
