// Forms without a literal. Each applies where the original needs one and the result does not, or is shorter.

def WithoutLiteral : Patterns<[
  Pattern<"%d = S_MOV_B32 #k(-32768..32767)", "%d = S_MOVK_I32 #k">,
  Pattern<"%d = S_{0}_I32 %a, #k(-32768..32767)", "%d = S_{0}K_I32 %a, #k", ["ADD", "MUL"]>,
  Pattern<"S_CMP_{0}_U32 %a, #k(-32768..32767)", "S_CMPK_{0}_I32 %a, #k", ["EQ", "LG"]>,
  Pattern<"S_CMP_{0}_U32 %a, #k(0..65535)", "S_CMPK_{0}_U32 %a, #k", ["EQ", "LG", "GT", "GE", "LT", "LE"]>,
  Pattern<"S_CMP_{0}_I32 %a, #k(-32768..32767)", "S_CMPK_{0}_I32 %a, #k", ["EQ", "LG", "GT", "GE", "LT", "LE"]>,
]>;

// The same result from a constant that is inverted, or has its bits reversed.
def OnInverse : Relation<["V_MOV_B32_e32 V_NOT_B32_e32", "S_AND_B32 S_ANDN2_B32", "S_OR_B32 S_ORN2_B32",
                          "S_XOR_B32 S_XNOR_B32"]>;
def OnReverse : Relation<["V_MOV_B32_e32 V_BFREV_B32_e32", "S_MOV_B32 S_BREV_B32"]>;

// From the number of a constant's only set bit, or its only clear one. These leave SCC alone.
def OnSetBit : Relation<["S_OR_B32 S_BITSET1_B32"]>;
def OnClearBit : Relation<["S_AND_B32 S_BITSET0_B32"]>;

// A multiply-add whose literal is the addend, or a factor.
class MultiplyAdds<string k> : Relation<[
  "V_FMA_F16_gfx9_e64 V_FMA" # k # "_F16", "V_FMA_F16_gfx9_*_e64 V_FMA" # k # "_F16_*",
  "V_FMA_F32_e64 V_FMA" # k # "_F32", "V_MAD_F32_e64 V_MAD" # k # "_F32"]>;
def WithLiteralAddend : MultiplyAdds<"AK">;
def WithLiteralFactor : MultiplyAdds<"MK">;
