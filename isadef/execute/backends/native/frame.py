"""A routine that is being written: what it is passed, where its data lies, and how it returns."""

from __future__ import annotations

import ctypes

from isadef.execute.backends.native.emitter import Definition, Function, Record, Ssa, Variable
from isadef.execute.backends.native.operations import load_value
from isadef.execute.backends.native.state import (
    CACHE_LINE,
    WINDOWS,
    WORD,
    Context,
    Exit,
    WaveHeader,
    WaveLayout,
    Window,
    padded,
)
from isadef.execute.ir.block import CellRef
from isadef.execute.register_layout import cell_type


class Frame:
    """A routine takes a wave, its context and an instruction's arguments, and returns an Exit."""

    def __init__(self, purpose: str, layout: WaveLayout, chunk: int, is_optimized: bool) -> None:
        self.layout = layout
        self.chunk = chunk
        self.is_optimized = is_optimized
        f = self.function = Function(purpose, "i32", ["ptr"] * 3)
        self.wave = Record(f.parameters[0], WaveHeader)
        self.context = Record(f.parameters[1], Context)
        self.steps = Variable(self.wave["steps"])
        self.known: dict[CellRef, Ssa] = {}
        """What scalar cells hold, where that is at hand."""
        self._scratch: list[Ssa] = []
        self._scratch_used = 0
        self._exits: dict[tuple[Exit, int | None, int], str] = {}

    def argument(self, index: int) -> Ssa:
        return (self.function.parameters[2] + index * WORD).load("i64")

    def cell(self, cell: CellRef) -> Ssa:
        """Its address."""
        address = self.wave.pointer + self.layout.offset(cell.file, cell.offset, cell.bank)
        if cell.argument:
            return address + self.argument(cell.argument) * self.layout.cell_size(cell.file)
        return address

    def read(self, cell: CellRef) -> Ssa:
        """A scalar cell's value."""
        # A wide load of two cells would stall on their separate stores, so LLVM must not make one.
        return self.known.get(cell) or load_value(self.cell(cell), cell_type(cell.file), 1, True)

    def window(self, space: str, is_store: bool, pc: int | None) -> Record:
        """The one for an access by the instruction at `pc`, which None leaves to the run."""
        if space in self.layout.windows:
            return Record(self.wave.pointer + self.layout.windows[space], Window)
        slot = ((self.wave["pc"] if pc is None else pc) >> 1) % WINDOWS * 2 + int(is_store)
        return Record(self.context.address("windows") + slot * ctypes.sizeof(Window), Window)

    def scratch(self) -> Ssa:
        """Room for a word in each lane, until `release_scratch`. A load may run on past its end."""
        if self._scratch_used == len(self._scratch):
            size = padded(self.layout.padded_lanes + self.chunk, WORD) * WORD
            self._scratch.append(self.function.allocate(f"[{size} x i8]", CACHE_LINE))
        self._scratch_used += 1
        return self._scratch[self._scratch_used - 1]

    def release_scratch(self) -> None:
        self._scratch_used = 0

    def leave(self, why: Exit, pc: Ssa | int | None, steps: int = 0) -> None:
        """Return, with that many more steps counted. None keeps the wave's address."""
        if pc is not None:
            self.wave["pc"] = pc
        self.wave["steps"] = self.steps.get() + steps
        self.function.ret(why)

    def exit_label(self, why: Exit, pc: int | None, steps: int = 0) -> str:
        """Of a block that calls `leave`."""
        if (why, pc, steps) not in self._exits:
            self._exits[why, pc, steps] = self.function.new_label()
        return self._exits[why, pc, steps]

    def finish(self) -> Definition:
        for details, label in self._exits.items():
            self.function.begin(label)
            self.leave(*details)
        return self.function.finish(self.is_optimized)
