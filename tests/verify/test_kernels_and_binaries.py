import random

import pytest

import isadef
from tests.tools import compile_opencl, needs
from tests.verify.helpers import kernel, lines, rules, target

WRITE = "v_readfirstlane_b32 s0, v0"
READ = "global_store_dword v1, v2, s[0:1]"
SPLIT = ".amdhsa_accum_offset 4"


@pytest.mark.parametrize(
    ("cpu", "source", "expected"),
    [
        ("gfx900", kernel("v_mov_b32 v7, s15 / s_endpgm"), []),
        ("gfx900", kernel("v_mov_b32 v8, 0 / v_mov_b32 v9, 0 / s_endpgm"), ["kernel.registers"]),
        ("gfx900", kernel("s_mov_b32 s16, 0 / s_endpgm"), ["kernel.registers"]),
        ("gfx1030", kernel("s_mov_b32 s100, 0 / s_endpgm"), []),
        ("gfx90a", kernel("v_accvgpr_write_b32 a3, v3 / s_endpgm", more=SPLIT), []),
        ("gfx90a", kernel("v_mov_b32 v4, 0 / s_endpgm", more=SPLIT), []),
        ("gfx90a", kernel("v_mov_b32 v8, 0 / s_endpgm", more=SPLIT), ["kernel.registers"]),
        (
            "gfx90a",
            kernel("v_accvgpr_write_b32 a4, 0 / s_endpgm", more=SPLIT),
            ["kernel.registers"],
        ),
        ("gfx900", kernel("s_cbranch_scc1 a / s_endpgm / a: s_nop 0"), ["kernel.end"]),
        ("gfx900", kernel("s_endpgm / s_nop 0"), []),
        ("gfx900", kernel("s_trap 2"), []),
        ("gfx1030", kernel("s_nop 0 / s_code_end"), ["kernel.end"]),
        ("gfx900", kernel("s_cbranch_scc1 .Lend / s_endpgm") + ".text\ns_nop 0", ["kernel.end"]),
        (
            "gfx900",
            kernel("s_branch 1 / s_mov_b32 s0, 0x1234 / s_endpgm"),
            ["flow.into-instruction"],
        ),
        ("gfx900", kernel("s_cbranch_scc1 100 / s_endpgm"), ["flow.out-of-code"]),
        ("gfx900", kernel("s_cbranch_scc1 -9 / s_endpgm"), ["flow.out-of-code"]),
        ("gfx900", kernel(".long -1, -1 / s_endpgm"), ["flow.undecodable"]),
        ("gfx900", kernel("s_endpgm / .long -1, 0x7e000500, 0xdc708000, 0x00000201"), []),
        ("gfx900", kernel("s_setpc_b64 s[30:31]", sgprs=32), ["flow.unknown-target"]),
        ("gfx900", kernel(f"{WRITE} / {READ} / s_endpgm"), ["hazard.valu-sgpr-vmem"]),
    ],
)
def test_source_and_binaries_give_the_same_findings(cpu, source, expected, tmp_path):
    gpu = target(cpu)
    assert [each.rule for each in gpu.verify(source)] == expected
    for name in ("k.o", "k.hsaco"):
        gpu.assemble(source).save(tmp_path / name)
        assert [each.rule for each in gpu.verify(isadef.load(tmp_path / name))] == expected


def test_a_function_returns_without_a_note():
    assert rules("gfx900", ".type f,@function / f: s_setpc_b64 s[30:31]") == []
    assert rules("gfx900", ".type f,@function / f: s_setpc_b64 s[4:5]") == ["flow.unknown-target"]
    assert rules("gfx900", "s_swappc_b64 s[30:31], s[4:5]") == ["flow.unknown-target"]


def far_jump(distance):
    return (
        f"s_getpc_b64 s[4:5] / 1: s_add_u32 s4, s4, {distance} / s_addc_u32 s5, s5, 0 / "
        "s_setpc_b64 s[4:5]"
    )


