"""Float intrinsics on NumPy values.

Each works in a wider type, and redoes exactly the few lanes where that could round wrongly.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from isadef.runtime.arithmetic import floats
from isadef.runtime.arithmetic.arrays import DTYPES, UNSIGNED, Array, bits_of, select
from isadef.runtime.arithmetic.types import BF16, BOOL, F16, F32, F64, I32, Scalar

_SPLITTER = 2.0**27 + 1
# Between these, splitting a double cannot overflow and a product's error cannot underflow.
_SMALL, _LARGE = 2.0**-450, 2.0**450
_FAR = 5000
_TURN = 8 * np.arctan(np.longdouble(1))


def _mended(result: Array, doubtful: Array, redo: Callable[..., Any], *args: Array) -> Array:
    """`result`, with `redo` of the arguments' flattened doubtful lanes in their places."""
    if not np.count_nonzero(doubtful):
        return result
    result, places = np.array(result, order="C"), np.flatnonzero(doubtful)
    chosen = (np.broadcast_to(each, result.shape).ravel()[places] for each in args)
    result.reshape(-1)[places] = redo(*chosen)
    return result[()]


def _lane_by_lane(function: Callable[..., int], of: Scalar, to: Scalar) -> Callable[..., Array]:
    def redo(*args: Array) -> Array:
        rows = list(zip(*(bits_of(each).tolist() for each in args), strict=True))
        answers = {row: function(of, *row) for row in set(rows)}
        return np.array([answers[row] for row in rows], UNSIGNED[to.bits // 8]).view(DTYPES[to])

    return redo


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _sum_to_odd(a: Array, b: Array) -> Array:
    """An inexact sum gets an odd last bit, so that rounding it again is right."""
    total, error = _two_sum(a, b)
    is_inexact = np.abs(error) > 0
    toward_zero = total.view(np.int64) - (is_inexact & ((error < 0) != (total < 0)))
    return (toward_zero | is_inexact).view(np.float64)


def _halves(a: Array) -> tuple[Array, Array]:
    spread = a * _SPLITTER
    top = spread - (spread - a)
    return top, a - top


def fma(of: Scalar, a: Array, b: Array, c: Array) -> Array:
    if of is F64:
        return _double_fma(a, b, c)
    product = a.astype(np.float64) * b.astype(np.float64)
    total = product + c.astype(np.float64)
    # The sum rounds twice only if it falls on a tie, whose last 28 bits are zero.
    doubtful = total.view(np.uint64).astype(np.uint32) << np.uint32(4) == 0
    count = np.count_nonzero(doubtful)
    if count > doubtful.size // 4:
        total = _sum_to_odd(product, c.astype(np.float64))
    elif count:
        total = _mended(total, doubtful, lambda x, y: _sum_to_odd(x, y.astype(x.dtype)), product, c)
    return total.astype(a.dtype)


def _double_fma(a: Array, b: Array, c: Array) -> Array:
    """After Boldo and Melquiond: the product as two doubles, and a sum rounded to odd."""
    product, (a_top, a_rest), (b_top, b_rest) = a * b, _halves(a), _halves(b)
    error = (a_top * b_top - product) + a_top * b_rest + a_rest * b_top + a_rest * b_rest
    total, rest = _two_sum(c, product)
    result = total + _sum_to_odd(rest, error)
    x, y, z = np.abs(a), np.abs(b), np.abs(c)
    is_usual = (np.minimum(x, y) > _SMALL) & (np.maximum(x, y) < _LARGE) & (z < _LARGE**2)
    if is_usual.all():
        return result
    is_trivial = (x == 0) | (y == 0) | ~np.isfinite(x) | ~np.isfinite(y) | np.isnan(z)
    result = select(is_trivial, product + c, result)
    return _mended(result, ~(is_usual | is_trivial), _lane_by_lane(floats.fma, F64, F64), a, b, c)


def _scaled_to_odd(a: Array, b: Array, c: Array, power: Array) -> Array:
    total = _sum_to_odd(a.astype(np.float64) * b, c.astype(np.float64))
    return np.ldexp(total, np.clip(power, -600, 600))


def fma_side(of: Scalar, a: Array, b: Array, c: Array, power: Array) -> Array:
    if of is F64:
        sides = np.zeros(np.broadcast(a, b, c, power).shape, np.int32)
        return _mended(sides, sides == 0, _lane_by_lane(floats.fma_side, of, I32), a, b, c, power)
    exact = _scaled_to_odd(a, b, c, power)
    rounded = exact.astype(a.dtype)
    return (exact > rounded).astype(np.int32) - (exact < rounded)


def fma_scaled(of: Scalar, a: Array, b: Array, c: Array, power: Array) -> Array:
    if not np.count_nonzero(power):
        return fma(of, a, b, c)
    if of is not F64:
        return _scaled_to_odd(a, b, c, power).astype(a.dtype)
    unscaled = fma(of, a, b, c)
    result = ldexp(of, unscaled, power)
    is_normal = np.minimum(np.abs(unscaled), np.abs(result)) > np.finfo(np.float64).tiny
    doubtful = (power != 0) & ~(is_normal & np.isfinite(unscaled))
    return _mended(result, doubtful, _lane_by_lane(floats.fma_scaled, of, of), a, b, c, power)


def ldexp(of: Scalar, a: Array, power: Array) -> Array:
    return np.ldexp(a.astype(np.float64), np.clip(power, -_FAR, _FAR)).astype(a.dtype)


def frexp_mantissa(of: Scalar, a: Array) -> Array:
    return np.frexp(a)[0] * a.dtype.type(1)  # Some hosts' frexp leaves a NaN signalling.


def frexp_exponent(of: Scalar, a: Array) -> Array:
    return np.frexp(a)[1] * np.isfinite(a)


def _plain(function: Callable[[Array], Array]) -> Callable[[Scalar, Array], Array]:
    return lambda of, a: function(a)


floor, ceil, trunc, rint = map(_plain, (np.floor, np.ceil, np.trunc, np.rint))
sqrt, is_nan, is_inf = map(_plain, (np.sqrt, np.isnan, np.isinf))


def _correctly_rounded(
    estimate: Callable[[Array], Array], exact: Callable[..., int]
) -> Callable[[Scalar, Array], Array]:
    def function(of: Scalar, a: Array) -> Array:
        wide = np.longdouble if of is F64 else np.float64
        near, slack = estimate(a.astype(wide)), 8 * np.finfo(wide).eps
        below, above = ((near * (1 + each)).astype(a.dtype) for each in (-slack, slack))
        # Maths libraries disagree on which NaN they give.
        doubtful = (np.abs(below) < np.abs(above)) | np.isnan(below)
        return _mended(below, doubtful, _lane_by_lane(exact, of, of), a)

    return function


def _sine(a: Array) -> Array:
    turns = a - np.rint(a)
    turns = np.where(np.abs(turns) <= 0.25, turns, np.copysign(0.5, turns) - turns)
    return np.where(a == 0, a, np.sin(turns * a.dtype.type(_TURN)))[()]


def _cosine(a: Array) -> Array:
    return np.sin((0.25 - np.abs(a - np.rint(a))) * a.dtype.type(_TURN))


rsqrt = _correctly_rounded(lambda a: 1 / np.sqrt(a), floats.rsqrt)
exp2 = _correctly_rounded(np.exp2, floats.exp2)
log2 = _correctly_rounded(np.log2, floats.log2)
sin_turns = _correctly_rounded(_sine, floats.sin_turns)
cos_turns = _correctly_rounded(_cosine, floats.cos_turns)


def minimum(of: Scalar, a: Array, b: Array) -> Array:
    return select((a < b) | np.isnan(b) | ((a == b) & np.signbit(a)), a, b)


def maximum(of: Scalar, a: Array, b: Array) -> Array:
    return select((a > b) | np.isnan(b) | ((a == b) & ~np.signbit(a)), a, b)


def convert(of: Scalar, a: Array, to: Scalar) -> Array:
    """Where at least one of the types is a float."""
    if of is BF16:
        a, of = (a.astype(np.uint32) << np.uint32(16)).view(np.float32), F32
    if to is BOOL:
        return a != 0
    if not to.is_float:
        return _saturated(a, to)
    exactly = _lane_by_lane(lambda source, bits: floats.convert(source, bits, to), of, to)
    if to is BF16:
        narrow = a.astype(np.float32)
        bits = narrow.view(np.uint32)
        result = (bits + np.uint32(0x7FFF) + (bits >> 16 & 1) >> 16).astype(np.uint16)
        return _mended(result, np.isnan(narrow) | (of is not F32) & (bits << 17 == 0), exactly, a)
    result = a.astype(DTYPES[to])
    is_quieted = not of.is_float or (of is not to and F16 not in (of, to))
    return result if is_quieted else _mended(result, np.isnan(a), exactly, a)


def _saturated(a: Array, to: Scalar) -> Array:
    dtype = DTYPES[to]
    lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
    if float(a.min()) >= lowest and float(a.max()) < highest:
        return a.astype(dtype)
    wide = a.astype(np.float64)
    within = np.clip(wide, float(lowest), np.nextafter(float(highest + 1), 0))
    result = select(wide >= float(highest + 1), dtype(highest), within.astype(dtype))
    return select(np.isnan(a), dtype(0), result)
