// GlobalISel's opcodes. A body sees one element of each operand in 64 bits, extended as the
// operand's class says; the result is cut to its type's size. `width` is the first source's.

def Unsigned : RegisterOperand<VReg_64, u64>;
def Signed : RegisterOperand<VReg_64, i64>;
def Width : Hidden;
def Comparing : Names<["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]>;

class GenericOp<dag sources, string value, AnyOperand result = Unsigned>
    : Instruction<(outs result:$dst), sources> {
  let Traits = [Generic];
  let Semantics = "dst = " # value;
}
class GenericUnary<AnyOperand type> : GenericOp<(ins type:$a), "a", type>;
class GenericBinary<string value, AnyOperand type = Unsigned>
    : GenericOp<(ins type:$a, type:$b), value, type>;
class GenericSized<string value, AnyOperand type = Unsigned>
    : GenericOp<(ins type:$a, Unsigned:$b, Width:$width), value, type>;

def G_CONSTANT : GenericUnary<Unsigned>;
def G_FCONSTANT : GenericUnary<Unsigned>;
def G_SEXT : GenericUnary<Signed>;
foreach name = ["ZEXT", "ANYEXT", "TRUNC", "INTTOPTR", "PTRTOINT", "BITCAST", "FREEZE"] in
  def G_ # name : GenericUnary<Unsigned>;

def G_ADD     : GenericBinary<"a + b">;
def G_PTR_ADD : GenericBinary<"a + b">;
def G_SUB     : GenericBinary<"a - b">;
def G_MUL     : GenericBinary<"a * b">;
def G_AND     : GenericBinary<"a & b">;
def G_OR      : GenericBinary<"a | b">;
def G_XOR     : GenericBinary<"a ^ b">;
def G_UMIN    : GenericBinary<"min(a, b)">;
def G_UMAX    : GenericBinary<"max(a, b)">;
def G_SMIN    : GenericBinary<"min(a, b)", Signed>;
def G_SMAX    : GenericBinary<"max(a, b)", Signed>;

// LLVM leaves a shift by the width or more undefined. These do as the hardware does.
def G_SHL  : GenericSized<"a << (b & u64(width - 1))">;
def G_LSHR : GenericSized<"a >> (b & u64(width - 1))">;
def G_ASHR : GenericSized<"a >> (b & u64(width - 1))", Signed>;

def G_UMULH : GenericSized<"mulhi(a, b) if width == 64 else a * b >> u64(width)">;

def G_SMULH : GenericOp<(ins Signed:$a, Signed:$b, Width:$width),
                        "mulhi(a, b) if width == 64 else a * b >> u64(width)", Signed>;

def G_SEXT_INREG : GenericOp<(ins Signed:$a, Immediate<8>:$kept),
                             "a << u64(64 - kept) >> u64(64 - kept)", Signed>;

// `carries` may read the result, cut to its width, and `incoming`, the carry that comes in.
class GenericCarry<dag carry, string sign, string carries>
    : Instruction<(outs Unsigned:$dst, Unsigned:$carry_out),
                  !con((ins Unsigned:$a, Unsigned:$b), carry, (ins Width:$width))> {
  let Traits = [Generic];
  let Semantics = "incoming = " # !if(!empty(carry), "u64(0)", "carry_in & 1") # [{
result = (a }] # sign # " b " # sign # [{ incoming) << u64(64 - width) >> u64(64 - width)
dst, carry_out = result, u64(}] # carries # ")";
}
defvar SumCarries = "result < a or result == a and incoming == 1";
defvar DifferenceBorrows = "a < b or a == b and incoming == 1";
def G_UADDO : GenericCarry<(ins), "+", SumCarries>;
def G_USUBO : GenericCarry<(ins), "-", DifferenceBorrows>;
def G_UADDE : GenericCarry<(ins Unsigned:$carry_in), "+", SumCarries>;
def G_USUBE : GenericCarry<(ins Unsigned:$carry_in), "-", DifferenceBorrows>;

def G_SELECT : GenericOp<(ins Unsigned:$test, Unsigned:$a, Unsigned:$b), "a if test[0] else b">;

// Extending by the sign keeps the unsigned order too.
def G_ICMP : GenericOp<(ins Comparing:$test, Signed:$a, Signed:$b), ""> {
  let Semantics = [{
    less = a < b if test >= 6 else u64(a) < u64(b)
    order = test - 2 & 3
    if test < 2: dst = u64((a == b) == (test == 0))
    else: dst = u64(order[0] if a == b else less == order[1])
  }];
}

def G_BR : Instruction<(outs), (ins SOPPTarget:$target)> {
  let Traits = [Generic, Branch, NoFallThrough];
  let Semantics = "pc = target";
}
def G_BRCOND : Instruction<(outs), (ins Unsigned:$test, SOPPTarget:$target)> {
  let Traits = [Generic, Branch];
  let Ambient = [EXEC];
  let Semantics = "if ballot(test[0]) != 0: pc = target";
}
