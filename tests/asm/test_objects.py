"""The files that the assembler writes, read back with pyelftools and linked with lld."""

import io
import random
import struct
from pathlib import Path

import msgpack
import pytest
from elftools.elf.elffile import ELFFile

import isadef
from isadef.asm.assembler import assemble
from isadef.objects.elf_writer import write_elf
from isadef.objects.linker import bare_code, link
from isadef.targets.amdgpu.abi import descriptor
from isadef.targets.amdgpu.objects import relocations
from tests.tools import ROOT, compile_opencl, needs, run_tool

KERNEL = Path(__file__).with_name("kernel.s").read_text()
GENERATIONS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1100"]
OPENCL = """
__constant int table[4] = {1, 2, 3, 4};
__attribute__((noinline)) int triple(int x) { return x * 3; }
__kernel void k(__global int *a, int n) { for (int i = 0; i < n; i++) a[i] = triple(table[a[i]]); }
"""


def elf_of(source, name="gfx900", linked=False):
    cpu = isadef.target(name).cpu
    made = assemble(cpu, source, verify=False).object
    return ELFFile(io.BytesIO(write_elf(link(made, cpu) if linked else made)))


def symbol(elf, name, table=".symtab"):
    [found] = elf.get_section_by_name(table).get_symbol_by_name(name)
    return found


def loaded(elf, address, size):
    [offset] = elf.address_offsets(address, size)
    return elf.stream.getvalue()[offset : offset + size]


def test_relocatable_object():
    elf = elf_of(KERNEL)
    assert (elf["e_type"], elf["e_machine"], elf["e_flags"]) == ("ET_REL", "EM_AMDGPU", 0x12C)
    main, kd = symbol(elf, "main"), symbol(elf, "main.kd")
    assert (main["st_size"], main["st_other"]["visibility"]) == (48, "STV_PROTECTED")
    assert (kd["st_size"], kd["st_info"]["bind"]) == (64, "STB_GLOBAL")
    assert symbol(elf, "counter")["st_shndx"] == "SHN_COMMON"
    assert not elf.get_section_by_name(".symtab").get_symbol_by_name(".Lend")
    found = elf.get_section_by_name(".rela.text").iter_relocations()
    assert [(x["r_offset"], x["r_info_type"], x["r_addend"]) for x in found] == [
        (8, relocations.REL32_LO, symbol(elf, "table")["st_value"] + 4),
        (16, relocations.REL32_HI, symbol(elf, "table")["st_value"] + 12),
        (28, relocations.GOTPCREL32_LO, 4),
        (36, relocations.GOTPCREL32_HI, 12),
        (40, relocations.REL16, 0),
    ]


def test_loadable_object_points_where_the_source_says():
    elf = elf_of(KERNEL, linked=True)
    main, kd = (symbol(elf, name, ".dynsym")["st_value"] for name in ("main", "main.kd"))
    table, pointer, counter = (symbol(elf, x)["st_value"] for x in ("table", "pointer", "counter"))
    words = struct.unpack("<11i", loaded(elf, main, 44))
    assert (
        kd + descriptor.unpack(isadef.target("gfx900").cpu, loaded(elf, kd, 64))["entry_offset"]
        == main
    )
    assert (main + 4 + words[2], words[4]) == (table, -1)
    assert main + 44 + 4 * (words[10] & 0xFFFF) == elf.get_section_by_name(".text.cold")["sh_addr"]
    left = elf.get_section_by_name(".rela.dyn").iter_relocations()
    assert {x["r_offset"]: x["r_addend"] for x in left} == {
        pointer: table + 4,
        main + 24 + words[7]: counter,
    }
    assert elf.get_section_by_name(".hash").get_symbol("main.kd")["st_value"] == kd


def test_metadata_is_a_note():
    [note] = elf_of(KERNEL).get_section_by_name(".note").iter_notes()
    [kernel] = msgpack.unpackb(note["n_descdata"])["amdhsa.kernels"]
    assert list(kernel) == sorted(kernel)
    assert (kernel[".name"], kernel[".kernarg_segment_size"]) == ("main", 8)
    assert (kernel[".args"][0][".type_name"], kernel[".args"][0][".is_const"]) == ("a;b*", True)


@pytest.mark.parametrize(
    ("name", "directive", "flags"),
    [
        ("gfx90a", "", 0x53F),
        ("gfx90a:xnack+", "", 0x73F),
        ("gfx90a", '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"', 0xE3F),
        ("gfx1030:xnack-", "", 0x36),
    ],
)
def test_target_id(name, directive, flags):
    assert elf_of(directive, name)["e_flags"] == flags


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("gfx1010", "400088bf 000080bf 400082bf 000080bf 3f0082bf"),
        ("gfx1030", "3e0088bf 3f0082bf 3f0082bf 00000000 00000000"),
    ],
)
def test_a_branch_offset_of_0x3f_is_avoided_where_it_fails(name, start):
    # Padding the second branch brings the first to the bad offset.
    source = "s_cbranch_execz a\ns_branch b\ns_branch 63\n.fill 60, 4\na: .fill 2, 4\nb:"
    assert elf_of(source, name).get_section_by_name(".text").data()[:20].hex(" ", 4) == start


