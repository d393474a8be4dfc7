// Instructions that encode, but that some processors get wrong. LLVM never selects them.

class Avoided<string id, string message, code matches, string feature, string example>
    : Erratum<"erratum." # id, message, matches> {
  let Basis = [InLLVM<"Feature" # feature>];
  let Example = example;
}

def FlatOffsetIgnored : Avoided<"flat-offset", "{last} ignores its offset in global memory",
    "AnySpace and offset != 0", "FlatSegmentOffsetBug", "flat_load_dword v0, v[2:3] offset:4"> {
  let When = FlatSegmentOffsetBug;
  let Reason = "this processor adds a flat access's offset only for LDS and private memory";
  let Cure = "add the offset to the address, or use a global instruction";
}

def PrefetchHangs : Avoided<"inst-prefetch", "{last} can hang the wave",
    "named('S_INST_PREFETCH')", "InstFwdPrefetchBug", "s_inst_prefetch 1"> {
  let When = GFX10_1;
  let Reason = "changing how far instructions are prefetched is not safe on this processor";
  let Cure = "leave it out";
}

def IsNegativeOffset : Term<"offset < 0 or offset >= 0x80000000">;

def NegativeScratchOffset : Avoided<"scratch-offset", "{last} has a negative offset",
    "FlatScratch and is_register(saddr) and IsNegativeOffset", "NegativeScratchOffsetBug",
    "scratch_load_dword v0, off, s2 offset:-4"> {
  let When = Between<GFX9, GFX10>;
  let Reason = "beside an SGPR address, a negative offset causes a page fault";
  let Cure = "subtract it from the address first";
}

def UnalignedScratchOffset : Avoided<"scratch-offset",
    "{last} has a negative offset that is no multiple of 4",
    "FlatScratch and is_register(vaddr) and IsNegativeOffset and offset & 3",
    "NegativeUnalignedScratchOffsetBug", "scratch_load_dword v0, v1, off offset:-3"> {
  let When = Between<GFX10, GFX11>;
  let Reason = "beside a VGPR address, such an offset reaches the wrong memory";
  let Cure = "subtract it from the address first";
}

def ByteFloatWithoutSelect : Avoided<"cvt-fp8-vop1", "{last} is in its 32-bit encoding",
    "named('V_CVT_*F32_[FB][PF]8_e32')", "CvtFP8VOP1Bug", "v_cvt_f32_fp8_e32 v0, v1"> {
  let When = Between<GFX940, GFX950>;
  let Reason = "without SDWA, a conversion from an 8-bit float may pick the wrong part of its source";
  let Cure = "use the _sdwa encoding, with src0_sel";
}

def WideMadOverlap : Avoided<"mad64-overlap", "the result of {last} overlaps a factor",
    "named('V_MAD_[UI]64_[UI]32*') and (overlap(vdst, src0) or overlap(vdst, src1))",
    "MADIntraFwdBug", "v_mad_u64_u32 v[0:1], null, v0, v2, v[4:5]"> {
  let Basis = [InShippedCode<"ROCm/MIOpen's Winograd kernels have such overlaps">,
               InLLVM<"FeatureMADIntraFwdBug">];
  let Severity = "warning";
  let When = Between<GFX11, GFX11_5>;
  let Reason = "the low half of the result may be forwarded to the pass that makes the high half";
  let Cure = "put the result in other registers";
}
