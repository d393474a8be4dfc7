"""One instruction as its body sees it: the `m` of generated code.

Both arms of an `if` are recorded, unless its condition is constant, and what they assign is merged.
Nothing reaches the block until `finish`, so an instruction can be abandoned at any point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from isadef.execute.backends import IntegerBackend
from isadef.execute.emit import Access, Failure, compile_function, reachable
from isadef.execute.graph import FALSE, TRUE, Value, choose, convert, lift, unsigned, view
from isadef.execute.language import (
    Untranslatable,
    Variables,
    pieces_of,
    reinterpret,
    select,
    stored_as,
)
from isadef.execute.operands import Named, Operand, Variable, gathered
from isadef.runtime.arithmetic.types import (
    BOOL,
    U8,
    U16,
    U32,
    U64,
    UNSIGNED,
    Scalar,
    Stored,
    Vector,
    holding,
)
from isadef.runtime.instruction import Instruction
from isadef.runtime.registers import Register

if TYPE_CHECKING:
    from isadef.execute.blocks import BlockBuilder

Snapshot = tuple[dict[Variable, Any], dict[str, Any]]


class CrossesLanes(Exception):
    """The body reads other lanes, so it must be traced again with what inactive lanes hold."""


class _Fork:
    """An `if` being traced. `taken` is what its first arm left, once the second has begun."""

    def __init__(self, condition: Value, path: Value, before: Snapshot) -> None:
        self.condition = condition
        self.path = path
        self.before = before
        self.taken: Snapshot | None = None


class Tracer:
    def __init__(
        self, block: BlockBuilder, instruction: Instruction | None, address: int, crosses: bool
    ) -> None:
        self.block = block
        self.cpu, self.layout, self.steps = block.cpu, block.layout, block.steps
        self.address = address
        self.lanes = self.layout.lanes
        self.state: dict[Variable, Any] = {}
        self.effects: list[Value] = []
        self.events: list[tuple[str, str, Value]] = []
        self.is_masked = bool(instruction and instruction.form.opcode.masked)
        self._instruction = instruction
        self._crosses = crosses
        self._operands: dict[str, Operand] = {}
        self._cells: dict[int, Variable] = {}
        self._computing: list[Register] = []
        self._path = TRUE
        self._forks: list[_Fork] = []
        self._variables = Variables()
        self.next_pc = self._as_address(address + (instruction.size if instruction else 0))
        self._pc = Variable(self, self.next_pc)
        self._enabled = Variable(self, TRUE)
        self._active: Value | None = None

    # Operands and registers

    def operand(self, name: str) -> Operand:
        if name not in self._operands:
            assert self._instruction
            shape = self._instruction.form.shape
            at = shape.names.index(name)
            self._operands[name] = Operand(self, shape.kinds[at], self._instruction.values[at])
        return self._operands[name]

    def register(self, name: str) -> Named:
        return Named(self, self.cpu[name].register)

    def operands(self, names: str) -> list[Operand]:
        return list(map(self.operand, names.split()))

    def registers(self, names: str) -> list[Named]:
        return list(map(self.register, names.split()))

    def cell(self, cell: int) -> Variable:
        if cell not in self._cells:
            self._cells[cell] = Variable(self, self.read(cell))
        return self._cells[cell]

    def read(self, cell: int) -> Value:
        """Its value before the instruction."""
        value = self.block.read(cell)
        # Inactive lanes' results are dropped, so what they start from does not matter.
        is_blend = value.op == "select" and self.is_masked and self.layout.files[cell].per_lane
        if is_blend and not self._crosses and value.args[0].key == self.active.key:
            return value.args[1]
        return value

    def computed(self, register: Register) -> Value:
        function = self.steps.register(register.family)
        if function is None or register in self._computing:
            raise Untranslatable(f"reads {register}, which the executor does not model")
        self._computing.append(register)
        state, self.state = self.state, {}
        value = lift(function(self), BOOL)
        self.state = state
        self._computing.pop()
        return value

    def steady(self, value: Any) -> Any:
        is_as_found = isinstance(value, Value) and value.op == "cell" and not value.varying
        return self.block.pinned(value.detail) if is_as_found else value

    def holds(self, condition: str) -> bool:
        return self.cpu.has(condition)

    @property
    def pc(self) -> Value:
        return self._as_address(self.address)

    @pc.setter
    def pc(self, target: Any) -> None:
        self._pc.set(self._as_address(target))

    def _as_address(self, address: Value | int) -> Value:
        bits = self.cpu.conventions.address_bits
        return (
            convert(address, next(x for x in (U8, U16, U32, U64) if x.bits >= bits))
            & (1 << bits) - 1
        )

    # Lanes

    @property
    def lane(self) -> Value:
        return self.block.lane

    @property
    def active(self) -> Value:
        if self._active is None:
            cells = self.layout.cells(self.layout.lane_mask) if self.layout.lane_mask else ()
            self._active = TRUE
            if cells:
                pieces, width = list(map(self.block.read, cells)), self.layout.files[cells[0]].bits
                self._active = self.block.lane_bit(gathered(pieces, width, U64))
        return self._active

    @property
    def taking_part(self) -> Value:
        return self.active if self.is_masked else TRUE

    @property
    def enabled(self) -> Any:
        return self._enabled.get() & self.taking_part

    @enabled.setter
    def enabled(self, condition: Any) -> None:
        self._enabled.set(self._enabled.get() & stored_as(condition, BOOL))

    def ballot(self, condition: Any) -> Value:
        return self.block.ballot(lift(condition, BOOL) & self.active)

    def at(self, value: Any, lane: Any) -> Any:
        if isinstance(value, list):
            return [self.at(each, lane) for each in value]
        if self.is_masked and not self._crosses:
            raise CrossesLanes
        return self.block.at(lift(value, BOOL), convert(lane, U32) % self.lanes)

    # Conditions

    @contextmanager
    def choice(self, variables: Variables | None = None) -> Iterator[None]:
        outer = self._forks, self._variables
        self._forks, self._variables = [], variables or Variables()
        yield
        for fork in reversed(self._forks):
            self._path = fork.path
            if fork.condition.graph:
                now = self._snapshot()
                arms = (fork.taken, now) if fork.taken else (now, fork.before)
                self._merge(fork.condition, *arms)
        self._forks, self._variables = outer

    def when(self, condition: Any) -> bool:
        condition = lift(condition, BOOL)
        self._forks.append(
            _Fork(condition, self._path, self._snapshot() if condition.graph else ({}, {}))
        )
        self._path &= condition
        return bool(condition.bits != 0)

    def otherwise(self) -> bool:
        fork = self._forks[-1]
        if fork.condition.graph:
            fork.taken = self._snapshot()
            self._restore(fork.before)
        self._path = fork.path & ~fork.condition
        return fork.condition.bits != 1

    def pick(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        results = Variables()
        with self.choice(results):
            if self.when(condition):
                results.value = then()
            if self.otherwise():
                results.value = otherwise()
        return results.value

    def both(self, condition: Any, rest: Callable[[], Any]) -> Any:
        return self.pick(condition, rest, lambda: FALSE)

    def either(self, condition: Any, rest: Callable[[], Any]) -> Any:
        return self.pick(condition, lambda: TRUE, rest)

    def _snapshot(self) -> Snapshot:
        return self.state.copy(), vars(self._variables).copy()

    def _restore(self, snapshot: Snapshot) -> None:
        self.state = snapshot[0].copy()
        vars(self._variables).clear()
        vars(self._variables).update(snapshot[1])

    def _merge(self, condition: Value, a: Snapshot, b: Snapshot) -> None:
        self._restore((a[0] | b[0], {}))
        # An operand's initial value depends on its shift, so shifts are merged first.
        for each in sorted(self.state, key=lambda x: isinstance(x, Operand)):
            arms = (arm[each] if each in arm else each.initial() for arm in (a[0], b[0]))
            self.state[each] = each.merge(condition, *arms)
        for name in [each for each in a[1] if each in b[1]]:
            # The checker lets no one read a variable whose arms disagree on its type.
            with suppress(TypeError):
                setattr(self._variables, name, select(condition, a[1][name], b[1][name]))

    # Effects

    def load(self, space: str, of: Stored, address: Value) -> Any:
        element, length = of if isinstance(of, Vector) else (of, 1)
        loaded = self._access("load", space, element, length, address)
        graph, plain = self.block.graph, UNSIGNED[element.bits]
        parts = (
            graph.shared("element", plain, (loaded,), n, loaded.varying) for n in range(length)
        )
        typed = [view(each, element) for each in parts]
        return typed if isinstance(of, Vector) else typed[0]

    def store(self, space: str, address: Value, value: Any) -> None:
        pieces = pieces_of(value)
        self._access("store", space, pieces[0].type, len(pieces), address, *pieces)

    def atomic(self, space: str, of: Stored, address: Value, update: Callable[[Any], Any]) -> Any:
        plain = holding(of.bits)
        assert isinstance(plain, Scalar)
        old, effects = self.block.graph.fresh("old", plain, (), None, True), len(self.effects)
        new = reinterpret(stored_as(update(reinterpret(old, of)), of), plain)
        # What does not depend on the old value is worked out for all lanes at once, and passed in.
        dependent = {old.key}
        given: dict[int, Value] = {}
        for each in reachable([new, *self.effects[effects:]], lambda x: x.key < old.key):
            if any(arg.key in dependent for arg in each.args):
                if each.op in ("load", "store", "atomic", "fail", "at", "ballot"):
                    raise Untranslatable("has an atomic whose update is more than arithmetic")
                dependent.add(each.key)
                given |= {x.key: x for x in each.args if x.graph and x.key not in dependent}
        inputs = [new] if new.graph and new.key not in dependent else list(given.values())
        function = compile_function(IntegerBackend(), [new], parameters=[old, *inputs])
        done = self._access(
            "atomic", space, plain, 1, address, *map(unsigned, inputs), update=function
        )
        return reinterpret(done, of)

    def fail(self, message: str) -> None:
        where = self._path & self.taking_part
        if where.bits != 0:
            failure = Failure(message, self.address)
            self.effects.append(self.block.graph.fresh("fail", BOOL, (where,), failure, False))

    def clock(self) -> Any:
        return self.block.graph.shared("clock", U64, (), None, False) + self.block.length

    def barrier(self) -> None:
        self._event("barrier")

    def halt(self) -> None:
        self._event("halt")

    def environment(self, name: str) -> None:
        self._event("environment", name)

    def _event(self, kind: str, name: str = "") -> None:
        if self._path.varying:
            raise Untranslatable(f"calls {kind}() in only some lanes")
        if self._path.bits != 0:
            self.events.append((kind, name, self._path))

    def _access(
        self,
        op: str,
        space: str,
        element: Scalar,
        length: int,
        address: Value,
        *values: Value,
        update: Callable[..., int] | None = None,
    ) -> Value:
        args = (self._path & self.enabled, unsigned(address), *values)
        varying = any(each.varying for each in args) or self.steps.spaces[space] == "lane"
        access = Access(space, UNSIGNED[element.bits], length, self.address, varying, update)
        value = self.block.graph.fresh(op, access.element, args, access, varying)
        self.effects.append(value)
        return value

    # The outcome

    def finish(self) -> tuple[dict[int, Value], Value | None]:
        """The new value of each cell that it writes, and where it jumps, if it may."""
        assert self._instruction
        shape = self._instruction.form.shape
        writes: dict[int, Value] = {}
        for name in shape.names[: shape.output_count]:
            if (operand := self._operands.get(name)) in self.state:
                writes.update(operand.writes(writes))
        writes |= {cell: self.state[x] for cell, x in self._cells.items() if x in self.state}
        for cell, value in writes.items():
            if self.layout.files[cell].per_lane:
                value = choose(self._enabled.get(), value, self.read(cell))
                writes[cell] = choose(self.taking_part, value, self.block.read(cell))
            elif value.varying:
                where = self.layout.name_of(cell)
                raise Untranslatable(f"writes {where} with a value that differs from lane to lane")
        target = self.state.get(self._pc)
        if target is not None and target.varying:
            raise Untranslatable("jumps to an address that differs from lane to lane")
        return writes, target
