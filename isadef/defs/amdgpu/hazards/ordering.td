// How a store reaches another workgroup. Each compute unit has a cache that stores write through,
// and from gfx942 on each die has one that they do not.

def Bypasses : Term<"cpol & 16 if GFX940 and VMEM else cpol & 1">;  // sc1, or glc

def AMDGPUMemory : MemoryModel {
  let Coherent = Event<"(VMEM or SMEM) and not Atomic and Bypasses">;
  let Invalidates = Event<"named('BUFFER_*INV*', 'S_DCACHE_INV*', 'S_GL1_INV')">;
  let Except = (on GFX940, Event<"named('BUFFER_WBL2', 'S_DCACHE_WB*')">:$WritesBack);
}
