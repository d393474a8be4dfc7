import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.tools import ROOT, isadef_cli

needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="needs Triton")

SCRIPT = """
import sys
import numpy as np, triton, triton.language as tl

@triton.jit
def fill(out):
    tl.store(out + tl.arange(0, 64), 7)

out = np.zeros(64, np.int32)
fill[(1,)](out)
print(__name__, sys.argv[1:], out.sum(), "torch" in sys.modules)
fill[(1,)](out[:60].copy())
"""


def triton_cli(*args):
    return isadef_cli("triton", "--cpu", "gfx1100", *args)


@needs_triton
def test_a_script_runs_without_pytorch_and_a_fault_is_no_traceback(tmp_path):
    (script := tmp_path / "fill.py").write_text(SCRIPT)
    (tmp_path / "torch.py").write_text("raise ImportError('hidden')")
    done = triton_cli(script, "--cpu", "-m", "x")
    assert (done.stdout, done.returncode) == ("__main__ ['--cpu', '-m', 'x'] 448 False\n", 1)
    assert "argument 'out'" in done.stderr
    assert done.stderr.endswith(f"{script}:12: note: called from here\n")
    assert "Traceback" not in done.stderr


@needs_triton
def test_a_module_gives_its_exit_status(tmp_path):
    (test := tmp_path / "test_it.py").write_text(
        "import triton\n"
        "def test_it(): assert triton.runtime.driver.active.get_current_target().arch == 'gfx1100'"
    )
    done = triton_cli("-m", "pytest", "-q", "--", test)
    assert ("1 passed" in done.stdout, done.returncode) == (True, 0)
    assert triton_cli("-m", "timeit", "--no-such-flag").returncode == 2


@needs_triton
def test_a_scripts_exception_is_shown_as_python_shows_it(tmp_path):
    (script := tmp_path / "bad.py").write_text("open('no such file')")
    done, plain = triton_cli(script), subprocess.run([sys.executable, script], capture_output=True)
    assert (done.stderr, done.returncode) == (plain.stderr.decode(), plain.returncode)


@pytest.mark.parametrize(
    ("args", "message"), [([], "give a script"), (["no.py"], "no script no.py")]
)
def test_usage(args, message):
    done = triton_cli(*args)
    assert (message in done.stderr, done.returncode) == (True, 2)


def test_triton_is_needed_only_in_a_block():
    script = """
import sys
from isadef.triton import device
assert not {"triton", "torch"} & set(sys.modules)
sys.modules["triton"] = None
from isadef.cli.main import main
sys.exit(main(["triton", "--cpu", "gfx942", "-m", "this"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert done.stderr.startswith("error: Triton cannot be imported")
    assert ("isadef[triton]" in done.stderr, done.returncode) == (True, 1)
