"""Lowers a block's values and its writes to registers, stage by stage as its Plan has them."""

from __future__ import annotations

from collections.abc import Sequence

from isadef.execute.backends.native.effects import EffectLowering
from isadef.execute.backends.native.emitter import Ssa, Variable, vector
from isadef.execute.backends.native.frame import Frame
from isadef.execute.backends.native.operations import (
    bytes_of,
    llvm_type,
    load_value,
    lower_constant,
    lower_operation,
    store_value,
)
from isadef.execute.backends.native.plan import Plan, Stage, is_in_memory
from isadef.execute.ir.block import Block, CellRef
from isadef.execute.ir.graph import Value, reachable
from isadef.execute.ir.ops import Op
from isadef.runtime.arithmetic.types import BOOL, Scalar


class BlockLowering:
    """Only the first instruction has effects. It is at `pc`, with `steps` not yet counted."""

    def __init__(self, frame: Frame, block: Block, pc: int | None, steps: int) -> None:
        self.frame = frame
        self.plan = Plan(block)
        self.pc = pc
        self.steps = steps
        self.scalars: dict[object, Ssa] = {}
        self.arrays: dict[object, Ssa] = {}
        """Where all lanes of a value lie, by its key."""
        self.loaded: dict[object, list[Ssa]] = {}
        """By the key of a load or an atomic: its results, or for one by lanes their arrays."""
        self._block = block

    def lower(self) -> None:
        """Afterwards `scalar` gives the next address and the events' conditions."""
        frame, effects = self.frame, EffectLowering(self)
        frame.release_scratch()
        for stage in self.plan.stages:
            effects.lower(stage.effects)
            writes = self.plan.writes if stage is self.plan.stages[-1] else {}
            if stage.arrays or stage.ballots or writes:
                self._loop(stage, writes)
        for value in (self._block.next_pc, *(each.condition for each in self._block.events)):
            self.scalar(value)
        writes = {x: y for x, y in self._block.writes.items() if x not in self.plan.writes}
        for cell, new in [(cell, self.scalar(value)) for cell, value in writes.items()]:
            store_value(frame.cell(cell), new)
            frame.known[cell] = new

    def scalar(self, root: Value) -> Ssa:
        """A uniform value. Ask outside loops and branches, so that all later code can use it."""
        if not root.graph:
            return self.constant(root, 1)
        for value in reachable([root], lambda x: x.key in self.scalars or not self.plan.inputs(x)):
            if value.key not in self.scalars and not value.varying:
                self.scalars[value.key] = self._uniform(value)
        return self.scalars[root.key]

    def constant(self, value: Value, lanes: int) -> Ssa:
        return lower_constant(self.frame.function, value, lanes, self.frame.context)

    def array(self, value: Value) -> Ssa:
        """The address of all its lanes."""
        if not is_in_memory(value):
            return self.arrays[value.key]
        return self.frame.cell(value.detail) if value.graph else self.frame.context.address("zeros")

    def _uniform(self, value: Value) -> Ssa:
        frame = self.frame
        match value.op:
            case Op.PARAMETER:
                return frame.argument(value.detail)
            case Op.REGISTER:
                return frame.read(value.detail)
            case Op.CLOCK:
                frame.context["has_changed"] = 1
                return frame.steps.get() + self.steps
            case Op.ELEMENT:
                return self.loaded[value.args[0].key][int(value.detail)]
            case Op.ATOMIC:
                return self.loaded[value.key][0]
            case Op.AT:
                place = self.scalar(value.args[1]).resized(64) * bytes_of(value.type)
                return load_value(self.arrays[value.args[0].key] + place, value.type)
        args = [self.scalars[x.key] if x.graph else self.constant(x, 1) for x in value.args]
        return lower_operation(value, args)

    def _loop(self, stage: Stage, writes: dict[CellRef, Value]) -> None:
        frame, f, lanes = self.frame, self.frame.function, self.frame.layout.lanes
        for value in stage.scalars:
            if value.graph:
                self.scalar(value)
        registers = (each.detail for each in stage.nodes if each.op is Op.REGISTER)
        cells = {cell: frame.cell(cell) for cell in (*registers, *writes)}
        arrays = {key: frame.scratch() for key in stage.arrays}
        masks = [Variable(f.constant(llvm_type(each.type), 0)) for each in stage.ballots]
        with f.counting(lanes, frame.chunk) as first:
            chunk = _Chunk(self, first, cells)
            for value in stage.nodes:
                chunk.compute(value)
            for ballot, mask in zip(stage.ballots, masks, strict=True):
                bits = chunk.of(ballot.args[0]).packed().resized(ballot.type.bits)
                mask.set(mask.get() | bits << first.resized(ballot.type.bits))
            # An open cell may be one that is read, so all loads come first.
            news = {cell: chunk.of(value) for cell, value in writes.items()}
            for key, value in stage.arrays.items():
                store_value(chunk.within(arrays[key], value.type), chunk.of(value))
            for cell, value in writes.items():
                # Otherwise LLVM makes it a masked store, on which the next load stalls.
                store_value(chunk.within(cells[cell], value.type), news[cell], is_volatile=True)
        self.arrays |= arrays
        for ballot, mask in zip(stage.ballots, masks, strict=True):
            has_padding = lanes % frame.chunk
            self.scalars[ballot.key] = mask.get() & (1 << lanes) - 1 if has_padding else mask.get()


