"""Generates what only the manual reads: bodies and conditions as the description words them."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

from isadef.compiler.codegen.rendering import render
from isadef.compiler.model.isa import Code, InstructionSet, Opcode, Stage
from isadef.compiler.tablegen.records import Record

# The comments above a `def`, and every line up to the next that is not indented.
_FUNCTION = re.compile(r"^(?:#.*\n)*def +(\w+).*(?:\n+[ \t)].*)*", re.MULTILINE)


def texts_file(isa: InstructionSet) -> str:
    lines: dict[str, int] = {}
    stages: dict[str, Stage] = {}
    stage_lists: dict[tuple[tuple[str, ...], ...], int] = {}

    def stage_list(opcode: Opcode) -> str:
        sides = [[x for x in side if x.body.text.strip()] for side in (opcode.before, opcode.after)]
        stages.update((each.name, each) for side in sides for each in side)
        names = tuple(tuple(each.name for each in side) for side in sides)
        return str(stage_lists.setdefault(names, len(stage_lists)))

    def line_numbers(body: str) -> str:
        return " ".join(str(lines.setdefault(x, len(lines))) for x in body.split("\n"))

    bodies = [
        (line_numbers(body), doc, " ".join(map(stage_list, run)))
        for (body, doc), run in groupby(isa.opcodes, _meaning)
    ]
    stage_rows = [
        (name, _source(isa, x.body.record), _worded(x.body), isa.space.condition(x.where),
         *x.only_with)
        for name, x in stages.items()
    ]  # fmt: skip
    return render(
        "texts.py.j2", lines=[(f"|{x}",) for x in lines], bodies=bodies, stage_lists=stage_lists,
        stages=stage_rows, functions=_functions(isa), conditions=_conditions(isa),
    )  # fmt: skip


def _meaning(opcode: Opcode) -> tuple[str, str]:
    return _worded(opcode.body) if opcode.body else "", opcode.record["Doc"] or ""


def _worded(body: Code) -> str:
    """A body, and below it what its parameters stand for."""
    lines = [_tidy(body.text), "where:"] if body.parameters else [_tidy(body.text)]
    for name, value in body.parameters:
        text = inspect.cleandoc("\n" + value).strip()
        lines.append(textwrap.indent(text if text.startswith("def ") else f"{name} = {text}", "  "))
    return "\n".join(lines)


def _tidy(text: str) -> str:
    """Without the description's indentation, unless a block starts on the first line."""
    opens_block = text.partition("\n")[0].partition("#")[0].rstrip().endswith(":")
    return (text if opens_block else inspect.cleandoc(text)).strip().replace("\r", "")


def _source(isa: InstructionSet, record: Record) -> str:
    return isa.source_of(record.location)


def _functions(isa: InstructionSet) -> Iterator[tuple[str, str, str]]:
    for record in isa.records.derived_from("Functions"):
        text = record["Source"] or ""
        for function in _FUNCTION.finditer(_tidy(text)):
            start = re.search(rf"\bdef +{function[1]}\b", text)
            line = text.count("\n", 0, start.start() if start else 0) + 1
            source = isa.source_of(record.location_in("Source", line, 1))
            yield function[1], source, function[0].rstrip()


def _conditions(isa: InstructionSet) -> Iterator[tuple[str, str, str]]:
    for name, record in isa.declared_records.items():
        if record.is_a("Constraint"):
            yield name, "", " ".join((record["Holds"] or "").split())
    for record in isa.records.derived_from("Term"):
        if not record.anonymous:
            yield record.name, _source(isa, record), " ".join((record["Meaning"] or "").split())
