// What Mesa's compiler works around and LLVM does not. These are checked only with --strict.

let StrictOnly = true, Severity = "warning", Basis = [InAcoNops] in {

//===-- gfx6 to gfx9 --===//

let When = Before<GFX8> in {
  def EarlyValuSgprToVmem : Spacing<"valu-sgpr-vmem", ReadsTooSoon,
      [ValuWritesScalar, Inputs<"VMEM">], 5,
      ["v_readfirstlane_b32 s0, v0", "buffer_load_dword v1, off, s[0:3], 0"]> {
    let Reason = ValuSgprToVmem.Reason;
  }
  def EarlyM0ToMessage : Spacing<"m0-message", ReadsTooSoon, M0ToMessage.Sequence, 1,
      ["s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)"]> {
    let Reason = M0ToMessage.Reason;
  }
}

def InterpolationToReadLane : Spacing<"interp-read-lane", ReadsTooSoon,
    [Outputs<"VINTRP">, Event<"named('V_READ*LANE_B32')", ["src0"]>], 1,
    ["v_interp_p1_f32 v0, v1, attr0.x", "v_readfirstlane_b32 s0, v0"]> {
  let When = Before<GFX7>;
  let Reason = "reading a lane of a result that has just been interpolated can hang the GPU";
}

def ShortImageStoreData : Spacing<"wide-store-data", OverwritesTooSoon,
    [Event<"MIMG and MayStore and r128 and size(vdata) > 2", ["vdata"]>, Outputs<"VALU">], 1,
    ["image_store v[0:3], v4, s[0:7] dmask:0xf unorm r128", "v_mov_b32 v3, 0"]> {
  let When = Before<GFX9>;
  let Reason = WideStoreData.Reason;
}

let When = GCN in {
  let Reason = "the flag is worked out late, and nothing stalls a vector instruction that reads it" in {
    def ValuToVcczOperand : Spacing<"valu-zero-flag", "{last} reads VCCZ too soon after {first}",
        [Writes<"VALU", [WholeVCC]>, Event<"VALU and registers(OnlyVccz, inputs)">], 5,
        ["v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v1, src_vccz"]>;
    def ValuToExeczOperand : Spacing<"valu-zero-flag", "{last} reads EXECZ too soon after {first}",
        [ValuWritesExec, Event<"VALU and registers(OnlyExecz, inputs)">], 5,
        ["v_cmpx_eq_u32 vcc, 0, v0", "v_mov_b32 v1, src_execz"]>;
  }

  def VskipToVector : Spacing<"vskip-vector", "{last} comes too soon after {first} sets VSKIP",
      [Event<[{ named('S_SETVSKIP') or named('S_SETREG_*') and field(simm16, 'id') == 1
                and simm16 >> 6 & 31 <= 28 <= (simm16 >> 6 & 31) + (simm16 >> 11 & 31) }]>,
       Event<"VALU or VMEM or DS or EXP">], 2,
      ["s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1", "v_mov_b32 v0, 0"]> {
    let Reason = "whether vector instructions are skipped changes late";
  }
}

//===-- gfx10.1 --===//

let When = GFX10_1 in {
  def MemoryToImplicitWrite : Workaround<"vmem-sgpr-overwritten", OverwritesTooSoon,
      [Reads<"VMEM or DS", [AnyScalar]>, Event<"SALU", ["defs"]>], MemorySourcesRead, AwaitSources,
      ["global_load_dword v0, v1, s[0:1]", "s_and_saveexec_b32 s4, vcc_lo"]> {
    let Reason = MemoryToScalarWrite.Reason;
  }

  def WriteLaneToNsa : Spacing<"writelane-nsa", "{last} comes too soon after {first}",
      [Event<"named('V_WRITELANE_B32')">, ScatteredImage], 1,
      ["v_writelane_b32 v9, s20, 0", ScatteredSample]> {
    let Reason = "an image instruction in the NSA encoding can hang straight after v_writelane_b32";
  }

  def LongNsa : Erratum<"erratum.long-nsa", "{last} is more than three words long",
                        "MIMG and registers(VGPR_32, [vaddr]) > 5"> {
    let Basis = [InMesa<"the notes on hardware bugs in ACO's README-ISA">];
    let Reason = "image instructions with more than five scattered addresses are unstable";
    let Cure = "put the addresses in consecutive registers";
    let Example = "image_sample_d v0, [v4, v6, v8, v10, v12, v14], s[0:7], s[8:11] dmask:1 "
                  "dim:SQ_RSRC_IMG_2D";
  }

  def ScalarStoreToLoad : Drain<"wait.scalar-store", "{last} may overtake {first}",
                                "SMEM and MayLoad", [ScalarStores]> {
    let Basis = [InMesa<"aco_insert_waitcnt.cpp">];
    let Reason = "a scalar load may miss what a scalar store that is in flight writes";
    let Example = Lines<["s_buffer_store_dword s4, s[0:3], 0 glc", "s_nop 0",
                         "s_buffer_load_dword s5, s[0:3], 0"]>.Text;
  }
}

}
