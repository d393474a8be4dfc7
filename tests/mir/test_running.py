import numpy as np
import pytest

import isadef
from isadef import mir
from isadef.mir.checking import checked
from tests.mir.helpers import EXEC, module

STEERS = f"implicit-def $exec, implicit-def $scc, {EXEC}"
LANES = np.arange(64)


def test_lanes_leave_a_loop_with_their_own_values():
    values = module(f"""
        bb.0:
          %0:sreg_64 = S_MOV_B64 0
          %1:vgpr_32 = V_MOV_B32_e32 0, {EXEC}
        bb.1:
          %2:sreg_64 = PHI %0, %bb.0, %6, %bb.1
          %before:vgpr_32 = PHI %1, %bb.0, %4, %bb.1
          %4:vgpr_32 = V_ADD_U32_e32 3, %before, {EXEC}
          %5:sreg_64 = V_CMP_GT_U32_e64 %4, $vgpr0, {EXEC}
          %6:sreg_64 = SI_IF_BREAK %5, %2, implicit-def $scc
          SI_LOOP %6, %bb.1, {STEERS}
        bb.2:
          SI_END_CF %6, {STEERS}
    """).run("f", {"$vgpr0": LANES})
    assert values["%before"].tolist() == (LANES // 3 * 3).tolist()
    assert values["$exec"] == 2**64 - 1


def test_both_arms_of_a_divergent_branch_reach_the_phi():
    values = module(f"""
        bb.0:
          %0:sreg_64 = V_CMP_GT_U32_e64 10, $vgpr0, {EXEC}
          %1:sreg_64 = SI_IF %0, %bb.2, {STEERS}
        bb.1:
          %then:vgpr_32 = V_MOV_B32_e32 1, {EXEC}
        bb.2:
          %flow:vgpr_32 = PHI undef %none:vgpr_32, %bb.0, %then, %bb.1
          %2:sreg_64 = SI_ELSE %1, %bb.4, {STEERS}
        bb.3:
          %else:vgpr_32 = V_MOV_B32_e32 2, {EXEC}
        bb.4:
          %both:vgpr_32 = PHI %flow, %bb.2, %else, %bb.3
    """).run("f", {"$vgpr0": LANES})
    assert values["%both"].tolist() == [1] * 10 + [2] * 54


def test_generic_opcodes_work_at_the_width_of_their_types():
    values = module("""
        %a:_(s32) = COPY $vgpr0
        %short:_(s8) = G_TRUNC %a
        %wide:_(s64) = G_SEXT %short
        %pair:_(<2 x s16>) = G_BITCAST %a
        %sums:_(<2 x s16>) = G_ADD %pair, %pair
    """).run("f", {"$vgpr0": 0x0001_80FE})
    assert (values["%wide"][0], values["%sums"][0]) == (2**64 - 2, 0x0002_01FC)


def test_memory_keeps_what_is_stored_and_modifiers_apply():
    values = module(f"""
        %x:vgpr_32 = V_MUL_F32_e64 1, $vgpr2, 0, 1073741824, 0, 0, implicit $mode, {EXEC}
        GLOBAL_STORE_DWORD $vgpr0_vgpr1, %x, 4, 0, {EXEC}
        %next:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 0, {EXEC}
    """).run("f", {"$vgpr0_vgpr1": 4 * LANES, "$vgpr2": LANES.astype(np.float32)})
    assert values["%next"].view(np.float32).tolist() == [*(-2.0 * LANES[1:]), 0]


@pytest.mark.parametrize(
    ("body", "inputs", "message"),
    [
        ("NEW_OP", {}, "NEW_OP is not described"),
        ("%0:sreg_32 = COPY $vgpr0", {"$vgpr0": LANES}, "differs between lanes"),
        ("S_NOP 0", {"$sgpr0": LANES}, "takes one integer"),
    ],
)
def test_what_cannot_run_says_why(body, inputs, message):
    with pytest.raises(isadef.ExecutionError, match=message):
        module(body).run("f", inputs)


@pytest.mark.parametrize(
    "last",
    [
        "S_ENDPGM 0, implicit %0",
        "$vgpr5 = COPY %0",
        f"GLOBAL_STORE_DWORD $vgpr2_vgpr3, %0, 0, 0, {EXEC}",
    ],
)
def test_the_check_catches_a_pass_that_is_wrong(last):
    def exchange_sources(function):
        first = next(function.instructions())
        first.change([first.operands[at] for at in (0, 2, 1, 3)])

    function = module(f"%0:vgpr_32 = V_SUB_U32_e32 $vgpr0, $vgpr1, {EXEC}\n{last}").functions["f"]
    with pytest.raises(mir.MirError, match="exchange changes what f does"):
        checked(function, "exchange", exchange_sources)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("NEW_OP", "not described"),
        ("S_NOP 0", "nothing to compare"),
        ("S_BRANCH %bb.0", "does not end"),
    ],
)
def test_the_check_says_when_it_shows_nothing(body, why, monkeypatch):
    monkeypatch.setattr("isadef.mir.checking._LEAST_STEPS", 50)
    [note] = module(body).run_passes("machine-scheduler", check=True)
    assert note.severity == "note"
    assert why in note.message
