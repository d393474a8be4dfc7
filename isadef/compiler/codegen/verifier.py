"""Generates a function for each condition: of a constraint, a size, a rewrite or an event."""

from __future__ import annotations

from typing import NamedTuple

from isadef.compiler.codegen.predicates import ConstraintEmitter, EventEmitter, RewriteEmitter
from isadef.compiler.codegen.rendering import render
from isadef.compiler.codegen.tables import Shared
from isadef.compiler.language.predicates import Node, calls_in, names_in
from isadef.compiler.model.conditions import Conditions
from isadef.compiler.model.hazards import EventConditions
from isadef.compiler.model.isa import Code, InstructionSet

# They only arrange or classify operands, so they do not keep a result from being cached.
_STRUCTURAL = ("list", "concatenate", "is_in")


class _Function(NamedTuple):
    parameters: tuple[str, ...]
    python: str
    questions: tuple[str, ...]
    """The functions that it calls, and `number` if it reads an operand's value."""
    classes: tuple[str, ...]


def size_function_names(isa: InstructionSet) -> dict[Code, str]:
    names: Shared[Code] = Shared()
    for encoding in isa.encodings:
        for operand, code in encoding.shape.sizes:
            names.name(code, f"size_of_{operand}")
    return names.names


def verifier_file(isa: InstructionSet, conditions: Conditions, size_names: dict[Code, str]) -> str:
    return render(
        "verifier.py.j2",
        isa=isa,
        constraints={name: _function(tree) for name, tree in conditions.constraints.items()},
        sizes={code: _function(tree) for code, tree in conditions.sizes.items()},
        size_names=size_names,
        formulas={key: RewriteEmitter().python(tree) for key, tree in conditions.formulas.items()},
    )


def hazards_file(events: EventConditions) -> str:
    python = EventEmitter().python
    return render(
        "hazards.py.j2",
        filters={text: python(tree) for text, tree in events.filters.items()},
        conditions={text: python(tree) for text, tree in events.conditions.items()},
    )


def _function(tree: Node) -> _Function:
    return _Function(
        parameters=names_in(tree, "operand", "group"),
        python=ConstraintEmitter().python(tree),
        questions=tuple(each for each in calls_in(tree) if each not in _STRUCTURAL),
        classes=names_in(tree, "class"),
    )
