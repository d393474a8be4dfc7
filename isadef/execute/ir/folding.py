"""Each operation as a Python expression on bit patterns, with which constants are folded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from isadef.execute.ir.ops import Op
from isadef.runtime.arithmetic import floats, integers
from isadef.runtime.arithmetic.types import BOOL, SCALARS, Scalar

NAMESPACE = {"floats": floats, "integers": integers} | {
    name.upper(): each for name, each in SCALARS.items()
}
COMPARISONS = {Op.EQ: "==", Op.NE: "!=", Op.LT: "<", Op.LE: "<="}

_ANY_TYPE = {
    Op.VIEW: "{0}",
    Op.SELECT: "({1} if {0} else {2})",
    Op.AND: "({0} & {1})",
    Op.OR: "({0} | {1})",
    Op.XOR: "({0} ^ {1})",
    Op.NOT: "({0} ^ {ones})",
    Op.JOIN: "({0} | {1} << 32)",
    Op.HIGH: "({0} >> 32)",
}
_UNSIGNED = {
    Op.ADD: "({0} + {1} & {ones})",
    Op.SUB: "({0} - {1} & {ones})",
    Op.MUL: "({0} * {1} & {ones})",
    Op.SHL: "({0} << {1} & {ones})",
    Op.SHR: "({0} >> {1})",
    Op.CONVERT: "({0} & {ones})",
} | {op: f"({{0}} {symbol} {{1}})" for op, symbol in COMPARISONS.items()}
_SIGNED = _UNSIGNED | {
    Op.SHR: "(({0} ^ {sign}) - {sign} >> {1} & {ones})",
    Op.CONVERT: "(({0} ^ {sign}) - {sign} & {ones})",
    Op.LT: "({0} ^ {sign} < {1} ^ {sign})",
    Op.LE: "({0} ^ {sign} <= {1} ^ {sign})",
}


def expression(op: Op, of: Scalar, types: Sequence[Scalar], args: Sequence[str]) -> str:
    source = types[0]
    name = source.name.upper()
    if op not in _ANY_TYPE and (source.is_float or of.is_float):
        if op in COMPARISONS:
            a, b = (f"floats.value_of({name}, {each})" for each in args)
            return f"({a} {COMPARISONS[op]} {b})"
        extra = [of.name.upper()] if op is Op.CONVERT else []
        return f"floats.{op}({', '.join([name, *args, *extra])})"
    if op is Op.CONVERT and of.bits > source.bits and not source.is_signed:
        return f"(+{args[0]})" if source is BOOL else args[0]
    template = _ANY_TYPE.get(op) or (_SIGNED if source.is_signed else _UNSIGNED).get(op)
    if template is None:
        return f"integers.{op}({name}, {', '.join(args)})"
    return template.format(*args, ones=hex(of.ones), sign=hex(source.sign))


@cache
def evaluator(op: Op, of: Scalar, types: tuple[Scalar, ...]) -> Callable[..., Any]:
    """For folding constants. The text is made of this module's templates alone."""
    names = [f"x{n}" for n in range(len(types))]
    function: Callable[..., Any] = eval(
        f"lambda {', '.join(names)}: {expression(op, of, types, names)}", dict(NAMESPACE)
    )
    return function
