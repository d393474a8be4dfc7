// Opcodes that the compiler replaces before it writes code.

class Unencoded<dag results, dag sources, code body> : Instruction<results, sources> {
  let Semantics = body;
}
class ScalarPseudo<dag results, dag sources, code body> : Unencoded<results, sources, body> {
  let Traits = [SALU];
}
class VectorPseudo<dag results, dag sources, code body> : LaneInstruction<results, sources> {
  let Traits = [VALU];
  let Semantics = body;
}

def AnyNumber : Immediate<64, true, u64>;
def PseudoSrc_b32 : SourceOperand<VS_32, u32, AnyConstant>;
def PseudoSrc_b64 : SourceOperand<VS_64, u64, AnyConstant>;
def PseudoDst_av32 : RegisterOperand<AV_32>;
def PseudoDst_av64 : RegisterOperand<AV_64>;

// A lane mask, which a body sees as a bool of its lane, or as a number.
def MaskOrConstant : SourceOperand<SReg_1, lane_mask, InlineConstants>;
def WholeMask : OperandSwitch<(on GFX6, SDst_b64, Wave32, SDst_b32)>;

//===-- Moves --===//

let AlsoTraits = [MovesConstant] in {
  def S_MOV_B64_IMM_PSEUDO : ScalarPseudo<(outs SDst_b64:$sdst), (ins AnyNumber:$src0), "sdst = src0">;
  def V_MOV_B64_PSEUDO : VectorPseudo<(outs VReg_b64:$vdst), (ins PseudoSrc_b64:$src0), "vdst = src0">;
  def AV_MOV_B32_IMM_PSEUDO
      : VectorPseudo<(outs PseudoDst_av32:$vdst), (ins PseudoSrc_b32:$src0), "vdst = src0">;
  def AV_MOV_B64_IMM_PSEUDO
      : VectorPseudo<(outs PseudoDst_av64:$vdst), (ins AnyNumber:$src0), "vdst = src0">;
}

def V_CNDMASK_B64_PSEUDO
    : VectorPseudo<(outs VReg_b64:$vdst), (ins PseudoSrc_b64:$src0, PseudoSrc_b64:$src1, MaskOrConstant:$src2),
                   "vdst = src1 if src2 else src0"> {
  let Constraints = [ConstantBus];
}

let Defs = [M0] in
  def SI_INIT_M0 : ScalarPseudo<(outs), (ins SSrc_b32:$src), "M0 = src">;

//===-- Arithmetic --===//

// They lose what SCC or VCC held.
multiclass WideArithmetic<string name, string sign> {
  let Defs = [SCC] in
    def S_ # name # _U64_PSEUDO : ScalarPseudo<(outs SDst_b64:$sdst), (ins SSrc_b64:$src0, SSrc_b64:$src1),
                                               "sdst = src0 " # sign # " src1">;
  let Defs = [LaneVCC] in
    def V_ # name # _U64_PSEUDO
        : VectorPseudo<(outs VReg_b64:$vdst), (ins PseudoSrc_b64:$src0, PseudoSrc_b64:$src1),
                       "vdst = src0 " # sign # " src1">;
}
defm "" : WideArithmetic<"ADD", "+">;
defm "" : WideArithmetic<"SUB", "-">;

// Scalar arithmetic whose carries are lane masks, the same in every lane.
let Defs = [SCC] in
class WithMaskCarry<dag carry, string total>
    : ScalarPseudo<(outs SDst_b32:$vdst, SDst_i1:$sdst), !con((ins SSrc_b32:$src0, SSrc_b32:$src1), carry),
                   "total = " # total # "\nvdst, sdst = u32(total), total[32]">;
def S_UADDO_PSEUDO : WithMaskCarry<(ins), "u64(src0) + u64(src1)">;
def S_USUBO_PSEUDO : WithMaskCarry<(ins), "u64(src0) - u64(src1)">;
def S_ADD_CO_PSEUDO : WithMaskCarry<(ins WholeMask:$src2), "u64(src0) + u64(src1) + u64(src2 != 0)">;
def S_SUB_CO_PSEUDO : WithMaskCarry<(ins WholeMask:$src2), "u64(src0) - u64(src1) - u64(src2 != 0)">;

//===-- Divergent control flow --===//

// SI_IF gives the lanes that wait for SI_ELSE or SI_END_CF. SI_IF_BREAK gathers those that have left a
// loop, and SI_LOOP goes round again while any are left.
class Steering<dag results, dag sources, code body> : Unencoded<results, sources, body> {
  let Uses = [EXEC];
  let Defs = [EXEC, SCC];
}
let Traits = [Terminator, SplitsLanes, Branch] in {
  def SI_IF : Steering<(outs SDst_i1:$dst), (ins SDst_i1:$vcc, SOPPTarget:$target), [{
    taken = ballot(vcc)
    dst, EXEC = active and not vcc, taken
    if taken == 0: pc = target
  }]>;
  def SI_ELSE : Steering<(outs SDst_i1:$dst), (ins SDst_i1:$src, SOPPTarget:$target), [{
    dst, EXEC = active, u64(src.raw)
    if src.raw == 0: pc = target
  }]>;
  def SI_LOOP : Steering<(outs), (ins SDst_i1:$saved, SOPPTarget:$target), [{
    left = ballot(not saved)
    EXEC = left
    if left != 0: pc = target
  }]>;
}
let Traits = [Terminator, SplitsLanes, Branch], Uses = [EXEC] in
  def SI_WATERFALL_LOOP : Unencoded<(outs), (ins SOPPTarget:$target), "if ballot(True) != 0: pc = target">;
let Traits = [HasSideEffects] in
  def SI_END_CF : Steering<(outs), (ins SDst_i1:$saved), "EXEC = ballot(True) | u64(saved.raw)">;
let Defs = [SCC], Ambient = [EXEC] in
  def SI_IF_BREAK : Unencoded<(outs SDst_i1:$dst), (ins SDst_i1:$vcc, SDst_i1:$src),
                           "dst = active and vcc or src">;

let Traits = [Returns, Halts, NoFallThrough] in {
  def SI_RETURN : Unencoded<(outs), (ins), "halt()">;
  def SI_RETURN_TO_EPILOG : Unencoded<(outs), (ins), "halt()">;
}

//===-- Fences for the compiler --===//

let Traits = [Meta, HasSideEffects], Semantics = "pass" in {
  def WAVE_BARRIER : Instruction;
  def SI_MASKED_UNREACHABLE : Instruction;
  def SCHED_BARRIER : Instruction<(outs), (ins AnyNumber:$mask)>;
  def ATOMIC_FENCE : Instruction<(outs), (ins AnyNumber:$ordering, AnyNumber:$scope)>;
}
