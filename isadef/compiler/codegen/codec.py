"""Generates the encoder and the decoder: a function for each format."""

from __future__ import annotations

from isadef.compiler.codegen.rendering import identifier, render
from isadef.compiler.model.isa import FormatField, InstructionSet, Run


def _moved(source: str, run: Run, start: int, end: int) -> str:
    """The run's bits of `source`, taken from bit `start` and put at bit `end`."""
    text = f"~{source}" if run.inverted else source
    text = f"{text} >> {start} & {run.ones:#x}" if start else f"{text} & {run.ones:#x}"
    return f"({text}) << {end}" if end else text


def _placing(field: FormatField) -> str:
    name = identifier(field.name)
    return " | ".join(_moved(name, x, x.low, x.at) for x in field.runs if x.is_written) or "0"


def _reading(field: FormatField) -> str:
    return " | ".join(_moved("word", run, run.at, run.low) for run in field.runs)


def files(isa: InstructionSet) -> dict[str, str]:
    used = {encoding.shape.format for encoding in isa.encodings}
    context = {"isa": isa, "formats": [each for each in isa.formats if each in used]}
    return {
        "encoder.py": render("encoder.py.j2", placing=_placing, **context),
        "decoder.py": render("decoder.py.j2", reading=_reading, **context),
    }
