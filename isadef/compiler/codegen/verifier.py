"""Generates the verifier's conditions: a function for each constraint and each operand size."""

from __future__ import annotations

from isadef.compiler.codegen.rendering import render
from isadef.compiler.codegen.tables import Shared
from isadef.compiler.model.conditions import Conditions
from isadef.compiler.model.isa import Code, InstructionSet


def size_function_names(isa: InstructionSet) -> dict[Code, str]:
    names: Shared[Code] = Shared()
    for encoding in isa.encodings:
        for operand, code in encoding.shape.sizes:
            names.name(code, f"size_of_{operand}")
    return names.names


def verifier_file(isa: InstructionSet, conditions: Conditions, size_names: dict[Code, str]) -> str:
    return render("verifier.py.j2", isa=isa, conditions=conditions, size_names=size_names)
