"""The nodes of a block's dataflow graph, with Python's operators to build them.

`node` folds constants, applies the graph's rewrites, and hash-conses the result, so equal
computations are one node and a back end sees only what is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from isadef.execute.ir.folding import evaluator
from isadef.execute.ir.ops import EFFECTS, Op
from isadef.runtime.arithmetic import floats
from isadef.runtime.arithmetic.types import BOOL, F64, U32, U64, UNSIGNED, Scalar

Rewrite = Callable[..., "Value | None"]
"""From the type and the arguments of an operation to a simpler value, if there is one."""

_COMMUTATIVE = frozenset({Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ, Op.NE})
_LOGIC = (Op.AND, Op.OR, Op.XOR, Op.NOT)
_SEARCH_DEPTH = 4


class Graph:
    """Nodes are numbered as they are made, which is a topological order."""

    def __init__(self, lanes: int, rewrites: Mapping[Op, Rewrite]) -> None:
        self.lanes = lanes
        self.rewrites = rewrites
        self.count = 0
        self.answers: dict[Hashable, Value] = {}
        """What each operation on some arguments came to, after rewriting."""
        self._known: dict[Hashable, Value] = {}
        self._mask_type = U64 if lanes > 32 else U32
        self._all_lanes = (1 << lanes) - 1
        self._lane_bits: dict[object, Value] = {}
        self.lane = self.shared(Op.LANE, U32, (), None, True) if lanes > 1 else constant(U32, 0)

    def fresh(
        self, op: Op, of: Scalar, args: tuple[Value, ...], detail: Any, varying: bool
    ) -> Value:
        """A node that is never taken for another, as an effect must be."""
        self.count += 1
        return Value(op, of, args, detail, self, self.count, varying)

    def shared(
        self, op: Op, of: Scalar, args: tuple[Value, ...], detail: Any, varying: bool
    ) -> Value:
        key = op, of, detail, *[each.key for each in args]
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = self.fresh(op, of, args, detail, varying)
        return found

    def substitute(
        self,
        nodes: Iterable[Value],
        replace: Callable[[Value], Value | None],
        expand: Callable[[Value, Sequence[Value]], Value | None] = lambda value, args: None,
    ) -> Callable[[Value], Value]:
        """Copy another graph's nodes into this one, and return the mapping.

        `replace` may give something else for a leaf, and `expand` for a node and its new arguments.
        """
        copies: dict[object, Value] = {}
        for value in nodes:
            args = [copies.get(each.key, each) for each in value.args]
            new = expand(value, args) if args else replace(value)
            copies[value.key] = self.copied(value, args) if new is None else new
        return lambda value: copies.get(value.key, value)

    def copied(self, value: Value, args: Sequence[Value]) -> Value:
        """Another graph's node, with these arguments in the place of its own."""
        op = value.op
        if op in EFFECTS:
            return self.fresh(op, value.type, tuple(args), value.detail, value.varying)
        if op is Op.LANE_BIT:
            return self.lane_bit(args[0])
        if op is Op.BALLOT:
            return self.ballot(args[0])
        if op is Op.AT:
            return self.at(*args)
        if op is Op.ELEMENT or not args:
            return self.shared(op, value.type, tuple(args), value.detail, value.varying)
        return node(op, value.type, *args)

    def lane_bit(self, mask: Value) -> Value:
        mask, full = convert(mask, self._mask_type), self._all_lanes
        if mask.op is Op.BALLOT:
            return mask.args[0]
        if full == 1 or (mask.bits is not None and mask.bits & full in (0, full)):
            return mask & 1 != 0
        if mask.varying:
            return mask >> self.lane & 1 != 0
        if mask.key not in self._lane_bits:
            # Logic on bools is cheap next to packing a mask and unpacking it again.
            if mask.op in _LOGIC and self._masks_to_unpack(mask, _SEARCH_DEPTH) <= 1:
                bits = node(mask.op, BOOL, *map(self.lane_bit, mask.args))
            else:
                bits = self.shared(Op.LANE_BIT, BOOL, (mask,), None, True)
            self._lane_bits[mask.key] = bits
        return self._lane_bits[mask.key]

    def _masks_to_unpack(self, mask: Value, depth: int) -> int:
        if mask.op is Op.BALLOT or mask.key in self._lane_bits:
            return 0
        if mask.op not in _LOGIC:
            return 1
        return sum(self._masks_to_unpack(each, depth - 1) for each in mask.args) if depth else 2

    def ballot(self, condition: Value) -> Value:
        """As a u32 where that has a bit for each lane, and otherwise a u64."""
        if not condition.varying:
            return convert(condition, self._mask_type) * self._all_lanes
        if condition.op is Op.LANE_BIT:
            return condition.args[0] & self._all_lanes
        return self.shared(Op.BALLOT, self._mask_type, (condition,), None, False)

    def at(self, value: Value, lane: Value) -> Value:
        if not value.varying or lane.key == self.lane.key:
            return value
        return self.shared(Op.AT, value.type, (value, lane), None, lane.varying)


Operator = Callable[["Value", Any], "Value"]


def _operator(op: Op, is_reflected: bool = False, result: Scalar | None = None) -> Operator:
    def apply(self: Value, other: Value | float) -> Value:
        lifted = lift(other, self.type)
        if is_reflected:
            return node(op, result or self.type, lifted, self)
        return node(op, result or self.type, self, lifted)

    return apply


def _shift(op: Op) -> Operator:
    def apply(self: Value, amount: Value | int) -> Value:
        return node(op, self.type, self, convert(amount & self.type.bits - 1, self.type))

    return apply


