"""HIP and OpenCL from clang, linked with ROCm's device library, of which Triton carries a copy."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import isadef
from tests.tools import compile_opencl, needs, run_tool

pytestmark = needs("clang", "ld.lld")

HIP = r"""
#define DEVICE extern "C" __attribute__((device))
DEVICE int printf(const char *, ...);
DEVICE long __ockl_fprintf_stderr_begin();
DEVICE long __ockl_fprintf_append_string_n(long, const char *, long, int);

namespace demo {
struct Span { int *data; int size; };
template <int N> __attribute__((global)) void show(Span span, const char *name) {
    int i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    if (i >= span.size) return;
    if (span.data[i] < 0) {  // as HIP's assert does
        __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), "negative\n", 10, 1);
        __builtin_trap();
    }
    printf("%s[%d] = %5.2f, in a line that is too long for a single packet of a hostcall\n",
           name, i, span.data[i] / double(N));
}
template __attribute__((global)) void show<4>(Span, const char *);
}
"""
OPENCL = r"""
kernel void k(global float *x, char small, short4 vector) {
    uint i = __builtin_amdgcn_workitem_id_x();
    printf("%u: %g %c %s|%s|%v4hd %.1v3hlf\n", i, x[i], small, "hello", "", vector, (float3)x[i]);
}
"""


def library_flags(cpu, folder):
    """The library reads what it must know of the processor from constants."""
    if not (triton := find_spec("triton")):
        pytest.skip("needs Triton")
    is_wave64 = cpu == "gfx942"
    constants = {
        "ISA_version": f"i32 {9402 if is_wave64 else 11000}",
        "ABI_version": "i32 600",
        "wavefrontsize64": f"i8 {int(is_wave64)}",
    }
    lines = [f"@__oclc_{x} = linkonce_odr addrspace(4) constant {y}" for x, y in constants.items()]
    target = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", "-c", "-emit-llvm", "-x", "ir", "-"]
    run_tool("clang", *target, "-o", folder / "oclc.bc", stdin="\n".join(lines))
    files = [Path(triton.origin).parent / "backends/amd/lib/ockl.bc", folder / "oclc.bc"]
    return [x for each in files for x in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", each)]


@pytest.mark.parametrize(
    ("cpu", "kind", "options"),
    [
        ("gfx942", "hostcall", {"threads": 2}),
        ("gfx1100", "hostcall", {"backend": "numpy"}),
        ("gfx1100", "buffered", {}),
    ],
)
def test_hip(cpu, kind, options, tmp_path, capsys):
    flags = [
        "-x",
        "hip",
        "--offload-device-only",
        f"--offload-arch={cpu}",
        "-nogpulib",
        "-nogpuinc",
    ]
    flags += ["-O2", f"-mprintf-kind={kind}", *library_flags(cpu, tmp_path)]
    flags += ["--no-gpu-bundle-output"]
    (tmp_path / "k.hip").write_text(HIP)
    run_tool("clang", *flags, tmp_path / "k.hip", "-o", tmp_path / "k.co")
    program, data = isadef.load(tmp_path / "k.co"), np.arange(100, dtype=np.int32)
    span = np.array((program.map(data), 100), np.dtype("u8,i4", align=True))

    program.launch("demo::show<4>", 128, 64, [span, b"data\0"], **options)
    ending = "in a line that is too long for a single packet of a hostcall"
    expected = [f"data[{n}] = {n / 4:5.2f}, {ending}" for n in range(100)]
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(expected)

    data[1] = -1
    with pytest.raises(isadef.ExecutionError, match="the kernel reported: negative"):
        program.launch("show", 2, 2, [span, b"data\0"], **options)
    assert capsys.readouterr().err == "negative\n"


def test_opencl(tmp_path, capsys):
    # `printf` becomes a call of the library only as the kernel is optimised.
    flags = [*library_flags("gfx942", tmp_path), "-Xclang", "-mlink-builtin-bitcode-postopt"]
    program = isadef.load(compile_opencl(OPENCL, "gfx942", tmp_path / "k.hsaco", *flags))
    program.launch("k", 2, 2, [np.float32([0.5, 2]), ord("c"), [1, -2, 3, 4]])
    assert sorted(capsys.readouterr().out.splitlines()) == [
        "0: 0.5 c hello||1,-2,3,4 0.5,0.5,0.5",
        "1: 2 c hello||1,-2,3,4 2.0,2.0,2.0",
    ]
