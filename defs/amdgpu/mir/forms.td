// Where MIR's view of an opcode is not quite its record's.

//===-- Other names --===//

class NamedWith<string piece> : MirForm<["*" # piece # "*"]> { let Without = piece; }
class AnotherName<list<string> names, string opcode> : MirForm<names> { let Means = opcode; }

def WholeRegisterHalves : NamedWith<"_fake16">;
def AtBlockEnd : NamedWith<"_term"> { let Traits = ["Terminator"]; }
def RemovableWaits : NamedWith<"_soft">;
def ModeWrites : MirForm<["S_SETREG*_mode"]> { let Without = "_mode"; }
def UnexpandedGetPc : AnotherName<["S_GETPC_B64_pseudo"], "S_GETPC_B64">;
def ReturnJump : AnotherName<["S_SETPC_B64_return"], "S_SETPC_B64"> { let Traits = ["Returns"]; }

//===-- Traits --===//

class Having<list<string> traits, list<string> opcodes> : MirForm<opcodes> { let Traits = traits; }

def ConstantMoves : Having<["MovesConstant"], ["S_MOV_B32", "S_MOV_B64", "V_MOV_B32_e32", "V_MOV_B32_e64",
                                               "V_MOV_B64_e32", "V_MOV_B64_e64", "V_ACCVGPR_WRITE_B32_e64"]>;
def WholeWaveCopies : Having<["CopiesValue"], ["WQM", "SOFT_WQM", "STRICT_WQM", "STRICT_WWM"]>;
def OtherTerminators : Having<["Terminator"], ["SI_KILL_*_TERMINATOR", "SI_WATERFALL_LOOP", "SI_BR_UNDEF"]>;
def TailCalls : Having<["Returns"], ["SI_TCRETURN*", "SI_CS_CHAIN_TC_*", "SI_WHOLE_WAVE_FUNC_RETURN"]>;
def PseudoCalls : Having<["Calls"], ["SI_CALL", "SI_CALL_ISEL"]>;

//===-- Operands --===//

def NoFetchInactive : MirForm<["V_*_dpp"]> { let Omitted = "fi"; }
def NoWidth : MirForm<["G_*"]> { let Omitted = "width"; }
