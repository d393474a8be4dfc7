// Sequences that passes build.

//===-- Pseudos that end with instruction selection --===//

def Expansions : Patterns<[
  // The condition goes through a class without EXEC.
  Pattern<"%d = V_CNDMASK_B64_PSEUDO %a, %b, %test", [{
    %a0:_sub0 = COPY %a.sub0;  %b0:_sub1 = COPY %b.sub0
    %a1:_sub0 = COPY %a.sub1;  %b1:_sub1 = COPY %b.sub1
    %condition:{condition} = again MOVE %test
    %low:vgpr_32 = V_CNDMASK_B32_e64 %a0, %b0, %condition
    %high:vgpr_32 = V_CNDMASK_B32_e64 %a1, %b1, %condition
    %d = again JOIN %low, %high
  }]>,
  Pattern<"%d = MOVE #k", "%d = S_MOV_B{lanes} #k">,
  Pattern<"%d = MOVE %a", "%d = COPY %a">,

  Pattern<"%d = V_ADD_U64_PSEUDO %a, %b", "%d = V_LSHL_ADD_U64_e64 %a, 0, %b">,
  Pattern<"%d = V_{0}_U64_PSEUDO %a, %b", [{
    %a0:_sub0 = COPY %a.sub0;  %b0:_sub1 = COPY %b.sub0
    %a1:_sub0 = COPY %a.sub1;  %b1:_sub1 = COPY %b.sub1
    %low:vgpr_32, %carry:{condition} = V_{0}_CO_U32_e64 %a0, %b0
    %high:vgpr_32, dead %unused:{condition} = V_{1}_U32_e64 %a1, %b1, killed %carry
    %d = again JOIN %low, %high
  }], ["ADD ADDC", "SUB SUBB"]>,
  Pattern<"%d = S_{0}_U64_PSEUDO %a, %b", [{
    %a0:sreg_32 = COPY %a.sub0;  %a1:sreg_32 = COPY %a.sub1
    %b0:sreg_32 = COPY %b.sub0;  %b1:sreg_32 = COPY %b.sub1
    %low:sreg_32 = S_{0}_U32 %a0, %b0
    %high:sreg_32 = S_{1}_U32 %a1, %b1
    %d = again JOIN %low, %high
  }], ["ADD ADDC", "SUB SUBB"]>,

  Pattern<"%d, %out = S_U{0}O_PSEUDO %a, %b", "%d = S_{0}_U32 %a, %b; %out = S_CSELECT_B{lanes} -1, 0", ["ADD", "SUB"]>,
  Pattern<"%d, %out = S_{0}_CO_PSEUDO %a, %b, %in", [{
    again TEST_MASK %in
    %d = S_{1}_U32 %a, %b
    %out = S_CSELECT_B{lanes} -1, 0
  }], ["ADD ADDC", "SUB SUBB"]>,
  Pattern<"TEST_MASK %a", "S_CMP_LG_U{lanes} %a, 0">,
  Pattern<"TEST_MASK %a", [{
    %a0:_sub0 = COPY %a.sub0;  %a1:_sub0 = COPY %a.sub1
    %any:sreg_32 = S_OR_B32 %a0, %a1
    S_CMP_LG_U32 killed %any, 0
  }]>,

  PatternOn<GFX10, "%d = V_{0}_CO_U32_e32 %a, %b", "%d, {vcc} = V_{0}_CO_U32_e64 %a, %b", ["ADD", "SUB", "SUBREV"]>,
  Pattern<"%d = S_INVERSE_BALLOT_U{lanes} %a", "%d = COPY %a">,
  Pattern<"SI_INIT_M0 %a:_", "$m0 = COPY %a">,
  Pattern<"SI_INIT_M0 %a", "$m0 = S_MOV_B32 %a">,
  Join,
]>;

// llc expands these too, with loops or with knowledge of the whole program.
def NotExpanded : Having<["Unexpanded"], [
  "SI_INDIRECT_*", "SI_KILL_*_PSEUDO", "WAVE_REDUCE_*", "GET_GROUPSTATICSIZE", "GET_SHADERCYCLESHILO", "SI_BR_UNDEF",
  "ENDPGM_TRAP", "SIMULATED_TRAP", "SI_CALL_ISEL"]>;

//===-- Between the units --===//

