// The vector instructions that do a scalar one's work in each lane. Where SCC is read, a lane mask
// is the last input, and where what is written to it is needed, a lane mask is the last output.

//===-- Carries --===//

defvar MovedCarries = [
  Pattern<"%d = S_{0}_I32 %a, %b", "%d = V_{0}_U32_e64 %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d = S_{0}_{1}32 %a, %b", "%d = V_{0}_CO_U32_e32 %a, %b", ["ADD I", "SUB I", "ADD U", "SUB U"]>,
  Pattern<"%d = S_{0}_{1}32 %a, %b", "%d, dead %carry:{condition} = V_{0}_CO_U32_e64 %a, %b",
          ["ADD I", "SUB I", "ADD U", "SUB U"]>,
  Pattern<"%d, {vcc} = S_{0}_U32 %a, %b", "%d = V_{0}_CO_U32_e32 %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d, %carry = S_{0}_U32 %a, %b", "%d, %carry = again CARRYING_{0} %a, %b", ["ADD", "SUB"]>,

  // What S_ADD_I32 leaves in SCC is signed overflow. Before gfx9, an S_ADDC_U32 after it is given the
  // unsigned carry instead, as LLVM's tests expect.
  PatternOn<Before<GFX9>, "%d, {vcc} = S_{0}_I32 %a, %b", "%d = V_{0}_CO_U32_e32 %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d, %overflow = S_{0}_I32 %a, %b", [{
    %d = again S_{0}_I32 %a, %b
    %should_fall:{mask} = V_CMP_{1}_I32_e64 %b, 0
    %fell:{mask} = V_CMP_LT_I32_e64 %d, %a
    %overflow = S_XOR_B{lanes} %should_fall, %fell, implicit-def dead $scc
  }], ["ADD LT", "SUB GT"]>,

  Pattern<"%d = S_{0}_U32 %a, %b, {vcc}", "%d = V_{0}_U32_e32 %a, %b", ["ADDC", "SUBB"]>,
  Pattern<"%d, {vcc} = S_{0}_U32 %a, %b, {vcc}", "%d = V_{0}_U32_e32 %a, %b", ["ADDC", "SUBB"]>,
  Pattern<"%d = S_{0}_U32 %a, %b, %in", "%d, dead %out:{condition} = V_{0}_U32_e64 %a, %b, %in", ["ADDC", "SUBB"]>,
  Pattern<"%d, %out = S_{0}_U32 %a, %b, %in", "%d, %out = V_{0}_U32_e64 %a, %b, %in", ["ADDC", "SUBB"]>,

  Pattern<"%d, %out = {0} %a, %b", "%d, %out:{condition} = V_{1}_CO_U32_e64 %a, %b",
          ["S_UADDO_PSEUDO ADD", "S_USUBO_PSEUDO SUB", "CARRYING_ADD ADD", "CARRYING_SUB SUB"]>,
  Pattern<"%d, %out = S_{0}_CO_PSEUDO %a, %b, %in", "%d, %out:{condition} = V_{1}_U32_e64 %a, %b, %in",
          ["ADD ADDC", "SUB SUBB"]>,
  Pattern<"%d = S_{0}_U64_PSEUDO %a, %b", "%d = V_{0}_U64_PSEUDO %a, %b", ["ADD", "SUB"]>,
  Pattern<"%d = S_{0}_U64_PSEUDO %a, %b", [{
    %low:vgpr_32, %carry:{condition} = V_{0}_CO_U32_e64 %a.sub0, %b.sub0
    %high:vgpr_32, dead %unused:{condition} = V_{1}_U32_e64 %a.sub1, %b.sub1, killed %carry
    %d = again JOIN %low, %high
  }], ["ADD ADDC", "SUB SUBB"]>,
];

//===-- One instruction for another --===//

