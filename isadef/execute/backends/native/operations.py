"""Lowers the pure operations of a legalized graph, on one lane or on a vector of them."""

from __future__ import annotations

from collections.abc import Sequence

from isadef.execute.backends.native.emitter import Function, Record, Ssa, like, shape_of, vector
from isadef.execute.ir.graph import Value
from isadef.execute.ir.ops import Op
from isadef.runtime.arithmetic import floats
from isadef.runtime.arithmetic.types import BOOL, F16, F32, F64, Scalar

_FLOATS = {F32: "float", F64: "double"}
_INTEGER_INSTRUCTIONS = {
    Op.ADD: "add", Op.SUB: "sub", Op.MUL: "mul", Op.AND: "and", Op.OR: "or", Op.XOR: "xor",
    Op.SHL: "shl",
}  # fmt: skip
_FLOAT_INSTRUCTIONS = {Op.ADD: "fadd", Op.SUB: "fsub", Op.MUL: "fmul", Op.DIV: "fdiv"}
_FLOAT_COMPARISONS = {Op.EQ: "oeq", Op.NE: "une", Op.LT: "olt", Op.LE: "ole"}
_FLOAT_INTRINSICS = {
    Op.FLOOR: "floor", Op.CEIL: "ceil", Op.TRUNC: "trunc", Op.RINT: "roundeven", Op.SQRT: "sqrt",
    Op.FMA: "fma",
}  # fmt: skip
_COUNTS = {Op.CLZ: "ctlz", Op.CTZ: "cttz"}


def llvm_type(of: Scalar, lanes: int = 1) -> str:
    """A 16-bit float is kept as its bits."""
    return vector(_FLOATS.get(of) or f"i{of.bits}", lanes)


