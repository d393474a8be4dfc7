"""A platform that has a module for each job, as format version 1 had it, is asked about each."""

import shutil
import sys
from importlib import import_module

import pytest

import isadef
from isadef.cli.main import main
from isadef.compiler.codegen.package import DEFS
from isadef.mir.module import find_pass

SOURCE = ".globl start\nstart: addi a0, a0, 1\njalr zero, 0(a0)\n"
MODULES = {
    "__init__": "CALLS = []",
    "assembly": "from isadef.targets.riscv.assembly import Dialect",
    "relocations": "from isadef.targets.riscv.relocations import LINKAGE",
    "reading": """
def processor_of(isa, object_file):
    return "rv64imc", "-m"

def is_bundle(data):
    return data.startswith(b"BUNDLE")

def embedded(host):
    return b""

def unbundle(data, name):
    return [("only", data.removeprefix(b"BUNDLE"))]
""",
    "recovery": "def preamble(cpu, object_file):\n    return ['# from the platform']",
    "verification": """
from . import CALLS

def processor_for(cpu, object_file):
    CALLS.append("processor_for")
    return cpu

def launches(cpu, object_file):
    CALLS.append("launches")
    return {}
""",
    "kernels": """
from types import SimpleNamespace

def read_kernels(cpu, object_file, name):
    return {"start": SimpleNamespace(symbol="start.descriptor")}
""",
    "launch": """
from . import CALLS

def launch(loaded, kernel, global_size, local_size, values, local_bytes, **options):
    CALLS.append((kernel.symbol, global_size, local_size, values, local_bytes, options))
""",
    "passes": "PASSES = {'mine': print}",
}


def describe(folder, package, modules):
    (folder / package).mkdir()
    for name, text in modules.items():
        (folder / package / f"{name}.py").write_text(text)
    root = shutil.copytree(DEFS, folder / "defs") / "riscv.td"
    root.write_text(root.read_text().replace("isadef.targets.riscv", package))
    return root


@pytest.fixture(scope="module")
def defs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("platform")
    root = describe(folder, "every_module", MODULES)
    sys.path.insert(0, str(folder))
    yield root
    sys.path.remove(str(folder))


@pytest.fixture
def cpu(defs):
    return isadef.target("rv32imc", defs=defs)


@pytest.fixture
def calls(defs):
    calls = import_module("every_module").CALLS
    calls.clear()
    return calls


@pytest.fixture
def object_path(defs, tmp_path):
    (tmp_path / "a.s").write_text(SOURCE)
    flags = ["--defs", str(defs), "--cpu", "rv32imc", "-o", str(tmp_path / "a.o")]
    assert main(["asm", *flags, str(tmp_path / "a.s")]) == 0
    return tmp_path / "a.o"


def test_reading(defs, object_path):
    program = isadef.load(b"BUNDLE" + object_path.read_bytes(), defs=defs)
    assert (program.cpu.name, program.cpu.has("HasM")) == ("rv64imc", False)


def test_recovery(defs, object_path, capfd):
    assert main(["disasm", "--source", "--defs", str(defs), str(object_path)]) == 0
    assert "# from the platform" in capfd.readouterr().out


def test_verification(cpu, calls):
    assert cpu.verify(SOURCE) == []
    assert calls == ["processor_for", "launches"]


def test_kernels_and_launch(cpu, calls):
    program = cpu.assemble(SOURCE)
    assert list(program.kernels) == ["start"]
    calls.clear()
    program.launch("start", 8, 4, [1], local_bytes=16, max_steps=9)
    options = {"schedule": None, "max_steps": 9, "progress": None, "trace": None}
    assert calls == [("start.descriptor", 8, 4, [1], 16, options)]
    with pytest.raises(isadef.TargetError, match=r"every_module\.launch cannot be given groups"):
        program.launch("start", 8, 4, groups=[0])


def test_passes(cpu):
    assert find_pass(cpu.cpu, "mine") is print


def test_a_module_that_cannot_be_imported_is_named(tmp_path, monkeypatch):
    modules = {"__init__": "", "verification": "import isadef.facade.code"}
    root = describe(tmp_path, "outdated", modules)
    monkeypatch.syspath_prepend(tmp_path)
    cpu = isadef.target("rv32imc", defs=root)
    assert cpu.encode("ebreak") == b"\x02\x90"
    with pytest.raises(isadef.TargetError, match=r"outdated\.verification: No module named"):
        cpu.verify("nop")
