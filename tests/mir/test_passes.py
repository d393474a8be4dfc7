# ruff: noqa: E501 - an instruction of MIR is one line
"""The smaller passes, and the builder of selects."""

import numpy as np
import pytest

from isadef import mir
from tests.mir.helpers import EXEC, after, code, module, opcodes

SHRINK, HAZARDS, STEERS = (
    "si-shrink-instructions",
    "post-RA-hazard-rec",
    f"implicit-def $exec, implicit-def $scc, {EXEC}",
)


@pytest.mark.parametrize(
    ("cpu", "long", "short"),
    [
        ("gfx900", "$vgpr0 = V_SUB_U32_e64 $vgpr1, $sgpr0, 0", "$vgpr0 = V_SUBREV_U32_e32 $sgpr0, $vgpr1"),
        ("gfx900", "$vgpr0 = V_SUB_U32_e64 $sgpr1, $vgpr2, 1", "$vgpr0 = V_SUBREV_U32_e64 $vgpr2, $sgpr1, 1"),
        ("gfx900", "$vgpr0 = V_LSHLREV_B32_e64 $vgpr1, 3", None),
        ("gfx600", "$vgpr0 = V_LSHLREV_B32_e64 $vgpr1, 3", "$vgpr0 = V_LSHL_B32_e32 3, $vgpr1"),
        ("gfx900", "$vcc = V_CMP_LT_I32_e64 $vgpr0, 4", "V_CMP_GT_I32_e32 4, $vgpr0, implicit-def $vcc"),
        ("gfx900", "$sgpr0_sgpr1 = V_CMP_LT_I32_e64 4, $vgpr0", None),
        ("gfx900", "$vgpr0, dead $vcc = V_SUBB_U32_e64 $vgpr0, 0, killed $vcc, 0",
         "$vgpr0 = V_SUBBREV_U32_e32 0, $vgpr0, implicit-def dead $vcc, implicit killed $vcc"),
        ("gfx900", "$vgpr0, $vcc = V_ADDC_U32_e64 0, $vgpr0, $sgpr0_sgpr1, 0", None),
        ("gfx900", "$vgpr0 = V_MOV_B32_e32 -2147483648", "$vgpr0 = V_BFREV_B32_e32 1"),
        ("gfx900", "$sgpr0 = S_MOV_B32 -1000", "$sgpr0 = S_MOVK_I32 -1000"),
        ("gfx900", "$sgpr0 = S_OR_B32 $sgpr0, 1024, implicit-def dead $scc", "$sgpr0 = S_BITSET1_B32 10, $sgpr0"),
        ("gfx900", "$sgpr0 = S_OR_B32 $sgpr0, 1024, implicit-def $scc", None),
        ("gfx1010", "$vgpr0 = V_FMA_F32_e64 0, $vgpr1, 0, $vgpr2, 0, 1092616192, 0, 0, implicit $mode",
         "$vgpr0 = V_FMAAK_F32 $vgpr1, $vgpr2, 1092616192, implicit $mode"),
        ("gfx1010", "$vgpr0 = V_FMA_F32_e64 0, 1092616192, 0, $vgpr2, 0, $vgpr1, 0, 0, implicit $mode",
         "$vgpr0 = V_FMAMK_F32 $vgpr2, 1092616192, $vgpr1, implicit $mode"),
    ],
)  # fmt: skip
def test_shrinking(cpu, long, short):
    assert after(SHRINK, f"{long}, {EXEC}" if " V_" in long else long, cpu) == [short or long]


def test_a_virtual_carry_only_gets_a_hint():
    parsed = module(f"%0:vgpr_32, %1:sreg_64_xexec = V_ADD_CO_U32_e64 0, $vgpr0, 0, {EXEC}")
    parsed.run_passes(SHRINK)
    assert opcodes(code(parsed)) == ["V_ADD_CO_U32_e64"]
    assert "{ id: 1, class: sreg_64_xexec, preferred-register: '$vcc'," in str(parsed)


def test_a_constant_is_folded_into_the_short_form():
    body = f"%0:sreg_32 = S_MOV_B32 1000\n%1:vgpr_32 = V_AND_B32_e64 $vgpr0, %0, {EXEC}"
    assert after(SHRINK, body) == ["%1:vgpr_32 = V_AND_B32_e32 1000, $vgpr0"]


