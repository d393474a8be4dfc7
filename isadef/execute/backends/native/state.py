"""What native code shares with Python: waves, windows on memory, and the driver's state."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from enum import IntEnum
from itertools import groupby

import numpy as np

from isadef.execute.host_arrays import address_of
from isadef.execute.register_layout import RegisterLayout, cell_type
from isadef.execute.semantics_table import SemanticsTable
from isadef.execute.tool import BANKS, Tool, twin_of
from isadef.execute.waves import Waves
from isadef.runtime.arithmetic.arrays import DTYPES, Array
from isadef.runtime.isa import Processor
from isadef.runtime.registers import RegisterFile

WORD = 8
CACHE_LINE = 64
WIDEST_CHUNK = 16
"""In lanes. A per-lane cell is padded to a multiple of this."""
WINDOWS = 64
"""Accesses to the device's memory remember their last region, in this many slots by address."""


class Exit(IntEnum):
    """Why native code returns. The first three go no further than the driver."""

    CONTINUE = 0
    MISMATCH = 1
    """A guard does not hold."""
    PAUSED = 2
    """The wave has used its quantum, or its status has changed."""
    BAIL = 3
    """The reference back end must run the instruction. It has changed no register."""
    UNTRANSLATED = 4
    HOT = 5
    OUT_OF_STEPS = 6
    OUT_OF_FUEL = 7
    TURN_OVER = 8
    FINISHED = 9


def words(names: str) -> list[tuple[str, type[ctypes.c_int64]]]:
    return [(name, ctypes.c_int64) for name in names.split()]


class WaveHeader(ctypes.Structure):
    """As in `Waves`. A Window follows for each space but the device's, and then the cells."""

    _fields_ = words("pc status steps arrivals")


class Window(ctypes.Structure):
    """`size` bytes from the guest's address `start`, which lie at `host`."""

    _fields_ = [
        *words("start size host"),
        *words("is_open"),  # Of a region: see `Region.is_open`.
        *words("is_own is_unchecked lane_stride"),  # Of a space that is not the device's.
        *words("shadow"),  # A tool's memory for these bytes, or 0.
    ]


class Entry(ctypes.Structure):
    """A translation of the code at `pc`. The instruction's arguments follow it."""

    _fields_ = [
        *words("pc routine"),
        *words("next"),  # The next in its hash bucket.
        *words("countdown"),  # Runs until it is hot, or 0 if they are not counted.
    ]


class Copy(ctypes.Structure):
    """To start wave n, `size` bytes go from `source + n * stride` to `offset` in it."""

    _fields_ = words("offset size source stride")


class Context(ctypes.Structure):
    """All that the driver knows of one workgroup in flight, so that it can return and resume."""

    _fields_ = [
        # The job
        *words("table table_mask regions region_count end has_end step_limit traced tool"),
        *words("random"),  # The state of a random schedule, or 0.
        # The workgroup's storage
        *words("waves wave_count wave_size own own_count"),
        # The workgroups that are to use that storage next
        *words("next_group group_count resets reset_count inits init_count"),
        # The sweep, in which each wave gets one quantum
        *words("cursor rotation fewest_arrivals longest_run"),
        # The quantum. `pause_at` is 0 until it has begun.
        *words("wave entered_at pause_at is_paused"),
        # The turn
        *words("quantum turn turn_left fuel has_synchronized"),
        # For Python
        *words("has_changed denied_region"),
        # Zeros that LLVM cannot see through
        ("zeros", ctypes.c_int32 * 64),
        ("windows", Window * (2 * WINDOWS)),
    ]


def padded(size: int, multiple: int) -> int:
    return size + -size % multiple


def aligned_zeros(size: int) -> Array:
    data = np.zeros(size + CACHE_LINE, np.uint8)
    return data[-address_of(data) % CACHE_LINE :][:size]


def record_array(rows: Iterable[Iterable[int]]) -> Array:
    """Structures of words, one to a row."""
    return np.array([tuple(each) for each in rows], np.uint64)


class WaveLayout:
    """Where each thing is in a wave's bytes. Get it from `cpu.service`."""

    def __init__(self, cpu: Processor) -> None:
        layout = self.cells = cpu.service(RegisterLayout)
        spaces = cpu.service(SemanticsTable).spaces
        self.scopes = {**spaces, **{twin_of(x): y for x, y in spaces.items() if y != "device"}}
        self.is_big_endian = cpu.conventions.big_endian
        self.lanes = layout.lanes
        self.padded_lanes = padded(self.lanes, WIDEST_CHUNK) if self.lanes > 1 else 1
        own = [space for space, scope in self.scopes.items() if scope != "device"]
        first, size = ctypes.sizeof(WaveHeader), ctypes.sizeof(Window)
        self.windows = {space: first + n * size for n, space in enumerate(own)}
        self.header_size = self.size = padded(first + len(own) * size, CACHE_LINE)
        self.file_offsets: dict[RegisterFile, int] = {}
        for file, _ in groupby(layout.files):
            self.file_offsets[file] = self.size
            self.size += padded(file.count * self.cell_size(file), CACHE_LINE)
        self.bank_size = self.size - self.header_size
        self.tool_state = self.header_size + BANKS * self.bank_size
        """With a tool, the cells' twins follow the cells, and then comes the tool's own state."""

    def cell_size(self, file: RegisterFile) -> int:
        return max(cell_type(file).bits // 8, 1) * (self.padded_lanes if file.per_lane else 1)

    def offset(self, file: RegisterFile, cell: int, bank: int = 0) -> int:
        within = (cell - self.cells.starts[file.name]) * self.cell_size(file)
        return self.file_offsets[file] + within + bank * self.bank_size


class PackedWaves(Waves):
    """One workgroup, with each wave's state in one run of bytes. The arrays are views of those."""

    def __init__(self, cpu: Processor, waves_per_group: int, tool: Tool | None = None) -> None:
        super().__init__(cpu, np.zeros(1, np.int64), waves_per_group)
        self.packing = cpu.service(WaveLayout)
        packing = self.packing
        size = (
            packing.tool_state + padded(tool.wave_state_size, CACHE_LINE) if tool else packing.size
        )
        self.data = aligned_zeros(self.count * size).reshape(self.count, -1)
        pc, self.status, self.steps, self.arrivals = self.data.view(np.int64).T[:4]
        self.pc = pc.view(np.uint64)
        for cell in np.flatnonzero(np.array(self.layout.reset, np.uint64)).tolist():
            self.cell(cell)[:] = self.layout.reset[cell]
        if tool:
            self.data[:, packing.size : packing.size + packing.bank_size] = 0xFF
            for cell in self.layout.given:
                file = self.layout.files[cell]
                self.data[:, packing.offset(file, cell, 1) : packing.offset(file, cell + 1, 1)] = 0

    def cell(self, cell: int) -> Array:
        if cell not in self.storage:
            file = self.layout.files[cell]
            octets = self.data[:, self.packing.offset(file, cell) :][
                :, : self.packing.cell_size(file)
            ]
            self.storage[cell] = octets.view(DTYPES[cell_type(file)])[:, : self.layout.lanes]
        return self.storage[cell]

    def fetch(self, cell: int, rows: Array) -> Array:
        return self.cell(cell)[rows]

    def register_bytes(self, row: int) -> bytes:
        return bytes(self.data[row, self.packing.header_size : self.packing.size])
