"""The outside tools that tests compare with, and the isadef command."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def find_tool(name):
    """LLVM's tools count only at version 22, since their output changes between releases."""
    is_llvm = name.startswith(("llvm-", "llc", "clang", "ld.lld"))
    return shutil.which(f"{name}-22" if is_llvm else name)


def needs(*names):
    missing = [name for name in names if not find_tool(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def run_tool(name, *args, stdin=None, check=True):
    command = [find_tool(name), *map(str, args)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace")
    assert not (check and done.returncode), done.stderr
    return done


def isadef_cli(*args, stdin=None):
    command = [sys.executable, "-m", "isadef", *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT)


def compile_opencl(source, cpu, out, *flags):
    """A linked code object, or assembly with -S. There is no library: use clang's builtins."""
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib"]
    run_tool(
        "clang", "-x", "cl", "-cl-std=CL1.2", *target, "-O2", *flags, "-", "-o", out, stdin=source
    )
    return out
