"""A kernel's occupancy, and what limits it."""

import random
import re

import pytest

import isadef
from tests.tools import needs, run_tool

PROCESSORS = [name for name in isadef.processors() if name.startswith("gfx")]
MODES = [
    ("gfx1010", "+wavefrontsize64"),
    ("gfx1030", "+cumode"),
    ("gfx1100", "+wavefrontsize64"),
    ("gfx1102", "+wavefrontsize64,+cumode"),
]


def kernel(cpu, vgprs=4, sgprs=8, lds=0, more=""):
    source = f"""
        k: s_endpgm
        .rodata
        .amdhsa_kernel k
          .amdhsa_next_free_vgpr {vgprs}
          .amdhsa_next_free_sgpr {sgprs}
          .amdhsa_group_segment_fixed_size {lds}
          {more}
        .end_amdhsa_kernel"""
    return isadef.target(cpu).assemble(source).kernels["k"]


@pytest.mark.parametrize(
    ("cpu", "usage", "waves", "limit"),
    [
        ("gfx600", {"sgprs": 66}, 7, "72 SGPRs"),
        ("gfx900", {}, 10, ""),
        ("gfx900", {"vgprs": 65}, 3, "68 VGPRs"),
        ("gfx900", {"sgprs": 90}, 8, "96 SGPRs"),
        ("gfx900", {"lds": 40000}, 4, "40000 bytes of LDS"),
        ("gfx942", {"vgprs": 130, "more": ".amdhsa_accum_offset 4"}, 3, "136 VGPRs"),
        ("gfx950", {"lds": 80000, "more": ".amdhsa_accum_offset 4"}, 8, ""),
        ("gfx1010", {}, 20, ""),
        ("gfx1030", {"vgprs": 97}, 9, "112 VGPRs"),
        ("gfx1100", {"vgprs": 97}, 12, "120 VGPRs"),
    ],
)
def test_what_limits_it(cpu, usage, waves, limit):
    found = kernel(cpu, **usage)
    assert (found.occupancy, found.occupancy_limit) == (waves, limit)


def random_kernel(chance, name, cpu):
    """LLVM IR that takes some registers, some LDS and some size of workgroup."""
    most_lds = {"gfx6": 32, "gfx950": 160}.get(
        cpu[:4] if len(cpu) == 6 and cpu[3] == "6" else cpu, 64
    )
    lds = chance.choice([0, chance.randint(1, 6000), chance.randint(1, most_lds << 10)])
    size = chance.choice([64, 256, 1024, chance.randint(1, 1024)])
    clobbers = [f"v{chance.choice([1, chance.randrange(64), chance.randrange(256)])}"]
    clobbers.append(
        f"s{chance.choice([1, chance.randrange(88 if cpu in ('gfx802', 'gfx805') else 100)])}"
    )
    if cpu in ("gfx908", "gfx90a", "gfx942", "gfx950") and chance.random() < 0.3:
        clobbers.append(f"a{chance.randrange(256)}")
    is_fixed = chance.random() < 0.5
    attributes = f'"amdgpu-flat-work-group-size"="{size if is_fixed else 1},{size}"'
    if chance.random() < 0.1:
        attributes += f' "amdgpu-waves-per-eu"="1,{chance.randint(4, 8)}"'
    required = f"!reqd_work_group_size !{{i32 {size}, i32 1, i32 1}}" if is_fixed else ""
    use = f"store volatile i8 0, ptr addrspace(3) @{name}.lds" if lds else ""
    return f"""
        @{name}.lds = internal addrspace(3) global [{lds or 1} x i8] poison
        define amdgpu_kernel void @{name}() {attributes} {required} {{
          call void asm sideeffect "", "{",".join(f"~{{{x}}}" for x in clobbers)}"()
          {use}
          ret void
        }}"""


@needs("llc")
@pytest.mark.parametrize(("cpu", "features"), [*((name, "") for name in PROCESSORS), *MODES])
def test_it_is_what_llc_prints(tmp_path, cpu, features):
    count = 40
    chance = random.Random(cpu + features)
    module = "".join(random_kernel(chance, f"k{n}", cpu) for n in range(count))
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", f"-mattr={features}"]
    text = run_tool("llc", *flags, stdin=module).stdout
    run_tool("llc", *flags, "-filetype=obj", "-o", tmp_path / "k.o", stdin=module)
    kernels = isadef.load(tmp_path / "k.o").kernels
    printed = list(map(int, re.findall(r"; Occupancy: (\d+)", text)))
    assert [kernels[f"k{n}"].occupancy for n in range(count)] == printed
