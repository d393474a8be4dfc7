"""Opcode numbers across generations."""

import pytest

import isadef

DESCRIPTION = """include "isadef.td"
def : InstructionSet<"numbers">;
def V1 : Feature;
def V2 : Feature<[V1]>;
def V3 : Feature<[V2]> { let InheritsEncodings = false; }
def V4 : Feature<[V3]>;
foreach n = 1...4 in def : Processor<"p" # n, [!cast<Feature>("V" # n)]>;
def Byte : Format8 { bits<8> opcode; let Inst = opcode; }
class Op<dag opcodes> : Instruction { let Format = Byte; let Opcodes = opcodes; }
def LOST : Op<(ops 1)>;
def KEPT : Op<(ops V1, 2, V2, (alias "other"), V3, 3)>;
def LATE : Op<(ops V2, 4, V4, 5)>;
def MOVED : Op<Next<(ops V2, 6, V3, 8), 16>.Ops>;
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("numbers") / "numbers.td"
    path.write_text(DESCRIPTION)
    return path


@pytest.mark.parametrize(
    ("cpu", "numbers"),
    [
        ("p1", {"lost": 1, "kept": 2}),
        ("p2", {"lost": 1, "kept": 2, "other": 2, "late": 4, "moved": 22}),
        ("p3", {"kept": 3, "other": 3, "moved": 24}),
        ("p4", {"kept": 3, "other": 3, "late": 5, "moved": 24}),
    ],
)
def test_a_generation_may_inherit_names_but_no_numbers(path, cpu, numbers):
    target = isadef.target(cpu, defs=path)
    for name in ("lost", "kept", "other", "late", "moved"):
        if name in numbers:
            assert target.encode(name) == bytes([numbers[name]])
        else:
            with pytest.raises(isadef.AssemblyError, match=f"{cpu} has no {name}"):
                target.encode(name)
