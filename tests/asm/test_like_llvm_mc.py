"""Compilers' output for each system, and single directives, give the objects that llvm-mc gives."""

import pytest
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

from isadef.cli.main import main
from tests.tools import compile_opencl, needs, run_tool

pytestmark = needs("llvm-mc", "llc", "clang")

SYSTEMS = ["amdgcn--", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal"]
PROGRAM = """
@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@outside = external addrspace(1) global i32

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %private = alloca [40 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %private, i32 %n
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %n
  %a = load i32, ptr addrspace(4) %at
  store volatile i32 %a, ptr addrspace(5) %slot
  %b = load i32, ptr addrspace(1) @outside
  store i32 %b, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps float @shade(float %x, float inreg %y) {
  %sum = fadd float %x, %y
  ret float %sum
}
"""
OPENCL = """
static int triple(int x) { return x * 3; }
__kernel void k(__global int *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = triple(a[i]);
}
"""


def contents(path):
    """What a loader, a linker or a debugger reads of an object."""
    with open(path, "rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".symtab")

        def name(symbol):
            is_section = symbol["st_info"]["type"] == "STT_SECTION"
            return elf.get_section(symbol["st_shndx"]).name if is_section else symbol.name

        identity = elf["e_ident"]
        found = {"header": (elf["e_flags"], identity["EI_OSABI"], identity["EI_ABIVERSION"])}
        for section in elf.iter_sections():
            if section.name.endswith(".debug_frame"):
                continue  # isadef writes none, and says so
            if isinstance(section, RelocationSection):
                found[section.name] = sorted(
                    (
                        each["r_offset"],
                        each["r_info_type"],
                        name(symbols.get_symbol(each["r_info_sym"])),
                        each.entry.get("r_addend"),
                    )
                    for each in section.iter_relocations()
                )
            elif section["sh_type"] in ("SHT_PROGBITS", "SHT_NOTE") and section["sh_size"]:
                found[section.name] = section["sh_flags"], section.data().hex()
        found["symbols"] = sorted(
            (x.name, x["st_value"], x["st_size"], x["st_info"]["bind"], str(x["st_info"]["type"]))
            for x in symbols.iter_symbols()
            if x["st_info"]["bind"] != "STB_LOCAL"
        )
    return found


def assert_same_object(source, cpu, triple, *flags):
    ours, theirs = source.with_suffix(".ours.o"), source.with_suffix(".llvm.o")
    run_tool("llvm-mc", f"-triple={triple}", f"-mcpu={cpu}", "-filetype=obj", source, "-o", theirs)
    assert main(["asm", "--no-verify", "--cpu", cpu, *flags, str(source), "-o", str(ours)]) == 0
    assert contents(ours) == contents(theirs)


@pytest.mark.parametrize("triple", SYSTEMS)
@pytest.mark.parametrize("cpu", ["bonaire", "gfx803", "gfx90a", "gfx1010", "gfx1100"])
def test_output_of_llc(cpu, triple, tmp_path):
    source = tmp_path / "a.s"
    run_tool("llc", f"-mtriple={triple}", f"-mcpu={cpu}", "-o", source, stdin=PROGRAM)
    if "mesa" in triple and cpu.startswith("gfx1"):
        # llvm-mc extends the sign of its default for rsrc1 into rsrc2's reserved bit 31, which
        # llc's own objects leave clear.
        ours, theirs = tmp_path / "ours.o", tmp_path / "llc.o"
        flags = f"-mtriple={triple}", f"-mcpu={cpu}"
        run_tool("llc", *flags, "-filetype=obj", "-o", theirs, stdin=PROGRAM)
        assert main(["asm", "--no-verify", *flags, str(source), "-o", str(ours)]) == 0
        assert contents(ours) == contents(theirs)
        return
    assert_same_object(source, cpu, triple, f"-mtriple={triple}")
    assert_same_object(source, cpu, triple)


@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5", "-gline-tables-only"])
def test_line_tables(flag, tmp_path):
    source = compile_opencl(OPENCL, "gfx900", tmp_path / "a.s", "-S", flag)
    assert_same_object(source, "gfx900", "amdgcn-amd-amdhsa")
    assert ".debug_line" in contents(source.with_suffix(".ours.o"))


@pytest.mark.parametrize("triple", ["amdgcn-amd-amdhsa", "amdgcn-mesa-mesa3d"])
@pytest.mark.parametrize(
    "text",
    [
        ".comm a, 16, 4\n.comm b, 8, 3",
        ".type f,@function\nf: s_endpgm\n.size f, 4\n.weak g\n.set g, f\n.data\n.quad g, f + 4",
        "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, x@rel32@lo+12\n.data\nx: .long y + 8",
        ".globl far\ns_branch far\ns_cbranch_scc0 far\n.section .text.far\nfar: s_endpgm",
        '.file 1 "a.c"\n.loc 1 3 1\ns_nop 0\n.loc 1 900 0 is_stmt 0\n.fill 99, 4\ns_endpgm',
    ],
    ids=["common", "weak alias", "addends", "branch", "loc"],
)
def test_directives(text, triple, tmp_path):
    (source := tmp_path / "a.s").write_text(text + "\n")
    assert_same_object(source, "gfx900", triple, f"-mtriple={triple}")
