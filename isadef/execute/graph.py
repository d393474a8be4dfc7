"""Values that stand for work yet to be done: the nodes of a block's graph.

Bodies compute with these as a block is translated. `node` folds constants, applies the rewrites of
`simplify`, and gives the same node for the same work, so a back end sees only what is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from isadef.execute.integer_code import evaluator
from isadef.runtime.arithmetic import floats
from isadef.runtime.arithmetic.types import BOOL, F64, UNSIGNED, Scalar

Rewrite = Callable[..., "Value | None"]
REWRITES: dict[str, Rewrite] = {}
"""By operation. Each takes the type and the arguments, and may give a simpler value."""

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "eq", "ne"})


class Graph:
    def __init__(self) -> None:
        self.count = 0
        self.answers: dict[Hashable, Value] = {}
        """What each operation on some arguments came to, after rewriting."""
        self._known: dict[Hashable, Value] = {}

    def fresh(
        self, op: str, of: Scalar, args: tuple[Value, ...], detail: Any, varying: bool
    ) -> Value:
        """A node that is never taken for another, as an effect must be."""
        self.count += 1
        return Value(op, of, args, detail, self, self.count, varying)

    def shared(
        self, op: str, of: Scalar, args: tuple[Value, ...], detail: Any, varying: bool
    ) -> Value:
        key = op, of, detail, *[each.key for each in args]
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = self.fresh(op, of, args, detail, varying)
        return found


Operator = Callable[["Value", Any], "Value"]


def _operator(op: str, is_reflected: bool = False, result: Scalar | None = None) -> Operator:
    def apply(self: Value, other: Value | float) -> Value:
        lifted = lift(other, self.type)
        if is_reflected:
            return node(op, result or self.type, lifted, self)
        return node(op, result or self.type, self, lifted)

    return apply


def _shift(op: str) -> Operator:
    def apply(self: Value, amount: Value | int) -> Value:
        return node(op, self.type, self, convert(amount & self.type.bits - 1, self.type))

    return apply


class Value:
    """`==` builds a comparison, so two values are the same one if their `key`s are equal."""

    __slots__ = ("args", "detail", "graph", "key", "op", "type", "varying")

    def __init__(
        self,
        op: str,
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

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", True)
    __floordiv__, __rfloordiv__ = _operator("quotient"), _operator("quotient", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __and__ = __rand__ = _operator("and")
    __or__ = __ror__ = _operator("or")
    __xor__ = __rxor__ = _operator("xor")
    __eq__, __ne__ = _operator("eq", False, BOOL), _operator("ne", False, BOOL)  # type: ignore[assignment]
    __lt__, __gt__ = _operator("lt", False, BOOL), _operator("lt", True, BOOL)
    __le__, __ge__ = _operator("le", False, BOOL), _operator("le", True, BOOL)
    __lshift__, __rshift__ = _shift("shl"), _shift("shr")

    def __rlshift__(self, number: int) -> Value:
        return lift(number, self.type) << self

    def __rrshift__(self, number: int) -> Value:
        return lift(number, self.type) >> self

    def __neg__(self) -> Value:
        if self.type.is_float:
            return view(unsigned(self) ^ self.type.sign, self.type)
        return node("sub", self.type, constant(self.type, 0), self)

    def __invert__(self) -> Value:
        return node("not", self.type, self)

    def __bool__(self) -> bool:
        raise TypeError("a value is not known until its block runs")

    def __repr__(self) -> str:
        return f"<{self.type} {self.op} {self.key}>"


@lru_cache(maxsize=1 << 12)
def constant(of: Scalar, bits: int) -> Value:
    return Value("constant", of, (), bits, None, (of, bits), False)


TRUE, FALSE = constant(BOOL, 1), constant(BOOL, 0)


def lift(number: Value | float, of: Scalar) -> Value:
    """A Python number as a constant of that type. A value stays as it is."""
    if isinstance(number, Value):
        return number
    if of.is_float:
        return constant(of, floats.nearest(of, number))
    return constant(of, int(number != 0) if of is BOOL else int(number) & of.ones)


def node(op: str, of: Scalar, *args: Value) -> Value:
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
        if op not in REWRITES or (found := REWRITES[op](of, *args)) is None:
            found = graph.shared(op, of, args, None, any(each.varying for each in args))
        graph.answers[asked] = found
    return found


@lru_cache(maxsize=1 << 12)
def _folded(op: str, of: Scalar, *constants: tuple[Scalar, int]) -> Value:
    types, bits = zip(*constants, strict=True)
    return constant(of, int(evaluator(op, of, types)(*bits)))


def view(value: Value, of: Scalar) -> Value:
    """The same bits as another type of that width."""
    return value if value.type is of else node("view", of, value)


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
            source = node("convert", UNSIGNED[to.bits], source)
        return view(source, to)
    if to is BOOL and value.type.is_integer:
        return node("ne", BOOL, value, constant(value.type, 0))
    if value.type is BOOL and to.is_signed:
        return view(convert(value, UNSIGNED[to.bits]), to)
    return node("convert", to, value)


def choose(condition: Value, a: Value, b: Value) -> Value:
    return node("select", a.type, condition, a, b)
