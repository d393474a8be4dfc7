// Atomics on flat, global and buffer memory, which share their opcodes. Each comes plain, and
// returning the old value (RTN).

// `update` is the new contents, given the `old` and the DATA. A compare-and-swap has two: DATA[0] is
// stored if memory equals DATA[1]. `later` ends the mnemonic from gfx11 on.
multiclass VectorAtomic<ValueType type, dag opcodes, string later, string update,
                        Predicate flat = GFX7, bit buffer = true> {
  defvar data = DataOf<type, !if(!lt(!find(update, "DATA[1]"), 0), 1, 2)>.Class;
  defvar renaming = !if(!empty(later), "", "atomic_" # later);
  foreach returns = [false, true] in {
    defvar ending = !if(returns, "_RTN", "");
    if !ne(flat, Never) then
      let When = flat in
        def FLAT_ # NAME # ending
            : FlatAtomic<FlatAddress, NAME, opcodes, renaming, type, data, update, returns>;
    foreach mode = [GlobalByVector, GlobalByScalar] in
      def GLOBAL_ # NAME # mode.Suffix # ending
          : FlatAtomic<mode, NAME, opcodes, renaming, type, data, update, returns>;
  }
  if buffer then {
    defm "" : Buffer<BufferAtomic<type, data, update>, opcodes, renaming>;
    defm "" : Buffer<BufferAtomicReturning<type, data, update>, opcodes, renaming, "", "_RTN">;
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
      (ops GFX6, gfx6X2, GFX8, !add(gfx8, 0x20), GFX10, gfx6X2, GFX11, gfx11X2), later # "64", update>;
}

defvar SwapIfEqual = "DATA[0] if old == DATA[1] else old";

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

// gfx8 and gfx9 lack these, and gfx11 the wide ones.
multiclass FloatAtomic<int gfx6, int gfx11, string later, string update> {
  defvar gfx6X2 = !add(gfx6, 0x20);
  defm "" : VectorAtomic<f32, (ops GFX6, gfx6, GFX8, dropped, GFX10, gfx6, GFX11, gfx11), later, update>;
  defm _X2 : VectorAtomic<f64, (ops GFX6, gfx6X2, GFX8, dropped, GFX10, gfx6X2, GFX11, dropped), "",
                          update>;
}

defm ATOMIC_FCMPSWAP : FloatAtomic<0x3e, 0x50, "cmpswap_f32", SwapIfEqual>;
defm ATOMIC_FMIN     : FloatAtomic<0x3f, 0x51, "min_f32", "min(old, DATA)">;
defm ATOMIC_FMAX     : FloatAtomic<0x40, 0x52, "max_f32", "max(old, DATA)">;

// These ignore MODE. gfx90a flushes the denormals of an f32 sum, and later processors keep them.
defm ATOMIC_ADD_F32 : VectorAtomic<f32, (ops GFX90A, 0x4d, GFX11, 0x56), "",
    "old + DATA if GFX940 or GFX11 else atomic_sum(old, DATA, False, False)", AnyOf<[GFX940, GFX11]>>;
defm ATOMIC_ADD_F64 : VectorAtomic<f64, (ops GFX90A, 0x4f), "", "old + DATA">;
defm ATOMIC_MIN_F64 : VectorAtomic<f64, (ops GFX90A, 0x50), "", "min(old, DATA)">;
defm ATOMIC_MAX_F64 : VectorAtomic<f64, (ops GFX90A, 0x51), "", "max(old, DATA)">;
defm ATOMIC_PK_ADD_F16
    : VectorAtomic<u32, (ops GFX90A, 0x4e), "", "sum_of_f16_pairs(old, DATA)", GFX940>;
defm ATOMIC_PK_ADD_BF16
    : VectorAtomic<u32, (ops GFX940, 0x52), "", "sum_of_bf16_pairs(old, DATA)", buffer = false>;