def test_sections_can_be_pinned():
    elf = elf_of(
        KERNEL + ".set __address_of.text, 0x1900\n.set __address_of.rodata, 0x540", linked=True
    )
    assert [symbol(elf, name)["st_value"] for name in ("main", "main.kd")] == [0x1900, 0x540]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("s_add_u32 s0, s0, absent@rel32@lo", "'absent' is not defined"),
        ("here: s_mov_b32 s0, here@abs32@lo", "known only at loading"),
        (".reloc 8, R_AMDGPU_ABS32, 1", "outside the section"),
    ],
)
def test_what_cannot_be_linked(source, message):
    with pytest.raises(isadef.Error, match=message):
        elf_of(source, linked=True)


def test_an_isa_without_a_platform_has_its_labels_resolved():
    cpu = isadef.target("tiny16", defs=ROOT / "isadef/defs/tiny.td").cpu
    made = assemble(
        cpu, "_start: li r1, value\nbnz _start\n.data\n.byte 0\nvalue: .short value"
    ).object
    assert bare_code(made, cpu).hex() == "0542fe7f"
    elf = ELFFile(io.BytesIO(write_elf(made)))
    assert (elf.elfclass, elf["e_type"], loaded(elf, 5, 2)) == (32, "ET_EXEC", b"\5\0")


def random_kernel(name, seed):
    cpu, chooser = isadef.target(name).cpu, random.Random(seed)
    fixed = ("wavefront_size32", "user_sgpr_count", "shared_vgpr_count", "kernarg_size")
    fields = [
        x for x in descriptor.fields_of(cpu).values() if not x.derived and x.name not in fixed
    ]
    values = {x.name: chooser.randrange(1 << min(x.width, 3)) for x in chooser.sample(fields, 12)}
    values |= {"next_free_vgpr": chooser.randrange(4, 257), "next_free_sgpr": chooser.randrange(97)}
    values |= {"reserve_vcc": seed % 2} | ({"accum_offset": 4} if cpu.has("GFX90A") else {})
    if cpu.has("GFX7 !GFX940 !GFX11"):
        values["reserve_flat_scratch"] = seed // 2 % 2
    return [f".amdhsa_{key} {value}" for key, value in values.items()]


def kernel_blocks(bodies):
    blocks = (f".amdhsa_kernel k{n}\n" + "\n".join(body) for n, body in enumerate(bodies))
    return ".rodata\n" + "".join(f"{each}\n.end_amdhsa_kernel\n" for each in blocks)


@pytest.mark.parametrize("name", GENERATIONS)
def test_a_descriptor_can_be_written_back_as_directives(name):
    cpu = isadef.target(name).cpu
    source = kernel_blocks(random_kernel(name, seed) for seed in range(20))
    data = elf_of(source, name).get_section_by_name(".rodata").data()
    again = kernel_blocks(
        descriptor.directives(cpu, data[at : at + 64]) for at in range(0, 1280, 64)
    )
    assert elf_of(again, name).get_section_by_name(".rodata").data() == data


def linked_by_lld(path):
    run_tool("ld.lld", "-shared", path, "-o", path.with_suffix(".so"))
    elf = ELFFile(io.BytesIO(path.with_suffix(".so").read_bytes()))
    return elf["e_flags"], {x.name: x.data() for x in elf.iter_sections() if x.name in COMPARED}


COMPARED = (".text", ".rodata", ".data", ".note", ".got", ".debug_info")


def assert_same_as_llvm(source, name, folder):
    ours, theirs = folder / "ours.o", folder / "theirs.o"
    ours.write_bytes(elf_of(source, name).stream.getvalue())
    flags = "-triple=amdgcn-amd-amdhsa", f"-mcpu={name}", "-filetype=obj"
    run_tool("llvm-mc", *flags, "-o", theirs, stdin=source)
    assert linked_by_lld(ours) == linked_by_lld(theirs)


@needs("llvm-mc", "ld.lld")
@pytest.mark.parametrize("name", GENERATIONS)
def test_descriptors_are_llvms(name, tmp_path):
    labels = "".join(f"k{n}: s_endpgm\n" for n in range(40))
    source = labels + kernel_blocks(random_kernel(name, seed) for seed in range(40))
    assert_same_as_llvm(source, name, tmp_path)


@needs("llvm-mc", "ld.lld")
def test_hand_written_kernel_links_as_llvms(tmp_path):
    assert_same_as_llvm(KERNEL.replace("a;b", "a"), "gfx900", tmp_path)


@needs("clang", "llvm-mc", "ld.lld")
@pytest.mark.parametrize(
    ("name", "flag"), [("gfx700", "-O3"), ("gfx90a", "-O0"), ("gfx1030", "-g"), ("gfx1100", "-O1")]
)
def test_compiled_kernel_links_as_llvms(name, flag, tmp_path):
    source = compile_opencl(OPENCL, name, tmp_path / "k.s", "-S", flag).read_text()
    assert_same_as_llvm(source, name, tmp_path)
