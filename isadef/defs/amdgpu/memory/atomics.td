// Atomics on flat, global and buffer memory, which share their opcodes. Each comes plain, and
// returning the old value (RTN).

// Where `older` is given, it ends the mnemonic on all but gfx90a and gfx942.
class AtomicOpcodes<dag opcodes, string family, string older> {
  dag Opcodes = !if(!empty(older), opcodes,
                    !con(opcodes, (ops Not<GFX90A>, family # "_atomic_" # older)));
}

// `update` is the new contents, given the `old` and the DATA. A compare-and-swap has two: DATA[0]
// is stored if memory equals DATA[1]. `later` ends the mnemonic from gfx11 on.
multiclass VectorAtomic<ValueType type, dag opcodes, string later, string update,
                        Predicate flat = GFX7, bit buffer = true, string older = ""> {
  defvar data = DataOf<type, !if(!lt(!find(update, "DATA[1]"), 0), 1, 2)>.Class;
  defvar renaming = !if(!empty(later), "", "atomic_" # later);
  foreach returns = [false, true] in {
    defvar ending = !if(returns, "_RTN", "");
    if !ne(flat, Never) then
      let When = flat in
        def FLAT_ # NAME # ending : FlatAtomic<FlatAddress, NAME,
            AtomicOpcodes<opcodes, "flat", older>.Opcodes, renaming, type, data, update, returns>;
    foreach mode = [GlobalByVector, GlobalByScalar] in
      def GLOBAL_ # NAME # mode.Suffix # ending : FlatAtomic<mode, NAME,
          AtomicOpcodes<opcodes, "global", older>.Opcodes, renaming, type, data, update, returns>;
  }
  if buffer then {
    defvar numbers = AtomicOpcodes<opcodes, "buffer", older>.Opcodes;
    defm "" : Buffer<BufferAtomic<type, data, update>, numbers, renaming>;
    defm "" : Buffer<BufferAtomicReturning<type, data, update>, numbers, renaming, "", "_RTN">;
  }
}

//===-- Integers --===//

// In 32 bits and in 64 (X2), which is 0x20 opcodes further on until gfx11.
multiclass IntegerAtomic<int gfx6, int gfx8, int gfx11, int gfx11X2, string later, string update> {
  defvar signed = !ge(!find(later, "_i"), 0);
  defvar gfx6X2 = !add(gfx6, 0x20);
  defm "" : VectorAtomic<!if(signed, i32, u32),
      (ops GFX6, gfx6, GFX8, gfx8, GFX10, gfx6, GFX11, gfx11), later # "32", update>;
  defm _X2 : VectorAtomic<!if(signed, i64, u64),
      (ops GFX6, gfx6X2, GFX8, !add(gfx8, 0x20), GFX10, gfx6X2, GFX11, gfx11X2),
      later # "64", update>;
}

defvar SwapIfEqual = "swap_if_equal(old, DATA[1], DATA[0])";

defm ATOMIC_SWAP    : IntegerAtomic<0x30, 0x40, 0x33, 0x41, "swap_b", "DATA">;
defm ATOMIC_CMPSWAP : IntegerAtomic<0x31, 0x41, 0x34, 0x42, "cmpswap_b", SwapIfEqual>;
defm ATOMIC_ADD     : IntegerAtomic<0x32, 0x42, 0x35, 0x43, "add_u", "old + DATA">;
defm ATOMIC_SUB     : IntegerAtomic<0x33, 0x43, 0x36, 0x44, "sub_u", "old - DATA">;
defm ATOMIC_SMIN    : IntegerAtomic<0x35, 0x44, 0x38, 0x45, "min_i", "min(old, DATA)">;
defm ATOMIC_UMIN    : IntegerAtomic<0x36, 0x45, 0x39, 0x46, "min_u", "min(old, DATA)">;
defm ATOMIC_SMAX    : IntegerAtomic<0x37, 0x46, 0x3a, 0x47, "max_i", "max(old, DATA)">;
defm ATOMIC_UMAX    : IntegerAtomic<0x38, 0x47, 0x3b, 0x48, "max_u", "max(old, DATA)">;
defm ATOMIC_AND     : IntegerAtomic<0x39, 0x48, 0x3c, 0x49, "and_b", "old & DATA">;
defm ATOMIC_OR      : IntegerAtomic<0x3a, 0x49, 0x3d, 0x4a, "or_b", "old | DATA">;
defm ATOMIC_XOR     : IntegerAtomic<0x3b, 0x4a, 0x3e, 0x4b, "xor_b", "old ^ DATA">;
defm ATOMIC_INC     : IntegerAtomic<0x3c, 0x4b, 0x3f, 0x4c, "inc_u", "count_up(old, DATA)">;
defm ATOMIC_DEC     : IntegerAtomic<0x3d, 0x4c, 0x40, 0x4d, "dec_u", "count_down(old, DATA)">;

defm ATOMIC_CSUB : VectorAtomic<u32, (ops GFX10_3, 0x34, GFX11, 0x37), "csub_u32",
                                "old - min(old, DATA)", Never>;

//===-- Floats --===//

let When = Between<GFX90A, GFX940> in
def FloatAtomicScope : Constraint<"operand.float-atomic-scope",
    "a float atomic cannot have scc on {cpu}", [{ cpol & 16 == 0 }]> {
  let Reason = "this processor does float atomics in its own cache, which the host does not see";
  let Cure = "leave scc out, or use a compare-and-swap loop";
  let Example = "global_atomic_add_f32 v[0:1], v2, off scc";
}

// gfx8 and gfx9 lack these.
class FloatAtomicOpcodes<int gfx6, dag rest> {
  dag Opcodes = !con((ops GFX6, gfx6, GFX8, dropped, GFX10, gfx6), rest);
}

defm ATOMIC_FCMPSWAP : VectorAtomic<
    f32, FloatAtomicOpcodes<0x3e, (ops GFX11, 0x50)>.Opcodes, "cmpswap_f32", SwapIfEqual>;
defm ATOMIC_FMIN : VectorAtomic<
    f32, FloatAtomicOpcodes<0x3f, (ops GFX11, 0x51)>.Opcodes, "min_f32", "memory_min(old, DATA)">;
defm ATOMIC_FMAX : VectorAtomic<
    f32, FloatAtomicOpcodes<0x40, (ops GFX11, 0x52)>.Opcodes, "max_f32", "memory_max(old, DATA)">;
defm ATOMIC_FCMPSWAP_X2 : VectorAtomic<
    f64, FloatAtomicOpcodes<0x5e, (ops GFX11, dropped)>.Opcodes, "", SwapIfEqual>;

let Constraints = [FloatAtomicScope] in {
  defm ATOMIC_MIN_F64 : VectorAtomic<
      f64, FloatAtomicOpcodes<0x5f, (ops GFX90A, 0x50, GFX11, dropped)>.Opcodes, "",
      "memory_min(old, DATA)", older = "fmin_x2">;
  defm ATOMIC_MAX_F64 : VectorAtomic<
      f64, FloatAtomicOpcodes<0x60, (ops GFX90A, 0x51, GFX11, dropped)>.Opcodes, "",
      "memory_max(old, DATA)", older = "fmax_x2">;

  defm ATOMIC_ADD_F32 : VectorAtomic<
      f32, (ops GFX90A, 0x4d, GFX11, 0x56), "", "memory_sum(old, DATA)", AnyOf<[GFX940, GFX11]>>;
  defm ATOMIC_ADD_F64 : VectorAtomic<f64, (ops GFX90A, 0x4f), "", "old + DATA">;
  defm ATOMIC_PK_ADD_F16 : VectorAtomic<
      u32, (ops GFX90A, 0x4e), "", "sum_of_f16_pairs(old, DATA)", GFX940>;
  defm ATOMIC_PK_ADD_BF16 : VectorAtomic<
      u32, (ops GFX940, 0x52), "", "sum_of_bf16_pairs(old, DATA)", buffer = false>;
}
