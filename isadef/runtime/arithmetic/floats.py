"""Float intrinsics on bit patterns, each worked out exactly and rounded once.

A NaN argument comes back quiet, and an invalid operation gives the negative quiet NaN.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import wraps

from isadef.runtime.arithmetic import integers
from isadef.runtime.arithmetic.types import BF16, BOOL, I32, Scalar

Exact = float | Fraction
_CODES = {16: "<e", 32: "<f", 64: "<d"}
_PRECISE = Context(prec=70)
_TURN = Decimal("6.283185307179586476925286766559005768394338798750211641949889184615632812572418")
# Beyond this, a power of two takes any finite float to zero or to infinity.
_FAR = 5000


def infinity(of: Scalar) -> int:
    return of.sign - (1 << of.fraction_bits)


def quiet_bit(of: Scalar) -> int:
    return 1 << of.fraction_bits - 1


def value_of(of: Scalar, bits: int) -> float:
    size, bits = (32, bits << 16) if of is BF16 else (of.bits, bits)
    return float(struct.unpack(_CODES[size], bits.to_bytes(size // 8, "little"))[0])


def nearest(of: Scalar, value: Exact) -> int:
    """The bits of the nearest float, with ties to even."""
    if isinstance(value, float):
        sign = of.sign * (math.copysign(1, value) < 0)
        if not math.isfinite(value):
            return infinity(of) | (of.sign | quiet_bit(of) if value != value else sign)
    else:
        sign = of.sign * (value < 0)
    top, bottom = map(abs, value.as_integer_ratio())
    if not top:
        return sign
    exponent = top.bit_length() - bottom.bit_length()
    exponent -= top << max(-exponent, 0) < bottom << max(exponent, 0)
    lowest = 2 - (1 << of.bits - of.fraction_bits - 2)
    exponent = max(exponent, lowest)
    shift = of.fraction_bits - exponent
    top, bottom = top << max(shift, 0), bottom << max(-shift, 0)
    digits, rest = divmod(top, bottom)
    digits += 2 * rest + (digits & 1) > bottom
    return sign | min((exponent - lowest << of.fraction_bits) + digits, infinity(of))


def is_nan(of: Scalar, a: int) -> bool:
    return a & ~of.sign > infinity(of)


def is_inf(of: Scalar, a: int) -> bool:
    return a & ~of.sign == infinity(of)


def _rounded(count: int) -> Callable[[Callable[..., Exact]], Callable[..., int]]:
    """Lifts a function of `count` floats, and then exponents, to their bits."""

    def lift(function: Callable[..., Exact]) -> Callable[..., int]:
        @wraps(function)
        def on_bits(of: Scalar, *args: int) -> int:
            for each in args[:count]:
                if is_nan(of, each):
                    return each | quiet_bit(of)
            powers = (max(-_FAR, min(integers.value_of(I32, x), _FAR)) for x in args[count:])
            return nearest(of, function(*(value_of(of, x) for x in args[:count]), *powers))

        return on_bits

    return lift


# A double has over twice a float's digits, so for these five, rounding twice does no harm.
add = _rounded(2)(lambda a, b: a + b)
sub = _rounded(2)(lambda a, b: a - b)
mul = _rounded(2)(lambda a, b: a * b)
div = _rounded(2)(lambda a, b: a / b if b else a * math.copysign(math.inf, b))
sqrt = _rounded(1)(lambda a: math.sqrt(a) if a >= 0 else math.nan)


def _to_whole(function: Callable[[float], int]) -> Callable[..., int]:
    return _rounded(1)(lambda a: math.copysign(function(a), a) if math.isfinite(a) else a)


floor, ceil = _to_whole(math.floor), _to_whole(math.ceil)
trunc, rint = _to_whole(math.trunc), _to_whole(round)
frexp_mantissa = _rounded(1)(lambda a: math.frexp(a)[0])


def frexp_exponent(of: Scalar, a: int) -> int:
    return math.frexp(value_of(of, a))[1] & I32.ones


@_rounded(1)
def ldexp(a: float, power: int) -> Exact:
    return Fraction(a) * Fraction(2) ** power if a and math.isfinite(a) else a


@_rounded(3)
def fma_scaled(a: float, b: float, c: float, power: int = 0) -> Exact:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        total = a * b + c
        return Fraction(total) * Fraction(2) ** power if total and math.isfinite(total) else total
    if math.isinf(c):
        return c
    return (Fraction(a) * Fraction(b) + Fraction(c)) * Fraction(2) ** power


fma = fma_scaled


def fma_side(of: Scalar, a: int, b: int, c: int, power: int) -> int:
    """The sign of the exact result less the one that `fma_scaled` gives."""
    x, y, z = (value_of(of, each) for each in (a, b, c))
    if not all(map(math.isfinite, (x, y, z))):
        return 0
    scale = Fraction(2) ** max(-_FAR, min(integers.value_of(I32, power), _FAR))
    exact = (Fraction(x) * Fraction(y) + Fraction(z)) * scale
    rounded = value_of(of, nearest(of, exact))
    return (exact > rounded) - (exact < rounded) & I32.ones


@_rounded(1)
def rsqrt(a: float) -> Exact:
    if a <= 0 or math.isinf(a):
        return math.nan if a < 0 else 0.0 if a else math.copysign(math.inf, a)
    return Fraction(_PRECISE.divide(1, _PRECISE.sqrt(Decimal(a))))


@_rounded(1)
def exp2(a: float) -> Exact:
    if abs(a) > _FAR:
        return math.inf if a > 0 else 0.0
    whole = round(a)
    return Fraction(_PRECISE.power(2, Decimal(a - whole))) * Fraction(2) ** whole


@_rounded(1)
def log2(a: float) -> Exact:
    if a <= 0 or math.isinf(a):
        return math.nan if a < 0 else a if a else -math.inf
    return Fraction(_PRECISE.divide(_PRECISE.ln(Decimal(a)), _PRECISE.ln(2)))


@_rounded(1)
def sin_turns(a: float) -> Exact:
    if not a or math.isinf(a):
        return a and math.nan
    turns = a - round(a)
    return _sine(Decimal(turns if abs(turns) <= 0.25 else math.copysign(0.5, turns) - turns))


@_rounded(1)
def cos_turns(a: float) -> Exact:
    if math.isinf(a):
        return math.nan
    return _sine(_PRECISE.subtract(Decimal("0.25"), Decimal(abs(a - round(a)))))


def _sine(turns: Decimal) -> Fraction:
    with localcontext(_PRECISE):
        total = term = angle = turns * _TURN
        for n in range(2, 60, 2):
            term *= -angle * angle / (n * (n + 1))
            total += term
    return Fraction(total)


def minimum(of: Scalar, a: int, b: int) -> int:
    x, y = value_of(of, a), value_of(of, b)
    return a if x < y or y != y or (x == y and a & of.sign) else b


def maximum(of: Scalar, a: int, b: int) -> int:
    x, y = value_of(of, a), value_of(of, b)
    return a if x > y or y != y or (x == y and not a & of.sign) else b


def convert(of: Scalar, a: int, to: Scalar) -> int:
    """Where at least one of the types is a float."""
    if not of.is_float:
        return nearest(to, Fraction(integers.value_of(of, int(a))))
    value = value_of(of, a)
    if to is BOOL:
        return value != 0
    if not to.is_float:
        lowest = -to.sign * to.is_signed
        return int(max(lowest, min(value, lowest + to.ones))) & to.ones if value == value else 0
    if value == value:
        return nearest(to, value)
    payload = (a & 2 * quiet_bit(of) - 1) << to.fraction_bits >> of.fraction_bits
    return to.sign * (a >= of.sign) | infinity(to) | quiet_bit(to) | payload
