"""A line for each instruction that one wave runs, with what it changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from isadef.execute.blocks import Block
from isadef.execute.emit import Access
from isadef.execute.spaces import Spaces
from isadef.execute.translate import Code
from isadef.execute.waves import Cohort, Waves
from isadef.runtime.arithmetic.arrays import Array

_LANES_SHOWN = 4


class Watcher:
    """Takes the place of `Scheduler.run_block`, for code with one instruction in a block."""

    def __init__(
        self, waves: Waves, spaces: Spaces, code: Code, row: int, write: Callable[[str], object]
    ) -> None:
        self._layout = waves.layout
        self._spaces = spaces
        self._code = code
        self._row = row
        self._write = write
        self._changes: list[str] = []
        self._at = 0

    def __call__(self, block: Block, cohort: Cohort) -> Array:
        registers = cohort.registers
        if self._row not in cohort.rows:
            return block.run(registers, self._spaces)
        self._at, self._changes = int(np.searchsorted(cohort.rows, self._row)), []
        before = [self._lanes(registers[cell]) for cell in block.writes]
        self._spaces.on_write = self._note_write
        try:
            outcome = block.run(registers, self._spaces)
            for cell, old in zip(block.writes, before, strict=True):
                if (changed := (new := self._lanes(registers[cell])) != old).any():
                    self._changes.append(f"{self._layout.name_of(cell)} = {_shown(new, changed)}")
            return outcome
        finally:
            self._spaces.on_write = None
            text = str(self._code.instruction_at(cohort.pc))
            self._write(f"{cohort.pc:#x}  {text:<48} {'; '.join(self._changes)}".rstrip())

    def _lanes(self, value: Array) -> Array:
        mine = value[self._at % len(value)] if value.ndim else value
        return np.broadcast_to(mine, (self._layout.lanes,))

    def _note_write(
        self, access: Access, lanes: Array, address: Array, values: Sequence[Array]
    ) -> None:
        if (on := self._lanes(lanes)).any():
            what = " and ".join(_shown(self._lanes(each), on) for each in values)
            place = f"{access.space} at {_shown(self._lanes(address), on)}"
            self._changes.append(f"{place} = {what}" if values else f"{place} updated")


def _shown(values: Array, lanes: Array) -> str:
    """One number if all lanes have it, or else the first few of the chosen lanes."""
    if (values == values[0]).all():
        return f"{int(values[0]):#x}"
    chosen = np.flatnonzero(lanes)
    shown = [f"{n}: {int(values[n]):#x}" for n in chosen[:_LANES_SHOWN]]
    if len(chosen) > _LANES_SHOWN:
        shown.append(f"and {len(chosen) - _LANES_SHOWN} more")
    return f"{{{', '.join(shown)}}}"
