// From generic opcodes to the processor's.

//===-- Constants, copies and changes of size --===//

defvar SelectedValues = [
  Pattern<"%d:vcc = G_CONSTANT #k", "%d:{condition} = S_MOV_B{lanes} #k">,
  Pattern<"%d:sgpr(s64) = G_CONSTANT #k(-16..64)", "%d = S_MOV_B64 #k">,
  Pattern<"%d:sgpr(s64) = G_FCONSTANT 0", "%d = S_MOV_B64 0">,
  Pattern<"%d:{1}({2}) = {0} #k", "%d = {3} #k", !listflatten(!foreach(kind, ["G_CONSTANT", "G_FCONSTANT"], [
    kind # " sgpr 16|32 S_MOV_B32", kind # " sgpr 64 S_MOV_B64_IMM_PSEUDO",
    kind # " vgpr 16|32 V_MOV_B32_e32", kind # " vgpr 64 V_MOV_B64_PSEUDO"]))>,

  // A boolean in a register's lowest bit becomes a lane mask.
  Pattern<"%d:vcc = COPY $scc", "%d:{condition} = COPY $scc">,
  Pattern<"%k = G_CONSTANT {0}; %a = G_TRUNC %k; %d:vcc = COPY %a", "%d:{mask} = S_MOV_B{lanes} {1}",
          ["0 0", "1 -1", "-1 -1"]>,
  Pattern<"%d:vcc = COPY %a:sgpr(s1)", [{
    %bit:sreg_32 = S_AND_B32 1, %a, implicit-def dead $scc
    %d:{mask} = V_CMP_NE_U32_e64 0, %bit
  }]>,
  Pattern<"%d:vcc = COPY %a:vgpr(s1)", "%bit:vgpr_32 = V_AND_B32_e32 1, %a; %d:{mask} = V_CMP_NE_U32_e64 0, %bit">,
];

defvar SelectedExtensions = [
  Pattern<"%d = {0} %a", "%d = COPY %a", ["G_INTTOPTR", "G_PTRTOINT", "G_BITCAST", "G_FREEZE"]>,
  Pattern<"%d:{0}(s1|s8|s16) = G_TRUNC %a:{0}(s8|s16|s32)", "%d = COPY %a", ["sgpr", "vgpr"]>,
  Pattern<"%d:{0}(s1|s8|s16|s32) = G_TRUNC %a:{0}(s64|s96|s128)", "%d = COPY %a.sub0", ["sgpr", "vgpr"]>,
  Pattern<"%d:_(s64) = G_TRUNC %a:_(s96|s128|s256)", "%d = COPY %a.sub0_sub1">,
  Pattern<"%d:{0}(s16|s32) = G_ANYEXT %a:{0}", "%d = COPY %a", ["sgpr", "vgpr"]>,

  Pattern<"%d:sgpr(s16|s32) = G_ZEXT %a:sgpr(s1)", "%d = S_AND_B32 %a, 1, implicit-def dead $scc">,
  Pattern<"%d:vgpr(s16|s32) = G_ZEXT %a:vgpr(s1)", "%d = V_AND_B32_e32 1, %a">,
  Pattern<"%d:sgpr(s32) = G_ZEXT %a:sgpr(s16)",
          "%ones:sreg_32 = S_MOV_B32 65535; %d = S_AND_B32 %ones, %a, implicit-def dead $scc">,
  Pattern<"%d:vgpr(s32) = G_ZEXT %a:vgpr(s16)", "%ones:sreg_32 = S_MOV_B32 65535; %d = V_AND_B32_e64 %ones, %a">,
  Pattern<"%d:sgpr(s16|s32) = G_SEXT %a:sgpr(s1)", "%d = S_BFE_I32 %a, 65536">,
  Pattern<"%d:sgpr(s32) = G_SEXT %a:sgpr(s{0})", "%d = S_SEXT_I32_I{0} %a", ["8", "16"]>,
  Pattern<"%d:vgpr(s16|s32) = G_SEXT %a:vgpr(s{0})", "%d = V_BFE_I32_e64 %a, 0, {0}", ["1", "8", "16"]>,

  Pattern<"%d:{0}(s64) = G_ANYEXT %a:{0}", "%high:{1} = IMPLICIT_DEF; %d = again JOIN %a, %high",
          ["sgpr sreg_32_xm0", "vgpr vgpr_32"]>,
  Pattern<"%d:{0}(s64) = G_ZEXT %a:{0}(s32)", "%high:{1} = {2} 0; %d = again JOIN %a, %high",
          ["sgpr sreg_32_xm0 S_MOV_B32", "vgpr vgpr_32 V_MOV_B32_e32"]>,
  Pattern<"%d:sgpr(s64) = G_SEXT %a:sgpr(s32)",
          "%high:sreg_32 = S_ASHR_I32 %a, 31, implicit-def dead $scc; %d = again JOIN %a, %high">,
  Pattern<"%d:vgpr(s64) = G_SEXT %a:vgpr(s32)", "%high:vgpr_32 = V_ASHRREV_I32_e64 31, %a; %d = again JOIN %a, %high">,
];

// S_BFE takes a field's width in the high half of its operand.
class FieldWidths<int first, int end> {
  list<string> Rows = !foreach(width, !range(first, end), !cast<string>(width) # " " # !shl(width, 16));
}

defvar SelectedSignExtensions = [
  Pattern<"%d:vgpr(s16|s32) = G_SEXT_INREG %a, #k(1..31)", "%d = V_BFE_I32_e64 %a, 0, #k">,
  Pattern<"%d:sgpr(s32) = G_SEXT_INREG %a, {0}", "%d = S_SEXT_I32_I{0} %a", ["8", "16"]>,
  Pattern<"%d:sgpr(s16|s32) = G_SEXT_INREG %a, {0}", "%d = S_BFE_I32 %a, {1}", FieldWidths<1, 32>.Rows>,
  Pattern<"%d:sgpr(s64) = G_SEXT_INREG %a, 32",
          "%high:sreg_32 = S_ASHR_I32 %a.sub0, 31, implicit-def dead $scc; %d = again JOIN %a.sub0, %high">,
  Pattern<"%d:sgpr(s64) = G_SEXT_INREG %a, {0}", [{
    %high:sreg_32 = IMPLICIT_DEF
    %wide:sreg_64 = again JOIN %a.sub0, %high
    %d = S_BFE_I64 %wide, {1}
  }], FieldWidths<1, 32>.Rows>,
  Pattern<"%d:sgpr(s64) = G_SEXT_INREG %a, {0}", "%d = S_BFE_I64 %a, {1}", FieldWidths<33, 64>.Rows>,
];

def Join : Pattern<"%d = JOIN %low, %high", "%d = REG_SEQUENCE %low, %subreg.sub0, %high, %subreg.sub1">;

//===-- Several operations in one instruction --===//

defvar SelectedCombinations = [
  // -17 to -64 need a literal, and their opposites do not.
  Pattern<"%b = G_CONSTANT #k(-64..-17); %d:sgpr(s32) = G_ADD %a, %b", "%d = S_SUB_I32 %a, #-k, implicit-def dead $scc">,
  Pattern<"%b = G_CONSTANT #k(-64..-17); %d:vgpr(s32) = G_ADD %a, %b", "%d = again G_SUB %a, #-k">,

  Pattern<"%x = G_{0} %a, %b; %ones = G_CONSTANT -1; %d:sgpr({2}) = G_XOR %x, %ones",
          "%d = S_{1}_B{2} %a, %b, implicit-def dead $scc",
          ["AND NAND 32", "AND NAND 64", "OR NOR 32", "OR NOR 64", "XOR XNOR 32", "XOR XNOR 64"]>,
  Pattern<"%ones = G_CONSTANT -1; %x = G_XOR %b, %ones; %d:sgpr({1}) = G_{0} %a, %x",
          "%d = S_{0}N2_B{1} %a, %b, implicit-def dead $scc", ["AND 32", "AND 64", "OR 32", "OR 64"]>,
  Pattern<"%ones = G_CONSTANT -1; %d:sgpr({0}) = G_XOR %a, %ones", "%d = S_NOT_B{0} %a, implicit-def dead $scc",
          ["32", "64"]>,
  Pattern<"%ones = G_CONSTANT -1; %d:vgpr(s32) = G_XOR %a, %ones", "%d = V_NOT_B32_e32 %a">,

  Pattern<"%x:vgpr = G_{0} %a, %b; %d:vgpr(32) = G_{1} %x, %c", "%d = V_{2}32_e64 %a, %b, %c",
          ["ADD ADD ADD3_U", "PTR_ADD PTR_ADD ADD3_U", "OR OR OR3_B", "XOR XOR XOR3_B", "AND OR AND_OR_B",
           "SHL ADD LSHL_ADD_U", "SHL OR LSHL_OR_B", "ADD SHL ADD_LSHL_U", "XOR ADD XAD_U"]>,
  Pattern<"%x:vgpr = G_{0} %a, %b; %d:vgpr(32) = G_{1} %c, %x", "%d = V_{2}32_e64 %a, %b, %c",
          ["ADD ADD ADD3_U", "OR OR OR3_B", "XOR XOR XOR3_B", "AND OR AND_OR_B", "SHL ADD LSHL_ADD_U",
           "SHL OR LSHL_OR_B", "XOR ADD XAD_U"]>,
];

//===-- Arithmetic --===//

defvar SelectedPointers = [
  Pattern<"%d:sgpr(32) = G_PTR_ADD %a, %b", "%d = S_ADD_U32 %a, %b, implicit-def dead $scc">,
  Pattern<"%d:vgpr(32) = G_PTR_ADD %a, %b", "%d = V_ADD_U32_e64 %a, %b">,
  Pattern<"%d:vgpr(32) = G_PTR_ADD %a, %b", "%d, dead %carry:{condition} = V_ADD_CO_U32_e64 %a, %b">,
  Pattern<"%d:sgpr(64) = G_PTR_ADD %a, %b", [{
    %a0:sreg_32 = COPY %a.sub0;  %b0:sreg_32 = COPY %b.sub0
    %a1:sreg_32 = COPY %a.sub1;  %b1:sreg_32 = COPY %b.sub1
    %low:sreg_32 = S_ADD_U32 %a0, %b0
    %high:sreg_32 = S_ADDC_U32 %a1, %b1, implicit-def dead $scc
    %d:sreg_64_xexec = again JOIN %low, %high
  }]>,
  Pattern<"%d:vgpr(64) = G_PTR_ADD %a, %b", [{
    %a0:vgpr_32 = COPY %a.sub0;  %b0:vgpr_32 = COPY %b.sub0
    %a1:vgpr_32 = COPY %a.sub1;  %b1:vgpr_32 = COPY %b.sub1
    %low:vgpr_32, %carry:{condition} = V_ADD_CO_U32_e64 %a0, %b0
    %high:vgpr_32, dead %unused:{condition} = V_ADDC_U32_e64 %a1, %b1, killed %carry
    %d = again JOIN %low, %high
  }]>,
];

defvar SelectedCarries = [
  Pattern<"%d:vgpr(s32), %out:vcc = G_U{0}O %a, %b", "%d, %out:{condition} = V_{0}_CO_U32_e64 %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d:vgpr(s32), %out:vcc = G_U{0}E %a, %b, %in:vcc", "%d, %out:{condition} = V_{1}_U32_e64 %a, %b, %in",
          ["ADD ADDC", "SUB SUBB"]>,
  Pattern<"%d:sgpr(s32), dead %out = G_U{0}O %a, %b", "%d = S_{0}_U32 %a, %b, implicit-def dead $scc", ["ADD", "SUB"]>,
  Pattern<"%d:sgpr(s32), %out:sgpr = G_U{0}O %a, %b", "%d = S_{0}_U32 %a, %b; %out = COPY $scc", ["ADD", "SUB"]>,
  Pattern<"%d:sgpr(s32), dead %out = G_U{0}E %a, %b, %in:sgpr",
          "$scc = COPY %in; %d = S_{1}_U32 %a, %b, implicit-def dead $scc", ["ADD ADDC", "SUB SUBB"]>,
  Pattern<"%d:sgpr(s32), %out:sgpr = G_U{0}E %a, %b, %in:sgpr",
          "$scc = COPY %in; %d = S_{1}_U32 %a, %b; %out = COPY $scc", ["ADD ADDC", "SUB SUBB"]>,
];

class Logic<string rest> {
  list<string> Rows = !foreach(name, ["AND", "OR", "XOR"], name # " " # !subst("*", name, rest));
}

defvar SelectedScalarOperations = [
  Pattern<"%d:vcc = G_{0} %a, %b", "%d:{condition} = S_{0}_B{lanes} %a, %b, implicit-def dead $scc",
          ["AND", "OR", "XOR"]>,
  Pattern<"%d:sgpr({1}) = G_{0} %a, %b", "%d = S_{2} %a, %b, implicit-def dead $scc", !listconcat(
    Logic<"1|16|32 *_B32">.Rows, Logic<"64 *_B64">.Rows,
    ["ADD s32 ADD_I32", "SUB s32 SUB_I32", "ADD s64 ADD_U64_PSEUDO", "SUB s64 SUB_U64_PSEUDO",
     "SHL s32 LSHL_B32", "LSHR s32 LSHR_B32", "ASHR s32 ASHR_I32",
     "SHL s64 LSHL_B64", "LSHR s64 LSHR_B64", "ASHR s64 ASHR_I64",
     "SMIN s32 MIN_I32", "SMAX s32 MAX_I32", "UMIN s32 MIN_U32", "UMAX s32 MAX_U32",
     "MUL s32 MUL_I32", "UMULH s32 MUL_HI_U32", "SMULH s32 MUL_HI_I32"])>,
];

defvar ShortShifts = ["SHL LSHLREV_B16", "LSHR LSHRREV_B16", "ASHR ASHRREV_I16"];
class ShortPatterns<Predicate when, string suffix, string add> {
  list<Pattern> Members = [
    PatternOn<when, "%d:vgpr(s16) = G_{0} %a, %b", "%d = V_{0}" # add # "_e64 %a, %b", ["ADD", "SUB"]>,
    PatternOn<when, "%d:vgpr(s16) = G_{0} %a, %b", "%d = V_{1}" # suffix # "_e64 %a, %b",
              ["MUL MUL_LO_U16", "SMIN MIN_I16", "SMAX MAX_I16", "UMIN MIN_U16", "UMAX MAX_U16"]>,
    PatternOn<when, "%d:vgpr(s16) = G_{0} %a, %b:_(s16)", "%d = V_{1}" # suffix # "_e64 %b, %a", ShortShifts>,
  ];
}

defvar SelectedVectorOperations = !listconcat([
  Pattern<"%d:vgpr({1}) = G_{0} %a, %b", "%d = V_{2}_e64 %a, %b", !listconcat(
    Logic<"16|32 *_B32">.Rows,
    ["ADD s32 ADD_U32", "SUB s32 SUB_U32", "MUL s32 MUL_LO_U32", "UMULH s32 MUL_HI_U32", "SMULH s32 MUL_HI_I32",
     "SMIN s32 MIN_I32", "SMAX s32 MAX_I32", "UMIN s32 MIN_U32", "UMAX s32 MAX_U32",
     "SHL s64 LSHL_B64", "LSHR s64 LSHR_B64", "ASHR s64 ASHR_I64"])>,
  Pattern<"%d:vgpr({1}) = G_{0} %a, %b", "%d = V_{2}_e64 %b, %a",
          ["SHL s32 LSHLREV_B32", "LSHR s32 LSHRREV_B32", "ASHR s32 ASHRREV_I32",
           "SHL s64 LSHLREV_B64", "LSHR s64 LSHRREV_B64", "ASHR s64 ASHRREV_I64"]>,
  Pattern<"%d:vgpr(s32) = G_{0} %a, %b", "%d, dead %carry:{mask} = V_{0}_CO_U32_e64 %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d:vgpr(s64) = G_{0} %a, %b", "%d = V_{0}_U64_PSEUDO %a, %b, implicit-def dead {vcc}", ["ADD", "SUB"]>,

  // 8 has a source's high half feed the result's.
  Pattern<"%d:vgpr(v2s16) = G_{0} %a, %b", "%d = V_PK_{1} 8, %a, 8, %b, 0, 0, 0, 0, 0",
          ["ADD ADD_U16", "SUB SUB_I16", "MUL MUL_LO_U16", "SMIN MIN_I16", "SMAX MAX_I16", "UMIN MIN_U16",
           "UMAX MAX_U16"]>,
  Pattern<"%d:vgpr(v2s16) = G_{0} %a, %b", "%d = V_PK_{1} 8, %b, 8, %a, 0, 0, 0, 0, 0", ShortShifts>,
], ShortPatterns<Before<GFX10>, "", "_U16">.Members,
   ShortPatterns<Between<GFX10, GFX11>, "_opsel", "_NC_U16">.Members,
   ShortPatterns<GFX11, "_fake16", "_NC_U16_fake16">.Members);

//===-- Comparisons, selects and branches --===//

defvar Orders = ["ugt GT_U", "uge GE_U", "ult LT_U", "ule LE_U", "sgt GT_I", "sge GE_I", "slt LT_I", "sle LE_I"];
defvar VectorTests = !listconcat(["eq EQ_U", "ne NE_U"], Orders);

defvar SelectedDecisions = [
  Pattern<"%d:sgpr = G_ICMP intpred({0}), %a:sgpr(32), %b", "S_CMP_{1}32 %a, %b; %d = COPY $scc",
          !listconcat(["eq EQ_U", "ne LG_U"], Orders)>,
  Pattern<"%d:sgpr = G_ICMP intpred({0}), %a:sgpr(64), %b", "S_CMP_{1}_U64 %a, %b; %d = COPY $scc", ["eq EQ", "ne LG"]>,
  Pattern<"%d:vcc = G_ICMP intpred({0}), %a:_(32), %b", "%d:{mask} = V_CMP_{1}32_e64 %a, %b", VectorTests>,
  Pattern<"%d:vcc = G_ICMP intpred({0}), %a:_(64), %b", "%d:{mask} = V_CMP_{1}64_e64 %a, %b", VectorTests>,
  PatternOn<Before<GFX11>, "%d:vcc = G_ICMP intpred({0}), %a:_(s16), %b", "%d:{mask} = V_CMP_{1}16_e64 %a, %b", VectorTests>,
  PatternOn<GFX11, "%d:vcc = G_ICMP intpred({0}), %a:_(s16), %b", "%d:{mask} = V_CMP_{1}16_fake16_e64 %a, %b", VectorTests>,

  Pattern<"%d:sgpr({0}) = G_SELECT %test:sgpr, %a, %b", "$scc = COPY %test; %d = S_CSELECT_B{1} %a, %b",
          ["16|32 32", "64 64"]>,
  Pattern<"%d:vgpr(16|32) = G_SELECT %test:vcc, %a, %b", "%d = V_CNDMASK_B32_e64 %b, %a, %test">,

  Pattern<"G_BR %target", "S_BRANCH %target">,
  Pattern<"G_BRCOND %test:sgpr, %target", "$scc = COPY %test; S_CBRANCH_SCC1 %target">,
  Pattern<"%test = G_ICMP %p, %a, %b; G_BRCOND %test:vcc, %target", "{vcc} = COPY %test; S_CBRANCH_VCCNZ %target">,
  Pattern<"G_BRCOND %test:vcc, %target", [{
    %active:{condition} = S_AND_B{lanes} %test, {exec}, implicit-def dead $scc
    {vcc} = COPY %active
    S_CBRANCH_VCCNZ %target
  }]>,
];

def Selection : Patterns<!listconcat(
  SelectedValues, SelectedExtensions, SelectedSignExtensions, [Join], SelectedCombinations, SelectedPointers,
  SelectedCarries, SelectedScalarOperations, SelectedVectorOperations, SelectedDecisions)>;
