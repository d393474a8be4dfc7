"""Objects for systems other than amdhsa, and directives whose bytes LLVM defines."""

import io
import struct

import msgpack
import pytest
from elftools.elf.elffile import ELFFile

import isadef
from isadef.cli.main import main


@pytest.fixture
def assembled(tmp_path):
    def run(source, *flags, cpu="gfx900"):
        (tmp_path / "a.s").write_text(source)
        command = ["asm", "--cpu", cpu, *flags, str(tmp_path / "a.s"), "-o", str(tmp_path / "a.o")]
        assert main(command) == 0
        return ELFFile(io.BytesIO((tmp_path / "a.o").read_bytes()))

    return run


def data(elf, name):
    return elf.get_section_by_name(name).data()


def symbol(elf, name):
    return elf.get_section_by_name(".symtab").get_symbol_by_name(name)[0]


@pytest.mark.parametrize(
    ("triple", "cpu", "abi", "flags", "table"),
    [
        ("amdgcn-amd-amdhsa", "gfx900:xnack-", 64, 0x22C, ".rela.data"),
        ("amdgcn-amd-amdpal", "gfx900:xnack-", 65, 0x2C, ".rel.data"),
        ("amdgcn-mesa-mesa3d", "gfx900", 66, 0x12C, ".rel.data"),
        ("amdgcn", "bonaire", 0, 0x26, ".rel.data"),
    ],
)
def test_the_triple_decides_the_header_and_the_addends(assembled, triple, cpu, abi, flags, table):
    elf = assembled(".data\n.quad outside + 12", f"-mtriple={triple}", cpu=cpu)
    assert (elf.stream.getvalue()[7], elf["e_flags"]) == (abi, flags)
    assert elf.get_section_by_name(table).num_relocations() == 1
    assert data(elf, ".data")[0] == (12 if table == ".rel.data" else 0)


def test_the_isa_name_is_a_note(assembled):
    elf = assembled('s_endpgm\n.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx900"')
    assert data(elf, ".note")[8:].startswith(b"\x0b\0\0\0AMD\0amdgcn-unknown-unknown--gfx900")


def test_pal_metadata(assembled):
    block = "---\namdpal.pipelines:\n  - .registers:\n      0x2c0a: 7\n..."
    elf = assembled(f".amdgpu_pal_metadata\n{block}\n.end_amdgpu_pal_metadata")
    size = struct.unpack_from("<I", data(elf, ".note"), 4)[0]
    found = msgpack.unpackb(data(elf, ".note")[20 : 20 + size], strict_map_key=False)
    assert found == {"amdpal.pipelines": [{".registers": {0x2C0A: 7}}]}


def test_kernel_code_header(assembled):
    fields = "user_sgpr_count = 6\nkernarg_segment_byte_size = later"
    source = f"k:\n.amd_kernel_code_t\n{fields}\n.end_amd_kernel_code_t\ns_endpgm\nlater = 24"
    text = data(assembled(source, "-mtriple=amdgcn-mesa-mesa3d"), ".text")
    assert struct.unpack_from("<IIHHHHq", text) == (1, 2, 1, 9, 0, 0, 256)
    assert (text[52], text[72], len(text)) == (6 << 1, 24, 260)


def test_what_triton_writes(assembled):
    source = '.amdgcn_target "amdgpu11.00-amd-amdhsa-unknown-gfx1100"\n.data\n'
    elf = assembled(source + ".byte instprefsize(257), instprefsize(1 << 20)", cpu="gfx1100")
    assert data(elf, ".data") == bytes([3, 63])


def test_a_line_table(assembled):
    elf = assembled('.file 1 "dir/a.c"\n.loc 1 3 7\ns_nop 0\n.loc 1 90 0\ns_nop 0\ns_endpgm')
    # From the special opcode of the first row: line + 2; column 0, line + 87, one word on.
    assert b"dir\0\0a.c\0" in data(elf, ".debug_line")
    assert data(elf, ".debug_line").endswith(bytes.fromhex("14 0500 03d700 20 0202 000101"))


def test_common_alignment_is_a_log2(assembled):
    assert symbol(assembled(".comm quad, 16, 4"), "quad")["st_value"] == 16


def test_a_weak_alias_can_be_overridden(assembled):
    elf = assembled("f: s_endpgm\n.size f, 4\n.weak hook\n.set hook, f\n.data\n.quad hook")
    [relocation] = elf.get_section_by_name(".rela.data").iter_relocations()
    named = elf.get_section_by_name(".symtab").get_symbol(relocation["r_info_sym"])
    assert (named.name, named["st_size"]) == ("hook", 4)


def test_addends_that_are_kept_in_place_are_read_back(assembled, tmp_path, capsys):
    code = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, t@rel32@lo+12\ns_addc_u32 s1, s1, t@rel32@hi+20"
    load = "s_load_dword s2, s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_endpgm"
    assembled(f"{code}\n{load}\n.rodata\n.long 1\nt: .long 10, 11, 0x5a5", "-mtriple=amdgcn")
    assert main(["run", str(tmp_path / "a.o")]) == 0
    assert "5a5" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cpu", "text", "code"),
    [
        ("gfx1100", "v_ldexp_f16 v0.l, v1.l, 1.5", "00003bd501ff0100003e0000"),
        ("gfx1100", "v_add_f64 v[0:1], |lit(2)|, v[2:3]", "000127d782040200"),
        ("gfx90a", "v_pk_fmac_f16 v0, neg(1), v1", "ff02007801800000"),
        ("gfx90a", "v_pk_fmac_f16 v0, abs(-1), v1", "ff020078ff7fffff"),
        ("gfx900", "v_mov_b32 v0, sext(lit(1))", "8102007e"),
    ],
)
def test_constants_under_modifiers(cpu, text, code):
    assert isadef.target(cpu).encode(text).hex() == code


def test_an_inline_float_in_both_halves_prints_as_its_bits():
    decoded = isadef.target("gfx1100").decode(bytes.fromhex("f4020078"))
    assert str(decoded) == "v_pk_fmac_f16 v0, 0x40004000, v1"
