"""What scalar instructions do, on one wave."""

import numpy as np
import pytest

import isadef

# processor | registers before | instructions | registers after
CASES = """\
gfx900 | s1=ffffffff | s_add_u32 s0, s1, 2 / s_addc_u32 s2, 5, 0 | s0=1 s2=6 scc=0
gfx900 | | s_sub_u32 s0, 1, 2 / s_subb_u32 s1, 0, 0 | s0=ffffffff s1=ffffffff scc=1
gfx900 | s1=80000000 | s_sub_i32 s0, s1, 1 | s0=7fffffff scc=1
gfx900 | s0=7fffffff | s_addk_i32 s0, 1 / s_movk_i32 s1, 0x8000 | s0=80000000 s1=ffff8000 scc=1
gfx900 | s0=3 scc=1 | s_mulk_i32 s0, -2 | s0=fffffffa scc=1
gfx900 | s1=40000000 | s_lshl3_add_u32 s0, s1, 5 | s0=5 scc=1
gfx900 | | s_mul_hi_i32 s0, -1, 2 / s_mul_hi_u32 s1, -1, 2 | s0=ffffffff s1=1
gfx900 | | s_min_i32 s0, -1, 2 / s_max_u32 s1, 2, -1 | s0=ffffffff s1=ffffffff scc=0
gfx900 | s1=80000000 | s_abs_i32 s0, s1 / s_absdiff_i32 s2, s1, 1 | s0=80000000 s2=7fffffff scc=1
gfx900 | s0=7 s1=7 | s_cmov_b32 s0, 1 / s_cmpk_lt_i32 s0, 8 / s_cmovk_i32 s1, 2 | s0=7 s1=2
gfx900 | s0=ffff | s_cmpk_eq_i32 s0, 0xffff / s_cselect_b32 s1, 1, 2 / s_cmpk_eq_u32 s0, 0xffff | s1=2 scc=1
gfx900 | s[2:3]=100000000 | s_cmp_lg_u64 s[2:3], 0 | scc=1
gfx900 | | s_mov_b64 s[0:1], 0x80000000 / s_ashr_i64 s[2:3], 0x80000000, 0 | s[0:1]=80000000 s[2:3]=ffffffff80000000
gfx900 | | s_lshl_b32 s0, 1, 33 / s_lshl_b64 s[2:3], 1, 33 | s0=2 s[2:3]=200000000
gfx900 | s1=abcd1234 | s_bfe_u32 s0, s1, 0x80010 / s_bfe_i32 s2, s1, 0x80010 | s0=cd s2=ffffffcd
gfx900 | s1=abcd1234 | s_bfe_u32 s0, s1, 0x400004 / s_bfe_i32 s2, s1, 4 | s0=abcd123 s2=0 scc=0
gfx900 | s[2:3]=8000000000000000 | s_bfe_i64 s[0:1], s[2:3], 0x10003c | s[0:1]=fffffffffffffff8
gfx900 | | s_bfm_b32 s0, 4, 8 / s_bfm_b64 s[2:3], 36, 4 | s0=f00 s[2:3]=fffffffff0
gfx900 | s1=20000104 | s_wqm_b32 s0, s1 / s_quadmask_b32 s2, s1 | s0=f0000f0f s2=85
gfx900 | s[2:3]=8000000100000010 | s_quadmask_b64 s[0:1], s[2:3] | s[0:1]=8102
gfx900 | s2=80000005 | s_bitreplicate_b64_b32 s[0:1], s2 | s[0:1]=c000000000000033
gfx900 | | s_brev_b64 s[0:1], 1 / s_bcnt0_i32_b64 s2, 3 | s[0:1]=8000000000000000 s2=3e
gfx900 | | s_ff1_i32_b32 s0, 0 / s_ff0_i32_b64 s1, 7 / s_flbit_i32_b64 s2, 1 | s0=ffffffff s1=3 s2=3f
gfx900 | | s_flbit_i32 s0, -1 / s_flbit_i32 s1, -2 / s_flbit_i32_i64 s2, 1 | s0=ffffffff s1=1f s2=3f
gfx900 | s[0:1]=3 | s_bitset1_b64 s[0:1], 40 / s_bitset0_b32 s0, 33 / s_bitcmp1_b64 s[0:1], 40 | s[0:1]=10000000001 scc=1
gfx1100 | s1=11118222 s2=33334444 | s_pack_hl_b32_b16 s0, s1, s2 / s_sext_i32_i16 s3, s1 | s0=44441111 s3=ffff8222
gfx900 | exec=ff | s_andn2_saveexec_b64 s[0:1], 0xff0 | s[0:1]=ff exec=f00 scc=1
gfx900 | exec=ff | s_andn1_wrexec_b64 s[0:1], 15 | s[0:1]=f0 exec=f0
gfx1030 | exec_lo=ff exec_hi=5 | s_and_saveexec_b32 s0, 0x100 | s0=ff exec_lo=0 exec_hi=5 scc=0
gfx900 | m0=2 s6=9 | s_movrels_b32 s0, s4 / s_movreld_b64 s[8:9], -1 | s0=9 s[8:9]=0 s[10:11]=ffffffffffffffff
gfx1030 | m0=30001 s5=9 | s_movrelsd_2_b32 s0, s4 | s0=0 s3=9
gfx900 | | top: s_add_u32 s0, s0, 1 / s_cmp_lt_u32 s0, 5 / s_cbranch_scc1 top | s0=5
gfx1030 | vcc_hi=1 | s_cbranch_vccz 1 / s_mov_b32 s0, 1 / s_nop 0 | s0=0
gfx900 | vcc_hi=1 | s_cbranch_vccz 1 / s_mov_b32 s0, 1 / s_nop 0 | s0=1
gfx900 | | s_call_b64 s[2:3], f / s_add_u32 s0, s0, 1 / s_endpgm / f: s_mov_b32 s0, 8 / s_setpc_b64 s[2:3] | s0=9
gfx900 | | s_getpc_b64 s[0:1] / s_add_u32 s0, s0, 12 / s_swappc_b64 s[2:3], s[0:1] / s_endpgm / s_sub_u32 s4, s0, s2 | s4=4
gfx1010 | exec=300000001 | s_subvector_loop_begin s0, 2 / s_add_u32 s1, s1, 1 / s_subvector_loop_end s0, -2 | s1=2 exec=300000001
gfx1010 | | s_denorm_mode 5 / s_round_mode 3 / s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 8) | s0=53
gfx900 | | s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0x1a / s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 8) | s0=a0
gfx1010 | s1=1234 | s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1 / s_getreg_b32 s0, hwreg(HW_REG_FLAT_SCR_HI) | s0=1234
gfx900 | | s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES, 16, 16) / s_lshl_b32 s0, s0, 16 | s0=10000
gfx900 | m0=ffff0000 | s_set_gpr_idx_on 3, gpr_idx(DST) / s_getreg_b32 s0, hwreg(HW_REG_MODE, 27, 1) | m0=ffff8003 s0=1
gfx1100 | s0=1 | s_waitcnt 0 / s_delay_alu 1 / s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) | s0=1
gfx1150 | s0=ffffffff | s_add_f16 s0, 1.0, 0.5 / s_cvt_f32_f16 s1, s0 | s0=3e00 s1=3fc00000
gfx1150 | s0=3800 | s_cmp_lt_f16 s0, 1.0 / s_ceil_f16 s1, 0.5 | scc=1 s1=3c00
gfx1150 | s0=7fc00000 | s_cmp_nlt_f32 s0, 1.0 / s_min_f32 s1, s0, 2.0 / s_cvt_i32_f32 s2, s0 | scc=1 s1=40000000 s2=0
gfx1150 | s0=3f803fff | s_cvt_pk_rtz_f16_f32 s1, s0, -2.0 / s_cvt_f16_f32 s2, s0 | s1=c0003c01 s2=3c02
gfx1150 | s0=1 | s_denorm_mode 0 / s_mul_f32 s1, s0, 2.0 / s_denorm_mode 3 / s_mul_f32 s2, s0, 2.0 | s1=0 s2=2
""".splitlines()  # noqa: E501

