// What the rules of all generations share.

def InlineAsm : Trait;  // MIR's inline assembly, which may hold any instruction

def AnyScalar : RegisterClass<[u32], (add SReg_32, SReg_64)>;
def WholeVCC  : RegisterClass<[u64], (add VCC)>;
def OnlyVccz  : RegisterClass<[u32], (add SRC_VCCZ)>;
def OnlyExecz : RegisterClass<[u32], (add SRC_EXECZ)>;
def OnlyNull  : RegisterClass<[u32], (add SGPR_NULL)>;

// The registers that an instruction names, without the implicit ones.
class Inputs<code matches, list<RegisterClass> among = []> : Event<matches, ["inputs"], among>;
class Outputs<code matches, list<RegisterClass> among = []> : Event<matches, ["outputs"], among>;
class Touches<code matches, list<RegisterClass> among = []>
    : Event<matches, ["inputs", "outputs"], among>;

def ValuWritesScalar : Writes<"VALU", [AnyScalar]>;
def ValuWritesExec   : Writes<"VALU", [OnlyExec]>;
def ValuWritesVector : Outputs<"VALU", [AV_32]>;

// The scalar unit does wait for a vector instruction's result.
def SaluTouches : Touches<"SALU", [AnyScalar]>;

// s_waitcnt with one counter at zero, and s_waitcnt_depctr likewise.
class WaitsOut<string counter>
    : Event<"named('S_WAITCNT') and field(simm16, '" # counter # "') == 0">;
class DependsOut<string counter>
    : Event<"named('S_WAITCNT_DEPCTR') and field(simm16, 'depctr_" # counter # "') == 0">;

// Every instruction is a wait state, and s_nop n is n + 1.
def ShortNop : Nop<"named('S_NOP')", "s_nop {extra}", "(simm16 & 7) + 1", 8> {
  let When = Before<GFX8>;
  let Unit = "wait state";
}
def LongNop : Nop<"named('S_NOP')", "s_nop {extra}", "(simm16 & 15) + 1", 16> {
  let When = GFX8;
  let Unit = "wait state";
}

class Lines<list<string> lines> { string Text = !interleave(lines, "\n"); }

// Instructions that wait states must keep apart.
class Spacing<string id, string message, list<Event> sequence, int distance, list<string> example>
    : Hazard<"hazard." # id, message, sequence, distance> {
  let Cure = "put other instructions between them, or s_nop";
  let Example = Lines<example>.Text;
}

// Instructions that only certain others keep apart, of which `cure` is one.
class Workaround<string id, string message, list<Event> sequence, list<Expiry> expiries,
                 string cure, list<string> example>
    : Hazard<"hazard." # id, message, sequence> {
  let Expiries = expiries;
  let Insert = [cure];
  let Cure = "put " # cure # " between them";
  let Example = Lines<example>.Text;
}

defvar ReadsTooSoon = "{last} reads {register} too soon after {first} writes it";
defvar TouchesTooSoon = "{last} touches {register} too soon after {first} writes it";
defvar OverwritesTooSoon = "{last} overwrites {register} while {first} may still be reading it";
