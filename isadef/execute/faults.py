"""The notes under a fault's message: what the instruction was given."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from isadef.runtime.instruction import Instruction
from isadef.support.diagnostics import Note

RegisterReader = Callable[[str], Any]
"""A register's value by name: an int, or an array with one for each lane."""


def fault_notes(
    instruction: Instruction | None, lane: int | None, read: RegisterReader
) -> Iterator[Note]:
    if instruction is None:
        return
    form = instruction.form
    inputs = instruction.values[form.shape.output_count :]
    names = dict.fromkeys(x.name for value in inputs for x in value.registers if x.file)
    if names:
        held = ", ".join(f"{name} = {_shown(read(name), lane or 0)}" for name in names)
        yield Note(held if lane is None else f"in lane {lane}, {held}")
    yield from map(Note, form.cpu.platform.fault_notes(instruction, read))


def _shown(value: Any, lane: int) -> str:
    if not isinstance(value, np.ndarray):
        return hex(value)
    if value.ndim == 1:
        return hex(value[lane])
    return f"[{', '.join(map(hex, value[:, lane]))}]"
