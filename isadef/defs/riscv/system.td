// Fences, calls to the environment, and the Zicsr extension.

def FenceFormat : Major<0b0001111> {
  bits<4> opcode;  bits<4> pred;  bits<4> succ;
  let Inst{31-28} = opcode;  let Inst{27-24} = pred;  let Inst{23-20} = succ;  let Inst{19-7} = 0;
}
def FetchFenceFormat : IType<0b0001111>;
def SystemFormat : Major<0b1110011> {
  bits<12> opcode;
  let Inst{31-20} = opcode;  let Inst{19-7} = 0;
}
def TranslationFenceFormat : RType<0b1110011>;
def CsrFormat : Minor<0b1110011> {
  bits<5> rd;  bits<12> csr;
  let Inst{31-20} = csr;  let Inst{11-7} = rd;
}

def Accesses : Names<["0", "w", "r", "rw", "o", "ow", "or", "orw",
                      "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"]> {
  let Doc = "letters of iorw in that order, or 0";
}

// One hart sees its own accesses in order, so a fence has nothing to do.
let Traits = [HasSideEffects] in {
  def FENCE     : Op<FenceFormat, 0, (outs), (ins Accesses:$pred, Accesses:$succ), "pass">;
  def FENCE_TSO : Op<FenceFormat, 8, (outs), (ins), "pass"> {
    let Fixed = (fixed 3:$pred, 3:$succ);
  }
  def FENCE_I   : Op<FetchFenceFormat, 1, (outs), (ins), [{ environment("fence.i") }]>;
  def ECALL     : Op<SystemFormat, 0, (outs), (ins), [{ environment("ecall") }]>;
  def EBREAK    : Op<SystemFormat, 1, (outs), (ins), [{ fail("it is a breakpoint") }]>;
}

let Traits = [HasSideEffects], OutOfScope = "privileged" in {
  let AlsoTraits = [Returns, NoFallThrough] in {
    def SRET : Op<SystemFormat, 0x102, (outs), (ins), "">;
    def MRET : Op<SystemFormat, 0x302, (outs), (ins), "">;
    def DRET : Op<SystemFormat, 0x7b2, (outs), (ins), "">;
  }
  def WFI : Op<SystemFormat, 0x105, (outs), (ins), "">;
  def SFENCE_VMA : Op<TranslationFenceFormat, !shl(0x09, 3), (outs), (ins Reg:$rs1, Reg:$rs2), "">;
}

// The counters of cycles, time and instructions all count instructions. The other control
// registers keep what is written to them, and control nothing.
def ControlRegisters : AddressSpace<"wave">;
def : Functions<[{
  def read_csr(csr, x):
      if csr & 0xf7f == 0xc00 or csr & 0xf7f == 0xc01 or csr & 0xf7f == 0xc02:
          return like(x, clock() >> (32 if csr[7] else 0))
      return like(x, load(ControlRegisters, u64, csr * 8))

  def write_csr(csr, value):
      if csr[11:10] == 3:
          fail("that control register is read-only")
      store(ControlRegisters, csr * 8, u64(value))
}]>;

// Setting or clearing with zero, or with the number 0, does not count as a write.
def ZeroSource : RegisterClass<[XLen], (add X0)>;
multiclass CsrAccess<int funct3, code value, bit alwaysWrites = false> {
  defvar read = "old = read_csr(csr, rs1)\nrd = old\n";
  defvar write = "write_csr(csr, " # value # ")";
  let Traits = [HasSideEffects] in {
    def "" : Op<CsrFormat, funct3, (outs Reg:$rd), (ins Csr:$csr, Reg:$rs1),
                read # !if(alwaysWrites, "", "if rs1 not in ZeroSource: ") # write>;
    def I : Op<CsrFormat, !add(funct3, 4), (outs Reg:$rd), (ins Csr:$csr, Imm5:$rs1),
               read # !if(alwaysWrites, "", "if rs1 != 0: ") # write>;
  }
}
defm CSRRW : CsrAccess<1, "rs1", true>;
defm CSRRS : CsrAccess<2, "old | rs1">;
defm CSRRC : CsrAccess<3, "old & ~rs1">;

// By convention, this write to a read-only register is the instruction that always traps.
let Fixed = (fixed 0xc00:$csr), Priority = 1, Traits = [Halts, NoFallThrough] in
def UNIMP : Op<CsrFormat, 1, (outs), (ins), [{ fail("it is an illegal instruction") }]>;
