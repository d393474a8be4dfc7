// What all vector arithmetic shares: its rules, and its modifiers.

def VOP3  : Trait;
def VOPC  : Trait;
def SDWA  : Trait;
def DPP   : Trait;
def DOT   : Trait;
def Trans : Trait;  // it goes to the transcendental unit

//===-- Rules --===//

def BusRegisters : RegisterClass<Any32, (sub (add SS_32, SS_64), SGPR_NULL)>;
def BusRegistersButExec : RegisterClass<Any32, (sub BusRegisters, EXEC)>;
def OnlyExec : RegisterClass<Any64, (add EXEC)>;

class BusLimit<code holds> : Constraint<"operand.constant-bus",
    "the instruction reads more scalar values than the constant bus carries", holds> {
  let Reason = "SGPRs and literals reach the vector unit over one bus, which carries one value for "
               "each instruction, or from gfx10 on two (but one for a 64-bit shift); VCC and M0 "
               "count even where they are implicit";
  let Cure = "copy one of them to a VGPR first, with v_mov_b32";
  let Example = "v_fma_f32 v0, s0, s1, s2";
}
def ConstantBus : BusLimit<[{
  registers(BusRegisters, inputs) + literal_values(inputs) <= (2 if GFX10 else 1)
}]>;
def NarrowConstantBus : BusLimit<[{ registers(BusRegisters, inputs) + literal_values(inputs) <= 1 }]>;
def ConstantBusWithImplicit : BusLimit<[{
  registers(BusRegistersButExec, inputs + implicit) + registers(OnlyExec, inputs)
    + literal_values(inputs) <= (2 if GFX10 else 1)
}]>;

def OnlyLdsDirect : RegisterClass<Any32, (add LDS_DIRECT)>;
class LdsDirectRule<string message, code holds> : Constraint<"operand.lds-direct", message, holds> {
  let When = HasLdsDirect;
  let Reason = "the value from LDS is wired to the unit's first input, which an instruction with "
               "reversed operands gives to src1";
  let Cure = "copy it to a VGPR first, with v_mov_b32";
  let Example = "v_fma_f32 v0, v1, src_lds_direct, v2";
}
def LdsDirectFirst : LdsDirectRule<"only the first source can be src_lds_direct",
                                   [{ src1 not in OnlyLdsDirect and src2 not in OnlyLdsDirect }]>;
def NoLdsDirect : LdsDirectRule<"this instruction cannot read src_lds_direct",
                                [{ src0 not in OnlyLdsDirect }]>;

class VectorInstruction<dag results, dag sources> : LaneInstruction<results, sources> {
  let Traits = [VALU];
  let Constraints = [ConstantBus, OneLiteral];
}

//===-- Modifiers --===//

class Negation<code semantics> : Wrapper<"neg", 12> {
  let Open = "-";
  let SignBit = "flip";
  let MirBit = 1;
  let Semantics = semantics;
}
class Magnitude<code semantics> : Wrapper<"abs", 13> {
  let Open = "|";
  let Close = "|";
  let SignBit = "clear";
  let MirBit = 2;
  let Semantics = semantics;
}
def Neg : Negation<"value = bits_like(value, bits(value) ^ sign_bit(value))">;
def Abs : Magnitude<"value = bits_like(value, bits(value) & ~sign_bit(value))">;

def Clamp : Flag<"clamp">;
def IntClamp : Flag<"clamp"> { let When = GFX8; }

class OutputScale : OneOf<[Symbol<"mul:1", 0>, Symbol<"div:1", 0>, Symbol<"mul:2", 1>,
                           Symbol<"mul:4", 2>, Symbol<"div:2", 3>]>;
def OMod : OutputScale;