class Value:
    """`==` builds a comparison, so two values are the same one if their `key`s are equal."""

    __slots__ = ("args", "detail", "graph", "key", "op", "type", "varying")

    def __init__(
        self,
        op: Op,
        of: Scalar,
        args: tuple[Value, ...],
        detail: Any,
        graph: Graph | None,
        key: Any,
        varying: bool,
    ) -> None:
        self.op = op
        self.type = of
        self.args = args
        self.detail = detail
        self.graph = graph
        self.key = key
        self.varying = varying
        """It may differ between the lanes of a wave."""

    @property
    def bits(self) -> int | None:
        """A constant's bits."""
        return None if self.graph else self.detail

    __add__, __radd__ = _operator(Op.ADD), _operator(Op.ADD, True)
    __sub__, __rsub__ = _operator(Op.SUB), _operator(Op.SUB, True)
    __mul__, __rmul__ = _operator(Op.MUL), _operator(Op.MUL, True)
    __truediv__, __rtruediv__ = _operator(Op.DIV), _operator(Op.DIV, True)
    __floordiv__, __rfloordiv__ = _operator(Op.QUOTIENT), _operator(Op.QUOTIENT, True)
    __mod__, __rmod__ = _operator(Op.REMAINDER), _operator(Op.REMAINDER, True)
    __and__ = __rand__ = _operator(Op.AND)
    __or__ = __ror__ = _operator(Op.OR)
    __xor__ = __rxor__ = _operator(Op.XOR)
    __eq__, __ne__ = _operator(Op.EQ, False, BOOL), _operator(Op.NE, False, BOOL)  # type: ignore[assignment]
    __lt__, __gt__ = _operator(Op.LT, False, BOOL), _operator(Op.LT, True, BOOL)
    __le__, __ge__ = _operator(Op.LE, False, BOOL), _operator(Op.LE, True, BOOL)
    __lshift__, __rshift__ = _shift(Op.SHL), _shift(Op.SHR)

    def __rlshift__(self, number: int) -> Value:
        return lift(number, self.type) << self

    def __rrshift__(self, number: int) -> Value:
        return lift(number, self.type) >> self

    def __neg__(self) -> Value:
        if self.type.is_float:
            return view(unsigned(self) ^ self.type.sign, self.type)
        return node(Op.SUB, self.type, constant(self.type, 0), self)

    def __invert__(self) -> Value:
        return node(Op.NOT, self.type, self)

    def __bool__(self) -> bool:
        raise TypeError("a value is not known until its block runs")

    def __repr__(self) -> str:
        return f"<{self.type} {self.op} {self.key}>"


@lru_cache(maxsize=1 << 12)
def constant(of: Scalar, bits: int) -> Value:
    return Value(Op.CONSTANT, of, (), bits, None, (of, bits), False)


TRUE, FALSE = constant(BOOL, 1), constant(BOOL, 0)


def lift(number: Value | float, of: Scalar) -> Value:
    """A Python number as a constant of that type. A value stays as it is."""
    if isinstance(number, Value):
        return number
    if of.is_float:
        return constant(of, floats.nearest(of, number))
    return constant(of, int(number != 0) if of is BOOL else int(number) & of.ones)


def node(op: Op, of: Scalar, *args: Value) -> Value:
    graph = None
    key: list[Any] = [op, of]
    for each in args:
        graph = graph or each.graph
        key.append(each.key)
    if graph is None:
        return _folded(*key)
    asked = tuple(key)
    if (found := graph.answers.get(asked)) is None:
        if op in _COMMUTATIVE and args[0].graph is None and not args[0].type.is_float:
            args = args[::-1]
        rewrite = graph.rewrites.get(op)
        if rewrite is None or (found := rewrite(of, *args)) is None:
            found = graph.shared(op, of, args, None, any(each.varying for each in args))
        graph.answers[asked] = found
    return found


@lru_cache(maxsize=1 << 12)
def _folded(op: Op, of: Scalar, *constants: tuple[Scalar, int]) -> Value:
    types, bits = zip(*constants, strict=True)
    return constant(of, int(evaluator(op, of, types)(*bits)))


def view(value: Value, of: Scalar) -> Value:
    """The same bits as another type of that width."""
    return value if value.type is of else node(Op.VIEW, of, value)


def unsigned(value: Value) -> Value:
    return view(value, UNSIGNED[value.type.bits])


def convert(value: Value | float, to: Scalar) -> Value:
    if not isinstance(value, Value):
        if isinstance(value, float) and not to.is_float:
            return convert(lift(value, F64), to)
        return lift(value, to)
    if value.type is to:
        return value
    if value.type.is_integer and to.is_integer:
        # Only widening cares about a sign, so all else is done on unsigned values.
        source = value if to.bits > value.type.bits else unsigned(value)
        if source.type.bits != to.bits:
            source = node(Op.CONVERT, UNSIGNED[to.bits], source)
        return view(source, to)
    if to is BOOL and value.type.is_integer:
        return node(Op.NE, BOOL, value, constant(value.type, 0))
    if value.type is BOOL and to.is_signed:
        return view(convert(value, UNSIGNED[to.bits]), to)
    return node(Op.CONVERT, to, value)


def choose(condition: Value, a: Value, b: Value) -> Value:
    return node(Op.SELECT, a.type, condition, a, b)


def reachable(roots: Iterable[Value], stop: Callable[[Value], bool] | None = None) -> list[Value]:
    """The nodes that the roots depend on, in topological order. The search ends at `stop`."""
    found: dict[int, Value] = {}
    waiting = list(roots)
    while waiting:
        value = waiting.pop()
        if value.graph and value.key not in found:
            found[value.key] = value
            waiting += () if stop and stop(value) else value.args
    return [found[key] for key in sorted(found)]
