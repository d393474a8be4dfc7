"""post-RA-hazard-rec on what is not a plain described instruction."""

# ruff: noqa: E501

import pytest

import isadef
from isadef import mir
from tests.mir.helpers import EXEC, code, function_text, llc, module, opcodes
from tests.tools import needs

PASS = "post-RA-hazard-rec"
QUAD, RESOURCE = "$vgpr0_vgpr1_vgpr2_vgpr3", "$sgpr8_sgpr9_sgpr10_sgpr11"
IMAGE = "$sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15, $sgpr4_sgpr5_sgpr6_sgpr7"
EXPORT = f"EXP_DONE 1, $vgpr3, $vgpr2, $vgpr1, $vgpr0, 0, 0, 15, {EXEC}"

# A processor, the code, and what the pass puts before its last instruction.
CASES = {
    "exact store": ("gfx900", f"""
        $sgpr8 = V_READFIRSTLANE_B32 $vgpr9, {EXEC}
        BUFFER_STORE_DWORDX4_OFFSET_exact {QUAD}, {RESOURCE}, 0, 0, 0, 0, {EXEC}
    """, "S_NOP 4"),
    "byte select": ("gfx942", f"""
        $vgpr4 = V_CVT_SR_BF8_F32_e64 0, $vgpr5, 0, $vgpr6, 4, $vgpr4, 0, implicit $mode, {EXEC}
        $vgpr7 = V_MOV_B32_e32 $vgpr4, {EXEC}
    """, "S_NOP 0"),
    "scattered image": ("gfx1010", f"""
        $vgpr20 = IMAGE_SAMPLE_D_V1_V6_nsa_gfx10 $vgpr0, $vgpr2, $vgpr4, $vgpr6, $vgpr8, $vgpr10, {IMAGE}, 1, 1, 0, 0, 0, 0, 0, 0, 0, {EXEC} :: (load (s32))
        $vgpr30 = BUFFER_LOAD_DWORD_OFFSET {RESOURCE}, 0, 4, 0, 0, {EXEC}
    """, "S_NOP 0"),
    "empty inline assembly": ("gfx900", f"""
        $m0 = S_MOV_B32 3
        INLINEASM &"", 1
        S_SENDMSG 1, {EXEC}, implicit $m0
    """, "S_NOP 0"),
    "scheduling hint": ("gfx900", f"""
        $m0 = S_MOV_B32 3
        IGLP_OPT 0
        S_SENDMSG 1, {EXEC}, implicit $m0
    """, "S_NOP 0"),
    "virtual registers": ("gfx900", f"""
        %0:sgpr_32 = V_READFIRSTLANE_B32 $vgpr0, {EXEC}
        %1:sgpr_32 = V_READLANE_B32 $vgpr0, undef %2:sgpr_32
        %3:sgpr_32 = V_READLANE_B32 $vgpr0, %0
    """, "S_NOP 2"),
}  # fmt: skip


def mended(body, cpu, features=""):
    parsed = module(body, cpu, features=features)
    assert parsed.run_passes(PASS) == []
    return code(parsed)


@pytest.mark.parametrize(("cpu", "body", "repair"), CASES.values(), ids=CASES)
def test_hazards_are_found(cpu, body, repair):
    lines = mended(body, cpu)
    assert (lines[-2], len(lines)) == (repair, len(body.strip().splitlines()) + 1)


@needs("llc")
@pytest.mark.parametrize(("cpu", "body", "repair"), CASES.values(), ids=CASES)
def test_llc_finds_them_too(cpu, body, repair):
    assert code(llc(function_text(body), cpu, f"-run-pass={PASS}"))[-2] == repair


def test_a_function_without_code():
    assert mended("$vgpr7 = IMPLICIT_DEF", "gfx900") == ["$vgpr7 = IMPLICIT_DEF"]


@pytest.mark.parametrize(
    "line", ['INLINEASM &"s_nop 0", 1', "SI_INIT_EXEC -1", "$vgpr0 = COPY $m0"]
)
def test_what_cannot_be_judged_gets_one_warning(line):
    [warning] = module(f"{line}\n{line}").run_passes(PASS)
    assert (warning.severity, warning.rule) == ("warning", "mir.not-checked")
    assert opcodes([line])[0] in warning.message


def test_a_repair_in_a_bundle_moves_the_symbols_after_it():
    body = f"""
        $vgpr3 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr6_sgpr7, {EXEC}
        BUNDLE implicit-def $sgpr6_sgpr7 {{
          $sgpr6_sgpr7 = S_GETPC_B64
          $sgpr6 = S_ADD_U32 $sgpr6, target-flags(amdgpu-rel32-lo) @t - 4, implicit-def $scc
          $sgpr7 = S_ADDC_U32 $sgpr7, target-flags(amdgpu-rel32-hi) @t + 4, implicit-def $scc, implicit $scc
        }}
    """
    text = "\n".join(mended(body, "gfx1100", "+wavefrontsize64"))
    assert "S_GETPC_B64\nS_WAITCNT_DEPCTR" in text
    assert ("lo) @t," in text, "hi) @t + 8," in text) == (True, True)


@pytest.mark.parametrize(
    ("convention", "body", "expected"),
    [
        ("amdgpu_ps", f"{EXPORT}\nS_ENDPGM 0", "2 E 0 N N END"),
        ("amdgpu_ps", f"{EXPORT}\n{EXPORT}\nS_SETPRIO 1\nS_ENDPGM 0", "2 E E 0 W N N 2 3 END"),
        ("amdgpu_gfx", f"{EXPORT}\nS_ENDPGM 0", "E 0 N N END"),
        ("amdgpu_kernel", "S_SETPRIO 0\nS_ENDPGM 0", "0 END"),
    ],
)
def test_export_priorities(convention, body, expected):
    text = f"--- |\n  define {convention} void @f() {{ ret void }}\n...\n{function_text(body)}"
    parsed = mir.parse(text, isadef.target("gfx1150"))
    parsed.run_passes(PASS, PASS)
    short = {"EXP_DONE": "E", "S_NOP": "N", "S_WAITCNT_EXPCNT": "W", "S_ENDPGM": "END"}
    assert " ".join(short.get(x.split()[0], x[-1]) for x in code(parsed)) == expected
