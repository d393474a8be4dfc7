# ruff: noqa: E501 - an instruction of MIR is one line
import pytest

import isadef
from isadef import mir
from tests.mir.helpers import code, function_text, llc, module
from tests.tools import compile_opencl, needs, run_tool

WRITTEN = """\
--- |
  define void @f() { ret void }
...
---
name:            f
tracksRegLiveness: true
registers:
  - { id: 0, class: sgpr_64, preferred-register: '$vcc', flags: [  ] }
  - { id: 1, class: vgpr, preferred-register: '', flags: [  ] }
liveins:
  - { reg: '$sgpr4_sgpr5', virtual-reg: '%0' }
body:             |
  bb.0 (%ir-block.0, align 4):
    successors: %bb.1(0x30000000), %bb.2(0x50000000)
    liveins: $sgpr4_sgpr5, $vgpr0_vgpr1:0x000000000000000C
  @
    %0:sgpr_64(p4) = COPY $sgpr4_sgpr5
    %1:vgpr(<2 x s16>) = nuw G_ADD undef %x:_, %x:_(<2 x s16>)
    early-clobber %pair:vreg_64, dead renamable $vcc = NEW_OP killed %0.sub1(p4), @g + 4, target-flags(amdgpu-abs32-lo) @"a, b"
    INLINEASM &"; s_nop 0, {x}", 1 /* sideeffect, attdialect */, def %pair, debug-location !3
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
  @
  bb.1.next:
    successors: %bb.2(0x40000000)
  @
    BUNDLE implicit-def $vgpr0 :: (load (s32), addrspace 1) {
      $vgpr0 = GLOBAL_LOAD_DWORD internal $vgpr2_vgpr3, -8, 0, implicit $exec :: (load (s32) from %ir.p, addrspace 1)
    }
  @
  bb.2:
    S_ENDPGM 0
...
""".replace("  @\n", "  \n")

KERNEL = """
kernel void k(global float *x, global long *n, int limit) {
  int at = __builtin_amdgcn_workitem_id_x();
  float table[9];
  bool seen = false;
  for (int i = 0; i < n[at] && i < limit; i++) { table[i % 9] = x[i] / x[at]; seen |= x[i] > 2; }
  if (seen) x[at] = table[at % 9]; else n[at] = n[at] * n[0] >> limit;
}
"""


def test_what_llc_would_write_prints_back_unchanged():
    assert str(mir.parse(WRITTEN, isadef.target("gfx900"))) == WRITTEN


def test_registers_and_blocks_are_numbered_anew_and_successors_are_inferred():
    text = str(
        module(
            "bb.7:\n%9:sreg_32 = S_MOV_B32 1\nS_CBRANCH_SCC0 %bb.2, implicit $scc\nbb.5:\nbb.2:\nKILL %9:sreg_32"
        )
    )
    assert "  bb.0:\n    successors: %bb.2(0x40000000), %bb.1(0x40000000)\n" in text
    assert code(text) == [
        "%0:sreg_32 = S_MOV_B32 1",
        "S_CBRANCH_SCC0 %bb.2, implicit $scc",
        "bb.1:",
        "bb.2:",
        "KILL %0",
    ]


def test_blocks_keep_the_numbers_that_llc_gave_them():
    parsed = module("bb.0:\nS_BRANCH %bb.1\nbb.6:\nbb.1:", header="hasEHContTarget: false\n")
    assert code(parsed) == ["S_BRANCH %bb.1", "bb.6:", "bb.1:"]


def test_the_older_spelling_reads():
    header = "registers:\n  - { id: 3, class: vgpr_32 }\n"
    parsed = module(
        "%3 = V_MOV_B32_e32 0, implicit %exec\nS_NOP 0, implicit def %vcc", header=header
    )
    assert code(parsed) == ["%0:vgpr_32 = V_MOV_B32_e32 0", "S_NOP 0, implicit-def $vcc"]
    assert parsed.verify() == []


def test_a_virtual_register_may_have_the_name_of_a_physical_one():
    assert code(module("%vgpr0:vgpr_32 = COPY $vgpr1\nKILL %vgpr0")) == [
        "%vgpr0:vgpr_32 = COPY $vgpr1",
        "KILL %vgpr0",
    ]


def test_a_description_without_a_dialect_says_so():
    with pytest.raises(isadef.TargetError, match="rv32imc has no MirDialect"):
        mir.parse(function_text("NOP"), isadef.target("rv32imc"))


@needs("llc")
def test_llc_prints_our_text_as_we_do():
    text = function_text(
        "bb.3:\nliveins: $vgpr0\n%5:vgpr_32 = COPY $vgpr0\nbb.1:\nS_ENDPGM 0, implicit %5"
    )
    theirs = llc(text, "gfx900", "-run-pass=none")
    assert (
        str(mir.parse(text, isadef.target("gfx900"))).partition("body:")[2]
        == theirs.partition("body:")[2]
    )


@needs("clang", "llc")
@pytest.mark.parametrize("cpu", ["gfx700", "gfx942", "gfx1100"])
def test_compiled_code_verifies_and_prints_back(cpu, tmp_path):
    ir = compile_opencl(KERNEL, cpu, tmp_path / "k.ll", "-S", "-emit-llvm")
    for stage in "si-fix-sgpr-copies", "machine-scheduler", "post-RA-hazard-rec":
        text = run_tool("llc", f"-mcpu={cpu}", f"-stop-after={stage}", ir, "-o", "-").stdout
        parsed = mir.parse(text, isadef.target(cpu))
        assert [each for each in parsed.verify() if each.severity != "note"] == []
        assert str(parsed) == text


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("%0:sgpr_64 = REG_SEQUENCE $sgpr0, 3, $sgpr1, 11", "%subreg.sub0, $sgpr1, %subreg.sub1"),
        ("%0:sgpr_128 = INSERT_SUBREG $m0, $vcc, 24", "$vcc, %subreg.sub2_sub3"),
        ("%0:vgpr(< 2 x  s32 >) = G_IMPLICIT_DEF", "%0:vgpr(<2 x s32>)"),
        ("%0:areg_512 = V_MFMA_F32_32X32X2F32_e64 $vgpr4, $vgpr5, 0, 0, 0, 0", "early-clobber %0"),
        ("%0:areg_128 = V_MFMA_F32_4X4X1F32_e64 $vgpr4, $vgpr5, 0, 0, 0, 0", "    %0:areg_128"),
    ],
)
def test_other_spellings_print_as_llc_prints_them(written, printed):
    assert printed in str(module(written, "gfx90a"))


def test_lds_opcodes_that_read_m0_stay_usable():
    body = "$vgpr4 = DS_READ_B32 $vgpr5, 8, 0, implicit $m0, implicit $exec"
    assert module(body, "gfx1010").verify() == []