defvar MovedCounterparts = [
  Pattern<"%d = S_MOV_B32 %a", "%d = COPY %a">,
  Pattern<"%d = S_MOV_B64 %a", "%d = COPY %a">,
  Pattern<"%d = S_{0} %a", "%d = V_{1} %a", [
    "NOT_B32 NOT_B32_e32", "BREV_B32 BFREV_B32_e32", "FF1_I32_B32 FFBL_B32_e32", "FLBIT_I32_B32 FFBH_U32_e32",
    "FLBIT_I32 FFBH_I32_e64"]>,
  Pattern<"%d = S_{0} %a", "%d = V_{0}_e64 %a", [
    "CVT_F32_I32", "CVT_F32_U32", "CVT_I32_F32", "CVT_U32_F32", "CEIL_F32", "FLOOR_F32", "TRUNC_F32", "RNDNE_F32"]>,
  Pattern<"%d = S_{0} %a", "%d = V_{0}_fake16_e64 %a", [
    "CVT_F16_F32", "CVT_F32_F16", "CEIL_F16", "FLOOR_F16", "TRUNC_F16", "RNDNE_F16"]>,
  Pattern<"%d = S_CVT_HI_F32_F16 %a", "%high:vgpr_32 = V_LSHRREV_B32_e64 16, %a; %d = V_CVT_F32_F16_fake16_e64 %high">,
  Pattern<"%d = S_SEXT_I32_I{0} %a", "%d = V_BFE_I32_e64 %a, 0, {0}", ["8", "16"]>,
  Pattern<"%d = S_BCNT1_I32_B32 %a", "%d = V_BCNT_U32_B32_e64 %a, 0">,

  Pattern<"%d = S_{0} %a, %b", "%d = V_{0}_e64 %a, %b", [
    "AND_B32", "OR_B32", "XOR_B32", "XNOR_B32", "MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32", "MUL_HI_U32",
    "MUL_HI_I32", "BFM_B32", "LSHL_B64", "LSHR_B64", "ASHR_I64", "ADD_F32", "SUB_F32", "MUL_F32", "MIN_F32",
    "MAX_F32"]>,
  Pattern<"%d = S_{0}_F16 %a, %b", "%d = V_{0}_F16_fake16_e64 %a, %b", ["ADD", "SUB", "MUL", "MIN", "MAX"]>,
  Pattern<"%d = S_{0} %a, %b", "%d = V_{1} %a, %b", [
    "MUL_I32 MUL_LO_U32_e64", "CVT_PK_RTZ_F16_F32 CVT_PKRTZ_F16_F32_e64",
    "LSHL_B32 LSHL_B32_e32", "LSHR_B32 LSHR_B32_e32", "ASHR_I32 ASHR_I32_e32"]>,
  Pattern<"%d = S_{0}_{1} %a, %b", "%d = V_{0}REV_{1}_e64 %b, %a",
          ["LSHL B32", "LSHR B32", "ASHR I32", "LSHL B64", "LSHR B64", "ASHR I64"]>,
  Pattern<"%d = S_LSHL{0}_ADD_U32 %a, %b", "%d = V_LSHL_ADD_U32_e64 %a, {0}, %b", ["1", "2", "3", "4"]>,
  Pattern<"%d = S_{0} %a, %b, %c", "%d = V_{1} %a, %b, %c", [
    "FMAC_F32 FMAC_F32_e64", "FMAC_F16 FMAC_F16_fake16_e64", "FMAMK_F32 FMAMK_F32", "FMAAK_F32 FMAAK_F32"]>,
];

//===-- Several for one --===//