def test_three_moves_become_a_swap():
    lines = after(SHRINK, "$vgpr2 = COPY $vgpr0\n$vgpr0 = COPY $vgpr1\n$vgpr1 = COPY $vgpr2")
    assert lines == ["$vgpr2 = COPY $vgpr0", "$vgpr0, $vgpr1 = V_SWAP_B32 $vgpr1, $vgpr0"]


def test_a_wide_select_never_has_exec_as_its_condition():
    body = f"%0:vreg_64 = COPY $vgpr0_vgpr1\n%1:vreg_64 = V_CNDMASK_B64_PSEUDO %0, -1, $exec, {EXEC}\nS_ENDPGM 0, implicit %1"
    assert after("finalize-isel", body)[3:6] == [
        "%4:sreg_64_xexec = COPY $exec",
        "%5:vgpr_32 = V_CNDMASK_B32_e64 0, %2, 0, -1, %4",
        "%6:vgpr_32 = V_CNDMASK_B32_e64 0, %3, 0, -1, %4",
    ]


@pytest.mark.parametrize("cpu", ["gfx600", "gfx900"])
def test_scalar_carries_in_masks_are_expanded(cpu):
    lines = after("finalize-isel", """
        %0:sreg_32, %1:sreg_64_xexec = S_UADDO_PSEUDO $sgpr0, $sgpr1, implicit-def $scc
        %2:sreg_32, %3:sreg_64_xexec = S_ADD_CO_PSEUDO $sgpr2, $sgpr3, %1, implicit-def $scc
        S_ENDPGM 0, implicit %0, implicit %2, implicit %3
    """, cpu)  # fmt: skip
    assert opcodes(lines)[-3:-1] == ["S_ADDC_U32", "S_CSELECT_B64"]


def test_a_pseudo_without_an_expansion_is_an_error():
    with pytest.raises(mir.MirError, match="does not implement SI_INDIRECT_SRC_V4"):
        after("finalize-isel", "%0:vgpr_32 = SI_INDIRECT_SRC_V4 undef %1:vreg_128, 0, 0")


def test_a_boolean_from_exec_goes_through_a_class_without_it():
    body = "%0:sreg_64 = COPY $exec\n%1:vreg_1 = COPY %0\n%2:vgpr_32 = COPY %1\nS_ENDPGM 0, implicit %2"
    assert after("si-i1-copies", body)[1:3] == [
        "%1:sreg_64_xexec = COPY %0",
        "%2:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, -1, %1",
    ]


def test_a_merge_of_masks_keeps_a_live_scc():
    lines = after("si-i1-copies", f"""
        bb.0:
          %0:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1, {EXEC}
          %1:vreg_1 = COPY %0
          %2:sreg_64 = SI_IF %0, %bb.2, {STEERS}
        bb.1:
          S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
          %3:sreg_64 = V_CMP_LT_U32_e64 $vgpr2, $vgpr1, {EXEC}
          %4:vreg_1 = COPY %3
          S_CBRANCH_SCC1 %bb.2, implicit $scc
        bb.2:
          %5:vreg_1 = PHI %1, %bb.0, %4, %bb.1
          SI_END_CF %2, {STEERS}
          %6:vgpr_32 = COPY %5
          S_ENDPGM 0, implicit %6
    """)  # fmt: skip
    assert opcodes(lines)[4:10] == [
        "S_CSELECT_B32",
        "S_ANDN2_B64",
        "S_AND_B64",
        "S_OR_B64",
        "S_CMP_LG_U32",
        "S_CBRANCH_SCC1",
    ]


@pytest.mark.parametrize(
    ("between", "order"),
    [
        ("S_NOP 0", ["S_NOP", "V_CMP_EQ_U32_e64", "V_CNDMASK_B32_e64"]),
        ("NEW_OP", ["V_CMP_EQ_U32_e64", "NEW_OP", "V_CNDMASK_B32_e64"]),
        ("$exec = S_MOV_B64 1", ["V_CMP_EQ_U32_e64", "S_MOV_B64", "V_CNDMASK_B32_e64"]),
        ("$vgpr0 = COPY $vgpr1", ["V_CMP_EQ_U32_e64", "COPY", "V_CNDMASK_B32_e64"]),
        ("$vgpr1 = COPY $vgpr2", ["COPY", "V_CMP_EQ_U32_e64", "V_CNDMASK_B32_e64"]),
    ],
)
def test_a_condition_joins_its_use_where_nothing_forbids_it(between, order):
    body = f"$vcc = V_CMP_EQ_U32_e64 0, $vgpr0, {EXEC}\n{between}\n$vgpr3 = V_CNDMASK_B32_e64 0, 0, 0, $vgpr0, $vcc, {EXEC}"
    assert opcodes(after("machine-scheduler", body)) == order


