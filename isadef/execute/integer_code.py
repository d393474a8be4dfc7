"""The integer back end: each operation as a Python expression on bit patterns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from isadef.runtime.arithmetic import floats, integers
from isadef.runtime.arithmetic.types import BOOL, SCALARS, Scalar

NAMESPACE = {"floats": floats, "integers": integers} | {
    name.upper(): each for name, each in SCALARS.items()
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<="}

_ANY_TYPE = {
    "view": "{0}",
    "select": "({1} if {0} else {2})",
    "and": "({0} & {1})",
    "or": "({0} | {1})",
    "xor": "({0} ^ {1})",
    "not": "({0} ^ {ones})",
    "join": "({0} | {1} << 32)",
    "high": "({0} >> 32)",
}
_UNSIGNED = {
    "add": "({0} + {1} & {ones})",
    "sub": "({0} - {1} & {ones})",
    "mul": "({0} * {1} & {ones})",
    "shl": "({0} << {1} & {ones})",
    "shr": "({0} >> {1})",
    "convert": "({0} & {ones})",
} | {op: f"({{0}} {symbol} {{1}})" for op, symbol in COMPARISONS.items()}
_SIGNED = _UNSIGNED | {
    "shr": "(({0} ^ {sign}) - {sign} >> {1} & {ones})",
    "convert": "(({0} ^ {sign}) - {sign} & {ones})",
    "lt": "({0} ^ {sign} < {1} ^ {sign})",
    "le": "({0} ^ {sign} <= {1} ^ {sign})",
}


def expression(op: str, of: Scalar, types: Sequence[Scalar], args: Sequence[str]) -> str:
    source = types[0]
    name = source.name.upper()
    if op not in _ANY_TYPE and (source.is_float or of.is_float):
        if op in COMPARISONS:
            a, b = (f"floats.value_of({name}, {each})" for each in args)
            return f"({a} {COMPARISONS[op]} {b})"
        extra = [of.name.upper()] if op == "convert" else []
        return f"floats.{op}({', '.join([name, *args, *extra])})"
    if op == "convert" and of.bits > source.bits and not source.is_signed:
        return f"(+{args[0]})" if source is BOOL else args[0]
    template = _ANY_TYPE.get(op) or (_SIGNED if source.is_signed else _UNSIGNED).get(op)
    if template is None:
        return f"integers.{op}({name}, {', '.join(args)})"
    return template.format(*args, ones=hex(of.ones), sign=hex(source.sign))


@cache
def evaluator(op: str, of: Scalar, types: tuple[Scalar, ...]) -> Callable[..., Any]:
    """For folding constants. The text is made of this module's templates alone."""
    names = [f"x{n}" for n in range(len(types))]
    function: Callable[..., Any] = eval(
        f"lambda {', '.join(names)}: {expression(op, of, types, names)}", dict(NAMESPACE)
    )
    return function
