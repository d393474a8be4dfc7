"""`Program.sanitize` and `isadef run --sanitize`: what is allowed, printed and saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import isadef
from isadef.cli.main import main

KERNEL = """\
k:  s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    {}
    s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""
CLEAN = "global_store_dword v1, v0, s[4:5]"
UNDEFINED = "global_store_dword v1, v5, s[4:5]"
BEYOND = f"{CLEAN}\n{CLEAN} offset:2048"


def sanitized(body, out=None, **options):
    program = isadef.target("gfx900").assemble(KERNEL.format(body))
    out = np.zeros(64, np.uint32) if out is None else out
    return program.sanitize("k", 64, 64, [out], **options)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    def run(body, *flags):
        Path("k.s").write_text(KERNEL.format(body))
        grid = ["--cpu", "gfx900", "--global", "64", "--arg", "u32[64]:out.npy"]
        return main(["run", "k.s", *grid, "--sanitize", *flags]), capfd.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def test_a_clean_kernel_is_launched(run):
    assert run(CLEAN) == (0, "")
    assert np.load("out.npy").tolist() == list(range(64))
    assert run(CLEAN, "--json") == (0, "[]\n")


def test_a_finding_has_its_line_and_fails_the_command(run):
    status, text = run(UNDEFINED)
    assert status == 1
    assert text.startswith("k.s:4:5: error[uninitialized.")
    [record] = json.loads(run(UNDEFINED, "--json")[1])
    assert (record["file"], record["line"], record["subject"]) == ("k.s", 4, UNDEFINED)


def test_a_rule_is_allowed_by_name_family_or_comment(run):
    [found] = sanitized(UNDEFINED)
    assert sanitized(UNDEFINED, allow=found.rule) == []
    assert sanitized(UNDEFINED, allow=["race"]) == [found]
    assert sanitized(f".macro put\n{UNDEFINED}\n.endm\nput ; isadef: allow uninitialized") == []
    assert run(UNDEFINED, "--allow", "uninitialized") == (0, "")
    with pytest.raises(isadef.Error, match="no rule 'rase' to allow; did you mean 'race'"):
        sanitized(UNDEFINED, allow="rase")


def test_an_access_out_of_bounds_is_a_finding_and_changes_nothing(run):
    out = np.zeros(64, np.uint32)
    assert [(x.rule, x.line) for x in sanitized(BEYOND, out)] == [("bounds.global", 5)]
    assert not out.any()
    assert run(BEYOND)[0] == 1
    assert not Path("out.npy").exists()


def test_allowing_a_fault_does_not_make_the_launch_pass():
    with pytest.raises(isadef.ExecutionError, match="global_store_dword") as caught:
        sanitized(BEYOND, allow="bounds")
    assert caught.value.diagnostics[0].line == 5


def test_another_fault_comes_with_the_findings_so_far():
    with pytest.raises(isadef.ExecutionError, match="budget") as caught:
        sanitized(f"{UNDEFINED}\ntop: v_add_u32 v1, 1, v1\ns_branch top", max_steps=100)
    assert [x.rule.partition(".")[0] for x in caught.value.diagnostics] == ["", "uninitialized"]


@pytest.mark.parametrize("flag", ["--sanitize", "--profile"])
def test_code_without_a_kernel_is_refused(tmp_path, capfd, flag):
    (tmp_path / "a.s").write_text("s_endpgm")
    assert main(["run", str(tmp_path / "a.s"), "--cpu", "gfx900", flag]) == 1
    assert f"{flag} takes a kernel" in capfd.readouterr().err
