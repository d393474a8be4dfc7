import pytest

import isadef
from tests.verify.helpers import fixed, lines, rules, target

WRITE = "v_readfirstlane_b32 s0, v0"
READ = "global_store_dword v1, v2, s[0:1]"
LOAD = "global_load_dword v2, v[4:5], off"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{WRITE} / {READ} / {READ}", f"{WRITE} / s_nop 4 / {READ} / {READ}"),
        (f"N = 1 / {WRITE} / s_nop N / {READ}", f"N = 1 / {WRITE} / s_nop N / s_nop 2 / {READ}"),
        (f"{WRITE} / s_nop 1 ; why / {READ}", f"{WRITE} / s_nop 4 ; why / {READ}"),
        (
            f"{LOAD} / {WRITE} / {READ}",
            f"{LOAD} / {WRITE} / s_waitcnt vmcnt(0) / s_nop 3 / {READ}",
        ),
        (
            f"{LOAD} / s_waitcnt lgkmcnt(2) / {READ}",
            f"{LOAD} / s_waitcnt vmcnt(0) lgkmcnt(2) / {READ}",
        ),
        (
            f"{WRITE} / s_cbranch_scc1 a / s_nop 0 / a: {READ}",
            f"{WRITE} / s_cbranch_scc1 a / s_nop 0 / a: s_nop 3 /    {READ}",
        ),
        (
            f".macro put / {READ} / .endm / {WRITE} /   put",
            f".macro put / {READ} / .endm / {WRITE} /   s_nop 4 /   put",
        ),
    ],
)
def test_repairs(source, expected):
    assert fixed("gfx900", source) == expected
    assert fixed("gfx900", expected) == expected


def test_a_long_distance_takes_several_nops():
    mfma = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]"
    read = "v_accvgpr_read_b32 v4, a0"
    assert fixed("gfx90a", f"{mfma} / {read}") == f"{mfma} / s_nop 15 / s_nop 2 / {read}"


def test_layout_comments_and_line_ends_stay():
    source = f"\ufeff// é\r\n\t{WRITE}   ; one\r\n\r\n\t{READ}  /* two\r\n */"
    expected = source.replace("\tglobal", "\ts_nop 4\r\n\tglobal")
    assert target("gfx900").fix(source) == expected


def test_lines_after_an_instruction_stay_out_of_its_comment():
    source = "v_lshrrev_b64 v[2:3], v7, v[2:3] /* a\nb */\n"
    mended = target("gfx90a").fix(source)
    assert mended.endswith("v_swap_b32 v7, v0 /* a\nb */\n")


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (f"s_cbranch_scc1 3 / {WRITE} / {READ} / s_endpgm", "a jump by a number"),
        (
            f".macro m / s_mov_b32 s9, 0 / {READ} / .endm / {WRITE} / m / s_getpc_b64 s[4:5] / m",
            "its own address",
        ),
        (f"{WRITE} / s_getpc_b64 s[4:5] / {READ}", "its own address"),
    ],
)
def test_what_cannot_be_mended_says_what_to_do(source, why):
    with pytest.warns(UserWarning, match=why) as caught:
        assert fixed("gfx900", source) == source
    assert "put `s_nop" in str(caught[0].message)


def test_source_that_does_not_assemble_is_refused():
    with pytest.raises(isadef.AssemblyError, match="unknown instruction 'v_mvo_b32'"):
        target("gfx900").fix("v_mvo_b32 v0, 0")
    with pytest.raises(isadef.Error, match="only source text"):
        target("gfx900").fix(b"\0\0\0\0")


@pytest.mark.parametrize(
    ("comment", "is_allowed"),
    [
        ("; isadef: allow hazard.valu-sgpr-vmem", True),
        ("// isadef: allow(wait.vmcnt, hazard.valu-sgpr-vmem) since s0 is stale anyway", True),
        ("; isadef: allow hazard", True),
        ("; isadef: allow hazard.vgpr-dpp", False),
    ],
)
def test_a_comment_allows_a_rule(comment, is_allowed):
    source = f"{WRITE} / {READ} {comment}"
    assert (rules("gfx900", source) == []) == is_allowed
    assert (fixed("gfx900", source) == source) == is_allowed


def test_a_comment_allows_an_operand_rule_or_a_rule_in_a_macro():
    unsafe = "v_cndmask_b32_e64 v0, 0, 1, exec"
    gpu = target("gfx900")
    assert [each.rule for each in gpu.verify(unsafe)] == ["operand.exec-as-mask"]
    assert gpu.verify(f"{unsafe} ; isadef: allow operand.exec-as-mask") == []
    macro = f".macro both / {WRITE} / {READ} / .endm / both ; isadef: allow hazard"
    assert gpu.verify(lines(macro)) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f".rept 2 / {WRITE} / {READ} / .endr", f".rept 2 / {WRITE} / s_nop 4 / {READ} / .endr"),
        (
            r".macro copy r / global_load_dword \r, v[2:3], off / l\@: v_mov_b32 v9, \r ; \r / "
            ".endm / copy v0 / copy v10",
            r".macro copy r / global_load_dword \r, v[2:3], off / l\@: s_waitcnt vmcnt(0) / "
            r"     v_mov_b32 v9, \r ; \r / .endm / copy v0 / copy v10",
        ),
        (
            f".macro m / s_mov_b32 s9, 0 / {READ} / .endm / {WRITE} / s_nop 1 / m / {WRITE} / m",
            f".macro m / s_mov_b32 s9, 0 / s_nop 3 / {READ} / .endm / {WRITE} / s_nop 1 / m / "
            f"{WRITE} / m",
        ),
    ],
)
def test_a_line_that_is_used_many_times_is_mended_for_its_neediest_use(source, expected):
    assert fixed("gfx900", source) == expected


def test_a_repair_that_names_an_operand_is_not_made_for_uses_that_differ():
    source = (
        r".macro shift n / s_nop 0 / v_lshrrev_b64 v[2:3], \n, v[2:3] / .endm / shift v7 / shift v4"
    )
    with pytest.warns(UserWarning, match="differs from one use"):
        assert fixed("gfx90a", source) == source