defvar MovedSequences = [
  // The inversion can stay with a source that is scalar.
  Pattern<"%d = S_XNOR_B32 %a{0}, %b{1}", "%x:sreg_32 = S_NOT_B32 %{2}; %d = V_XOR_B32_e64 %{3}, %{4}",
          [":sgpr :_ a x b", ":_ :sgpr b a x"]>,
  Pattern<"%d = S_{0}_B32 %a, %b", "%x:vgpr_32 = V_{1}_B32_e64 %a, %b; %d = V_NOT_B32_e32 %x",
          ["NAND AND", "NOR OR", "XNOR XOR"]>,
  Pattern<"%d = S_{0}N2_B32 %a, %b", "%x:vgpr_32 = V_NOT_B32_e32 %b; %d = V_{0}_B32_e64 %a, %x", ["AND", "OR"]>,
  Pattern<"%d = S_ABS_I32 %a", "%x:vgpr_32 = V_SUB_U32_e32 0, %a; %d = V_MAX_I32_e64 %a, %x">,
  Pattern<"%d = S_ABS_I32 %a", "%x:vgpr_32 = again S_SUB_U32 0, %a; %d = V_MAX_I32_e64 %a, %x">,
  Pattern<"%d = S_ABSDIFF_I32 %a, %b", "%x:vgpr_32 = again S_SUB_I32 %a, %b; %d = again S_ABS_I32 %x">,

  // The field's offset and width are in one operand. A width of 32 or more takes all that is left.
  Pattern<"%d = FIELD_{0} %a, %offset, #width(32..127)", "%d = V_{1}_e64 %offset, %a", ["U LSHRREV_B32", "I ASHRREV_I32"]>,
  Pattern<"%d = FIELD_{0} %a, %offset, #width", "%d = V_BFE_{0}32_e64 %a, %offset, #width", ["U", "I"]>,
  Pattern<"%d = S_BFE_{0}32 %a, #field", "%d = again FIELD_{0} %a, #field[4:0], #field[22:16]", ["U", "I"]>,
  Pattern<"%d = S_BFE_{0}32 %a, %field", [{
    %width:vgpr_32 = V_BFE_U32_e64 %field, 16, 7
    %part:vgpr_32 = V_BFE_{0}32_e64 %a, %field, %width
    %rest:vgpr_32 = V_{1}_e64 %field, %a
    %is_part:{condition} = V_CMP_GT_U32_e64 32, %width
    %d = V_CNDMASK_B32_e64 %rest, %part, %is_part
  }], ["U LSHRREV_B32", "I ASHRREV_I32"]>,
  Pattern<"%d = S_BFE_I64 %a, 2097152", "%high:vgpr_32 = V_ASHRREV_I32_e64 31, %a.sub0; %d = again JOIN %a.sub0, %high">,
  Pattern<"%d = S_BFE_I64 %a, {0}", [{
    %low:vgpr_32 = V_BFE_I32_e64 %a.sub0, 0, {1}
    %high:vgpr_32 = V_ASHRREV_I32_e32 31, %low
    %d = again JOIN %low, %high
  }], !foreach(width, [1, 8, 16, 24], !cast<string>(!shl(width, 16)) # " " # width)>,

  Pattern<"%d = S_PACK_LL_B32_B16 %a, %b", [{
    %ones:vgpr_32 = V_MOV_B32_e32 65535
    %low:vgpr_32 = V_AND_B32_e64 killed %ones, %a
    %d = V_LSHL_OR_B32_e64 %b, 16, killed %low
  }]>,
  Pattern<"%d = S_PACK_LH_B32_B16 %a, %b", "%ones:vgpr_32 = V_MOV_B32_e32 65535; %d = V_BFI_B32_e64 killed %ones, %a, %b">,
  Pattern<"%d = S_PACK_HL_B32_B16 %a, %b", "%low:vgpr_32 = V_LSHRREV_B32_e64 16, %a; %d = V_LSHL_OR_B32_e64 %b, 16, killed %low">,
  Pattern<"%d = S_PACK_HH_B32_B16 %a, %b", [{
    %low:vgpr_32 = V_LSHRREV_B32_e64 16, %a
    %ones:vgpr_32 = V_MOV_B32_e32 -65536
    %d = V_AND_OR_B32_e64 %b, killed %ones, killed %low
  }]>,
];

//===-- 64 bits, by halves --===//

defvar MovedHalves = [
  PatternOn<Not<HasFmacF32>, "%d = S_XNOR_B64 %a{0}, %b{1}",
            "%x:sreg_64 = S_NOT_B64 %{2}; %d = again S_XOR_B64 %x, %{3}", [":sgpr :_ a b", ":_ :sgpr b a"]>,
  Pattern<"%d = S_{0}_B64 %a, %b", [{
    %a0:_sub0 = COPY %a.sub0;  %b0:_sub0 = COPY %b.sub0
    %a1:_sub0 = COPY %a.sub1;  %b1:_sub0 = COPY %b.sub1
    %low:vgpr_32 = again S_{0}_B32 %a0, %b0
    %high:vgpr_32 = again S_{0}_B32 %a1, %b1
    %d = again JOIN %low, %high
  }], ["AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN2", "ORN2"]>,
  Pattern<"%d = S_{0}_B64 %a", [{
    %a0:_sub0 = COPY %a.sub0;  %r0:vgpr_32 = again S_{0}_B32 %a0
    %a1:_sub0 = COPY %a.sub1;  %r1:vgpr_32 = again S_{0}_B32 %a1
    %d = again JOIN %r{1}, %r{2}
  }], ["NOT 0 1", "BREV 1 0"]>,
  Pattern<"%d = S_BCNT1_I32_B64 %a", [{
    %a0:_sub0 = COPY %a.sub0;  %a1:_sub0 = COPY %a.sub1
    %low:vgpr_32 = V_BCNT_U32_B32_e64 %a0, 0
    %d = V_BCNT_U32_B32_e64 %a1, %low
  }]>,
  // No bit gives -1, which must stay the largest.
  Pattern<"%d = S_{0}_I32_B64 %a", [{
    %a0:_sub0 = COPY %a.sub0;  %a1:_sub0 = COPY %a.sub1
    %r0:vgpr_32 = V_{1}_e32 %a0;  %r1:vgpr_32 = V_{1}_e32 %a1
    %far:vgpr_32 = again PLUS_32 %r{2}
    %d = V_MIN_U32_e64 %far, %r{3}
  }], ["FLBIT FFBH_U32 0 1", "FF1 FFBL_B32 1 0"]>,
  Pattern<"%d = PLUS_32 %a", "%d = V_ADD_U32_e64 %a, 32, 1">,
  Pattern<"%d = PLUS_32 %a", "%d = V_OR_B32_e64 32, %a">,
];

//===-- SCC --===//

defvar MovedFlags = [
  Pattern<"%d, %any = S_{0} %a, %b", "%d = again S_{0} %a, %b; %any = again IS_NOT_ZERO %d", !listconcat(
    !listflatten(!foreach(name, ["AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN2", "ORN2", "LSHL", "LSHR"],
                          [name # "_B32", name # "_B64"])),
    ["ASHR_I32", "ASHR_I64", "BFE_U32", "BFE_I32", "BFE_I64", "ABSDIFF_I32"])>,
  Pattern<"%d, %any = S_{0} %a", "%d = again S_{0} %a; %any = again IS_NOT_ZERO %d",
          ["NOT_B32", "NOT_B64", "ABS_I32", "BCNT1_I32_B32", "BCNT1_I32_B64"]>,
  Pattern<"%any = IS_NOT_ZERO %a:_({0})", "%any = V_CMP_NE_U{0}_e64 0, %a", ["32", "64"]>,
  Pattern<"%d, %first = S_MIN_{0}32 %a, %b", "%d = V_MIN_{0}32_e64 %a, %b; %first = V_CMP_LT_{0}32_e64 %a, %b", ["I", "U"]>,
  PatternOn<GFX11, "%d, %first = S_MAX_{0}32 %a, %b", "%d = V_MAX_{0}32_e64 %a, %b; %first = V_CMP_GE_{0}32_e64 %a, %b", ["I", "U"]>,
  Pattern<"%d, %first = S_MAX_{0}32 %a, %b", "%d = V_MAX_{0}32_e64 %a, %b; %first = V_CMP_GT_{0}32_e64 %a, %b", ["I", "U"]>,

  Pattern<"%test = S_CMP_{0} %a, %b", "%test = V_CMP_{0}_e64 %a, %b", !listconcat(["EQ_U64"],
    !listflatten(!foreach(name, ["EQ", "GT", "GE", "LT", "LE"], [name # "_I32", name # "_U32"])))>,
  Pattern<"%test = S_CMP_LG_{0} %a, %b", "%test = V_CMP_NE_{0}_e64 %a, %b", ["I32", "U32", "U64"]>,
  Pattern<"%test = S_CMP_{0}_F32 %a, %b", "%test = V_CMP_{0}_F32_e64 %a, %b", !foreach(x, FloatTests[1...14], x.Name)>,
  Pattern<"%test = S_CMP_{0}_F16 %a, %b", "%test = V_CMP_{0}_F16_fake16_e64 %a, %b", !foreach(x, FloatTests[1...14], x.Name)>,
  Pattern<"%test = S_BITCMP{0}_B32 %a, %b", "%bit:vgpr_32 = V_BFE_U32_e64 %a, %b, 1; %test = V_CMP_EQ_U32_e64 {0}, %bit", ["0", "1"]>,

  Pattern<"%d = S_CSELECT_B32 %a, %b, %test", "%d = V_CNDMASK_B32_e64 %b, %a, %test">,
  // llc's verifier takes the pseudo only with a mask of 64 bits.
  PatternOn<Wave32, "%d = S_CSELECT_B64 %a, %b, %test", [{
    %low:vgpr_32 = V_CNDMASK_B32_e64 %b.sub0, %a.sub0, %test
    %high:vgpr_32 = V_CNDMASK_B32_e64 %b.sub1, %a.sub1, %test
    %d = again JOIN %low, %high
  }]>,
  Pattern<"%d = S_CSELECT_B64 %a, %b, %test", "%d = V_CNDMASK_B64_PSEUDO %b, %a, %test">,
  Pattern<"S_CBRANCH_SCC{0} %target, %test", "{vcc} = S_AND_B{lanes} {exec}, %test; S_CBRANCH_VCC{1} %target",
          ["0 Z", "1 NZ"]>,
];

def ToVector : Patterns<!listconcat(MovedCarries, MovedCounterparts, MovedSequences, MovedHalves, MovedFlags, [Join])>;
