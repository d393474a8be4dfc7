// How gfx12 says that an access is cached: th:HINT for how long the data is worth keeping, and
// scope:SCOPE for who must see it. The code, which is MIR's cpol, has the scope above three bits of hint.

class TemporalPolicy<string kind, list<string> hints> : Modifier<"Modifier"> {
  let Kind = "isadef.targets.amdgpu.syntax.temporal_hints:TemporalPolicy";
  list<Symbol> Hints = !foreach(n, !filter(n, !range(hints), !not(!empty(hints[n]))),
                                Symbol<"TH_" # kind # "_" # hints[n], n>);
  list<Symbol> Synonyms = !if(!empty(hints[0]), [Symbol<"TH_ATOMIC_RT_RETURN", 1>], [Symbol<"TH_DEFAULT", 0>]);
  // With the widest scope, these take the place of the hints that have their codes.
  list<Symbol> WidestHints = !if(!eq(kind, "ATOMIC"), []<Symbol>, [Symbol<"TH_" # kind # "_BYPASS", 3>]);
  list<string> Scopes = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
  let Required = !empty(hints[0]);
}

// Regular, non-temporal, high priority; last use or write-back; then one for near caches and one for far.
def ScalarLoadHints : TemporalPolicy<"LOAD", ["RT", "NT", "HT", "LU"]>;
def LoadHints       : TemporalPolicy<"LOAD", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"]>;
def StoreHints      : TemporalPolicy<"STORE", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]>;

// On an atomic, the lowest bit asks for the old value.
def AtomicHints     : TemporalPolicy<"ATOMIC", ["RT", "", "NT", "", "CASCADE_RT", "", "CASCADE_NT"]>;
def ReturningHints  : TemporalPolicy<"ATOMIC", ["", "RETURN", "", "NT_RETURN"]>;