# The same, with s[20:21] pointing at the words 0x10, 0x11, ..., and s[20:23] a buffer of three.
MEMORY_CASES = """\
gfx600 | | s_load_dwordx2 s[0:1], s[20:21], 1 | s0=11 s1=12
gfx700 | s2=8 | s_load_dword s0, s[20:21], 0x100 / s_load_dword s1, s[20:21], s2 | s0=110 s1=12
gfx900 | s2=13 | s_load_dwordx4 s[4:7], s[20:21], s2 offset:-4 | s4=13 s7=16
gfx1100 | s7=1 | s_buffer_load_b128 s[4:7], s[20:23], 4 | s4=11 s5=12 s6=0 s7=0
gfx803 | s0=5 s1=6 | s_buffer_store_dwordx2 s[0:1], s[20:23], 8 / s_load_dwordx2 s[2:3], s[20:21], 8 | s2=5 s3=13
gfx900 | s0=5 s1=1 | s_scratch_store_dword s0, s[20:21], s1 / s_load_dword s2, s[20:21], 64 | s2=5
gfx900 | s0=ffffffff | s_atomic_smin s0, s[20:21], 0 glc / s_load_dword s1, s[20:21], 0 | s0=10 s1=ffffffff
gfx900 | s0=7 s1=11 | s_atomic_cmpswap s[0:1], s[20:21], 4 glc / s_load_dword s2, s[20:21], 4 | s0=11 s1=11 s2=7
gfx1010 | s[0:1]=ffffffff | s_buffer_atomic_add_x2 s[0:1], s[20:23], 0 / s_load_dwordx2 s[2:3], s[20:21], 0 | s0=ffffffff s2=f s3=12
gfx900 | s0=10 | s_atomic_inc s0, s[20:21], 0 / s_atomic_dec s0, s[20:21], 4 / s_load_dwordx2 s[2:3], s[20:21], 0 | s2=0 s3=10
""".splitlines()  # noqa: E501


