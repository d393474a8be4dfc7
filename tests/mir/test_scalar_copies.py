# ruff: noqa: E501 - an instruction of MIR is one line
import pytest

from isadef import mir
from tests.mir.helpers import EXEC, after, llc, module, opcodes
from tests.tools import needs

PASS, SCC = "si-fix-sgpr-copies", "implicit-def $scc"
START = "%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = COPY $sgpr0\n%2:sreg_32 = COPY %0\n"
SIGNED_CHAIN = f"{START}%3:sreg_32 = S_ADD_I32 %1, %2, {SCC}\n%4:sreg_32 = S_ADDC_U32 %1, 0, {SCC}, implicit $scc"
LOAD = f"""
    %0:vreg_128 = COPY $vgpr0_vgpr1_vgpr2_vgpr3
    %1:sgpr_128 = COPY %0
    S_CMP_EQ_U32 $sgpr0, 0, {SCC}
    %2:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %1, 0, 0, 0, 0, {EXEC}
    %3:sreg_32 = S_CSELECT_B32 3, 4, implicit $scc
    S_ENDPGM 0, implicit %2, implicit %3
"""


def moved(work, cpu="gfx900", start=START):
    return after(PASS, f"{start}{work}\nS_ENDPGM 0, implicit %9", cpu)[2:-1]


def test_a_carry_chain_moves_to_vcc_before_gfx9():
    assert opcodes(after(PASS, SIGNED_CHAIN, "gfx600"))[2:] == [
        "V_ADD_CO_U32_e32",
        "COPY",
        "V_MOV_B32_e32",
        "V_ADDC_U32_e32",
    ]


def test_before_gfx9_a_signed_add_gives_its_carry_and_not_its_overflow():
    with pytest.raises(mir.MirError, match="si-fix-sgpr-copies changes what f does"):
        after(PASS, f"{SIGNED_CHAIN}\nS_ENDPGM 0, implicit %4", "gfx600")


def test_from_gfx9_on_the_overflow_is_worked_out():
    lines = after(PASS, f"{SIGNED_CHAIN}\nS_ENDPGM 0, implicit %4")
    assert opcodes(lines)[2:6] == ["V_ADD_U32_e64", *["V_CMP_LT_I32_e64"] * 2, "S_XOR_B64"]
    assert not any("implicit $scc" in line for line in lines)


def test_a_live_vcc_is_left_alone():
    work = f"$vcc = S_MOV_B64 5\n%9:sreg_32 = S_ADD_U32 %1, %2, {SCC}\nS_NOP 0, implicit $vcc"
    assert opcodes(moved(work)) == ["S_MOV_B64", "V_ADD_CO_U32_e64", "S_NOP"]


def test_a_comparison_takes_its_select_along():
    assert moved(f"S_CMP_LT_I32 %2, 5, {SCC}\n%9:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc") == [
        "%4:sreg_64_xexec = V_CMP_LT_I32_e64 %0, 5",
        "%5:vgpr_32 = V_CNDMASK_B32_e64 0, 2, 0, 1, %4",
    ]


def test_an_undefined_scc_stays_undefined():
    lines = after(PASS, f"{START}%3:sreg_32 = S_CSELECT_B32 1, %2, implicit undef $scc")
    assert lines[2] == "%4:sreg_64_xexec = S_CSELECT_B64 -1, 0, implicit undef $scc"


def test_float_arithmetic_moves_with_its_flags():
    lines = moved("%9:sreg_32 = nofpexcept S_FMAC_F32 %2, %1, %1, implicit $mode", "gfx1150")
    assert lines == [
        "%5:vgpr_32 = COPY %1",
        "%4:vgpr_32 = nofpexcept V_FMAC_F32_e64 0, %0, 0, %1, 0, %5, 0, 0, implicit $mode",
    ]


def test_a_long_scalar_chain_reads_one_lane_instead():
    chain = "".join(f"%{n + 1}:sreg_32 = S_MUL_I32 %{n}, 3\n" for n in range(2, 9))
    assert moved(chain)[0] == "%2:sreg_32_xm0 = V_READFIRSTLANE_B32 %0"


def test_a_vector_constant_becomes_a_scalar_one():
    start = f"%0:sreg_32 = COPY $sgpr0\n%1:vgpr_32 = V_MOV_B32_e32 37, {EXEC}\n"
    lines = after(PASS, f"{start}%2:sreg_64 = REG_SEQUENCE %1, %subreg.sub0, %0, %subreg.sub1")
    assert lines[1:] == [
        "%3:sgpr_32 = S_MOV_B32 37",
        "%2:sreg_64 = REG_SEQUENCE %3, %subreg.sub0, %0, %subreg.sub1",
    ]