def test_nops_cover_a_hazard_across_blocks_and_what_is_no_code_takes_no_time():
    body = f"bb.0:\n$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, {EXEC}\nKILL $sgpr1\nbb.1:\n$sgpr1 = V_READLANE_B32 $vgpr0, $sgpr0"
    assert after(HAZARDS, body)[2:4] == ["bb.1:", "S_NOP 3"]


@pytest.mark.parametrize(("register", "wait"), [("$vgpr0", 1), ("$vgpr5", 15)])
def test_a_parameter_load_waits_no_more_than_it_must(register, wait):
    body = f"""
        $vgpr1 = V_MOV_B32_e32 {register}, {EXEC}
        $vgpr2 = V_MOV_B32_e32 0, {EXEC}
        $vgpr0 = LDS_PARAM_LOAD 0, 0, 0, implicit $m0, {EXEC}
    """
    assert (
        after(HAZARDS, body, "gfx1100")[-1] == f"$vgpr0 = LDS_PARAM_LOAD 0, 0, {wait}, implicit $m0"
    )


def test_a_shift_amount_at_the_end_of_a_block_of_registers_is_swapped():
    shift = f"$vgpr6_vgpr7 = V_LSHRREV_B64_e64 $vgpr7, $vgpr6_vgpr7, {EXEC}"
    assert after(HAZARDS, f"BUNDLE {{\n{shift}\n}}", "gfx90a") == [
        "BUNDLE {",
        "S_WAITCNT 0",
        "$vgpr0, $vgpr6 = V_SWAP_B32 undef $vgpr6, undef $vgpr0",
        "$vgpr1, $vgpr7 = V_SWAP_B32 undef $vgpr7, undef $vgpr1",
        "$vgpr0_vgpr1 = V_LSHRREV_B64_e64 undef $vgpr1, undef $vgpr0_vgpr1",
        "}",
        "$vgpr6, $vgpr0 = V_SWAP_B32 $vgpr0, $vgpr6",
        "$vgpr7, $vgpr1 = V_SWAP_B32 $vgpr1, $vgpr7",
    ]
    assert len(after(HAZARDS, f"$vgpr8 = IMPLICIT_DEF\n{shift}", "gfx90a")) == 2


@pytest.mark.parametrize(("cpu", "lanes"), [("gfx900", 64), ("gfx1030", 32)])
@pytest.mark.parametrize(
    ("condition", "first_lanes"),
    [("exec", [5, 5]), ("VCCNZ", [5, 7]), ("VCCZ", [7, 5]), ("SCC_TRUE", [7, 7]), ("SCC_FALSE", [5, 5]),
     ("EXECNZ", [5, 5]), ("EXECZ", [7, 7])],
)  # fmt: skip
def test_a_select_is_built_on_each_condition(cpu, lanes, condition, first_lanes):
    parsed = module("S_ENDPGM 0", cpu)
    [end] = parsed.functions["f"].instructions()
    condition = {"exec": "$exec" if lanes == 64 else "$exec_lo"}.get(condition, condition)
    result = mir.insert_vector_select(end, condition, "$vgpr0", 7)
    assert parsed.verify() == []
    values = parsed.run("f", {"$vgpr0": np.full(lanes, 5), "$vcc": 1})
    assert values[result][:2].tolist() == first_lanes


def test_a_select_that_cannot_be_built_leaves_the_function_as_it_was():
    parsed = module("S_ENDPGM 0")
    [end] = parsed.functions["f"].instructions()
    with pytest.raises(mir.MirError, match="VCCNZ, VCCZ, SCC_TRUE"):
        mir.insert_vector_select(end, "always", 1, 0)
    with pytest.raises(mir.MirError, match="constant bus"):
        mir.insert_vector_select(end, "VCCZ", "$sgpr0", 0)
    assert code(parsed) == ["S_ENDPGM 0"]
