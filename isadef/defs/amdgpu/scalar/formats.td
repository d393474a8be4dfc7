// The scalar ALU's five formats, which no generation has changed, and their instruction classes.

def SOPP : Trait;  // program control, with no register operand

def SOP2Format : Format32 {
  bits<7> opcode; bits<7> sdst; bits<8> src0; bits<8> src1;
  let Inst{31-30} = 0b10;
  let Inst{29-23} = opcode;
  let Inst{22-16} = sdst;
  let Inst{15-8} = src1;
  let Inst{7-0} = src0;
  let Ignored = ["sdst"];
}

def SOP1Format : Format32 {
  bits<8> opcode; bits<7> sdst; bits<8> src0;
  let Inst{31-23} = 0b101111101;
  let Inst{22-16} = sdst;
  let Inst{15-8} = opcode;
  let Ignored = ["sdst", "src0"];
  let Inst{7-0} = src0;
}

def SOPCFormat : Format32 {
  bits<7> opcode; bits<8> src0; bits<8> src1;
  let Inst{31-23} = 0b101111110;
  let Inst{22-16} = opcode;
  let Inst{15-8} = src1;
  let Inst{7-0} = src0;
}

def SOPKFormat : Format32 {
  bits<5> opcode; bits<7> sdst; bits<16> simm16;
  let Inst{31-28} = 0b1011;
  let Inst{27-23} = opcode;
  let Inst{22-16} = sdst;
  let Inst{15-0} = simm16;
  let Ignored = ["sdst", "simm16"];
}

def SOPKLongFormat : Format64 {
  bits<5> opcode; bits<7> sdst; bits<16> simm16; bits<32> imm;
  let Inst{63-32} = imm;
  let Inst{31-28} = 0b1011;
  let Inst{27-23} = opcode;
  let Inst{22-16} = sdst;
  let Inst{15-0} = simm16;
  let Ignored = ["sdst"];
}

def SOPPFormat : Format32 {
  bits<7> opcode; bits<16> simm16;
  let Inst{31-23} = 0b101111111;
  let Inst{22-16} = opcode;
  let Inst{15-0} = simm16;
  let Ignored = ["simm16"];
}

//===-- Instructions --===//

class ScalarInstruction<Format format, dag opcodes, dag results, dag sources, code body>
    : Instruction<results, sources> {
  let Format = format;
  let Opcodes = opcodes;
  let Semantics = body;
  let Traits = !if(!eq(format, SOPPFormat), [SALU, SOPP], [SALU]);
}

class SOP1Op<dag opcodes, ValueType result, ValueType source, code body>
    : ScalarInstruction<SOP1Format, opcodes, (outs Typed<"SDst", result>.Class:$sdst),
                        (ins Typed<"SSrc", source>.Class:$src0), body>;

class SOP2Op<dag opcodes, ValueType type, code body, ValueType first = type,
             ValueType second = first>
    : ScalarInstruction<SOP2Format, opcodes, (outs Typed<"SDst", type>.Class:$sdst),
                        (ins Typed<"SSrc", first>.Class:$src0, Typed<"SSrc", second>.Class:$src1),
                        body> {
  let Constraints = [OneLiteral];
}

class SOPCOp<dag opcodes, ValueType type, string condition, ValueType second = type>
    : ScalarInstruction<SOPCFormat, opcodes, (outs),
                        (ins Typed<"SSrc", type>.Class:$src0, Typed<"SSrc", second>.Class:$src1),
                        "SCC = " # condition> {
  let Constraints = [OneLiteral];
  let Defs = [SCC];
}

class SOPPOp<dag opcodes, dag sources = (ins), code body = "">
    : ScalarInstruction<SOPPFormat, opcodes, (outs), sources, body>;

// SCC says whether the result has any bit set.
class NonZeroSCC<string value> { code Body = "result = " # value # "\nsdst, SCC = result, result != 0"; }

let Defs = [SCC] in {
  class SOP1Test<dag opcodes, ValueType result, ValueType source, string value>
      : SOP1Op<opcodes, result, source, NonZeroSCC<value>.Body>;
  class SOP2Test<dag opcodes, ValueType type, string value, ValueType second = type>
      : SOP2Op<opcodes, type, NonZeroSCC<value>.Body, type, second>;
}
