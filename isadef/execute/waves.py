"""The state of a batch of waves between their turns, which every back end reads and writes."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import numpy as np

from isadef.execute.register_layout import RegisterLayout
from isadef.runtime.arithmetic.arrays import DTYPES, Array
from isadef.runtime.isa import Processor


class Status(IntEnum):
    READY = 0
    WAITING = 1
    """At its workgroup's barrier."""
    ENDED = 2


class Waves:
    """A wave is a row of each array. The waves of a workgroup are next to each other."""

    def __init__(self, cpu: Processor, groups: Array, waves_per_group: int) -> None:
        self.cpu = cpu
        self.layout = cpu.service(RegisterLayout)
        self.per_group = waves_per_group
        self.count = len(groups) * waves_per_group
        self.group = np.repeat(groups, waves_per_group)
        """Its workgroup's number in the grid."""
        self.wave = np.arange(self.count) % waves_per_group
        """Its place in its workgroup."""
        self.pc = np.zeros(self.count, np.uint64)
        self.status = np.zeros(self.count, np.int64)
        self.steps = np.zeros(self.count, np.int64)
        """The instructions that it has run."""
        self.arrivals = np.zeros(self.count, np.int64)
        """How often it has arrived at a barrier."""
        self.storage: dict[int, Array] = {}
        """The cells that have been asked for, each as [wave][lane]."""

    def cell(self, cell: int) -> Array:
        """As [wave][lane], to read or to write. A scalar cell has one lane."""
        if cell not in self.storage:
            shape = self.count, self.layout.lanes if self.layout.files[cell].per_lane else 1
            self.storage[cell] = np.full(shape, self._at_reset(cell))
        return self.storage[cell]

    def fetch(self, cell: int, rows: Array) -> Array:
        """A copy of some rows, or one number if no wave has written the cell."""
        if cell not in self.storage:
            return self._at_reset(cell)
        return self.storage[cell].take(rows, axis=0)

    def __setitem__(self, register: str, values: Any) -> None:
        numbers = np.asarray(values)
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        cells = self.layout.cells(self.cpu.registers[register])
        for n, cell in enumerate(cells):
            width, stored = self.layout.files[cell].bits, self.cell(cell)
            share = numbers.astype(np.uint64) >> n * width if n else numbers
            if width < 8 * stored.itemsize:
                share = share.astype(np.uint64) & (1 << width) - 1
            np.copyto(stored, share, "unsafe")

    def start(self, pc: int) -> None:
        """Put each wave at an address. One with no lane on has nothing to do, and ends."""
        self.pc[:] = pc
        if self.layout.lane_mask is not None:
            masks = [self.cell(each)[:, 0] for each in self.layout.cells(self.layout.lane_mask)]
            self.status[~np.any(masks, 0)] = Status.ENDED

    def open_barriers(self) -> None:
        """Make ready each wave that waits for no other."""
        is_live = self.status != Status.ENDED
        arrivals = np.where(is_live, self.arrivals, np.iinfo(np.int64).max)
        fewest = np.repeat(arrivals.reshape(-1, self.per_group).min(axis=1), self.per_group)
        self.status[(self.status == Status.WAITING) & (self.arrivals <= fewest)] = Status.READY

    def rows_that_are(self, status: Status) -> Array:
        return np.flatnonzero(self.status == status)

    @property
    def have_ended(self) -> bool:
        return min(self.status.tolist()) == Status.ENDED

    def waiting_for(self, row: int) -> int | None:
        """The row of a wave of the same workgroup that waits at the barrier."""
        waiting = self.rows_that_are(Status.WAITING)
        return next((int(x) for x in waiting if self.group[x] == self.group[row]), None)

    def snapshot(self, row: int) -> list[Array]:
        """A copy of each cell's lanes in one wave."""
        rows, lanes = np.array([row]), self.layout.lanes
        return [
            np.broadcast_to(self.fetch(cell, rows), (1, lanes if file.per_lane else 1))[0]
            for cell, file in enumerate(self.layout.files)
        ]

    def register_bytes(self, row: int) -> bytes:
        """Equal at two times only if the wave's registers are."""
        return b"".join(each[row].tobytes() for each in self.storage.values())

    def _at_reset(self, cell: int) -> Array:
        return DTYPES[self.layout.types[cell]](self.layout.reset[cell])
