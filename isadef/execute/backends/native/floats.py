"""The float operations that a host lacks, made of those that it has.

Each is exact, or says in `doubt` that it may not be. The instruction is then left to the reference
back end, which happens for about one operand in four million.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from isadef.execute.ir.graph import (
    FALSE,
    TRUE,
    Value,
    constant,
    convert,
    lift,
    node,
    unsigned,
    view,
)
from isadef.execute.ir.ops import EFFECTS, Op
from isadef.execute.language import (
    absolute,
    copysign,
    f32,
    f64,
    fma,
    i32,
    is_nan,
    maximum,
    minimum,
    rint,
    select,
    sqrt,
)
from isadef.runtime.arithmetic.floats import infinity, nearest, quiet_bit
from isadef.runtime.arithmetic.types import BF16, BOOL, F16, F32, F64, I32, U16, U32, U64, Scalar

_MOVES = frozenset({Op.VIEW, Op.SELECT, Op.AT})
_SLACK = 2.0**-47
"""Well above the relative error of the estimates below."""
# Between these, a product of two doubles and its rounding error are both normal.
_SMALL, _LARGE = 2.0**-450, 2.0**450

_EXP2 = [math.log(2) ** n / math.factorial(n) for n in range(13)]
_LOG2 = [2 / math.log(2) / (2 * n + 1) for n in range(11)]
_SINE = [(-1) ** n * math.tau ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(11)]


class FloatExpander:
    def __init__(self) -> None:
        self.doubt = FALSE

    def expand(self, value: Value, args: Sequence[Value]) -> Value | None:
        """The same as a node with these arguments, or None if the host can do it as it is."""
        op, of, source = value.op, value.type, args[0].type
        if op in _MOVES or op in EFFECTS or not (source.is_float or of.is_float):
            return None
        if all(each.graph is None for each in args):
            return None
        match op:
            case Op.CONVERT:
                return self._convert(args[0], of)
            case Op.MINIMUM | Op.MAXIMUM:
                return _extreme(op, *args)
            case Op.IS_INF:
                return unsigned(absolute(args[0])) == infinity(source)
            case Op.LDEXP:
                return _ldexp(*args)
            case Op.FREXP_MANTISSA:
                return _narrowed(_frexp(_computable(args[0]))[0], of)
            case Op.FREXP_EXPONENT:
                return _frexp(_computable(args[0]))[1]
            case Op.FMA if of is F16:
                # A double is too wide for the second rounding to meet a false tie.
                return _narrowed(fma(*map(_double, args)), of)
            case Op.FMA_SCALED:
                return self._fma_scaled(*args)
            case Op.FMA_SIDE:
                return self._fma_side(*args)
            case Op.RSQRT if of is F64:
                return self._double_rsqrt(args[0])
            case _ if op in _ESTIMATES:
                return self._correctly_rounded(_ESTIMATES[op], args[0])
            case _ if source is F16:
                result = node(op, F32 if of is F16 else of, *map(_computable, args))
                return convert(result, of)
        return None

    def _convert(self, a: Value, to: Scalar) -> Value:
        if to is BOOL:
            return _computable(a) != 0
        if not a.type.is_float and to is BF16:
            self.doubt |= TRUE if a.type.bits == 64 else FALSE
            return _narrowed(f64(a), to)
        if to in (F16, BF16):
            return _narrowed(_computable(a) if a.type.is_float else f32(a), to)
        return convert(_computable(a), to)

    def _fma_scaled(self, a: Value, b: Value, c: Value, power: Value) -> Value:
        if a.type is not F64:
            return _narrowed(_scaled_to_odd(a, b, c, power), a.type)
        unscaled = fma(a, b, c)
        result = _ldexp(unscaled, power)
        is_normal = (absolute(unscaled) > 2.0**-1022) & (absolute(result) > 2.0**-1022)
        self.doubt |= (power != 0) & ~(is_normal & _is_finite(unscaled))
        return result

    def _fma_side(self, a: Value, b: Value, c: Value, power: Value) -> Value:
        if a.type is not F64:
            exact = _scaled_to_odd(a, b, c, power)
            return _order(exact, _double(_narrowed(exact, a.type)))
        # The error of a fused multiply-add, after Boldo and Muller.
        product = a * b
        low, lowest = _two_sum(c, fma(a, b, -product))
        total, rest = _two_sum(product, low)
        error = (total - fma(a, b, c)) + rest + lowest
        are_finite = _is_finite(a) & _is_finite(b) & _is_finite(c)
        is_usual = _is_moderate(a) & _is_moderate(b) & (absolute(c) < _LARGE**2) & (power == 0)
        self.doubt |= are_finite & ~is_usual
        return _choose(are_finite, _order(error, lift(0, F64)), constant(I32, 0))

    def _double_rsqrt(self, a: Value) -> Value:
        """An estimate, and a step of Newton's method whose residual is exact."""
        estimate = 1 / sqrt(a)
        root = a * estimate
        residual = fma(-fma(a, estimate, -root), estimate, fma(-root, estimate, lift(1, F64)))
        step = estimate * residual * 0.5
        below, above = (estimate + step * (1 + each) for each in (-(2.0**-30), 2.0**-30))
        is_usual = (a > 0) & _is_finite(a)
        self.doubt |= is_usual & (below != above)
        return _choose(is_usual, below, _choose(a < 0, _invalid(F64), estimate))

    def _correctly_rounded(
        self, estimate: Callable[[Value], tuple[Value, Value]], a: Value
    ) -> Value:
        if a.type is F64:
            self.doubt = TRUE
            return a
        wide = _double(a)
        near, is_exact = estimate(wide)
        near = _choose(is_nan(wide), wide, near)
        slack = _choose(is_exact, lift(0, F64), lift(_SLACK, F64))
        below, above = (_narrowed(near * factor, a.type) for factor in (1 - slack, 1 + slack))
        self.doubt |= unsigned(below) != unsigned(above)
        return below


