// RISC-V: the base integer sets RV32I and RV64I, with the M, C and Zicsr extensions.

#ifndef RISCV_TD
#define RISCV_TD

include "isadef.td"

def RV64 : Feature;
def RV32 : Not<RV64>;
def HasM : Feature { let Flag = "m"; }
def HasC : Feature { let Flag = "c"; }

def RISCV : InstructionSet<"riscv"> {
  let Doc = "RISC-V, with multiplication, compressed instructions and control registers.";
  let UnitBytes = 2;
  let Except = (on RV64, 64:$AddressBits);
  let CommentMarkers = ["#"];
  let ElfMachine = 243;
  let Platform = "isadef.targets.riscv";
}

let Switchable = [HasM, HasC] in {
  def : Processor<"rv32imc", [HasM, HasC]>;
  def : Processor<"rv64imc", [RV64, HasM, HasC]>;
}

include "riscv/registers.td"
include "riscv/formats.td"
include "riscv/base.td"
include "riscv/multiply.td"
include "riscv/csr_names.td"
include "riscv/system.td"
include "riscv/compressed.td"
include "riscv/pseudos.td"

#endif
