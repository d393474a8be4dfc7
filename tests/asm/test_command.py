"""`isadef asm`."""

import codecs

import pytest

from isadef.cli.main import main

SOURCE = '\t.ascii "é!!" ; Größe\r\n\tS_MOV_B32 s0, N\r\n\ts_endpgm'


@pytest.fixture
def asm(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(source, *args):
        (tmp_path / "a é.s").write_bytes(source if isinstance(source, bytes) else source.encode())
        return main(["asm", "--cpu", "gfx900", "a é.s", *args]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(asm, tmp_path, encoding):
    assert asm(codecs.encode(SOURCE, encoding), "--raw", "--defsym", "N=1+2", "-o", "out")[0] == 0
    assert (tmp_path / "out").read_bytes().hex() == "c3a92121830080be000081bf"


@pytest.mark.parametrize(("name", "kind"), [("k.o", 1), ("k.hsaco", 3)])
def test_the_suffix_picks_the_format(asm, tmp_path, name, kind):
    assert asm("s_endpgm", "-o", name) == (0, "", "")
    data = (tmp_path / name).read_bytes()
    assert (data[:4], data[16]) == (b"\x7fELF", kind)


def test_show_encoding_goes_on_after_an_error(asm):
    status, out, err = asm("top: s_mov_b32 s0,1\nwrong\ns_branch top", "--show-encoding")
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "s_mov_b32 s0, 1 ; encoding: [0x81,0x00,0x80,0xbe]",
        "s_branch 65534 ; encoding: [0xfe,0xff,0x82,0xbf]",
    ]
    assert (status, err.split(": ")[0]) == (1, "a é.s:2:1")


def test_an_error_names_the_way_to_it_and_nothing_is_written(asm, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/m.inc").write_text(".macro set r\n  s_mov_b32 \\r, 0\n.endm\n")
    status, _, err = asm('.include "m.inc"\nset s0\nset s200\n', "-Ilib", "-o", "k.o")
    assert status == 1
    assert err.startswith("lib/m.inc:2:13: error[syntax.operand]: s200 is out of range")
    assert "a é.s:3:1: note: in macro 'set'" in err
    assert not (tmp_path / "k.o").exists()


def test_a_name_that_nothing_declares_is_a_warning(asm):
    source = "count = 1\n.globl other\ns_mov_b32 s0, other\ns_mov_b32 s0, cuont"
    status, _, err = asm(source, "--no-verify", "-o", "k.o")
    assert (status, err.count("warning")) == (0, 1)
    assert "'cuont' is not defined, and is left to a linker; did you mean 'count'?" in err


def test_incbin(asm, tmp_path):
    (tmp_path / "blob").write_bytes(b"abcdef")
    assert asm('.incbin "blob", 1, 3', "-o", "out.bin")[0] == 0
    assert (tmp_path / "out.bin").read_bytes() == b"bcd"


def test_what_is_skipped_is_said_once(asm):
    status, _, err = asm(".cfi_startproc\n.loc 0 1 0\ns_endpgm\n.cfi_endproc", "-o", "k.o")
    assert (status, err.count(".cfi_*) is left out"), err.count("no .file has")) == (0, 1, 1)


def test_a_hazard_is_a_warning(asm, tmp_path):
    source = "s_setreg_b32 hwreg(HW_REG_MODE), s0\ns_getreg_b32 s1, hwreg(HW_REG_MODE)\ns_endpgm"
    status, _, err = asm(source, "-o", "k.o")
    assert (status, "warning[hazard." in err, (tmp_path / "k.o").exists()) == (0, True, True)
    assert asm(source, "--no-verify", "-o", "k.o") == (0, "", "")


def test_an_output_that_cannot_be_written(asm):
    status, _, err = asm("s_endpgm", "-o", "absent/k.o")
    assert (status, "cannot write it" in err) == (1, True)


@pytest.mark.parametrize("args", [("--defsym", "1x=2"), ("--defsym", "x=y"), ("-o", "a é.s")])
def test_wrong_calls(asm, args):
    with pytest.raises(SystemExit, match="2"):
        asm("s_endpgm", *args)
