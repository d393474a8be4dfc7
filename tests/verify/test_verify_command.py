import json

import pytest

import isadef
from tests.tools import isadef_cli
from tests.verify.helpers import kernel

FAULTY = "  v_readfirstlane_b32 s0, v0\n  global_store_dword v1, v2, s[0:1]\n"
DOUBTFUL = "v_mov_b32 v1, 1.0\nv_add_f32_dpp v2, v0, v1 row_shr:1\n"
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
    spanned = f"s_cbranch_scc1 3\n{FAULTY}s_endpgm\n"
    done = verify("--fix", "-", stdin=spanned)
    assert (done.returncode, done.stdout) == (1, spanned)
    assert "it is not mended, since a jump" in done.stderr


def test_fix_mends_an_included_file_but_python_and_filters_leave_it(tmp_path):
    included, main = tmp_path / "a.inc", tmp_path / "a.s"
    included.write_bytes(FAULTY.encode("utf-16"))
    main.write_text(source := f'.include "{included}"\n')
    assert verify("--fix", "-", stdin=source).returncode == 1
    with pytest.warns(UserWarning, match="in an included file"):
        assert isadef.target("gfx900").fix(source) == source
    assert included.read_bytes() == FAULTY.encode("utf-16")
    assert verify("--fix", main).returncode == 0
    assert (included.read_bytes(), main.read_text()) == (MENDED.encode("utf-16"), source)


def test_fix_keeps_byte_order_and_hard_links(tmp_path):
    path, link = tmp_path / "a.s", tmp_path / "b.s"
    path.write_bytes(f"\ufeff{FAULTY}".encode("utf-16-be"))
    link.hardlink_to(path)
    assert verify("--fix", path).returncode == 0
    assert link.read_bytes() == f"\ufeff{MENDED}".encode("utf-16-be")


@pytest.mark.parametrize("name", ["hazard.valu-sgpr-vmem", "hazard", "wait,hazard"])
def test_allow_holds_for_verify_fix_and_asm(name):
    assert verify("--allow", name, "-", stdin=FAULTY).returncode == 0
    assert verify("--allow", name, "--fix", "-", stdin=FAULTY).stdout == FAULTY
    assert "warning" not in isadef_cli("asm", "--cpu=gfx900", "--allow", name, stdin=FAULTY).stderr


def test_a_misspelt_rule_cannot_be_allowed():
    done = verify("--allow", "hazard.valu-sgpr-vmen", "-", stdin=FAULTY)
    assert done.returncode == 2
    assert "did you mean 'hazard.valu-sgpr-vmem'" in done.stderr


def test_warnings_are_abridged_and_fail_only_when_strict():
    source = DOUBTFUL * 8 + FAULTY
    shown = verify("-", stdin=source).stdout
    assert shown.count("warning[hazard.vgpr-dpp]") == 5
    assert "3 more warnings of hazard.vgpr-dpp" in shown
    assert shown.endswith("8 warnings and 1 error\n")
    assert len(json.loads(verify("--json", "-", stdin=source).stdout)) == 9
    summary = verify("--summary", "-", stdin=source).stdout.split("\n")
    assert [x.split() for x in summary[:2]] == [
        ["1", "error", "hazard.valu-sgpr-vmem"],
        ["8", "warning", "hazard.vgpr-dpp"],
    ]
    flags = [[], ["--strict"], ["--strict", "--allow", "warnings"]]
    assert [verify(*x, "-", stdin=DOUBTFUL).returncode for x in flags] == [0, 1, 0]


@pytest.mark.parametrize("suffix", [".s", ".hsaco"])
def test_only_findings_beyond_the_baseline_fail(suffix, tmp_path):
    path, baseline = tmp_path / f"k{suffix}", tmp_path / "known.json"

    def verify_body(body, *flags):
        source = kernel(f"{body}s_endpgm")
        if suffix == ".s":
            path.write_text(source)
        else:
            isadef.target("gfx900").assemble(source).save(path)
        return verify(path, *flags)

    baseline.write_text(verify_body(FAULTY, "--json").stdout)
    moved = verify_body(f"s_nop 0\n{FAULTY}", "--baseline", baseline)
    assert (moved.returncode, moved.stdout) == (0, "nothing new, and 1 in the baseline\n")
    for more in FAULTY, FAULTY.replace("v1,", "v3,"):
        done = verify_body(FAULTY + more, "--baseline", baseline)
        assert (done.returncode, done.stdout.count("error[")) == (1, 1)


@pytest.mark.parametrize("text", [None, "", "{", "[1]", '[{"rule": "x"}]'])
def test_a_baseline_must_be_the_verifiers_json(text, tmp_path):
    if text is not None:
        (tmp_path / "b.json").write_text(text)
    done = verify("--baseline", tmp_path / "b.json", "-", stdin=MENDED)
    assert done.returncode == 1
    assert "`isadef verify --json` prints one" in done.stderr


def test_wrong_calls(tmp_path):
    assert isadef_cli("verify", "-", stdin=FAULTY).returncode == 2
    (tmp_path / "a.bin").write_bytes(isadef.target("gfx900").encode("s_endpgm"))
    assert "use --raw" in verify(tmp_path / "a.bin").stdout
    assert verify("--raw", tmp_path / "a.bin").returncode == 0
    assert "--fix mends source" in verify("--raw", "--fix", tmp_path / "a.bin").stdout
