import json

import pytest

import isadef
from tests.analysis.helpers import kernel
from tests.tools import isadef_cli

FAULTY = "  v_readfirstlane_b32 s0, v0\n  global_store_dword v1, v2, s[0:1]\n"
MENDED = FAULTY.replace("  global", "  s_nop 4\n  global")


def verify(*args, stdin=None):
    return isadef_cli("verify", "--cpu", "gfx900", *args, stdin=stdin)


def test_findings_show_both_lines():
    done = verify("-", stdin=FAULTY)
    assert done.returncode == 1
    assert done.stdout.startswith("<stdin>:2:3: error[hazard.valu-sgpr-vmem]: ")
    assert " 1 |   v_readfirstlane_b32 s0, v0\n" in done.stdout
    assert done.stdout.endswith("\n1 error\n")


def test_clean_code_prints_nothing_and_notes_do_not_fail():
    done = verify("-", stdin=MENDED)
    assert (done.returncode, done.stdout) == (0, "")
    done = verify("-", "--unneeded", stdin="s_nop 0\n")
    assert done.returncode == 0
    assert "note[unneeded.nop]" in done.stdout


def test_json_covers_every_file(tmp_path):
    (tmp_path / "a.s").write_text(FAULTY)
    isadef.target("gfx900").assemble(kernel("s_nop 0")).save(tmp_path / "b.hsaco")
    done = verify("--json", tmp_path / "a.s", tmp_path / "missing.s", tmp_path / "b.hsaco")
    hazard, missing, end = json.loads(done.stdout)
    assert (hazard["rule"], hazard["line"], hazard["column"]) == ("hazard.valu-sgpr-vmem", 2, 3)
    assert hazard["notes"][0]["line"] == 1
    assert "cannot read it" in missing["message"]
    assert (end["rule"], end["line"], end["file"]) == (
        "kernel.end",
        None,
        str(tmp_path / "b.hsaco"),
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_fix_keeps_the_encoding(encoding, tmp_path):
    path = tmp_path / "a.s"
    path.write_bytes(f"; é\n{FAULTY}".replace("\n", "\r\n").encode(encoding))
    assert verify("--fix", path).returncode == 0
    assert path.read_bytes() == f"; é\n{MENDED}".replace("\n", "\r\n").encode(encoding)


def test_fix_filters_standard_input_and_reports_what_is_left():
    assert verify("--fix", "-", stdin=FAULTY).stdout == MENDED
    macro = f".macro both\n{FAULTY}.endm\nboth\n"
    done = verify("--fix", "-", stdin=macro)
    assert (done.returncode, done.stdout) == (1, macro)
    assert "it is in a macro" in done.stderr


def test_wrong_calls(tmp_path):
    assert isadef_cli("verify", "-", stdin=FAULTY).returncode == 2
    (tmp_path / "a.bin").write_bytes(isadef.target("gfx900").encode("s_endpgm"))
    assert "use --raw" in verify(tmp_path / "a.bin").stdout
    assert verify("--raw", tmp_path / "a.bin").returncode == 0
    assert "--fix mends source" in verify("--raw", "--fix", tmp_path / "a.bin").stdout
