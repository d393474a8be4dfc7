"""Waits, definedness and the wording of findings, on kernels that need no compiler."""

import numpy as np
import pytest

import isadef
from isadef.execute.backends.native import translation

GPU = isadef.target("gfx942")
OUT = "\nglobal_store_dword v1, v3, s[4:5]"
FILL = "v_readfirstlane_b32 s8, v2\ns_mov_b32 m0, s8\nglobal_load_lds_dword v1, s[6:7]\n"
FILL_MORE = "s_add_u32 m0, s8, 512\nglobal_load_lds_dword v1, s[6:7]\n"
LOAD = "global_load_dword v3, v1, s[6:7]\n"
DONE = "\ns_waitcnt vmcnt(0) lgkmcnt(0)"


def sanitize(body, groups=1, **options):
    """Two waves. v2 is four times the local id, v1 the same of the global id, s[4:7] two arrays."""
    program = GPU.assemble(
        f"""k: s_load_dwordx4 s[4:7], s[0:1], 0
        v_lshlrev_b32 v2, 2, v0
        v_lshl_add_u32 v1, s2, 9, v2
        s_waitcnt lgkmcnt(0)
{body}
        s_endpgm
        .rodata
        .p2align 6
        .amdhsa_kernel k
          .amdhsa_user_sgpr_kernarg_segment_ptr 1
          .amdhsa_group_segment_fixed_size 1024
          .amdhsa_next_free_vgpr 32
          .amdhsa_accum_offset 32
          .amdhsa_next_free_sgpr 32
        .end_amdhsa_kernel""",
        verify=False,
    )
    args = [np.zeros(128 * groups, np.uint32), np.arange(128 * groups, dtype=np.uint32)]
    return program.sanitize("k", 128 * groups, 128, args, **options)


@pytest.fixture(params=["templates", "regions"])
def rules_of(request, monkeypatch):
    """Many workgroups make the code hot. It must find the same when it is optimized."""
    if request.param == "regions":
        monkeypatch.setattr(translation, "HOT", 16)
    translation._slot.cache_clear()
    yield lambda body: [x.rule for x in sanitize(body, 20 if request.param == "regions" else 1)]
    translation._slot.cache_clear()


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (LOAD + OUT, ["wait.vmcnt"]),
        (LOAD + "v_mov_b32 v3, 0", ["wait.vmcnt"]),
        (LOAD + "global_load_dword v4, v1, s[6:7]\ns_waitcnt vmcnt(1)" + OUT, []),
        ("global_load_dword v4, v1, s[6:7]\n" + LOAD + "s_waitcnt vmcnt(1)" + OUT, ["wait.vmcnt"]),
        # Loads of one kind write in order, and the counter holds only 63.
        (LOAD + LOAD + DONE + OUT, []),
        (LOAD + ".rept 63\nglobal_load_dword v4, v1, s[6:7]\n.endr" + OUT, []),
        (LOAD + ".rept 62\nglobal_load_dword v4, v1, s[6:7]\n.endr" + OUT, ["wait.vmcnt"]),
        # Scalar loads finish in any order.
        (
            "s_load_dword s8, s[6:7], 0\ns_load_dword s9, s[6:7], 4\ns_waitcnt lgkmcnt(1)\n"
            "v_mov_b32 v3, s8",
            ["wait.lgkmcnt"],
        ),
        # Only the path that is taken counts, and only the lanes.
        (LOAD + "s_cmp_eq_u32 0, 0\ns_cbranch_scc0 1f" + DONE + "\n1:" + OUT, []),
        ("s_mov_b64 exec, 1\n" + LOAD + "s_mov_b64 exec, 2\nv_mov_b32 v3, 0", []),
        # Double buffering.
        (FILL + FILL_MORE + "s_waitcnt vmcnt(1)\nds_read_b32 v3, v2", []),
        (FILL + FILL_MORE + "s_waitcnt vmcnt(1)\nds_read_b32 v3, v2 offset:512", ["wait.fill"]),
        (
            FILL
            + FILL_MORE
            + "s_waitcnt vmcnt(1)\ns_barrier\nv_xor_b32 v2, 256, v2\nds_read_b32 v3, v2",
            [],
        ),
        (FILL + "s_barrier" + DONE + "\nv_xor_b32 v2, 256, v2\nds_read_b32 v3, v2", ["race.local"]),
        (
            "ds_write_b32 v2, v0\ns_barrier\nv_xor_b32 v2, 256, v2\nds_read_b32 v3, v2",
            ["race.local"],
        ),
        (
            FILL + "ds_write_b32 v2, v0 offset:512\ns_waitcnt lgkmcnt(0)\ns_barrier\n"
            "v_xor_b32 v2, 256, v2\nds_read_b32 v3, v2 offset:512",
            [],
        ),
    ],
)
def test_waits(body, rules, rules_of):
    assert rules_of(body) == rules


