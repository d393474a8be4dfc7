"""What gfx12 gives a wave in its trap registers, and its descriptor's own fields."""

import numpy as np
import pytest

import isadef

GPU = isadef.target("gfx1200")
TOO_FAR = ".amdhsa_inst_pref_size 64"
KERNEL = """
.globl k
.p2align 8
k:
  s_load_b64 s[0:1], s[0:1], 0
  s_bfe_u32 s2, ttmp8, 0x50019
  s_and_b32 s3, ttmp7, 0xffff
  s_lshr_b32 s4, ttmp7, 16
  s_lshl1_add_u32 s3, s4, s3
  s_mul_i32 s3, s3, 3
  s_add_co_u32 s3, s3, ttmp9
  s_lshl1_add_u32 s3, s3, s2
  s_lshl_b32 s4, s3, 2
  s_wait_kmcnt 0
  v_mov_b32 v0, s4
  v_mov_b32 v1, s3
  global_store_b32 v0, v1, s[0:1]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 5
  .amdhsa_kernarg_size 8
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_sgpr_workgroup_id_z 1
  {}
.end_amdhsa_kernel
"""


def test_each_wave_finds_its_workgroup_and_its_number():
    out = np.full(2 * 3 * 2 * 4, 99, np.uint32)
    GPU.assemble(KERNEL.format("")).launch("k", (3 * 64, 2, 4), (64, 1, 1), [out])
    assert out.tolist() == list(range(len(out)))


def test_the_descriptor_has_a_wider_prefetch_and_no_ieee_mode():
    GPU.assemble(KERNEL.format(".amdhsa_inst_pref_size 255\n.amdhsa_round_robin_scheduling 1"))
    with pytest.raises(isadef.AssemblyError, match="from 0 to 63"):
        isadef.target("gfx1100").assemble(KERNEL.split(".rodata")[1].format(TOO_FAR) + "k:")
    with pytest.raises(isadef.AssemblyError, match=r"gfx1200 has no \.amdhsa_ieee_mode"):
        GPU.assemble(KERNEL.format(".amdhsa_ieee_mode 1"))
