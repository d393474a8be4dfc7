"""Each operation of the IR as an expression on NumPy values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from isadef.execute.backends.python import Bind
from isadef.execute.ir import folding
from isadef.execute.ir.graph import Value
from isadef.execute.ir.ops import Op
from isadef.runtime.arithmetic import array_floats, arrays
from isadef.runtime.arithmetic.types import BOOL, Scalar

_OPERATORS = {
    Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "/", Op.AND: "&", Op.OR: "|", Op.XOR: "^",
    Op.SHL: "<<", Op.SHR: ">>", **folding.COMPARISONS,
}  # fmt: skip
# Arms with fewer operations than this cost less than asking whether any lane needs them.
_WORTH_SKIPPING = 2


class ArrayNotation(NamedTuple):
    lanes: int

    @property
    def namespace(self) -> dict[str, Any]:
        helpers = ("select", "pick", "both", "either", "join", "high", "lane_bit", "ballot", "at")
        return (
            folding.NAMESPACE
            | {"floats": array_floats, "integers": arrays, "lane": arrays.lane_numbers(self.lanes)}
            | {name: getattr(arrays, name) for name in helpers}
            | {of.name: dtype for of, dtype in arrays.DTYPES.items()}
        )

    def constant(self, of: Scalar, bits: int, bind: Bind) -> str:
        return bind(arrays.constant(of, bits))

    def expression(self, value: Value, args: Sequence[str], weight: int) -> str:
        op, of, listed = value.op, value.type, ", ".join(args)
        if op is Op.LANE:
            return "lane"
        if op is Op.SELECT and weight >= _WORTH_SKIPPING:
            return f"pick({args[0]}, lambda: {args[1]}, lambda: {args[2]})"
        if op in (Op.SELECT, Op.JOIN, Op.HIGH, Op.AT):
            return f"{op}({listed})"
        if op is Op.LANE_BIT:
            return f"lane_bit({listed}, {self.lanes})"
        if op is Op.BALLOT:
            return f"ballot({listed}, {self.lanes}, {of})"
        if of is BOOL and op in (Op.AND, Op.OR):
            return f"{'both' if op is Op.AND else 'either'}({listed})"
        if op in _OPERATORS:
            return f"({args[0]} {_OPERATORS[op]} {args[1]})"
        if op is Op.NOT:
            return f"(~{args[0]})"
        if op is Op.VIEW:
            return f"{args[0]}.view({of})"
        source = value.args[0].type
        module = "floats" if source.is_float or of.is_float else "integers"
        if op is not Op.CONVERT:
            return f"{module}.{op}({source.name.upper()}, {listed})"
        if module == "integers":
            return f"{args[0]}.astype({of})"
        return f"floats.convert({source.name.upper()}, {listed}, {of.name.upper()})"
