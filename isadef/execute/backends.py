"""The two back ends: how each node of a graph is written as Python.

The code takes `r`, the registers by cell, and `w`, the world: memory, the clock and failure.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from isadef.execute import integer_code
from isadef.execute.graph import Value
from isadef.execute.integer_code import COMPARISONS
from isadef.runtime.arithmetic import array_floats, arrays
from isadef.runtime.arithmetic.types import BOOL, Scalar

Bind = Callable[[object], str]
"""Gives an object a name in the code. No text of a description ever stands in it."""

_OPERATORS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "and": "&", "or": "|", "xor": "^",
    "shl": "<<", "shr": ">>", **COMPARISONS,
}  # fmt: skip
# Arms with fewer operations than this cost less than asking whether any lane needs them.
_WORTH_SKIPPING = 2


class IntegerBackend(NamedTuple):
    """Runs one lane on Python ints: all of a one-lane machine, or any lane of a lane-wise body."""

    lane: int = 0

    @property
    def namespace(self) -> dict[str, Any]:
        return dict(integer_code.NAMESPACE)

    def constant(self, of: Scalar, bits: int, bind: Bind) -> str:
        return hex(bits)

    def expression(self, value: Value, args: Sequence[str], weight: int, bind: Bind) -> str:
        if value.op == "lane":
            return str(self.lane)
        if value.op == "lane_bit":
            return f"({args[0]} >> {self.lane} & 1)"
        if value.op == "ballot":
            return f"({args[0]} << {self.lane})"
        if value.op == "at":
            raise NotImplementedError("one lane cannot read another")
        return integer_code.expression(value.op, value.type, [x.type for x in value.args], args)


class ArrayBackend(NamedTuple):
    """Runs all lanes of many waves on NumPy values."""

    lanes: int

    @property
    def namespace(self) -> dict[str, Any]:
        helpers = ("select", "pick", "both", "either", "join", "high", "lane_bit", "ballot", "at")
        return (
            integer_code.NAMESPACE
            | {"floats": array_floats, "integers": arrays, "lane": arrays.lane_numbers(self.lanes)}
            | {name: getattr(arrays, name) for name in helpers}
            | {of.name: dtype for of, dtype in arrays.DTYPES.items()}
        )

    def constant(self, of: Scalar, bits: int, bind: Bind) -> str:
        return bind(arrays.constant(of, bits))

    def expression(self, value: Value, args: Sequence[str], weight: int, bind: Bind) -> str:
        """`weight` counts the operations written out within the last two arguments."""
        op, of, listed = value.op, value.type, ", ".join(args)
        if op == "lane":
            return op
        if op == "select" and weight >= _WORTH_SKIPPING:
            return f"pick({args[0]}, lambda: {args[1]}, lambda: {args[2]})"
        if op in ("select", "join", "high", "at"):
            return f"{op}({listed})"
        if op == "lane_bit":
            return f"lane_bit({listed}, {self.lanes})"
        if op == "ballot":
            return f"ballot({listed}, {self.lanes}, {of})"
        if of is BOOL and op in ("and", "or"):
            return f"{'both' if op == 'and' else 'either'}({listed})"
        if op in _OPERATORS:
            return f"({args[0]} {_OPERATORS[op]} {args[1]})"
        if op == "not":
            return f"(~{args[0]})"
        source = value.args[0].type
        is_float = source.is_float or of.is_float
        if op == "view" or (op == "convert" and not is_float):
            return f"{args[0]}.{'view' if op == 'view' else 'astype'}({of})"
        extra = f", {of.name.upper()}" if op == "convert" else ""
        return (
            f"{'floats' if is_float else 'integers'}.{op}({source.name.upper()}, {listed}{extra})"
        )


Backend = IntegerBackend | ArrayBackend