def _choose(condition: Value, a: Value, b: Value) -> Value:
    chosen: Value = select(condition, a, b)
    return chosen


def _invalid(of: Scalar) -> Value:
    return constant(of, nearest(of, math.nan))


def _is_finite(a: Value) -> Value:
    return absolute(a) < math.inf


def _is_moderate(a: Value) -> Value:
    return (absolute(a) < _LARGE) & ((absolute(a) > _SMALL) | (a == 0))


def _order(a: Value, b: Value) -> Value:
    return convert(a > b, I32) - convert(a < b, I32)


def _computable(a: Value) -> Value:
    """A 16-bit float as an f32. Anything else stays as it is."""
    if a.type is not BF16:
        return convert(a, F32) if a.type is F16 else a
    bits = convert(unsigned(a), U32) << 16
    return view(_choose(is_nan(view(bits, F32)), bits | quiet_bit(F32), bits), F32)


def _double(a: Value) -> Value:
    return convert(_computable(a), F64)


def _narrowed(a: Value, to: Scalar) -> Value:
    """An f32 or an f64, rounded once to a type that is no wider."""
    if a.type is F64 and to.bits == 16:
        single = f32(a)
        is_inexact = (f64(single) != a) & ~is_nan(a)
        is_outward = absolute(f64(single)) > absolute(a)
        # Rounded to odd, it keeps what the next rounding needs to know.
        a = view(unsigned(single) - convert(is_outward, U32) | convert(is_inexact, U32), F32)
    if to is not BF16:
        return convert(a, to)
    bits = unsigned(a)
    rounded = _choose(is_nan(a), bits | quiet_bit(F32), bits + 0x7FFF + (bits >> 16 & 1))
    return view(convert(rounded >> 16, U16), BF16)


def _extreme(op: Op, a: Value, b: Value) -> Value:
    x, y = _computable(a), _computable(b)
    is_negative = unsigned(a) >= a.type.sign
    if op is Op.MINIMUM:
        return _choose((x < y) | is_nan(y) | (x == y) & is_negative, a, b)
    return _choose((x > y) | is_nan(y) | (x == y) & ~is_negative, a, b)


def _clamped(power: Value, low: int, high: int) -> Value:
    return minimum(maximum(power, lift(low, I32)), lift(high, I32))


