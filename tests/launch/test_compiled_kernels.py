import numpy as np
import pytest

import isadef
from isadef.cli.main import main
from tests.tools import compile_opencl, needs

pytestmark = needs("clang", "ld.lld")

PROCESSORS = [f"gfx{n}" for n in (600, 700, 803, 900, "90a", 942, 1010, 1030, 1100, 1150)]
SOURCE = """
typedef struct { int a; char b; } Pair;
constant int table[4] = {2, 3, 5, 7};
__attribute__((noinline)) int halved(int n) {
#if defined(__GFX6__) || defined(__GFX7__)  // where a dynamic alloca crashes clang 22
    volatile int on_stack[4];
#else
    volatile private int *on_stack = __builtin_alloca(4 * n + 4);
#endif
    on_stack[n] = n + 1;
    return on_stack[n] / 2;
}

kernel void k(global int *out, local int *shared, Pair pair, int2 vector, char small) {
    uint lane = __builtin_amdgcn_workitem_id_x(), size = __builtin_amdgcn_workgroup_size_x();
    shared[lane] = lane;
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    out[__builtin_amdgcn_workgroup_id_x() * size + lane] = shared[size - 1 - lane]
        + table[lane & 3] + halved(lane & 3) + pair.a * pair.b + vector.y + small;
}
"""


def check(program):
    out, lane = np.zeros(200, np.int32), np.arange(200) % 100
    pair = np.array((100, 3), np.dtype("i4,i1", align=True))
    program.launch("k", 200, 100, [out, 400, pair, [0, 1000], -5])
    assert (out == 99 - lane + np.array([2, 4, 6, 9])[lane & 3] + 1295).all()


@pytest.mark.parametrize("cpu", PROCESSORS)
def test_every_processor(cpu, tmp_path):
    check(isadef.load(compile_opencl(SOURCE, cpu, tmp_path / "k.hsaco")))


@pytest.mark.parametrize(
    ("cpu", "flags"),
    [
        ("gfx803", "-O0 -mcode-object-version=4"),
        ("gfx900", "-c -mcode-object-version=5"),
        ("gfx942", "-mllvm -amdgpu-kernarg-preload-count=8"),
        ("gfx1100", "-mwavefrontsize64"),
        ("gfx10-3-generic", "-mcode-object-version=6"),
    ],
)
def test_other_builds(cpu, flags, tmp_path):
    check(isadef.load(compile_opencl(SOURCE, cpu, tmp_path / "k.out", *flags.split())))


@pytest.mark.parametrize("flags", [[], ["-c"]])
def test_disassembled_source_still_launches(flags, tmp_path):
    built, text = compile_opencl(SOURCE, "gfx900", tmp_path / "k.out", *flags), tmp_path / "k.s"
    assert main(["disasm", "--source", str(built), "-o", str(text)]) == 0
    program = isadef.target("gfx900").assemble(text.read_text())
    assert program.code == isadef.load(built).code
    check(program)
