// Untyped loads and stores. Flat, global, scratch and buffer instructions share their opcodes, so a
// line here is all of them: LOAD_DWORD makes GLOBAL_LOAD_DWORD_SADDR, BUFFER_LOAD_DWORD_OFFEN and
// the rest. The string ends the mnemonic from gfx11 on.

multiclass VectorLoad<Transfer data, dag opcodes, string later> {
  foreach mode = FlatModes in
    def mode.Family # NAME # mode.Suffix : FlatLoad<mode, NAME, opcodes, later, data>;
  defm "" : Buffer<BufferLoad<data, false>, opcodes, later>;
  defm "" : Buffer<BufferLoad<data, true>, opcodes, later, "_TFE">;
}

multiclass VectorStore<Transfer data, dag opcodes, string later> {
  foreach mode = FlatModes in
    def mode.Family # NAME # mode.Suffix : FlatStore<mode, NAME, opcodes, later, data>;
  defm "" : Buffer<BufferStore<data>, opcodes, later>;
}

// gfx10 goes back to gfx6's opcodes, and gfx11 to gfx8's.
multiclass WholeLoad<Transfer data, int gfx6, int gfx8, string later> {
  defm "" : VectorLoad<data, (ops GFX6, gfx6, GFX8, gfx8, GFX10, gfx6, GFX11, gfx8), later>;
}

// A load of up to a dword may also go straight to LDS.
multiclass ShortLoad<Transfer data, int gfx6, int gfx8, int gfx940ToLds, string later> {
  defm "" : WholeLoad<data, gfx6, gfx8, later>;
  defm "" : Buffer<BufferLoadToLds<data>, (ops GFX6, gfx6, GFX8, gfx8, GFX10, gfx6), "", "_LDS">;
  foreach mode = SegmentModes in
    def mode.Family # !subst("LOAD_", "LOAD_LDS_", NAME) # mode.Suffix
        : FlatLoadToLds<mode, !subst("LOAD_", "", NAME), gfx8, gfx6, gfx940ToLds, data>;
}

defm LOAD_UBYTE   : ShortLoad<Narrow<u8>,  0x08, 0x10, 0x26, "load_u8">;
defm LOAD_SBYTE   : ShortLoad<Narrow<i8>,  0x09, 0x11, 0x27, "load_i8">;
defm LOAD_USHORT  : ShortLoad<Narrow<u16>, 0x0a, 0x12, 0x28, "load_u16">;
defm LOAD_SSHORT  : ShortLoad<Narrow<i16>, 0x0b, 0x13, 0x29, "load_i16">;
defm LOAD_DWORD   : ShortLoad<Words<1>,    0x0c, 0x14, 0x2a, "load_b32">;
defm LOAD_DWORDX2 : WholeLoad<Words<2>,    0x0d, 0x15, "load_b64">;
defm LOAD_DWORDX3 : WholeLoad<Words<3>,    0x0f, 0x16, "load_b96">;
defm LOAD_DWORDX4 : WholeLoad<Words<4>,    0x0e, 0x17, "load_b128">;

defm STORE_BYTE    : VectorStore<Narrow<u8>,  (ops GFX6, 0x18), "store_b8">;
defm STORE_SHORT   : VectorStore<Narrow<u16>, (ops GFX6, 0x1a, GFX11, 0x19), "store_b16">;
defm STORE_DWORD   : VectorStore<Words<1>,    (ops GFX6, 0x1c, GFX11, 0x1a), "store_b32">;
defm STORE_DWORDX2 : VectorStore<Words<2>,    (ops GFX6, 0x1d, GFX11, 0x1b), "store_b64">;
defm STORE_DWORDX3 : VectorStore<Words<3>,
                         (ops GFX6, 0x1f, GFX8, 0x1e, GFX10, 0x1f, GFX11, 0x1c), "store_b96">;
defm STORE_DWORDX4 : VectorStore<Words<4>,
                         (ops GFX6, 0x1e, GFX8, 0x1f, GFX10, 0x1e, GFX11, 0x1d), "store_b128">;

//===-- To and from half of a register --===//

multiclass HalfLoad<Transfer data, int gfx9, int gfx11, string later> {
  defm "" : VectorLoad<data, (ops GFX9, gfx9, GFX11, gfx11), later>;
}
multiclass HalfStore<Transfer data, int gfx9, int gfx11, string later> {
  defm "" : VectorStore<data, (ops GFX9, gfx9, GFX11, gfx11), later>;
}

defm LOAD_UBYTE_D16     : HalfLoad<LowHalf<u8>,    0x20, 0x1e, "load_d16_u8">;
defm LOAD_UBYTE_D16_HI  : HalfLoad<HighHalf<u8>,   0x21, 0x21, "load_d16_hi_u8">;
defm LOAD_SBYTE_D16     : HalfLoad<LowHalf<i8>,    0x22, 0x1f, "load_d16_i8">;
defm LOAD_SBYTE_D16_HI  : HalfLoad<HighHalf<i8>,   0x23, 0x22, "load_d16_hi_i8">;
defm LOAD_SHORT_D16     : HalfLoad<LowHalf<u16>,   0x24, 0x20, "load_d16_b16">;
defm LOAD_SHORT_D16_HI  : HalfLoad<HighHalf<u16>,  0x25, 0x23, "load_d16_hi_b16">;
defm STORE_BYTE_D16_HI  : HalfStore<HighHalf<u8>,  0x19, 0x24, "store_d16_hi_b8">;
defm STORE_SHORT_D16_HI : HalfStore<HighHalf<u16>, 0x1b, 0x25, "store_d16_hi_b16">;

//===-- A dword for each lane, with no address register --===//

foreach mode = [GlobalByLane, GlobalByScalarAndLane] in {
  let Syntax = "$vdst" # mode.ScalarText # " $offset $cpol" in
    def GLOBAL_LOAD_DWORD_ADDTID # mode.Suffix : FlatLoad<
        mode, "LOAD_DWORD_ADDTID", (ops GFX10_3, 0x16, GFX11, 0x28), "load_addtid_b32", Words<1>>;
  let Syntax = "$vdata" # mode.ScalarText # " $offset $cpol" in
    def GLOBAL_STORE_DWORD_ADDTID # mode.Suffix : FlatStore<
        mode, "STORE_DWORD_ADDTID", (ops GFX10_3, 0x17, GFX11, 0x29), "store_addtid_b32", Words<1>>;
}

let Uses = [EXEC, M0] in
def BUFFER_STORE_LDS_DWORD : LaneInstruction<(outs),
    !con(BufferDirect.Ins, (ins VMemPolicy:$cpol, BufferSwizzled:$swz))> {
  let Format = MubufFormat;
  let Opcodes = (ops GFX8, 0x3d, GFX940, dropped, GFX10, dropped);
  let Fixed = (fixed 1:$lds);
  let Syntax = "$srsrc, $soffset $offset lds $cpol";
  let Traits = [VMEM, MUBUF, MayLoad, MayStore, LdsDma];
}
