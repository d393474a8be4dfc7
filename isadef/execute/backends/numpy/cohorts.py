"""Cohorts: waves at one address, which run a block together.

A cohort holds its registers as values that are never changed in place, so a move copies nothing,
and a register that is the same in all its waves is one number. When cohorts split or merge, what
they changed is written back to the batch's arrays, and is fetched again when it is needed.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from isadef.execute.waves import Waves
from isadef.runtime.arithmetic.arrays import Array


def collapsed(value: Array) -> Array:
    """A scalar register's values as one number, if they are all the same."""
    return value[0, 0] if value.ndim and not np.count_nonzero(value != value[0, 0]) else value


class Registers(dict[int, Array]):
    """A cohort's cells: the `r` of translated code."""

    def __init__(self, waves: Waves, rows: Array) -> None:
        self._waves = waves
        self._rows = rows
        self.fetched: dict[int, Array] = {}

    def __missing__(self, cell: int) -> Array:
        value = self._waves.fetch(cell, self._rows)
        if not self._waves.layout.files[cell].per_lane or self._waves.layout.lanes == 1:
            value = collapsed(value)
        self[cell] = self.fetched[cell] = value
        return value

    def write_back(self) -> None:
        rows = slice(None) if len(self._rows) == self._waves.count else self._rows
        for cell, value in self.items():
            if self.fetched.get(cell) is not value:
                self._waves.cell(cell)[rows] = self.fetched[cell] = value


class Cohort:
    def __init__(self, waves: Waves, rows: Array, pc: int) -> None:
        self._waves = waves
        self.rows = rows
        self.pc = pc
        self.registers = Registers(waves, rows)
        self.steps = 0
        """Instructions run since it was last written back."""
        self.earlier_steps = int(waves.steps[rows].max())

    def write_back(self) -> None:
        self.registers.write_back()
        self._waves.pc[self.rows] = self.pc
        if self.steps:
            self._waves.steps[self.rows] += self.steps
            self.earlier_steps, self.steps = self.earlier_steps + self.steps, 0

    def merged(self, other: Cohort) -> Cohort:
        self.write_back()
        other.write_back()
        return Cohort(self._waves, np.sort(np.concatenate([self.rows, other.rows])), self.pc)

    def split(self, keys: Array) -> Iterator[tuple[int, Cohort]]:
        """A cohort for each value of a scalar register, or of anything shaped like one."""
        keys = collapsed(keys)
        if not keys.ndim:
            yield int(keys), self
            return
        self.write_back()
        common = {cell: value for cell, value in self.registers.items() if not value.ndim}
        for key in set(keys[:, 0].tolist()):
            part = Cohort(self._waves, self.rows[keys[:, 0] == key], self.pc)
            part.registers.update(common)
            part.registers.fetched.update(common)
            yield int(key), part
