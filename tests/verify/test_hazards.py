import numpy as np
import pytest

import isadef
from tests.verify.helpers import fixed, lines, rules, target

XDL_16 = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]"
SMALL = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"
DOUBLE = "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15]"
READ_LANE = "v_readfirstlane_b32 s0, v0"
STORE = "global_store_dword v1, v2, s[0:1]"
RCP, USE, OTHER = "v_rcp_f32 v0, v1", "v_mov_b32 v2, v0", "v_mov_b32 v9, 0"


@pytest.mark.parametrize(
    ("cpu", "first", "last", "distance"),
    [
        ("gfx600", READ_LANE, "s_load_dword s4, s[0:1], 0", 4),
        ("gfx700", READ_LANE, "s_load_dword s4, s[0:1], 0", 0),
        ("gfx900", READ_LANE, STORE, 5),
        ("gfx900", READ_LANE, "global_store_dword v1, v2, s[2:3]", 0),
        ("gfx1030", READ_LANE, STORE, 0),
        ("gfx900", "v_cmpx_eq_u32 vcc, 0, v0", "global_store_dword v[0:1], v2, off", 5),
        ("gfx900", "v_mov_b32 v1, 0", "v_mov_b32_dpp v1, v0 row_shr:1", 2),
        ("gfx700", "s_setreg_b32 hwreg(1), s0", "s_setreg_b32 hwreg(1, 4, 2), s0", 1),
        ("gfx803", "s_setreg_b32 hwreg(1), s0", "s_setreg_b32 hwreg(1, 4, 2), s0", 2),
        ("gfx803", "s_setreg_b32 hwreg(1), s0", "s_getreg_b32 s1, hwreg(2)", 0),
        ("gfx900", "buffer_store_dwordx4 v[0:3], off, s[0:3], 0", "v_mov_b32 v0, 0", 1),
        ("gfx942", "buffer_store_dwordx4 v[0:3], off, s[0:3], 0", "v_mov_b32 v0, 0", 2),
        ("gfx900", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4", "v_mov_b32 v0, 0", 0),
        ("gfx90a", XDL_16, "v_accvgpr_read_b32 v4, a15", 19),
        ("gfx942", XDL_16, "v_accvgpr_read_b32 v4, a15", 11),
        ("gfx90a", XDL_16, XDL_16, 0),
        ("gfx90a", XDL_16, SMALL, 16),
        ("gfx90a", SMALL, SMALL, 0),
        ("gfx942", SMALL, SMALL, 2),
        ("gfx90a", DOUBLE, "v_mov_b32 v4, v8", 11),
        ("gfx90a", DOUBLE, "ds_write_b32 v4, v8", 18),
        ("gfx90a", "v_dot4c_i32_i8 v0, v1, v2", "v_dot4c_i32_i8 v0, v1, v2", 0),
        ("gfx942", RCP, USE, 1),
        ("gfx942", RCP, "v_rcp_f32 v2, v0", 0),
        ("gfx942", "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v1, 0, v2, vcc", 2),
    ],
)
def test_distance(cpu, first, last, distance):
    def spaced(count):
        return " / ".join([first, *["s_mov_b32 s40, 0"] * count, last])

    assert rules(cpu, spaced(distance), "hazard") == []
    assert not distance or rules(cpu, spaced(distance - 1), "hazard")


@pytest.mark.parametrize(
    ("cpu", "source", "expected"),
    [
        ("gfx900", f"{READ_LANE} / s_cbranch_scc1 a / s_nop 7 / a: / {STORE}", ["valu-sgpr-vmem"]),
        ("gfx900", f"{READ_LANE} / s_branch a / {STORE} / a: s_endpgm", []),
        ("gfx900", f"a: {STORE} / {READ_LANE} / s_cbranch_scc1 a", ["valu-sgpr-vmem"]),
        ("gfx900", f"{READ_LANE} / .long 0xbf800004 / {STORE}", []),
        ("gfx900", f"{READ_LANE} / s_nop 16 / {STORE}", ["valu-sgpr-vmem"]),
        ("gfx1100", " / ".join([RCP, *[OTHER] * 5, "s_nop 15", USE]), ["trans-use"]),
        ("gfx1100", " / ".join([RCP, *[OTHER] * 6, USE]), []),
        ("gfx1100", " / ".join([RCP, *["v_rcp_f32 v9, v8"] * 2, USE]), []),
        ("gfx1100", f"{RCP} / ds_store_b32 v8, v9 / {USE}", []),
        ("gfx1150", f"{RCP} / {USE}", []),
        ("gfx1010", f"ds_write_b32 v0, v1 / {STORE}", []),
        ("gfx1010", f"ds_write_b32 v0, v1 / s_branch a / a: {STORE}", ["lds-branch-vmem"]),
        ("gfx1010", f"{STORE} / {OTHER} / s_mov_b32 s0, 0", []),
        ("gfx1100", "v_cndmask_b32 v0, 0, 1, s0 / s_mov_b32 s0, 0", []),
        ("gfx1100/64", "v_cndmask_b32 v0, 0, 1, s[0:1] / s_mov_b32 s1, 0", ["mask-overwritten"]),
        ("gfx1100/64", "v_cndmask_b32 v0, 0, 1, s[0:1] / s_mov_b32 s2, 0", []),
        ("gfx1100/64", f"{OTHER} / s_mov_b64 exec, -1 / v_mov_b32 v1, 0 / v_mov_b32 v2, v1", []),
    ],
)
def test_sequences(cpu, source, expected):
    assert rules(cpu, source, "hazard") == [f"hazard.{each}" for each in expected]


def test_a_clause_matters_only_with_xnack():
    source = lines("s_load_dword s2, s[0:1], 0 / s_load_dwordx2 s[0:1], s[0:1], 8")
    [found] = isadef.target("gfx900").verify(source)
    assert (found.rule, found.severity) == ("hazard.replayed-clause", "warning")
    assert isadef.target("gfx900:xnack-").verify(source) == []


def test_a_finding_names_both_instructions_the_register_and_what_is_missing():
    [found] = target("gfx900").verify(lines(f"{READ_LANE} / s_nop 1 / {STORE}"))
    assert (found.severity, found.line, found.address) == ("error", 3, 8)
    assert found.message == (
        "global_store_dword reads s[0:1] too soon after v_readfirstlane_b32 writes it: "
        "3 of 5 wait states are missing"
    )
    assert found.notes[0].location.line == 1
    assert found.help == "put `s_nop 2` before it"


def test_a_parameter_load_is_mended_by_its_own_operand():
    source = f"v_mov_b32 v1, v0 / {OTHER} / {OTHER} / lds_param_load v0, attr0.x wait_vdst:15"
    assert fixed("gfx1100", source) == source.replace(":15", ":2")


@pytest.mark.parametrize(
    ("source", "is_faulty"),
    [
        ("v_lshrrev_b64 v[2:3], v7, v[2:3]", True),
        ("v_lshlrev_b64 v[0:1], v255, v[2:3]", True),
        ("v_lshrrev_b64 v[2:3], v6, v[2:3]", False),
        ("v_lshrrev_b64 v[2:3], v7, v[2:3] / v_mov_b32 v8, 0", False),
        (
            ".type f,@function / f: v_lshrrev_b64 v[2:3], v7, v[2:3] / s_endpgm / "
            ".type g,@function / g: v_mov_b32 v8, 0",
            True,
        ),
    ],
)
def test_shift_erratum(source, is_faulty):
    assert rules("gfx90a", source) == ["hazard.shift64-amount"] * is_faulty
    assert rules("gfx942", source) == []


@pytest.mark.parametrize("mnemonic", ["v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"])
@pytest.mark.parametrize(
    ("operands", "repair"),
    [
        ("v[0:1], v7, v[2:3]", "v_mov_b32"),
        ("v[0:1], v7, v[6:7]", "v_mov_b32"),
        ("v[6:7], v7, v[0:1]", "v_mov_b32"),
        ("v[0:1], v7, s[0:1]", "v_mov_b32"),
        ("v[0:1], v7, v[0:1]", "v_swap_b32"),
        ("v[6:7], v7, v[6:7]", "v_swap_b32"),
    ],
)
def test_the_shift_repair_keeps_every_register(mnemonic, operands, repair):
    gpu, source = target("gfx90a"), f"{mnemonic} {operands}\n"
    mended = gpu.fix(source)
    assert mended.startswith(repair)
    assert gpu.verify(mended) == []

    def registers_after(text):
        machine, rng = gpu.machine(), np.random.default_rng(1)
        for n in range(8):
            machine[f"v{n}"] = rng.integers(0, 2**32, 64, dtype=np.uint32)
        machine["s[0:1]"] = 0x8123456789ABCDEF
        machine["exec"] = 0xF0F0F0F0FFFF0001
        machine.run(text, verify=False)
        return [machine[f"v{n}"].tolist() for n in range(10)]

    assert registers_after(mended) == registers_after(source) != registers_after("s_nop 0")
