// Conversions from and to 8-bit floats, and stochastic rounding.

// With SDWA, these pick a part of their source and write all of their result.
def FromByte : Op<F32, [ByteFloats]> { let HasDstSel = false; }
def ClampTwoSingles : Stage<[{
  vdst = u64(bits(clamp_float(as_f32(vdst[63:32])))) << 32 | u64(bits(clamp_float(as_f32(vdst[31:0]))))
}]> { let OnlyWith = ["clamp"]; }
def FromTwoBytes : Op<B64, [ByteFloats], ClampTwoSingles> {
  let UsesMode = true;
  let HasOMod = true;
  let HasDstSel = false;
  let GivesFloatBits = true;
}

// One that writes a part of its result, which op_sel picks.
class PartialConversion<dag sources, AnyOperand selects, dag opcodes, code body>
    : LongOnly<(outs VReg_b32:$vdst), sources, (ins VReg_b32:$vdst_in), (ins selects:$op_sel), opcodes, body> {
  let Ties = "$vdst_in = $vdst";
  let Uses = [MODE, EXEC];
}

// gfx942 and gfx950 read the same bytes in different ways, so their generic processor has none.
class WithByteFloats<int number> { dag Ops = (ops GFX940, number, GenericTarget, dropped); }

multiclass ByteFloatConversions<SmallFloat format, int n> {
  let Parameters = format.Parameters in {
    defm _F32_ # format.Name : VOP1<FromByte, WithByteFloats<!add(0x54, n)>.Ops,
        "vdst = small_float_value(src0, exponent_width, fraction_width)", UntilGFX9>;
    defm _PK_F32_ # format.Name : VOP1<FromTwoBytes, WithByteFloats<!add(0x56, n)>.Ops,
        "vdst = bits([small_float_value(src0 >> 8 * n, exponent_width, fraction_width) for n in range(2)])", UntilGFX9>;

    def _PK_ # format.Name # _F32_e64 : PartialConversion<(ins VOP3SrcMods_f32:$src0, VOP3SrcMods_f32:$src1), OpSel2,
                                                          WithByteFloats<!add(0x2a2, n)>.Ops, [{
      low = to_small_float(f64(src0), exponent_width, fraction_width, False, u32(0))
      high = to_small_float(f64(src1), exponent_width, fraction_width, False, u32(0))
      place = u32(op_sel[3]) * 2
      vdst = with_byte(with_byte(vdst_in, place, low), place + 1, high)
    }]>;
    def _SR_ # format.Name # _F32_e64 : PartialConversion<(ins VOP3SrcMods_f32:$src0, VOP3SrcMods_b32:$src1), OpSel3,
                                                          WithByteFloats<!add(0x2a4, n)>.Ops, [{
      vdst = with_byte(vdst_in, op_sel[3:2], to_small_float(f64(src0), exponent_width, fraction_width, True, src1))
    }]>;
  }
}
defm V_CVT : ByteFloatConversions<Fp8, 0>;
defm V_CVT : ByteFloatConversions<Bf8, 1>;

//===-- On gfx12 --===//

// byte_sel:n has two of op_sel's bits. `codes` are those of each byte.
class ByteSelect<list<int> codes> : OneOf<!foreach(n, !range(4), Symbol<"byte_sel:" # n, codes[n]>)>;

def FromSelectedByte : Op<F32, [ByteFloats]> {
  let HasClamp = false;
  let HasOMod = false;
  let LongSelects = (ins ByteSelect<[0, 2, 1, 3]>:$op_sel);
}
def FromSelectedHalf : WithOpSel<B64, [B16]> { let UsesMode = true; }
def ToSelectedHalf : WithOpSel<B16, [F32, F32]> { let HasClamp = false; }
def ToSelectedByte : Op<B32, [F32, B32]> {
  let HasClamp = false;
  let FlushSourcesWith = [];
  let LongSelects = (ins ByteSelect<[0, 4, 8, 12]>:$op_sel);
}

multiclass SelectingConversions<SmallFloat format, int n> {
  let Parameters = format.Parameters in {
    defm _F32_ # format.Name # _gfx12 : VOP1<FromSelectedByte, (ops GFX12, !add(0x6c, n)), [{
      place = u32(0)
      if defined(op_sel): place = u32(op_sel[0]) * 2 + u32(op_sel[1])
      vdst = small_float_value(src0 >> 8 * place, exponent_width, fraction_width)
    }]>;
    defm _PK_F32_ # format.Name # _gfx12 : VOP1<FromSelectedHalf, (ops GFX12, !add(0x6e, n)),
        "vdst = bits([small_float_value(src0 >> 8 * n, exponent_width, fraction_width) for n in range(2)])">;
    defm _PK_ # format.Name # _F32_gfx12 : VOP3<ToSelectedHalf, (ops GFX12, !add(0x369, n)), [{
      low = to_small_float(f64(src0), exponent_width, fraction_width, False, u32(0))
      vdst = u16(to_small_float(f64(src1), exponent_width, fraction_width, False, u32(0)) << 8 | low)
    }]>;
    defm _SR_ # format.Name # _F32_gfx12 : VOP3<ToSelectedByte, (ops GFX12, !add(0x36b, n)), [{
      vdst = with_byte(vdst.old, op_sel[3:2], to_small_float(f64(src0), exponent_width, fraction_width, True, src1))
    }]>;
  }
}
defm V_CVT : SelectingConversions<Fp8, 0>;
defm V_CVT : SelectingConversions<Bf8, 1>;

//===-- Stochastic rounding to 16 bits --===//

defm V_PRNG_B32 : VOP1<Unary<B32>, (ops GFX950, 0x58), "vdst = next_random(src0)", UntilGFX9>;

class StochasticHalf<ValueType type, int bias, int fraction, dag opcodes>
    : PartialConversion<(ins VOP3SrcMods_f32:$src0, VOP3SrcMods_b32:$src1), OpSel2, opcodes, [{
  magnitude = min(rounded_magnitude(f64(src0), bias, fraction_width, True, src1), 2 * bias + 1 << fraction_width)
  half = u32(bits(unit(src0))) if is_nan(src0) else bits(src0) >> 31 << 15 | magnitude
  vdst = with_half(vdst_in, op_sel[3], half)
}]> {
  let Parameters = (with type:$unit, bias:$bias, fraction:$fraction_width);
}
def V_CVT_SR_F16_F32_e64  : StochasticHalf<f16, 15, 10, (ops GFX950, 0x2a6)>;
def V_CVT_SR_BF16_F32_e64 : StochasticHalf<bf16, 127, 7, (ops GFX950, 0x2a7)>;
