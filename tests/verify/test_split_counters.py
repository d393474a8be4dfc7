"""gfx12's counters, and the SGPRs that its vector unit keeps."""

import pytest

import isadef

GPU = isadef.target("gfx1200")
LOAD = "global_load_b32 v{}, v[8:9], off"
SAMPLE = "image_sample v1, v8, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D"


def rules(*lines):
    return [each.rule for each in GPU.verify("\n".join(lines)) if each.severity != "note"]


@pytest.mark.parametrize(
    ("between", "found"),
    [
        ([LOAD.format(1), "s_wait_loadcnt 1"], []),
        ([LOAD.format(1), "s_wait_loadcnt 2"], ["wait.loadcnt"]),
        ([SAMPLE, "s_wait_loadcnt 1"], ["wait.loadcnt"]),
        (["global_inv", "s_wait_loadcnt 1"], []),
        (["global_wb", "s_wait_loadcnt 1"], ["wait.loadcnt"]),
        (["s_wait_loadcnt_dscnt 0x3f"], []),
        (["s_wait_storecnt_dscnt 0"], ["wait.loadcnt"]),
        (["s_waitcnt lgkmcnt(5)"], []),
    ],
)
def test_what_proves_a_load_done(between, found):
    assert rules(LOAD.format(0), *between, "v_mov_b32 v2, v0") == found


def test_loads_write_in_any_order():
    assert rules(LOAD.format(0), LOAD.format(0)) == ["wait.loadcnt"]


def test_lds_and_scalar_loads_are_counted_apart():
    lines = ["ds_load_b32 v0, v8", "s_load_b32 s4, s[0:1], 0", "ds_load_b32 v1, v8"]
    mended = GPU.fix("\n".join([*lines, "v_add_f32 v2, s4, v0"]))
    assert sorted(mended.splitlines()[3:5]) == ["s_wait_dscnt 1", "s_wait_kmcnt 0"]


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["s_mov_b32 s5, 0", "s_mov_b32 s6, s5"], ["hazard.sgpr-overwritten"]),
        (["s_mov_b32 s5, 0", "s_mov_b32 s6, s4"], []),
        (["s_mov_b32 s3, 0", "s_mov_b32 s6, s3"], []),
        (["s_mov_b32 s4, 0", "s_load_b32 s8, s[0:1], 0", "s_mov_b32 s6, s4"], []),
        (["ds_nop"] * 4 + ["s_mov_b32 s4, 0", "s_mov_b32 s6, s4"], []),
        (["v_readfirstlane_b32 s4, v1", "s_mov_b32 s6, s4", "v_mov_b32 v1, s4"], []),
    ],
)
def test_after_a_vector_instruction_reads_an_sgpr(lines, found):
    assert rules("v_mov_b32 v0, s4", *lines) == found


def test_a_long_branch_is_followed_past_the_extension_of_its_sign():
    jump = ["s_getpc_b64 s[4:5]", "0: s_sext_i32_i16 s5, s5", "s_add_co_u32 s4, s4, 1f - 0b"]
    jump += ["s_add_co_ci_u32 s5, s5, 0", "s_setpc_b64 s[4:5]", "s_endpgm"]
    assert rules(LOAD.format(0), *jump, "1: v_mov_b32 v1, v0") == ["wait.loadcnt"]
