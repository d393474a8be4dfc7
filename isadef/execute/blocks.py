"""A run of instructions that ends at a jump, translated to one function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from isadef.execute.backends import Backend
from isadef.execute.cells import Layout
from isadef.execute.emit import compile_function, reachable
from isadef.execute.graph import Graph, Value, choose, constant, convert, node
from isadef.execute.language import Untranslatable, known
from isadef.execute.steps import Steps
from isadef.execute.tracer import CrossesLanes, Tracer
from isadef.runtime.arithmetic.types import BOOL, U32, U64
from isadef.runtime.instruction import Instruction
from isadef.runtime.isa import Processor

_LOGIC = ("and", "or", "xor", "not")
_SEARCH_DEPTH = 4


class Block(NamedTuple):
    run: Callable[[Any, Any], Any]
    """Returns the next address; if there are events, a tuple with whether each one happens too."""
    length: int
    last: int
    """The address of its last instruction."""
    guards: tuple[tuple[int, int], ...]
    """It holds only while each of these cells has this value."""
    events: tuple[tuple[str, str], ...]
    """ "barrier", "halt" or "environment", each with the name that it was given."""
    writes: tuple[int, ...]


class _NeedsValues(Exception):
    """A register's number depends on these cells."""

    def __init__(self, cells: set[int]) -> None:
        self.cells = cells


