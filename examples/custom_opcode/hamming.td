// RISC-V with an instruction of your own, in the opcode space that is set aside for that, and a
// processor that has it.

include "riscv.td"

def HasHamming : Feature;
def : Processor<"rv32imc_hamming", [HasM, HasC, HasHamming]>;

def Custom0 : RType<0b0001011>;

let When = HasHamming in {
  def HAMMING : RegReg<0, 0, "rd = like(rd, popcount(rs1 ^ rs2))", Custom0>;
  def : Alias<"ones $rd, $rs", "hamming $rd, $rs, zero">;
}