def Moves : Patterns<[
  Pattern<"%d = TO_VECTOR %a:_", "%d = COPY %a">,
  Pattern<"%d:_(32) = TO_VECTOR %a", "%d = V_MOV_B32_e32 %a">,
  Pattern<"%d:_(64) = TO_VECTOR %a", "%d = V_MOV_B64_PSEUDO %a">,
  Pattern<"%d:_(32) = TO_SCALAR %a", "%d = S_MOV_B32 %a">,
  Pattern<"%d:_(64) = TO_SCALAR %a", "%d = S_MOV_B64_IMM_PSEUDO %a">,
  Pattern<"%d = FIRST_LANE %a", "%d:sreg_32_xm0 = V_READFIRSTLANE_B32 %a">,
  Pattern<"%mask = FROM_SCC", "%mask = S_CSELECT_B{lanes} -1, 0">,
  Pattern<"TO_SCC %mask", "%active:{mask} = S_AND_B{lanes} %mask, {exec}">,
]>;

def SaveScc : Pattern<"%saved = SAVE_SCC", "%saved:sreg_32 = S_CSELECT_B32 1, 0">;
def RestoreScc : Pattern<"RESTORE_SCC %saved", "S_CMP_LG_U32 killed %saved, 0">;

// One turn serves all the lanes that agree with the first on some values.
def Waterfall : Patterns<[
  Pattern<"%saved = SAVE_LANES", "%saved = S_MOV_B{lanes} {exec}">,
  Pattern<"RESTORE_LANES %saved", "{exec} = S_MOV_B{lanes} %saved">,
  SaveScc, RestoreScc,
  Pattern<"%same = AGREE %first:_({0}), %each", "%same = V_CMP_EQ_U{0}_e64 %first, %each", ["32", "64"]>,
  Pattern<"%d = BOTH %a, %b", "%d = S_AND_B{lanes} %a, %b">,
  Pattern<"%waiting = BEGIN_TURN %same", "%waiting = S_AND_SAVEEXEC_B{lanes} killed %same">,
  Pattern<"END_TURN %waiting, %top", "{exec} = S_XOR_B{lanes}_term {exec}, %waiting; SI_WATERFALL_LOOP %top">,
]>;

//===-- Lane masks --===//

def LaneMasks : Patterns<[
  SaveScc, RestoreScc,
  Pattern<"%d = TO_BOOL %a", "%d = V_CMP_NE_U32_e64 %a, 0">,
  Pattern<"%d = FROM_BOOL %a", "%d = V_CNDMASK_B32_e64 0, -1, %a">,

  // The active lanes take the second mask, and the others keep the first. Each comes with its value, if
  // that is known to be 0 or -1.
  Pattern<"%d = MERGE %old, {0}, %new, {0}", "%d = COPY %new", ["0", "-1"]>,
  Pattern<"%d = MERGE %old, 0, %new, -1", "%d = COPY {exec}">,
  Pattern<"%d = MERGE %old, -1, %new, 0", "%d = S_XOR_B{lanes} {exec}, -1">,
  Pattern<"%d = MERGE %old, 0, %new, %_", "%on:{mask} = S_AND_B{lanes} %new, {exec}; %d = COPY %on">,
  Pattern<"%d = MERGE %old, -1, %new, %_", "%d = S_ORN2_B{lanes} %new, {exec}">,
  Pattern<"%d = MERGE %old, %_, %new, 0", "%off:{mask} = S_ANDN2_B{lanes} %old, {exec}; %d = COPY %off">,
  Pattern<"%d = MERGE %old, %_, %new, -1", "%d = S_OR_B{lanes} %old, {exec}">,
  Pattern<"%d = MERGE %old, %_, %new, %_", [{
    %off:{mask} = S_ANDN2_B{lanes} %old, {exec}
    %on:{mask} = S_AND_B{lanes} %new, {exec}
    %d = S_OR_B{lanes} %off, %on
  }]>,
]>;

// For insert_vector_select. Each condition becomes a mask in a class without EXEC.
def VectorSelects : Patterns<[
  Pattern<"%d = MASK %test, %true, %false",
          "%condition:{condition} = COPY %test; %d:vgpr_32 = V_CNDMASK_B32_e64 %false, %true, %condition">,
  Pattern<"%d = {0} %true, %false", "%d = again MASK {vcc}, %{1}, %{2}", ["VCCNZ true false", "VCCZ false true"]>,
  Pattern<"%d = {0} %true, %false",
          "%condition:{condition} = S_CSELECT_B{lanes} {1}, {2}; %d:vgpr_32 = V_CNDMASK_B32_e64 %false, %true, %condition",
          ["SCC_TRUE -1 0", "SCC_FALSE 0 -1"]>,
  Pattern<"%d = {0} %true, %false", "%saved:{mask} = S_OR_SAVEEXEC_B{lanes} 0; %d = again {1} %true, %false",
          ["EXECNZ SCC_TRUE", "EXECZ SCC_FALSE"]>,
]>;
