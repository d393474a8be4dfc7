// Calls, and what a kernel's descriptor holds its code to.

def AMDGPUFlow : ControlFlow {
  let Exit = Event<IsReturn>;
  let MayStop = Event<"Calls or named('S_TRAP', 'S_SETHALT')">;
  let Filler = Event<"named('S_CODE_END')">;
  // The two additions that follow it have offsets that count from it.
  let Anchor = Event<"named('S_GETPC_B64')">;
  let Anchored = 2;
}

class KernelExample<string body> {
  string Text = Lines<["k:", body, ".rodata", ".p2align 6", ".amdhsa_kernel k",
                       ".amdhsa_next_free_vgpr 4", ".amdhsa_next_free_sgpr 8",
                       ".end_amdhsa_kernel"]>.Text;
}

def BeyondAllocation : FlowRule<"kernel.registers",
    "{kernel} uses {register}, but its descriptor allocates {given}"> {
  let Reason = "beyond a wave's registers, writes are lost and reads give another register's value";
  let Cure = "raise {directive}";
  let Example = KernelExample<"v_mov_b32 v8, 0\ns_endpgm">.Text;
}
def RunsOffTheEnd : FlowRule<"kernel.end", "{kernel} can run past its last instruction"> {
  let Reason = "the wave would go on into whatever follows the kernel in memory";
  let Cure = "end each path with s_endpgm";
  let Example = KernelExample<"v_mov_b32 v0, 0">.Text;
}
