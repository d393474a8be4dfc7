"""The registers of a batch of waves, and the cohorts in which those waves run.

A cohort holds its registers as values that are never changed in place, so a move copies nothing,
and a register that is the same in all its waves is one number. When cohorts split or merge, what
they changed goes home to the batch's [wave][lane] arrays, and is fetched again when it is needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from isadef.execute.cells import Layout
from isadef.runtime.arithmetic.arrays import DTYPES, Array
from isadef.runtime.isa import Processor


def collapsed(value: Array) -> Array:
    """A scalar register's values as one number, if they are all the same."""
    return value[0, 0] if value.ndim and not np.count_nonzero(value != value[0, 0]) else value


class Waves:
    def __init__(self, cpu: Processor, group: Array, wave: Array) -> None:
        self.cpu = cpu
        self.layout = cpu.service(Layout)
        self.group = group
        self.wave = wave
        self.group_slot = np.unique(group, return_inverse=True)[1]
        """Each wave's workgroup, numbered within the batch."""
        self.count = len(group)
        self.steps = np.zeros(self.count, np.int64)
        self._home: dict[int, Array] = {}

    def home(self, cell: int) -> Array:
        if cell not in self._home:
            shape = self.count, self.layout.lanes if self.layout.files[cell].per_lane else 1
            self._home[cell] = np.full(shape, self._at_reset(cell))
        return self._home[cell]

    def fetch(self, cell: int, rows: Array) -> Array:
        if cell not in self._home:
            return self._at_reset(cell)
        value = self._home[cell].take(rows, axis=0)
        return value if self.layout.files[cell].per_lane else collapsed(value)

    def __setitem__(self, register: str, values: Any) -> None:
        cells = self.layout.cells(self.cpu.registers[register])
        numbers = np.asarray(values).astype(np.uint64)
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        for n, cell in enumerate(cells):
            width = self.layout.files[cell].bits
            self.home(cell)[:] = numbers >> n * width & (1 << width) - 1

    def snapshot(self, row: int) -> list[Array]:
        """A copy of each cell's lanes in one wave."""
        return [
            self._home[cell][row].copy()
            if cell in self._home
            else np.full(self.layout.lanes if file.per_lane else 1, self._at_reset(cell))
            for cell, file in enumerate(self.layout.files)
        ]

    def with_lanes_on(self) -> Array:
        """The rows of the waves that have anything to do."""
        if self.layout.lane_mask is None:
            return np.arange(self.count)
        return np.flatnonzero(
            np.any([self.home(x) for x in self.layout.cells(self.layout.lane_mask)], 0)
        )

    def _at_reset(self, cell: int) -> Array:
        return DTYPES[self.layout.types[cell]](self.layout.reset[cell])


class Registers(dict[int, Array]):
    """A cohort's cells: the `r` of translated code."""

    def __init__(self, waves: Waves, rows: Array) -> None:
        self._waves = waves
        self._rows = rows
        self.fetched: dict[int, Array] = {}

    def __missing__(self, cell: int) -> Array:
        value = self[cell] = self.fetched[cell] = self._waves.fetch(cell, self._rows)
        return value

    def send_home(self) -> None:
        rows = slice(None) if len(self._rows) == self._waves.count else self._rows
        for cell, value in self.items():
            if self.fetched.get(cell) is not value:
                self._waves.home(cell)[rows] = self.fetched[cell] = value


class Cohort:
    """Waves at one address, which advance together."""

    def __init__(self, waves: Waves, rows: Array, pc: int) -> None:
        self._waves = waves
        self.rows = rows
        self.pc = pc
        self.registers = Registers(waves, rows)
        self.steps = 0
        """Instructions run since it was formed."""
        self.earlier_steps = int(waves.steps[rows].max())
        self.idle_since: int | None = None
        """The count of changes to memory at which it was seen to go round in a circle."""

    def disband(self) -> None:
        self.registers.send_home()
        if self.steps:
            self._waves.steps[self.rows] += self.steps
            self.earlier_steps, self.steps = self.earlier_steps + self.steps, 0

    def merged(self, other: Cohort) -> Cohort:
        self.disband()
        other.disband()
        return Cohort(self._waves, np.sort(np.concatenate([self.rows, other.rows])), self.pc)

    def parted(self, keys: Array) -> Iterator[tuple[int, Cohort]]:
        """A cohort for each value of a scalar register, or of anything shaped like one."""
        keys = collapsed(keys)
        if not keys.ndim:
            yield int(keys), self
            return
        self.disband()
        common = {cell: value for cell, value in self.registers.items() if not value.ndim}
        for key in set(keys[:, 0].tolist()):
            part = Cohort(self._waves, self.rows[keys[:, 0] == key], self.pc)
            part.registers.update(common)
            part.registers.fetched.update(common)
            yield int(key), part
