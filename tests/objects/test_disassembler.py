import json
import random

import pytest

import isadef
from isadef.cli.main import main
from tests.tools import ROOT

MOVE = "v_mov_b32_e32 v0, v1"


@pytest.fixture
def disasm(tmp_path, capsys):
    def run(data, *flags, status=0):
        (tmp_path / "in").write_bytes(data)
        assert main(["disasm", str(tmp_path / "in"), *flags]) == status
        return capsys.readouterr()[status]

    return run


def saved(program, path):
    program.save(path)
    return path.read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        b"0x01,0x03,0x00,0x7e",
        b"[0x1, 0x3, 0x0, 0x7E]  ; a move\r\n",
        b"01 03 00 7e\n",
        b"7E000301",
        b"000000001900: 0x7e000301",
        rb"b'\x01\x03\x00\x7e'",
        "7E000301\r\n".encode("utf-16"),
        "01 03 00 7e // größer".encode("utf-8-sig"),
    ],
)
def test_hex_as_people_paste_it(disasm, text):
    assert disasm(text, "--cpu", "gfx900").split(None, 2) == ["00000000:", "7e000301", MOVE + "\n"]


def test_bad_hex_is_pointed_at(disasm):
    assert ":2:4: error: expected whole bytes in hex, not 'z3'" in disasm(
        b"01\n02 z3", "--cpu", "gfx900", status=1
    )


def test_raw_takes_text_for_code(disasm):
    records = json.loads(disasm(b"7E000301", "--cpu", "gfx900", "--raw", "--json"))
    assert "".join(record["bytes"] for record in records) == b"7E000301".hex()


def test_a_listing_has_symbols_labels_relocations_and_data(disasm, tmp_path):
    source = """
        first: s_cbranch_scc0 .Lskip
        s_add_u32 s0, s0, other@rel32@lo+4
        .Lskip: s_branch first
        .type table,@object
        table: .long 0x7e000301
        .size table, 4
        s_branch 100
    """
    listing = disasm(saved(isadef.target("gfx900").assemble(source), tmp_path / "a.o"))
    assert [
        " ".join(line.split()).removeprefix("000000") for line in listing.splitlines()[3:] if line
    ] == [
        "first:",
        "00: bf840002 s_cbranch_scc0 .Lc",
        "04: 8000ff00 00000000 s_add_u32 s0, s0, lit(0x0) // R_AMDGPU_REL32_LO other+0x4",
        ".Lc:",
        "0c: bf82fffc s_branch first",
        "table:",
        "10: 7e000301 .long 0x7e000301",
        "14: bf820064 s_branch 100",
    ]


def test_json(disasm):
    branch, data = json.loads(disasm(b"bf82ffff 01", "--cpu", "gfx900", "--json"))
    assert (branch["opcode"], branch["target"], branch["labels"]) == ("S_BRANCH", 0, [".L0"])
    assert (data["address"], data["text"], data["opcode"]) == (4, ".byte 0x01", None)


@pytest.mark.parametrize("cpu", ["gfx600", "gfx803", "gfx942", "gfx1010", "gfx1150"])
def test_any_bytes_assemble_back(disasm, cpu):
    data = random.Random(cpu).randbytes(6001)
    source = disasm(data, "--cpu", cpu, "--raw", "--source")
    assert isadef.target(cpu).assemble(source, verify=False).code == data


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("ff02007e", ".long 0x7e0002ff"),
        ("ff02007e01000000", "v_mov_b32_e32 v0, lit(0x1)"),
        ("0103007e", MOVE),
    ],
)
def test_source_is_text_where_text_is_faithful(disasm, code, line):
    assert disasm(bytes.fromhex(code), "--cpu", "gfx900", "--raw", "--source").strip() == line


def test_a_branch_that_the_assembler_would_pad_keeps_its_number(disasm):
    data = bytes.fromhex("3f0082bf" + "000080bf" * 70)
    source = disasm(data, "--cpu", "gfx1010", "--raw", "--source")
    assert isadef.target("gfx1010").assemble(source).code == data


@pytest.mark.parametrize("suffix", [".o", ".hsaco"])
def test_the_source_of_an_object_keeps_its_kernel(disasm, tmp_path, suffix):
    gpu = isadef.target("gfx900")
    program = gpu.assemble((ROOT / "examples/saxpy.s").read_text())
    source = disasm(saved(program, tmp_path / f"a{suffix}"), "--source")
    assert ".amdhsa_kernel saxpy" in source
    assert ".amdgpu_metadata" in source
    again = gpu.assemble(source)
    assert again.code == program.code
    assert again.kernels["saxpy"].args == program.kernels["saxpy"].args


def test_odd_names_survive(disasm, tmp_path):
    gpu = isadef.target("gfx900")
    program = gpu.assemble('.globl "a b;c"\n"a b;c": s_nop 0\nv0: s_branch v0_\nv0_: s_endpgm')
    again = gpu.assemble(disasm(saved(program, tmp_path / "a.o"), "--source"))
    assert again.code == program.code
    assert {x.name: x.value for x in again.objects[0].symbols} == {"a b;c": 0, "v0": 4, "v0_": 8}


@pytest.mark.parametrize("cpu", ["gfx700", "gfx90a", "gfx1010", "gfx1100"])
def test_a_listing_says_what_the_decoder_says(disasm, cpu):
    rng = random.Random(cpu)
    # Few words in many orders, so that what was remembered meets other neighbours.
    words = [rng.getrandbits(32) & (rng.getrandbits(32) | 0xFE000000) for _ in range(400)]
    words += [word | 0xFF for word in words[:40]] + [word & ~0x1FF | 0xFA for word in words[:40]]
    data = b"".join(word.to_bytes(4, "little") for word in rng.choices(words, k=3000))
    records = json.loads(disasm(data, "--cpu", cpu, "--raw", "--json"))
    expected = [(bytes(x).hex(), str(x)) for x in isadef.target(cpu).disassemble(data)]
    assert [(x["bytes"], x["text"]) for x in records] == expected
