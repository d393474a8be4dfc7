// Writing back and invalidating the vector caches. The executor has none, so they change nothing.

class CacheControl<dag opcodes, dag sources = (ins)> : LaneInstruction<(outs), sources> {
  let Format = MubufFormat;
  let Opcodes = opcodes;
  let Traits = [VMEM, MUBUF, HasSideEffects];
  let Semantics = "pass";
}

def CacheScope : Flags<[VMemSc0, VMemSc1]>;

// On gfx90a, compiled code sets gfx942's two scope bits, for which assembly has no words.
def MUBUF_Unscoped : BufferFields<0b111000> {
  bits<2> scope;
  let Inst{25-14} = {opcode, cpol{1}, lds, scope};
  let Ignored = ["scope"];
}
def WriteBackFormat : FormatSwitch<(on GFX90A, MUBUF_Unscoped, GFX940, MUBUF_GFX90A)>;

defvar LacksWbinvl1 = AnyOf<[GFX940, GFX10]>;

def BUFFER_WBINVL1     : CacheControl<(ops GFX6, 0x71, GFX8, 0x3e, LacksWbinvl1, dropped)>;
def BUFFER_WBINVL1_SC  : CacheControl<(ops GFX6, 0x70, GFX7, dropped)>;
def BUFFER_WBINVL1_VOL : CacheControl<(ops GFX7, 0x70, GFX8, 0x3f, LacksWbinvl1, dropped)>;
def BUFFER_WBL2        : CacheControl<(ops GFX90A, 0x28), (ins CacheScope:$cpol)> { let Format = WriteBackFormat; }
def BUFFER_INVL2       : CacheControl<(ops GFX90A, 0x29, GFX940, dropped)>;
def BUFFER_INV         : CacheControl<(ops GFX940, 0x29), (ins CacheScope:$cpol)>;
def BUFFER_GL0_INV     : CacheControl<(ops GFX10, 0x71, GFX11, 0x2b)>;
def BUFFER_GL1_INV     : CacheControl<(ops GFX10, 0x72, GFX11, 0x2c)>;

class GlobalCacheControl<int number> : CacheControl<(ops GFX12, number), (ins LoadHints:$cpol)> {
  let Format = FLAT_GFX12;
  let Fixed = (fixed 2:$segment);
  let Traits = [VMEM, FLAT, FlatGlobal, HasSideEffects];
}
def GLOBAL_INV   : GlobalCacheControl<0x2b>;
def GLOBAL_WB    : GlobalCacheControl<0x2c>;
def GLOBAL_WBINV : GlobalCacheControl<0x4f>;
