// The names in MIR's records that are no instruction's.

// Opcodes of llc's that have no record. Forms give them traits; a name with * stands for a family.
defvar UndescribedOpcodes = [
  "INLINEASM", "INLINEASM_BR", "IGLP_OPT", "SCHED_GROUP_BARRIER",
  "WQM", "SOFT_WQM", "STRICT_WQM", "STRICT_WWM", "S_INVERSE_BALLOT_U32", "S_INVERSE_BALLOT_U64",
  "SI_CALL", "SI_CALL_ISEL", "SI_TCRETURN*", "SI_CS_CHAIN_TC_*", "SI_WHOLE_WAVE_FUNC_RETURN",
  "SI_KILL_*_PSEUDO", "SI_KILL_*_TERMINATOR", "SI_BR_UNDEF", "SI_INDIRECT_*", "WAVE_REDUCE_*",
  "GET_GROUPSTATICSIZE", "GET_SHADERCYCLESHILO", "ENDPGM_TRAP", "SIMULATED_TRAP",
  "V_SUBREV_I32_*",  // an older LLVM's name
];

// What a pass or another pattern asks patterns to build.
defvar Requests = [
  "JOIN", "MOVE", "TEST_MASK", "CARRYING_ADD", "CARRYING_SUB", "FIELD_U", "FIELD_I", "PLUS_32", "IS_NOT_ZERO",
  "TO_VECTOR", "TO_SCALAR", "FIRST_LANE", "FROM_SCC", "TO_SCC", "SAVE_SCC", "RESTORE_SCC",
  "SAVE_LANES", "RESTORE_LANES", "AGREE", "BOTH", "BEGIN_TURN", "END_TURN", "TO_BOOL", "FROM_BOOL", "MERGE",
  "MASK", "VCCNZ", "VCCZ", "SCC_TRUE", "SCC_FALSE", "EXECNZ", "EXECZ",
];

def GivesCarry : Trait;  // the SCC that it writes is a carry, or can stand for one
def TakesCarry : Trait;  // it reads SCC as a carry
def Unexpanded : Trait;  // llc expands it in finalize-isel, and isadef cannot
