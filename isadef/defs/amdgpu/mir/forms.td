// Where MIR's view of an opcode is not quite its record's.

//===-- Other names --===//

class NamedWith<string piece> : MirForm<["*" # piece # "*"]> { let Without = piece; }
class AnotherName<list<string> names, string opcode> : MirForm<names> { let Means = opcode; }

def WholeRegisterHalves : NamedWith<"_fake16">;
let Without = "_fake16", Instead = "_opsel" in {
  def WholeRegisterAlignment : MirForm<["V_ALIGNB*_B32_fake16_e64"]>;
  def WholeRegisterIntegers : MirForm<["V_[AL]SH[LR]REV_?16_fake16_e64", "V_M[AI][XN]_[IU]16_fake16_e64",
                                       "V_MUL_LO_U16_fake16_e64"]> {
    let Operands = "vdst = src0, src1";
  }
}
def AtBlockEnd : NamedWith<"_term"> { let Traits = ["Terminator"]; }
def RemovableWaits : NamedWith<"_soft">;
def WithoutHelperLanes : NamedWith<"_exact">;
def UnpackedHalves : NamedWith<"_gfx80">;
def PaddedBranches : NamedWith<"_pad_s_nop">;
def ConstantHwRegs : NamedWith<"_const">;
def KeptMoves : NamedWith<"_sideeffects"> { let Traits = ["HasSideEffects"]; }
def SixteenBanks : NamedWith<"_16bank"> { let Traits = ["EarlyClobber"]; }
def LdsWithAgprs : MirForm<["DS_*_agpr"]> { let Without = "_agpr"; let Instead = "_gfx9"; }
def OtherDsWithAgprs : MirForm<["DS_*_agpr"]> { let Without = "_agpr"; }
// From gfx9 LDS needs no M0, and llc still takes the opcodes that read it.
def LdsWithM0 : MirForm<["DS_*"]> { let Twin = "_gfx9"; }
def EarlyClobberLoads : MirForm<["S_*LOAD_*_ec"]> { let Without = "_ec"; }
def TiedProducts : MirForm<["V_MFMA_*_mac_*"]> { let Without = "_mac"; }
def ModeWrites : MirForm<["S_SETREG*_mode"]> { let Without = "_mode"; }
def UnexpandedGetPc : AnotherName<["S_GETPC_B64_pseudo"], "S_GETPC_B64">;
// gfx11.5 may give these a result that overlaps a source again, so llc goes back to the plain names.
let When = GFX11_5 in {
  def WideProduct : AnotherName<["V_MAD_U64_U32_e64"], "V_MAD_U64_U32_gfx11_e64">;
  def SignedWideProduct : AnotherName<["V_MAD_I64_I32_e64"], "V_MAD_I64_I32_gfx11_e64">;
}
def ReturnJump : AnotherName<["S_SETPC_B64_return"], "S_SETPC_B64"> { let Traits = ["Returns"]; }

//===-- Traits --===//

class Having<list<string> traits, list<string> opcodes> : MirForm<opcodes> { let Traits = traits; }

def ConstantMoves : Having<["MovesConstant"], ["S_MOV_B32", "S_MOV_B64", "V_MOV_B32_e32", "V_MOV_B32_e64",
                                               "V_MOV_B64_e32", "V_MOV_B64_e64", "V_ACCVGPR_WRITE_B32_e64"]>;
def WholeWaveCopies : Having<["CopiesValue"], ["WQM", "SOFT_WQM", "STRICT_WQM", "STRICT_WWM"]>;
def OtherTerminators : Having<["Terminator"], ["SI_KILL_*_TERMINATOR", "SI_BR_UNDEF"]>;
def TailCalls : Having<["Returns"], ["SI_TCRETURN*", "SI_CS_CHAIN_TC_*", "SI_WHOLE_WAVE_FUNC_RETURN"]>;
def ShortCarries : Having<["Provisional"], ["V_ADD_CO_U32_e32", "V_SUB_CO_U32_e32", "V_SUBREV_CO_U32_e32"]>;
def MaskReaders : Having<["FusesCondition"], ["V_ADDC_U32_e64", "V_SUBB*_U32_e64", "V_CNDMASK_B32_e64"]>;
def CarryWriters : Having<["GivesCarry"], ["S_ADD_[IU]32", "S_SUB_[IU]32", "S_ADDC_U32", "S_SUBB_U32"]>;
def CarryReaders : Having<["TakesCarry"], ["S_ADDC_U32", "S_SUBB_U32"]>;
def ImageVariants : Having<["VMEM", "MIMG", "MayLoad"], ["IMAGE_*"]>;
def ImageWrites : Having<["MayStore"], ["IMAGE_STORE_*", "IMAGE_ATOMIC_*"]>;
def InlineAssembly : Having<["InlineAsm"], ["INLINEASM", "INLINEASM_BR"]>;
def PcReaders : Having<["ReadsPc"], ["S_GETPC_B64"]>;
def SchedulingHints : Having<["Meta", "HasSideEffects"], ["IGLP_OPT", "SCHED_GROUP_BARRIER"]>;
def DualPairs : Having<["VALU", "VOPD"], ["V_DUAL_*"]>;
def ResultsApart : Having<["EarlyClobber"], ["V_WMMA_*", "V_*QSAD_*", "STRICT_W?M", "S_*_ec"]>;
def WideProductsApart : Having<["EarlyClobber"], ["V_MAD_?64_?32_gfx11_e64"]> {
  let But = ["V_MAD_?64_?32_e64"];
}
// A matrix result of more than four registers, unless it is tied to the addend.
def LargeMatricesApart : Having<["EarlyClobber"], [
    "V_MFMA_*_32X32X*", "V_MFMA_F64_16X16X*", "V_MFMA_F32_16X16X1F32*", "V_MFMA_F32_16X16X2BF16*",
    "V_MFMA_F32_16X16X4*F16*", "V_MFMA_I32_16X16X4I8*"]> {
  let But = ["*_mac_*"];
}
def PseudoCalls : Having<["Calls"], ["SI_CALL", "SI_CALL_ISEL"]>;

//===-- Operands --===//

def NoFetchInactive : MirForm<["V_*_dpp"]> { let Omitted = "fi"; }
def NoWidth : MirForm<["G_*"]> { let Omitted = "width"; }
def NoResultClamp : MirForm<["V_CMPX_*_nosdst_sdwa"]> { let Omitted = "clamp"; }

class Listed<list<string> opcodes, string operands> : MirForm<opcodes> { let Operands = operands; }

// `count` sources, each after its modifiers.
class Modified<list<string> opcodes, string head, int count, string tail = ""> : Listed<opcodes,
    head # !interleave(!foreach(n, !range(count), "src" # n # "_modifiers, src" # n), ", ") # tail>;

// An indexed destination is an input: it only says where the registers begin.
def ScalarIndexedWrite : Listed<["S_MOVRELD_B??"], "sdst, src0">;
def VectorIndexedWrite : Listed<["V_MOVRELD_B32_e??", "V_MOVRELSD*_B32_e??"], "vdst, src0">;
def SubvectorLoops : Listed<["S_SUBVECTOR_LOOP_*"], "simm16, sdst">;
def HalfClassTests : Modified<["V_CMP*_CLASS_F16_fake16_e64"], "sdst = ", 2>;
def ExecClassTests : Modified<["V_CMPX_CLASS_F??_nosdst_e64"], "", 2>;
def LongIntegerDots : Modified<["V_DOT?C_I32_I*_e64"], "vdst = ", 3, ", clamp">;
def DppIntegerDots : Modified<["V_DOT?C_I32_I*_dpp"], "vdst = ", 2, ", src2, dpp_ctrl, row_mask, bank_mask, bound_ctrl">;
def LongDppFmac : Modified<["V_FMAC_F??_e64_dpp"], "vdst = old, ", 3,
                           ", clamp, omod, dpp_ctrl, row_mask, bank_mask, bound_ctrl">;
def StochasticRounding : Modified<["V_CVT_SR_[BF][FP]8_F32_e64"], "vdst = ", 2, ", src2_modifiers, vdst_in, op_sel">;
def SdwaFloat8 : Modified<["V_CVT*_F32_[BF][FP]8_sdwa"], "vdst = ", 1, ", clamp, omod, src0_sel">;
def Exports : MirForm<["EXP", "EXP_*"]> { let Classes = ["src0", "src1", "src2", "src3"]; }

def UndescribedLists : MirForm<[
    "IMAGE_*", "V_DUAL_*", "V_PK_FMAC_F16_*", "V_MOVREL*_dpp", "V_FMAC_F16_t16_e64_dpp", "V_CMP*_CLASS_*_e64_dpp",
    "V_CVT_PK_F32_*_fake16_e64", "V_*_[IU]16_e64_dpp", "V_*_gfx9_e64_dpp", "V_*_opsel_e64_dpp"]> {
  let Opaque = true;
}

def ImageRegisterList : MirForm<["IMAGE_*"]> { let Registers = "vdata = vaddr..., srsrc, ssamp"; }
def ImageDataList : MirForm<["IMAGE_STORE_*", "IMAGE_ATOMIC_*"]> {
  let Registers = "vdst = vdata, vaddr..., srsrc";
}

def ScratchBaseClass : MirForm<["SCRATCH_*"]> { let Classes = ["saddr sreg_32_xexec_hi"]; }
def GlobalBaseClass : MirForm<["GLOBAL_LOAD_LDS_*", "GLOBAL_*_ADDTID_*"]> { let Classes = ["saddr sreg_64"]; }
def FirstLaneClass : MirForm<["V_READFIRSTLANE_B32"]> { let Classes = ["vdst sreg_32_xm0"]; }

//===-- Implicit operands --===//

class Touching<list<string> opcodes, string operands> : MirForm<opcodes> { let Implicit = operands; }

def DoublyIndexed : Touching<["V_MOVRELSD_2_B32_*", "V_SWAPREL_B32"], "implicit $m0">;
def SdwaClassTests : Touching<["V_CMP_CLASS_F??_sdwa"], "implicit-def $vcc, implicit $exec">;
def SdwaExecClassTests : Touching<["V_CMPX_CLASS_F??_sdwa"], "implicit-def $vcc, implicit-def $exec, implicit $exec">;
def ShortProduct : Touching<["S_MULK_I32"], "">;
def Messages : Touching<["S_SENDMSG", "S_SENDMSGHALT", "EXP_ROW*"], "implicit $exec, implicit $m0">;
