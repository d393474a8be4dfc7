// Packed arithmetic: the same operation on the low and on the high halves of the operands.

class PackedOperation<ValueType element, int count, dag opcodes,
                      bit wide = !eq(element.Bits, 32),
                      AnyOperand source = PackedSource<Vector<element, 2>, !if(wide, VS_64, VS_32)>>
    : PackedInstruction<
        (outs RegisterOperand<!if(wide, VReg_64, VGPR_32), Vector<element, 2>>:$vdst),
        !con((ins source:$src0, source:$src1), !if(!eq(count, 3), (ins source:$src2), (ins)),
             (ins Clamp:$clamp), PackedSelects<count>.Ins, PackedNegations<count>.Ins),
        opcodes> {
  let Format = !if(!eq(count, 3), VOP3P_Three, VOP3P_Two);
  let Syntax = "$vdst, $src0, $src1" # !if(!eq(count, 3), ", $src2", "") #
               " $op_sel $op_sel_hi $neg_lo $neg_hi $clamp";
  let AlsoConstraints = [LdsDirectFirst];
  let Before = !listconcat([IndexRegisters],
                           !if(!eq(element.Category, "float"), []<Stage>, [NoNegatedIntegers]),
                           [ArrangeTwoSources],
                           !if(!eq(count, 3), [ArrangeThirdSource], []<Stage>));
}

// In each class, `result` is an expression of a, b and c, which are one half of each source.

//===-- Integers --===//

class PackedInteger<ValueType element, int opcode, string result>
    : PackedOperation<element, 2, (ops GFX9, opcode, GFX12, opcode)> {
  let Parameters = (with result:$operation);
  let Semantics = [{
    for i in range(2):
      a, b = src0[i], src1[i]
      vdst[i] = operation
  }];
}

class PackedShift<ValueType element, int opcode, string result>
    : PackedInteger<element, opcode, result> {
  let AlsoConstraints = [LdsDirectFirst, NoLdsDirect];
}

// With clamp, a result that is out of range saturates.
class PackedSaturating<ValueType element, int count, int opcode, string result>
    : PackedOperation<element, count, (ops GFX9, opcode, GFX12, opcode)> {
  let Parameters = (with result:$operation);
  let Semantics = [{
    for i in range(2):
      a, b = i64(src0[i]), i64(src1[i])
      if defined(src2):
        c = i64(src2[i])
      exact = operation
      vdst[i] = saturate(src0[i], exact) if clamp else like(src0[i], exact)
  }];
}

def V_PK_ADD_I16     : PackedSaturating<i16, 2, 0x02, "a + b">;
def V_PK_ADD_U16     : PackedSaturating<u16, 2, 0x0a, "a + b">;
def V_PK_SUB_I16     : PackedSaturating<i16, 2, 0x03, "a - b">;
def V_PK_SUB_U16     : PackedSaturating<u16, 2, 0x0b, "a - b">;
def V_PK_MAD_I16     : PackedSaturating<i16, 3, 0x00, "a * b + c">;
def V_PK_MAD_U16     : PackedSaturating<u16, 3, 0x09, "a * b + c">;
def V_PK_MUL_LO_U16  : PackedInteger<u16, 0x01, "a * b">;
def V_PK_MAX_I16     : PackedInteger<i16, 0x07, "max(a, b)">;
def V_PK_MIN_I16     : PackedInteger<i16, 0x08, "min(a, b)">;
def V_PK_MAX_U16     : PackedInteger<u16, 0x0c, "max(a, b)">;
def V_PK_MIN_U16     : PackedInteger<u16, 0x0d, "min(a, b)">;
def V_PK_LSHLREV_B16 : PackedShift<u16, 0x04, "b << a">;
def V_PK_LSHRREV_B16 : PackedShift<u16, 0x05, "b >> a">;
def V_PK_ASHRREV_I16 : PackedShift<i16, 0x06, "b >> a">;

//===-- Floats --===//

class PackedFloat<ValueType element, int count, dag opcodes, string result>
    : PackedOperation<element, count, opcodes> {
  let AlsoUses = [MODE];
  let Parameters = (with result:$operation);
  let Semantics = [{
    for i in range(2):
      a, b = flush(src0[i]), flush(src1[i])
      if defined(src2):
        c = flush(src2[i])
      result = flush_result(operation)
      vdst[i] = clamp_float(result) if clamp else result
  }];
}

def V_PK_FMA_F16 : PackedFloat<f16, 3, (ops GFX9, 0x0e, GFX12, 0x0e), "float_fma(a, b, c)">;
def V_PK_ADD_F16 : PackedFloat<f16, 2, (ops GFX9, 0x0f, GFX12, 0x0f), "float_add(a, b)">;
def V_PK_MUL_F16 : PackedFloat<f16, 2, (ops GFX9, 0x10, GFX12, 0x10), "float_mul(a, b)">;
def V_PK_MIN_F16 : PackedFloat<f16, 2, (ops GFX9, 0x11, GFX12, 0x1b, (renamed "v_pk_min_num_f16")), "float_min(a, b)">;
def V_PK_MAX_F16 : PackedFloat<f16, 2, (ops GFX9, 0x12, GFX12, 0x1c, (renamed "v_pk_max_num_f16")), "float_max(a, b)">;
def V_PK_MINIMUM_F16 : PackedFloat<f16, 2, (ops GFX12, 0x1d), "float_minimum(a, b)">;
def V_PK_MAXIMUM_F16 : PackedFloat<f16, 2, (ops GFX12, 0x1e), "float_maximum(a, b)">;
def V_PK_MINIMUM3_F16 : PackedFloat<f16, 3, (ops GFX950, 0x1b), "float_minimum(float_minimum(a, b), c)">;
def V_PK_MAXIMUM3_F16 : PackedFloat<f16, 3, (ops GFX950, 0x1c), "float_maximum(float_maximum(a, b), c)">;

// The halves of these are whole registers.
def V_PK_FMA_F32 : PackedFloat<f32, 3, (ops HasPackedF32, 0x30), "float_fma(a, b, c)">;
def V_PK_MUL_F32 : PackedFloat<f32, 2, (ops HasPackedF32, 0x31), "float_mul(a, b)">;
def V_PK_ADD_F32 : PackedFloat<f32, 2, (ops HasPackedF32, 0x32), "float_add(a, b)">;

// op_sel picks a register of each source.
def V_PK_MOV_B32 : PackedOperation<u32, 2, (ops HasPackedF32, 0x33)> {
  let Semantics = [{ vdst = [src0[0], src1[0]] }];
}