class BlockBuilder:
    """`peek` gives a cell's value now, for code that is translated for that value alone."""

    def __init__(self, cpu: Processor, peek: Callable[[int], int]) -> None:
        self.cpu = cpu
        self.layout = cpu.service(Layout)
        self.steps = cpu.service(Steps)
        self.graph = Graph()
        self.length = 0
        lanes = self.layout.lanes
        self.lane = (
            self.graph.shared("lane", U32, (), None, True) if lanes > 1 else constant(U32, 0)
        )
        self._mask_type = U64 if lanes > 32 else U32
        self._peek = peek
        self._fixed = set(self.layout.steady)
        self._guards: dict[int, int] = {}
        self._writes: dict[int, Value] = {}
        self._effects: list[Value] = []
        self._events: list[tuple[str, str, Value]] = []
        self._next = constant(U64, 0)
        self._last = 0
        self._lane_bits: dict[object, Value] = {}

    def add(self, instruction: Instruction, address: int, *, is_precise: bool = False) -> bool:
        """False if it must start a block of its own; `is_precise` asks that of any with effects."""
        crosses = False
        while True:
            tracer = Tracer(self, instruction, address, crosses)
            try:
                for step in self.steps.of(instruction):
                    step(tracer)
                writes, target = tracer.finish()
                break
            except (ArithmeticError, ValueError) as error:
                raise Untranslatable(f"has a body whose bare numbers go wrong: {error}") from None
            except CrossesLanes:
                crosses = True
            except _NeedsValues as needs:
                if self.length:
                    return False
                self._fixed |= needs.cells
        if is_precise and self.length and tracer.effects:
            return False
        self._writes |= writes
        self._effects += tracer.effects
        self._events = tracer.events
        self._next = tracer.next_pc if target is None else target
        self.length += 1
        self._last = address
        return True

    @property
    def successor(self) -> int | None:
        """Where it goes next, if that is certain."""
        return None if self._events else self._next.bits

    def absorb_detour(self, fallthrough: int, follow: Callable[[int, int], bool]) -> bool:
        """Takes in what a closing branch skips, if that is only arithmetic, so waves stay together.

        `follow` adds the instructions from one address to another, and gives whether it got there.
        """
        if self._events or self._next.op != "select":
            return False
        skips, target, otherwise = self._next.args
        if target.bits == fallthrough:
            skips, target, otherwise = ~skips, otherwise, target
        if target.bits is None or otherwise.bits != fallthrough:
            return False
        before, effects = self._writes.copy(), len(self._effects)
        saved = self.length, self._last, self._next
        if not follow(fallthrough, target.bits) or len(self._effects) > effects:
            self._writes, self._events = before, []
            self.length, self._last, self._next = saved
            del self._effects[effects:]
            return False
        after, self._writes = self._writes, before
        for cell, new in after.items():
            old = self.read(cell)
            self._writes[cell] = new if self._is_idle(skips, new, old) else choose(skips, old, new)
        return True

    def _is_idle(self, condition: Value, new: Value, old: Value) -> bool:
        """Whether a write is masked to no lanes at all wherever the condition holds."""
        if new.op != "select" or new.args[2].key != old.key or condition.op != "eq":
            return False
        mask, zero = condition.args
        if zero.bits != 0 or not mask.type.is_integer or mask.varying:
            return False
        return bool(self.lane_bit(mask).key == new.args[0].key)

    def finish(self, backend: Backend) -> Block:
        writes = {x: y for x, y in self._writes.items() if (y.op, y.detail) != ("cell", x)}
        results = [self._next, *(condition for _, _, condition in self._events)]
        run = compile_function(backend, results, self._effects, writes)
        events = tuple((kind, name) for kind, name, _ in self._events)
        return Block(
            run, self.length, self._last, tuple(self._guards.items()), events, tuple(writes)
        )

    def read(self, cell: int) -> Value:
        if cell in self._writes:
            return self._writes[cell]
        of, varying = self.layout.types[cell], self.layout.files[cell].per_lane
        if cell in self._fixed and not varying:
            return self.pinned(cell)
        return self.graph.shared("cell", of, (), cell, varying and self.layout.lanes > 1)

    def pinned(self, cell: int) -> Value:
        """Its value as the block starts, which makes the block one for that value alone."""
        if cell not in self._guards:
            self._guards[cell] = self._peek(cell)
        return constant(self.layout.types[cell], self._guards[cell])

    def known(self, value: Value) -> int:
        """The number that a value comes to, if need be by translating for each that it takes."""
        if (number := known(value)) is not None:
            return number
        leaves = [x for x in reachable([value]) if not x.args or x.op in ("load", "atomic")]
        cells = {each.detail for each in leaves if each.op == "cell" and not each.varying}
        if self.length or (len(cells) == len(leaves) and not cells <= self._fixed):
            raise _NeedsValues(cells)
        raise Untranslatable("shifts a register by an amount that is not from scalar registers")

    def lane_bit(self, mask: Value) -> Value:
        mask, full = convert(mask, self._mask_type), (1 << self.layout.lanes) - 1
        if mask.op == "ballot":
            return mask.args[0]
        if full == 1 or (mask.bits is not None and mask.bits & full in (0, full)):
            return mask & 1 != 0
        if mask.varying:
            return mask >> self.lane & 1 != 0
        if mask.key not in self._lane_bits:
            # Logic on bools is cheap next to unpacking a mask.
            if mask.op in _LOGIC and self._unpackings(mask, _SEARCH_DEPTH) <= 1:
                bits = node(mask.op, BOOL, *map(self.lane_bit, mask.args))
            else:
                bits = self.graph.shared("lane_bit", BOOL, (mask,), None, True)
            self._lane_bits[mask.key] = bits
        return self._lane_bits[mask.key]

    def _unpackings(self, mask: Value, depth: int) -> int:
        if mask.op == "ballot" or mask.key in self._lane_bits:
            return 0
        if mask.op not in _LOGIC:
            return 1
        return sum(self._unpackings(each, depth - 1) for each in mask.args) if depth else 2

    def ballot(self, condition: Value) -> Value:
        if not condition.varying:
            return convert(condition, U64) * ((1 << self.layout.lanes) - 1)
        return convert(self.graph.shared("ballot", self._mask_type, (condition,), None, False), U64)

    def at(self, value: Value, lane: Value) -> Value:
        if not value.varying or lane.key == self.lane.key:
            return value
        return self.graph.shared("at", value.type, (value, lane), None, lane.varying)
