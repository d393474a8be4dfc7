"""Hex dumps as their tools print them."""

from random import Random

import pytest

import isadef
from isadef.disasm.hex_input import read_hex
from tests.tools import needs, run_tool

CODE = bytes.fromhex("0103007e000081bf0203027e000081bf 0103007e 41424344")


def read(text):
    return read_hex(text.encode(), "dump", "little")


@pytest.mark.parametrize(
    "text",
    [
        "0103007e000081bf0203027e000081bf0103007e\n41424344\n",
        "0000000 0301 7e00 0000 bf81 0302 7e02 0000 bf81\n0000020 0301 7e00 4241 4443\n0000030\n",
        "0000000 7e000301 bf810000 7e020302 bf810000\n0000020 7e000301 44434241\n0000030\n",
        "00000000: 0103 007e 0000 81bf 0203 027e 0000 81bf  ...~.......~....\n"
        "00000010: 0103 007e 4142 4344                      ...~ABCD\n",
        "00000000  01 03 00 7e 00 00 81 bf  02 03 02 7e 00 00 81 bf  |...~.......~....|\n"
        "00000010  01 03 00 7e 41 42 43 44                           |...~ABCD|\n00000018\n",
    ],
    ids=["xxd -p", "od -x", "od -tx4", "xxd", "hexdump -C"],
)
def test_recorded_dumps(text):
    assert read(text) == CODE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0000000 001401 077000 000000 137601\n0000010\n", "not in hex"),
        ("0000000 0301 7e00 0000 bf81\n0000400 0301 7e00\n", "do not agree with its bytes"),
        ("0103007e000081bf0203027e 81bf 0103007e000081bf0203027e", "may be bytes or a number"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    with pytest.raises(isadef.Error, match=cause):
        read(text)


@needs("xxd", "od", "hexdump")
@pytest.mark.parametrize(
    "command",
    [
        "xxd", "xxd -p", "xxd -g1", "xxd -g4", "xxd -e", "xxd -i", "xxd -u", "xxd -c8", "od -x",
        "od -tx1", "od -tx1z", "od -Ax -tx1z -v", "od -tx4", "od -Ad -tx2", "od -An -tx1 -v",
        "hexdump", "hexdump -C", "hexdump -x",
    ],
)  # fmt: skip
@pytest.mark.parametrize("size", [32, 36, 100, 124])
def test_real_dumps(command, size, tmp_path):
    data = (CODE[:16] + Random(size).randbytes(16) + bytes(48) + CODE * 2)[:size]
    (tmp_path / "code").write_bytes(data)
    assert read(run_tool(*command.split(), tmp_path / "code").stdout) == data


@needs("llvm-objdump", "llvm-readelf")
@pytest.mark.parametrize("command", ["llvm-objdump -s -j .text", "llvm-readelf -x .text"])
def test_dumps_of_a_section(command, tmp_path):
    program = isadef.target("gfx900").assemble("v_mov_b32 v0, v1\n" * 6 + "s_endpgm")
    program.save(tmp_path / "a.hsaco")
    assert read(run_tool(*command.split(), tmp_path / "a.hsaco").stdout) == program.code