def bytes_of(of: Scalar) -> int:
    """In memory, where a bool takes a byte."""
    return max(of.bits // 8, 1)


def load_value(address: Ssa, of: Scalar, lanes: int = 1, is_volatile: bool = False) -> Ssa:
    value = address.load(vector("i8", lanes) if of is BOOL else llvm_type(of, lanes), is_volatile)
    return value.resized(1) if of is BOOL else value


def store_value(address: Ssa, value: Ssa, is_volatile: bool = False) -> None:
    address.store(value.resized(8) if shape_of(value.type)[0] == "i1" else value, is_volatile)


def lower_constant(function: Function, value: Value, lanes: int, context: Record) -> Ssa:
    """Some are hidden behind a zero from the context, so that a NaN keeps its bits.

    LLVM would drop x * 1 and x + -0, and merge a flip of the sign into the next operation.
    """
    of, bits = value.type, int(value.detail)
    if of in _FLOATS:
        is_hidden = abs(floats.value_of(of, bits)) in (0, 1) or floats.is_nan(of, bits)
    else:
        is_hidden = of.bits >= 32 and bits == of.sign
    if is_hidden:
        zero = context.address("zeros").load(f"i{of.bits}")
        return (zero | bits).cast("bitcast", llvm_type(of)).splat(lanes)
    return _exactly(function, of, lanes, bits)


def _exactly(function: Function, of: Scalar, lanes: int, bits: int) -> Ssa:
    plain = function.constant(vector(f"i{of.bits}", lanes), bits)
    if of not in _FLOATS:
        return plain
    return Ssa(function, llvm_type(of, lanes), f"bitcast ({plain} to {llvm_type(of, lanes)})")


def lower_operation(value: Value, args: Sequence[Ssa]) -> Ssa:
    op, a, source = value.op, args[0], value.args[0].type
    function, result = a.function, like(args[-1].type, llvm_type(value.type))
    match op:
        case Op.SELECT:
            return function.select(*args)
        case Op.VIEW:
            return a.cast("bitcast", result)
        case Op.CONVERT:
            return _convert(a, source, value.type)
        case Op.JOIN:
            return a.resized(64) | args[1].resized(64) << 32
        case Op.HIGH:
            return (a >> 32).resized(32)
        case Op.IS_NAN:
            return function.compare("fcmp uno", a, a)
    if not source.is_float:
        return _on_integers(op, source, args)
    if op in _FLOAT_INSTRUCTIONS:
        return function.binary(_FLOAT_INSTRUCTIONS[op], *args)
    if op in _FLOAT_COMPARISONS:
        return function.compare(f"fcmp {_FLOAT_COMPARISONS[op]}", *args)
    return function.intrinsic(_FLOAT_INTRINSICS[op], result, *args)


def _on_integers(op: Op, of: Scalar, args: Sequence[Ssa]) -> Ssa:
    a, function, sign = args[0], args[0].function, "s" if of.is_signed else "u"
    if op in _INTEGER_INSTRUCTIONS:
        return function.binary(_INTEGER_INSTRUCTIONS[op], *args)
    match op:
        case Op.NOT:
            return ~a
        case Op.SHR:
            return function.binary("ashr" if of.is_signed else "lshr", *args)
        case Op.EQ | Op.NE:
            return function.compare(f"icmp {op}", *args)
        case Op.LT | Op.LE:
            return function.compare(f"icmp {sign}{op}", *args)
        case Op.MINIMUM | Op.MAXIMUM:
            return function.intrinsic(sign + op[:3], a.type, *args)
        case Op.ABSOLUTE:
            return function.select(a.is_below(0), a * -1, a) if of.is_signed else a
        case Op.BITREVERSE:
            return function.intrinsic("bitreverse", a.type, a)
        case Op.POPCOUNT:
            return function.intrinsic("ctpop", a.type, a).resized(32)
        case Op.CLZ | Op.CTZ:
            return function.intrinsic(_COUNTS[op], a.type, a, function.constant("i1", 0)).resized(
                32
            )
        case Op.MULHI:
            wide = like(a.type, f"i{2 * of.bits}")
            x, y = (each.cast("sext" if of.is_signed else "zext", wide) for each in args)
            return (x * y >> of.bits).resized(of.bits)
        case Op.QUOTIENT | Op.REMAINDER:
            return _divide(op, of, *args)
    raise AssertionError(f"{op} has no lowering")


def _divide(op: Op, of: Scalar, a: Ssa, b: Ssa) -> Ssa:
    """The host traps on a division by zero, and on the lowest number over -1."""
    function, is_by_zero = a.function, b.eq(0)
    traps = is_by_zero | a.eq(of.sign) & b.eq(-1) if of.is_signed else is_by_zero
    divisor, sign = function.select(~traps, b, 1), "s" if of.is_signed else "u"
    if op is Op.QUOTIENT:
        return function.select(~is_by_zero, function.binary(f"{sign}div", a, divisor), -1)
    return function.select(is_by_zero, a, function.binary(f"{sign}rem", a, divisor))


def _convert(a: Ssa, source: Scalar, to: Scalar) -> Ssa:
    result = like(a.type, llvm_type(to))
    if source is F16:
        return a.cast("bitcast", like(a.type, "half")).cast("fpext", result)
    if to is F16:
        return a.cast("fptrunc", like(a.type, "half")).cast("bitcast", result)
    if source.is_float and to.is_float:
        return a.cast("fpext" if to.bits > source.bits else "fptrunc", result)
    if source.is_float:
        return _saturated(a, source, to)
    if to.is_float:
        return a.cast("sitofp" if source.is_signed else "uitofp", result)
    if to is BOOL:
        return a.ne(0)
    return (
        a.cast("sext", result) if source.is_signed and to.bits > source.bits else a.resized(to.bits)
    )


def _saturated(a: Ssa, source: Scalar, to: Scalar) -> Ssa:
    """LLVM's saturating conversions take a vector apart."""
    function, lanes = a.function, shape_of(a.type)[1]
    lowest = -to.sign if to.is_signed else 0
    low, high = (
        _exactly(function, source, lanes, floats.nearest(source, float(each)))
        for each in (lowest, lowest + to.ones + 1)
    )
    result = a.cast("fptosi" if to.is_signed else "fptoui", llvm_type(to, lanes))
    result = function.select(function.compare("fcmp olt", a, high), result, lowest + to.ones)
    result = function.select(function.compare("fcmp ogt", a, low), result, lowest)
    return function.select(function.compare("fcmp ord", a, a), result, 0) if lowest else result
