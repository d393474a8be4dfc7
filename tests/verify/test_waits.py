import pytest

from tests.verify.helpers import fixed, lines, rules, target

LOAD0, LOAD1 = (f"global_load_dword v{n}, v[2:3], off" for n in range(2))
LDS0, LDS1 = (f"ds_read_b32 v{n}, v2" for n in range(2))
FLAT0, FLAT1 = (f"flat_load_dword v{n}, v[2:3]" for n in range(2))
SCALAR4, SCALAR5 = (f"s_load_dword s{n}, s[0:1], 0" for n in (4, 5))
STORE = "global_store_dword v[2:3], v5, off"
USE = "v_mov_b32 v4, v0"


@pytest.mark.parametrize(
    ("cpu", "before", "wait", "after"),
    [
        ("gfx900", LOAD0, "vmcnt(0)", USE),
        ("gfx900", LOAD0, "vmcnt(0)", "v_mov_b32 v0, 0"),
        ("gfx900", LOAD0, "vmcnt(0)", LDS0),
        ("gfx900", f"{LOAD0} / {LOAD1}", "vmcnt(1)", USE),
        ("gfx900", f"{LOAD0} / {STORE}", "vmcnt(1)", USE),
        ("gfx1030", f"{LOAD0} / {STORE}", "vmcnt(0)", USE),
        ("gfx900", f"{LDS0} / {LDS1}", "lgkmcnt(1)", USE),
        ("gfx900", f"{LDS0} / {SCALAR4}", "lgkmcnt(0)", USE),
        ("gfx900", f"{SCALAR4} / {LDS0}", "lgkmcnt(0)", "s_mov_b32 s6, s4"),
        ("gfx900", f"{SCALAR4} / {SCALAR5}", "lgkmcnt(0)", "s_mov_b32 s6, s4"),
        ("gfx900", f"{FLAT0} / {FLAT1}", "vmcnt(0) lgkmcnt(0)", USE),
        ("gfx900", f"{LOAD0} / {FLAT1}", "vmcnt(0)", USE),
        ("gfx803", f"{FLAT0} / {FLAT1}", "vmcnt(1)", USE),
        ("gfx1030", f"{FLAT0} / {FLAT1}", "vmcnt(1) lgkmcnt(1)", USE),
        ("gfx803", " / ".join([FLAT0, *[FLAT1] * 14]), "vmcnt(14)", USE),
        ("gfx900", " / ".join([LOAD0, *[LOAD1] * 20]), "vmcnt(20)", USE),
        ("gfx600", "buffer_store_dword v4, off, s[0:3], 0", "expcnt(0)", USE),
        ("gfx900", "exp pos0 v4, v4, v4, v4 / exp pos1 v5, v5, v5, v5", "expcnt(1)", USE),
        ("gfx900", "exp pos0 v4, v4, v4, v4 / exp param0 v5, v5, v5, v5", "expcnt(0)", USE),
        ("gfx1100", "lds_param_load v0, attr0.x", "expcnt(0)", USE),
        ("gfx1100", "s_sendmsg_rtn_b32 s4, sendmsg(128)", "lgkmcnt(0)", "s_mov_b32 s6, s4"),
        ("gfx900", LOAD0, "vmcnt(0)", "buffer_atomic_add v0, off, s[0:3], 0 glc"),
        ("gfx900", f"{LOAD0} / s_cbranch_scc1 a / {LOAD1} / a:", "vmcnt(0)", USE),
        ("gfx900", f"{LOAD0} / a: {LOAD1} / s_cbranch_scc1 a", "vmcnt(1)", USE),
        ("gfx1030", "a:", "vmcnt(0)", f"{USE} / {LOAD0} / s_cbranch_scc1 a"),
    ],
)
def test_the_weakest_wait_that_suffices(cpu, before, wait, after):
    assert rules(cpu, f"{before} / {after}", "wait")
    assert fixed(cpu, f"{before} / {after}") == f"{before} / s_waitcnt {wait} / {after}"


@pytest.mark.parametrize(
    ("cpu", "source"),
    [
        ("gfx900", f"{LOAD0} / {LOAD0}"),
        ("gfx900", f"{LOAD0} / v_mov_b32 v2, v1"),
        ("gfx900", f"{LOAD0} / s_waitcnt 0 / {USE}"),
        ("gfx900", f"{LDS0} / {LDS1} / {SCALAR4} / s_waitcnt lgkmcnt(1) / {USE}"),
        ("gfx900", "ds_read_u16_d16 v0, v2 / ds_read_u16_d16_hi v0, v2"),
        ("gfx700", f"buffer_store_dword v4, off, s[0:3], 0 / {USE}"),
        ("gfx1030", f"{LOAD0} / s_waitcnt_vmcnt null, 0 / {USE}"),
        ("gfx900", f"{LOAD0} / s_swappc_b64 s[30:31], s[4:5] / {USE}"),
        ("gfx1100", "lds_param_load v0, attr0.x / v_interp_p10_f32 v1, v0, v2, v0 wait_exp:0"),
    ],
)
def test_what_needs_no_more(cpu, source):
    assert rules(cpu, source, "wait") == []


def test_a_load_to_lds_is_only_a_note_and_hides_nothing():
    source = f"{LOAD0} / buffer_load_dword off, s[0:3], 0 lds / {LDS1} / {USE}"
    assert rules("gfx900", source) == ["wait.lds-load", "wait.vmcnt"]
    assert fixed("gfx900", source) == source.replace(USE, f"s_waitcnt vmcnt(1) / {USE}")


def test_one_missing_wait_is_one_finding():
    [found] = target("gfx900").verify(lines(f"{LOAD0} / {LOAD1} / {USE} / {USE}"))
    assert found.message == (
        "v_mov_b32_e32 reads v0 while global_load_dword may still be loading it: it needs vmcnt(1)"
    )
    assert (found.rule, found.line, found.notes[0].location.line) == ("wait.vmcnt", 3, 1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{LOAD0} / s_waitcnt vmcnt(0) / {USE} / s_waitcnt vmcnt(0)", [(4, "unneeded.wait")]),
        (f"{STORE} / s_waitcnt vmcnt(0) / s_barrier", []),
        (".type f,@function / f: s_waitcnt 0 / s_setpc_b64 s[30:31]", []),
        ("v_mov_b32 v0, 0 / s_waitcnt 0 / s_nop 0 / v_mov_b32_dpp v1, v0 row_shr:1", []),
        ("s_nop 0 / s_endpgm / s_nop 0", [(1, "unneeded.nop")]),
        (
            "v_mov_b32 v0, 0 / s_nop 1 / s_nop 1 / v_mov_b32_dpp v1, v0 row_shr:1",
            [(2, "unneeded.nop")],
        ),
    ],
)
def test_unneeded_nops_and_waits(source, expected):
    gpu = target("gfx900")
    assert [(x.line, x.rule) for x in gpu.verify(lines(source), unneeded=True)] == expected
    assert gpu.verify(lines(source)) == []


def test_a_nop_that_is_too_long():
    source = lines("v_mov_b32 v0, 0 / s_nop 7 / v_mov_b32_dpp v1, v0 row_shr:1")
    [found] = target("gfx900").verify(source, unneeded=True)
    assert found.message == "s_nop is 6 wait states longer than it needs to be"