def test_a_long_branch_is_followed_and_a_tail_call_is_no_note():
    load, use = "ds_read_b32 v0, v1", "v_mov_b32 v2, v0"
    assert rules("gfx900", f"{load} / {far_jump('a - 1b')} / a: {use}") == ["wait.lgkmcnt"]
    assert rules("gfx900", f"{far_jump(2)} / {use}") == ["flow.into-instruction"]
    assert rules("gfx900", f".type f,@function / f: {far_jump('g@rel32@lo+4')}") == []


def test_a_syntax_error_hides_only_what_spans_it():
    def found(joined):
        return [each.rule for each in target("gfx900").verify(lines(joined))]

    assert found(f"s_npo 4 / {WRITE} / {READ}") == ["syntax.mnemonic", "hazard.valu-sgpr-vmem"]
    assert found(f"{WRITE} / s_npo 4 / {READ}") == ["syntax.mnemonic"]


def test_source_may_turn_xnack_off():
    clause = "s_load_dword s2, s[0:1], 0 / s_load_dwordx2 s[0:1], s[0:1], 8"
    gpu = isadef.target("gfx900")
    assert gpu.verify(lines(f'.amdgcn_target "amdgcn-amd-amdhsa--gfx900" / {clause}'))
    assert not gpu.verify(lines(f'.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-" / {clause}'))


def test_findings_in_bytes_have_addresses():
    gpu = target("gfx900")
    unsafe = gpu.encode("v_cndmask_b32_e64 v0, 0, 1, exec", verify=False)
    operand, hazard = gpu.verify(unsafe + gpu.encode(WRITE) + gpu.encode(READ))
    assert (operand.rule, operand.address, operand.line) == ("operand.exec-as-mask", 0, None)
    assert (hazard.rule, hazard.address) == ("hazard.valu-sgpr-vmem", 12)
    assert f"{WRITE}, at 0x8" in str(hazard)
    assert READ in str(hazard)


def test_code_that_is_mostly_fill_is_refused():
    with pytest.raises(isadef.Error, match="over 8 MB"):
        target("gfx900").verify(".zero 9000000")


def test_bad_source_is_a_finding():
    found = target("gfx900").verify(lines("v_fma_f32 v0, s0, s1, s2 / v_mvo_b32 v0, 0"))
    assert [(x.line, x.rule) for x in found] == [
        (1, "operand.constant-bus"),
        (2, "syntax.mnemonic"),
    ]
    with pytest.raises(isadef.Error, match="not int"):
        target("gfx900").verify(5)


@pytest.mark.parametrize("cpu", ["gfx600", "gfx942", "gfx1010", "gfx1100/64"])
def test_any_bytes_give_findings_with_places(cpu):
    data = random.Random(cpu).randbytes(4002)
    found = target(cpu).verify(data, unneeded=True)
    assert found
    assert all(0 <= each.address < len(data) and "{" not in each.message for each in found)


OPENCL = """
__attribute__((noinline)) float ratio(global float *x, int at) { return x[at] / x[at + 1]; }
kernel void k(global float *x, global long *y, int n) {
  local float shared[64];
  int me = __builtin_amdgcn_workitem_id_x();
  shared[me] = ratio(x, me);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  for (int i = 0; i < n; i++)
    if (shared[i] > x[me]) y[me] = y[i] / (y[me] >> me);
}
"""


@needs("clang")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("cpu", ["gfx700", "gfx90a", "gfx942", "gfx1010", "gfx1100"])
def test_clang_is_clean_and_needs_its_waits(cpu, level, tmp_path):
    gpu = isadef.target(cpu)
    source = compile_opencl(OPENCL, cpu, tmp_path / "k.s", level, "-S").read_text()
    assert gpu.verify(source) == []
    lines = source.splitlines()
    waitless = "\n".join(x for x in lines if not x.startswith(("\ts_waitcnt ", "\ts_waitcnt_vs")))
    assert any(each.rule.startswith("wait.") for each in gpu.verify(waitless))
    stripped = "\n".join(x for x in lines if not x.startswith(("\ts_wait", "\ts_nop")))
    assert gpu.verify(gpu.fix(stripped)) == []
