"""ELF's packed relocations and compressed sections, and names that are not for a terminal."""

import numpy as np
import pytest

import isadef
from isadef.cli.main import main
from tests.tools import compile_opencl, needs, run_tool

POINTERS = """
global uint numbers[4] = {10, 11, 12, 13};
global uint *global volatile pointers[3] = {numbers + 3, numbers, numbers + 2};
kernel void k(global uint *out) { for (int i = 0; i < 3; i++) out[i] = *pointers[i]; }
"""


@needs("clang", "ld.lld")
@pytest.mark.parametrize(
    ("compiling", "linking"),
    [
        ([], ["--pack-dyn-relocs=relr"]),
        ([], ["-z", "rel"]),
        (["-Wa,--crel,--allow-experimental-crel"], None),
        (["-g", "-gz=zlib"], None),
        (["-g"], ["--compress-debug-sections=zstd"]),
    ],
    ids=["RELR", "REL", "CREL", "zlib", "zstd"],
)
def test_pointers_are_relocated(compiling, linking, tmp_path):
    path = compile_opencl(POINTERS, "gfx900", tmp_path / "a.o", "-cl-std=CL2.0", "-c", *compiling)
    if linking:
        run_tool("ld.lld", "-shared", "-Bsymbolic", *linking, path, "-o", path := tmp_path / "a.co")
    out = np.zeros(3, np.uint32)
    isadef.load(path).launch("k", 1, 1, [out])
    assert out.tolist() == [13, 10, 12]
    assert main(["disasm", "--source", str(path)]) == 0


@pytest.mark.parametrize(
    "command",
    [["disasm"], ["disasm", "--source"], ["disasm", "--json"], ["verify"]],
)
def test_control_characters_in_names_never_reach_the_terminal(command, tmp_path, capsys):
    source = '.section xxQxx,"ax"\n.globl yyQyy\nyyQyy: s_load_dword s0, vcc, 0\ns_branch yyQyy'
    isadef.target("gfx900").assemble(source).save(path := tmp_path / "a.o")
    path.write_bytes(path.read_bytes().replace(b"xQx", b"x\x1bx").replace(b"yQy", b"y\x1by"))
    main([*command, str(path)])
    shown = "".join(capsys.readouterr())
    assert shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("flags", [[], ["--source"], ["--json"]])
def test_a_listing_never_replaces_its_input(flags, tmp_path, capsys):
    isadef.target("gfx900").assemble("s_endpgm").save(path := tmp_path / "a.o")
    before = path.read_bytes()
    (tmp_path / "link").hardlink_to(path)
    with pytest.raises(SystemExit, match="2"):
        main(["disasm", *flags, str(path), "-o", str(tmp_path / "link")])
    assert "would overwrite the input" in capsys.readouterr().err
    assert path.read_bytes() == before


@needs("clang")
def test_source_keeps_the_flags_of_a_generic_processor(tmp_path):
    path = compile_opencl(POINTERS, "gfx11-generic", tmp_path / "a.co", "-cl-std=CL2.0")
    source, again = str(tmp_path / "a.s"), tmp_path / "b.co"
    assert main(["disasm", "--source", str(path), "-o", source]) == 0
    assert main(["asm", "--no-verify", "--cpu", "gfx1100", source, "-o", str(again)]) == 0
    assert again.read_bytes()[48:52] == path.read_bytes()[48:52]
