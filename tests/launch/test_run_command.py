import runpy

import numpy as np
import pytest

from isadef.cli import run
from isadef.cli.main import main
from tests.tools import ROOT

SAXPY = ["run", "--cpu", "gfx900", str(ROOT / "examples/saxpy.s"), "--global", "100"]


@pytest.fixture(autouse=True)
def arrays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.arange(100, dtype=np.float32))
    np.save("y.npy", np.ones(100, np.float32))


def saxpy(*args, flags=()):
    return main([*SAXPY, *(f"--arg={each}" for each in args), *flags])


def test_a_changed_array_is_written_back(capsys):
    assert saxpy("y.npy", "x.npy", "2", "u32:100") == 0
    assert np.load("y.npy").tolist() == list(range(1, 200, 2))
    assert capsys.readouterr().err == "wrote y.npy\n"


def test_results_go_to_the_named_files():
    assert saxpy("y.npy:sum.npy", "x.npy", "f32:0.5", "3") == 0
    assert saxpy("f32[10,10]:new.npy", "x.npy", "-1.0", "0x64") == 0
    assert np.load("y.npy").sum() == 100
    assert np.load("sum.npy")[:4].tolist() == [1, 1.5, 2, 1]
    assert np.load("new.npy")[9, 9] == -99


def test_a_fault_writes_nothing(capsys, tmp_path):
    assert saxpy("f32[70]:out.npy", "x.npy", "1", "100") == 1
    assert "past the end of argument 0 'ys'" in capsys.readouterr().err
    assert not (tmp_path / "out.npy").exists()


def test_trace_and_progress(capsys, monkeypatch):
    monkeypatch.setattr(run, "_QUIET_SECONDS", 0)
    assert saxpy("y.npy", "x.npy", "2", "100", flags=["--trace-wave", "1"]) == 0
    shown = capsys.readouterr()
    assert "v_fma_f32 v3, s8, v2, v1" in shown.out
    assert "2 of 2 workgroups done" in shown.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("two", "is none of the forms"),
        ("q32:1", "unknown type 'q32'"),
        ("u8:300", "u8 cannot hold it"),
        ("f32[99999999999]", "over 1 GiB"),
    ],
)
def test_a_malformed_argument_is_a_wrong_call(capsys, text, message):
    with pytest.raises(SystemExit, match="2"):
        saxpy(text)
    assert message in capsys.readouterr().err


def test_a_damaged_array_is_an_error(capsys, tmp_path):
    (tmp_path / "y.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:200])
    assert saxpy("y.npy", "x.npy", "2", "100") == 1
    assert "y.npy: error: it is not a .npy file" in capsys.readouterr().err


def test_the_demo(capsys):
    runpy.run_path(str(ROOT / "examples/demo.py"), run_name="__main__")
    shown = capsys.readouterr().out
    assert "has 0 findings" in shown
    assert "as NumPy does" in shown
    assert "error[operand." in shown


def test_code_without_a_kernel_runs_on_one_wave(capsys, tmp_path):
    (tmp_path / "a.s").write_text("s_mov_b32 s3, 5\nv_mbcnt_lo_u32_b32 v1, 3, s3")
    assert main(["run", "--cpu", "gfx900", "a.s", "--trace"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0].endswith("s_mov_b32 s3, 5 s3 = 0x5")
    assert lines[2:] == ["s3 = 0x5", "v1 = [0x5, 0x6, 0x7, 0x7, 0x7, 0x7, 0x7, 0x7, ...]"]


@pytest.mark.parametrize("flags", [[], ["--trace"]])
def test_an_endless_program_is_stopped(capsys, tmp_path, flags):
    (tmp_path / "a.s").write_text("again: s_branch again")
    assert main(["run", "--cpu", "gfx900", "a.s", "--max-steps", "5", *flags]) == 1
    assert "steps" in capsys.readouterr().err


def test_arguments_with_different_results_are_different_buffers():
    assert saxpy("y.npy:sum.npy", "y.npy", "2", "100") == 0
    assert (set(np.load("sum.npy")), set(np.load("y.npy"))) == ({3}, {1})
    assert saxpy("y.npy:a.npy", "./y.npy:b.npy", "2", "100") == 0
    assert (set(np.load("a.npy")), set(np.load("b.npy"))) == ({3}, {1})


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("y.npy:./x.npy", "x.npy:o.npy", "would overwrite the input x.npy"),
        ("y.npy:o.npy", "x.npy:./o.npy", "two different arguments would be written"),
    ],
)
def test_a_result_never_replaces_an_input_or_another_result(capsys, first, second, message):
    with pytest.raises(SystemExit, match="2"):
        saxpy(first, second, "2", "100")
    assert message in capsys.readouterr().err
    assert np.load("x.npy")[7] == 7


def test_chosen_groups():
    assert saxpy("y.npy", "x.npy", "2", "100", flags=["--groups", "1"]) == 0
    assert np.flatnonzero(np.load("y.npy") != 1).tolist() == list(range(64, 100))


def test_a_file_with_nothing_to_run_says_so(capsys, tmp_path):
    (tmp_path / "a.s").write_text('.section .elsewhere,"ax"\ns_endpgm')
    assert main(["run", "--cpu", "gfx900", "a.s"]) == 1
    assert "no code in .text" in capsys.readouterr().err
