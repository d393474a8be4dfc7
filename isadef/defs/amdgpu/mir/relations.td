// Opcodes that do the same work as others.

class BothWays<list<list<string>> couples> {
  list<string> Pairs = !listflatten(!foreach(c, couples, [c[0] # " " # c[1], c[1] # " " # c[0]]));
}
class MirroredTests<string kind, list<string> symmetric = ["EQ", "NE", "LG", "NEQ", "NLG", "O", "U", "F", "T", "TRU"]> {
  list<string> Pairs = !listconcat(
    BothWays<!foreach(c, [["LT", "GT"], ["LE", "GE"], ["NLT", "NGT"], ["NLE", "NGE"]],
                      [kind # c[0] # "_*", kind # c[1] # "_*"])>.Pairs,
    !foreach(test, symmetric, kind # test # "_* " # kind # test # "_*"));
}

// With the first two sources exchanged. One that is Commutable needs no entry.
def Commuted : Relation<!listconcat(
  BothWays<[["V_SUB_*", "V_SUBREV_*"], ["V_SUBB_*", "V_SUBBREV_*"], ["V_LSHL_B32_*", "V_LSHLREV_B32_*"],
            ["V_LSHR_B32_*", "V_LSHRREV_B32_*"], ["V_ASHR_I32_*", "V_ASHRREV_I32_*"]]>.Pairs,
  MirroredTests<"V_CMP_">.Pairs, MirroredTests<"V_CMPX_">.Pairs,
  MirroredTests<"S_CMP_", ["EQ", "LG", "NEQ", "NLG", "O", "U"]>.Pairs, ["V_DOT*_e64 V_DOT*_e64"])>;

// The 32-bit encoding of the same operation.
def Shorter : Relation<["*_e64 *_e32"]>;

// What an older LLVM meant by a name, for messages.
def Renamed : Relation<["V_ADD_I32_* V_ADD_CO_U32_*", "V_SUB_I32_* V_SUB_CO_U32_*", "V_SUBREV_I32_* V_SUBREV_CO_U32_*"]>;

// The same access with all of its address in vector registers.
def WithoutScalarBase : Relation<["GLOBAL_*_SADDR GLOBAL_*", "GLOBAL_*_SADDR_RTN GLOBAL_*_RTN",
                                  "SCRATCH_*_SADDR SCRATCH_*", "SCRATCH_*_SVS SCRATCH_*"]>;
