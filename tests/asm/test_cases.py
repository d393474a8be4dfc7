"""Each file in cases/ says on its lines what they give: `; = bytes` or `; error: words`."""

import re
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import isadef
from isadef.asm.assembler import assemble
from isadef.objects.linker import bare_code
from tests.tools import needs, run_tool

CASES = sorted(Path(__file__).with_name("cases").glob("*.s"))
WRONG = [path for path in CASES if path.stem.startswith("wrong_")]
RIGHT = [path for path in CASES if path not in WRONG]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def expected_bytes(path):
    return bytes.fromhex("".join(re.findall(r"; = (.*)", path.read_text("utf-8"))))


@each(RIGHT)
@pytest.mark.parametrize("record", [False, True])
def test_bytes(path, record):
    cpu = isadef.target("gfx900").cpu
    made = assemble(cpu, path.read_text("utf-8"), record=record).object
    assert bare_code(made, cpu).hex(" ") == expected_bytes(path).hex(" ")


@needs("llvm-mc")
@each([path for path in RIGHT if path.stem != "beyond_llvm"])
def test_llvm_gives_the_expected_bytes(path, tmp_path):
    out = tmp_path / "out.o"
    run_tool(
        "llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", path, "-o", out
    )
    with out.open("rb") as file:
        code = ELFFile(file).get_section_by_name(".text").data()
    assert code.hex(" ") == expected_bytes(path).hex(" ")


@each(WRONG)
def test_errors(path):
    source = path.read_text("utf-8")
    lines = enumerate(source.split("\n"), 1)
    expected = {at: line.partition("; error: ")[2] for at, line in lines if "; error: " in line}
    with pytest.raises(isadef.AssemblyError) as caught:
        assemble(isadef.target("gfx900").cpu, source)
    found = caught.value.diagnostics
    assert sorted(each.line for each in found) == list(expected), caught.value
    for diagnostic in found:
        assert expected[diagnostic.line] in diagnostic.message