def test_a_cycle_of_phis_moves_once():
    lines = after(PASS, """
        bb.0:
          %0:vgpr_32 = COPY $vgpr0
        bb.1:
          %1:sreg_32 = PHI %0, %bb.0, %2, %bb.1
          %2:sreg_32 = PHI %0, %bb.0, %1, %bb.1
          S_CBRANCH_SCC1 %bb.1, implicit undef $scc
    """, check=False)  # fmt: skip
    assert [line.partition(":")[2].split(" %")[0] for line in lines[2:4]] == ["vgpr_32 = PHI"] * 2


def test_an_instruction_that_is_not_described_keeps_its_scalar_operand():
    assert opcodes(after(PASS, f"{START}NEW_OP %2"))[2:] == ["V_READFIRSTLANE_B32", "NEW_OP"]


@pytest.mark.parametrize(
    ("offset", "last"),
    [(0, ["GLOBAL_LOAD_DWORD"]), (4, ["REG_SEQUENCE", "GLOBAL_LOAD_DWORD_SADDR"])],
)
def test_a_base_in_vector_registers_becomes_the_address_if_it_can(offset, last):
    lines = after(PASS, f"""
        %0:sreg_64_xexec_xnull = COPY $vgpr0_vgpr1
        %1:vgpr_32 = V_MOV_B32_e32 {offset}, {EXEC}
        $vgpr2 = GLOBAL_LOAD_DWORD_SADDR %0, %1, 0, 0, {EXEC}
    """)  # fmt: skip
    assert opcodes(lines)[-len(last) :] == last


def test_a_descriptor_that_differs_between_lanes_gets_a_loop():
    names = opcodes(after(PASS, LOAD))
    assert names.count("V_READFIRSTLANE_B32") == 4
    assert names[-8:] == [
        "S_AND_SAVEEXEC_B64", "BUFFER_LOAD_DWORD_OFFSET", "S_XOR_B64_term", "SI_WATERFALL_LOOP",
        "S_CMP_LG_U32", "S_MOV_B64", "S_CSELECT_B32", "S_ENDPGM",
    ]  # fmt: skip


@needs("llc")
def test_llc_verifies_that_loop():
    parsed = module(LOAD, header="tracksRegLiveness: false\n")
    parsed.run_passes(PASS)
    assert "SI_WATERFALL_LOOP %bb.1" in llc(str(parsed), "gfx900", "-run-pass=none")


def test_what_cannot_move_is_an_error():
    with pytest.raises(mir.MirError, match="no pattern moves this S_CMOV_B32"):
        after(PASS, f"{START}S_CMP_EQ_U32 %2, 0, {SCC}\n%3:sreg_32 = S_CMOV_B32 %1, implicit $scc")
    with pytest.raises(mir.MirError, match="needs SSA form"):
        after(PASS, f"{START}%2:sreg_32 = S_MOV_B32 0")


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        ("SCRATCH_LOAD_DWORD_SADDR %1", ["SCRATCH_LOAD_DWORD"]),
        ("SCRATCH_LOAD_DWORD_SVS $vgpr1, %1", ["V_ADD_U32_e64", "SCRATCH_LOAD_DWORD"]),
    ],
)
def test_a_scratch_address_may_differ_between_lanes(access, expected):
    body = f"""
        %0:vgpr_32 = COPY $vgpr0
        %1:sreg_32_xexec_hi = COPY %0
        %2:vgpr_32 = {access}, 0, 0, {EXEC}, implicit $flat_scr
        S_ENDPGM 0, implicit %2
    """
    assert opcodes(after("si-fix-sgpr-copies", body, "gfx1100"))[1:-1] == expected


def test_halves_and_whole_registers_meet():
    body = f"""
        %0:vgpr_16 = COPY $vgpr0_lo16
        %1:sreg_32 = COPY %0
        %2:sreg_32 = S_AND_B32 %1, 255, implicit-def dead $scc
        %3:vgpr_16 = V_FLOOR_F16_t16_e64 0, %1, 0, 0, 0, implicit $mode, {EXEC}
        S_ENDPGM 0, implicit %2, implicit %3
    """
    lines = after("si-fix-sgpr-copies", body, "gfx1150")
    assert opcodes(lines)[1:4] == ["IMPLICIT_DEF", "REG_SEQUENCE", "V_AND_B32_e64"]
    assert ".lo16, 0, 0, 0" in lines[4]