def registers(text):
    return {name: int(x, 16) for name, x in (each.split("=") for each in text.split())}


@pytest.mark.parametrize("case", CASES + MEMORY_CASES)
def test_registers_after(case):
    cpu, before, program, after = case.split("|")
    wave64 = "+wavefrontsize64" if "subvector" in program else ""
    machine = isadef.target(cpu.strip(), features=wave64).machine()
    machine["s[20:21]"] = machine.map(np.arange(0x10, 0x200, dtype=np.uint32))
    machine["s22"] = 12
    for name, value in registers(before).items():
        machine[name] = value
    machine.run(program.replace(" / ", "\n"), verify=False)
    assert {name: machine[name] for name in registers(after)} == registers(after)


@pytest.mark.parametrize(
    ("cpu", "text", "message"),
    [
        ("gfx900", "s_trap 2", "s_trap"),
        ("gfx900", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID)", "only MODE"),
        ("gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", "only MODE"),
        ("gfx900", "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)", "not modelled"),
        ("gfx900", "s_setvskip 1, 0", "skipping vector instructions"),
    ],
)
def test_what_is_not_modelled_says_so(cpu, text, message):
    with pytest.raises(isadef.Error, match=message):
        isadef.target(cpu).machine().run(text)


@pytest.mark.parametrize("bound", [0, 10, 50, 64])
@pytest.mark.parametrize("fork", ["s_cbranch_i_fork vcc, low", "s_cbranch_g_fork vcc, s[8:9]"])
def test_fork_runs_both_sides_and_join_meets_them(fork, bound):
    machine = isadef.target("gfx900").machine()
    machine["v0"] = range(64)
    machine.run(
        f"""v_cmp_gt_u32 vcc, {bound}, v0
        s_getpc_b64 s[8:9]
        here: s_add_u32 s8, s8, low - here
        {fork}
        v_add_u32 v1, 2, v1
        s_branch meet
        low: v_add_u32 v1, 1, v1
        meet: s_cbranch_join s10"""
    )
    assert machine["v1"].tolist() == [1] * bound + [2] * (64 - bound)
    assert machine["mode"] >> 29 == 0
