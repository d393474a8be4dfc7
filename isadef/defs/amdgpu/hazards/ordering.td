// How a store reaches another workgroup. Each compute unit has a cache that stores write through,
// and on gfx942 and gfx950 each die has one that they do not.

// gfx12's scope of the device or the system, sc1, or glc.
def Bypasses : Term<"cpol & 16 if GFX12 or GFX940 and VMEM else cpol & 1">;

def AMDGPUMemory : MemoryModel {
  let Coherent = Event<"(VMEM or SMEM) and not Atomic and Bypasses">;
  let Invalidates = Event<"named('BUFFER_*INV*', 'GLOBAL_*INV', 'S_DCACHE_INV*', 'S_GL1_INV')">;
  let Except = (on GFX940, Event<"named('BUFFER_WBL2', 'S_DCACHE_WB*')">:$WritesBack);
}