class _Chunk:
    """The body of a loop: the values of as many lanes as a vector holds, from lane `first` on."""

    def __init__(self, block: BlockLowering, first: Ssa, cells: dict[CellRef, Ssa]) -> None:
        self._block = block
        self._first = first
        self._cells = cells
        self._width = block.frame.chunk
        self._values: dict[object, Ssa] = {}
        self._offsets: dict[object, Ssa] = {}

    def of(self, value: Value) -> Ssa:
        if value.key not in self._values:
            if not value.graph:
                found = self._block.constant(value, self._width)
            elif not value.varying:
                found = self._block.scalars[value.key].splat(self._width)
            else:
                found = self._read(self._block.arrays[value.key], value.type)
            self._values[value.key] = found
        return self._values[value.key]

    def within(self, array: Ssa, of: Scalar) -> Ssa:
        if (size := bytes_of(of)) not in self._offsets:
            self._offsets[size] = self._first * size
        return array + self._offsets[size]

    def compute(self, value: Value) -> None:
        block, width, f = self._block, self._width, self._first.function
        match value.op:
            case Op.REGISTER:
                found = self._read(self._cells[value.detail], value.type)
            case Op.ELEMENT:
                found = self._read(block.loaded[value.args[0].key][value.detail], value.type)
            case Op.ATOMIC:
                found = self._read(block.loaded[value.key][0], value.type)
            case Op.LANE:
                found = self._first.resized(32).splat(width) + f.elements("i32", range(width))
            case Op.LANE_BIT:
                mask = block.scalar(value.args[0]).resized(64)
                found = (mask >> self._first).resized(width).cast("bitcast", vector("i1", width))
            case Op.AT:
                found = self._gather(value)
            case _:
                found = lower_operation(value, [self.of(each) for each in value.args])
        self._values[value.key] = found

    def _read(self, array: Ssa, of: Scalar) -> Ssa:
        return load_value(self.within(array, of), of, self._width)

    def _gather(self, value: Value) -> Ssa:
        source, lane = value.args
        array, width, f = self._block.arrays[source.key], self._width, self._first.function
        if pattern := self._block.plan.pattern(lane):
            pattern = pattern + pattern[-1:] * (-len(pattern) % width)
            rows = [pattern[at : at + width] for at in range(0, len(pattern), width)]
            starts = [min(row) for row in rows]
            orders = {
                tuple(x - start for x in row) for row, start in zip(rows, starts, strict=True)
            }
            if len(orders) == 1 and max(order := orders.pop()) < width:
                return self._shuffle(array, value.type, starts, order)
            lanes = self._by_chunk([f.elements("i32", row) for row in rows])
        else:
            # Padding lanes hold anything, and must stay inside the array too.
            last = f.constant(vector("i32", width), self._block.frame.layout.lanes - 1)
            lanes = f.intrinsic("umin", last.type, self.of(lane), last)
        stored = vector("i8", width) if value.type is BOOL else llvm_type(value.type, width)
        everywhere, unused = f.constant(vector("i1", width), 1), Ssa(f, stored, "poison")
        places = array + lanes * bytes_of(value.type)
        found = f.intrinsic("masked.gather", stored, places, everywhere, unused)
        return found.resized(1) if value.type is BOOL else found

    def _shuffle(self, array: Ssa, of: Scalar, starts: list[int], order: Sequence[int]) -> Ssa:
        """A gather in which each chunk takes neighbouring lanes, and all in the same order."""
        f, size = self._first.function, bytes_of(of)
        distances = tuple((each - starts[0]) * size for each in starts)
        if distances not in self._offsets:
            self._offsets[distances] = self._by_chunk([f.constant("i64", x) for x in distances])
        place = array + self._offsets[distances] + starts[0] * size
        if not any(order):
            return load_value(place, of).splat(self._width)
        return load_value(place, of, self._width).shuffled(order)

    def _by_chunk(self, choices: list[Ssa]) -> Ssa:
        f, chosen = self._first.function, choices[0]
        for n, each in enumerate(choices[1:], 1):
            if each.name != choices[n - 1].name:
                chosen = f.select(self._first >= n * self._width, each, chosen)
        return chosen