def _power_of_two(power: Value) -> Value:
    """As an f64, for a power in its normal range."""
    return view(convert(unsigned(power + 1023), U64) << 52, F64)


def _ldexp(a: Value, power: Value) -> Value:
    if a.type is not F64:
        return _narrowed(_double(a) * _power_of_two(_clamped(power, -400, 400)), a.type)
    # A step down leaves 53 binades above the denormals, so that only the last product rounds.
    for _ in range(2):
        step = select(power > 1023, lift(1023, I32), select(power < -1022, -969, lift(0, I32)))
        a, power = a * _power_of_two(step), power - step
    return a * _power_of_two(_clamped(power, -1022, 1023))


def _frexp(a: Value) -> tuple[Value, Value]:
    of, places = a.type, a.type.fraction_bits
    half = infinity(of) >> places + 1
    is_denormal = unsigned(a) & infinity(of) == 0
    bits = unsigned(_choose(is_denormal, a * 2.0**places, a))
    exponent = i32((bits & infinity(of)) >> places) - (half - 1) - i32(is_denormal) * places
    mantissa = view(bits & (of.ones ^ infinity(of)) | half - 1 << places, of)
    is_usual = (a != 0) & _is_finite(a)
    return _choose(is_usual, mantissa, a + a), _choose(is_usual, exponent, constant(I32, 0))


def _two_sum(a: Value, b: Value) -> tuple[Value, Value]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _scaled_to_odd(a: Value, b: Value, c: Value, power: Value) -> Value:
    """(a * b + c) * 2 ** power of narrower floats as an f64, with an odd last bit if inexact."""
    total, error = _two_sum(_double(a) * _double(b), _double(c))
    is_inexact = absolute(error) > 0
    is_outward = is_inexact & ((error < 0) ^ (total < 0))
    odd = unsigned(total) - convert(is_outward, U64) | convert(is_inexact, U64)
    return view(odd, F64) * _power_of_two(_clamped(power, -600, 600))


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = lift(coefficients[-1], F64)
    for each in reversed(coefficients[:-1]):
        total = fma(total, x, lift(each, F64))
    return total


# Each estimate is of an f64 that is not NaN, and also says where it is exact.


def _rsqrt(a: Value) -> tuple[Value, Value]:
    return _choose(a < 0, _invalid(F64), 1 / sqrt(a)), FALSE


def _exp2(a: Value) -> tuple[Value, Value]:
    a = _choose(absolute(a) < 300, a, copysign(lift(300, F64), a))
    whole = rint(a)
    return _polynomial(a - whole, _EXP2) * _power_of_two(i32(whole)), a == whole


def _log2(a: Value) -> tuple[Value, Value]:
    # The mantissa is taken between the roots of a half and of two, where the series is short.
    power = i32(unsigned(a * math.sqrt(2)) >> 52 & 0x7FF) - 1023
    mantissa = a * _power_of_two(-power)
    ratio = (mantissa - 1) / (mantissa + 1)
    near = fma(ratio, _polynomial(ratio * ratio, _LOG2), f64(power))
    special = _choose(a < 0, _invalid(F64), _choose(a == 0, lift(-math.inf, F64), a))
    return _choose((a > 0) & _is_finite(a), near, special), FALSE


def _sine(a: Value, turns: Value) -> Value:
    """Of at most a quarter turn, to which `a` was reduced."""
    return _choose(_is_finite(a), turns * _polynomial(turns * turns, _SINE), _invalid(F64))


def _sin_turns(a: Value) -> tuple[Value, Value]:
    turns = a - rint(a)
    turns = _choose(absolute(turns) <= 0.25, turns, copysign(lift(0.5, F64), turns) - turns)
    return _choose(a == 0, a, _sine(a, turns)), FALSE


def _cos_turns(a: Value) -> tuple[Value, Value]:
    return _sine(a, 0.25 - absolute(a - rint(a))), FALSE


_ESTIMATES = {
    Op.RSQRT: _rsqrt,
    Op.EXP2: _exp2,
    Op.LOG2: _log2,
    Op.SIN_TURNS: _sin_turns,
    Op.COS_TURNS: _cos_turns,
}