@pytest.mark.parametrize(
    ("body", "is_defined"),
    [
        ("v_xor_b32 v3, v9, v9", True),
        ("v_xor_b32 v3, v9, v8", False),
        ("v_and_b32 v3, 0, v9", True),
        ("v_or_b32 v3, -1, v9", True),
        ("v_lshl_or_b32 v4, v9, 16, v0\nv_add_u32 v4, 1, v4\nv_and_b32 v3, 0xffff, v4", True),
        ("v_lshl_or_b32 v4, v9, 15, v0\nv_add_u32 v4, 1, v4\nv_and_b32 v3, 0xffff, v4", False),
        ("v_lshl_or_b32 v4, v9, 16, v0\nv_add_f16 v3, 1.0, v4", True),
        ("v_mul_f32 v3, 0, v9", False),
        ("s_mov_b64 vcc, -1\nv_cndmask_b32 v3, v9, v0, vcc", True),
        ("s_mov_b64 vcc, -2\nv_cndmask_b32 v3, v9, v0, vcc", False),
        ("v_writelane_b32 v9, 5, 3\nv_readlane_b32 s8, v9, 3\nv_mov_b32 v3, s8", True),
        ("v_writelane_b32 v9, 5, 3\nv_readlane_b32 s8, v9, 4\nv_mov_b32 v3, s8", False),
        ("v_mov_b32_dpp v3, v0 row_shr:1 bound_ctrl:0", True),
        ("v_mov_b32_dpp v3, v0 row_shr:1", False),
        ("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v0, 0\nv_mov_b32 v3, v5", True),
        ("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v0, v[4:7]\nv_mov_b32 v3, v5", False),
        ("ds_write_b16 v2, v0\nds_read_u16 v3, v2" + DONE, True),
        ("ds_write_b16 v2, v0\nds_read_b32 v3, v2" + DONE, False),
        ("ds_add_u32 v2, v0\nds_read_b32 v3, v2" + DONE, False),
        ("ds_wrxchg_rtn_b32 v4, v2, v0\nds_read_b32 v3, v2" + DONE, True),
    ],
)
def test_definedness(body, is_defined, rules_of):
    assert rules_of(body + OUT) == ([] if is_defined else ["uninitialized.store"])


@pytest.mark.parametrize(
    ("store", "rules"), [("dword v3, v3", []), ("dwordx4 v3, v[4:7]", ["race.global"])]
)
def test_coherent_store_stands_for_an_atomic_unless_it_is_too_wide(store, rules):
    body = f"""v_mov_b64 v[4:5], 0\nv_mov_b64 v[6:7], 0\nv_mov_b32 v3, 0
        s_cmp_eq_u32 s2, 0\ns_cbranch_scc0 1f
        global_store_{store}, s[4:5] sc0 sc1\ns_endpgm
        1: global_atomic_add v3, v0, s[4:5]"""
    assert [each.rule for each in sanitize(body, 2)] == rules


def test_a_workgroup_does_not_inherit_the_last_ones_values():
    body = "s_cmp_eq_u32 s2, 0\ns_cbranch_scc0 1f\nv_mov_b32 v3, 1\n1:" + OUT
    [finding] = sanitize(body, 2)
    assert "workgroup 1, wave 0, lane 0" in finding.message


def test_race_says_who_and_where_once_with_a_count():
    [race] = sanitize("ds_write_b32 v2, v0\nv_xor_b32 v2, 256, v2\nds_write_b32 v2, v1", 3)[:1]
    assert (race.severity, race.rule, race.line) == ("error", "race.local", 5)
    assert race.message == (
        "'ds_write_b32 v2, v0' writes 0x100 of the workgroup's memory in workgroup 0, wave 1, "
        "lane 0, and no barrier lies between them"
    )
    assert [(x.message, x.location and x.location.line) for x in race.notes] == [
        ("'ds_write_b32 v2, v1' writes it in workgroup 0, wave 0, lane 0", 7),
        ("it happens 384 times", None),
    ]


def test_undefined_value_names_the_register_that_it_came_from():
    [finding] = sanitize("v_add_u32 v4, v9, v0\nv_mul_u32_u24 v3, 3, v4" + OUT)
    assert (finding.line, finding.notes[0].location.line) == (7, 5)
    assert finding.notes[0].message.endswith("reads v9 before anything has written it")


def test_access_beyond_lds_is_an_error_unless_the_launch_allows_it():
    body = "ds_read_b32 v3, v2 offset:4096" + DONE + OUT
    assert [(x.severity, x.rule) for x in sanitize(body)] == [("error", "bounds.local")]
    allowed = sanitize(body, lds_bounds="hardware")
    assert [(x.severity, x.rule) for x in allowed] == [("note", "bounds.dropped")]


def test_a_fault_that_is_no_access_is_still_raised():
    with pytest.raises(isadef.ExecutionError, match="is reached, but is not code"):
        sanitize("s_setpc_b64 s[4:5]")
