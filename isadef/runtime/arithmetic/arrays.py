"""Integer and lane intrinsics on NumPy values.

A value is a NumPy scalar, or a [wave][lane] array in which either axis may have length 1 because
all its entries are the same. No function changes its arguments.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from isadef.runtime.arithmetic.types import BF16, BOOL, SCALARS, Scalar

Array: TypeAlias = Any

DTYPES: dict[Scalar, Any] = {
    x: np.dtype(f"{x.name[0]}{x.bits // 8}").type for x in SCALARS.values() if x not in (BOOL, BF16)
} | {BOOL: np.bool_, BF16: np.uint16}
UNSIGNED: dict[int, Any] = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
_LOW, _HIGH = (0, 1) if sys.byteorder == "little" else (1, 0)
_HALF, _LOW_HALF = np.uint64(32), np.uint64(0xFFFFFFFF)
_REVERSED_BYTES = np.array([int(f"{n:08b}"[::-1], 2) for n in range(256)], np.uint8)


def constant(of: Scalar, bits: int) -> Array:
    return np.bool_(bits) if of is BOOL else UNSIGNED[of.bits // 8](bits).view(DTYPES[of])


def bits_of(a: Array) -> Array:
    return a if a.dtype.kind == "u" else a.view(UNSIGNED[a.itemsize])


def blend(condition: Array, a: Array, b: Array) -> Array:
    """Several times as fast as `np.where`, which stumbles on a condition without a pattern."""
    if a.dtype.kind == "b":
        return b ^ (a ^ b) & condition
    x, y = bits_of(a), bits_of(b)
    if not y.ndim and not y:
        return (x * condition).view(a.dtype)
    changed = x ^ y
    if changed.shape == condition.shape:
        changed *= condition
    else:
        changed = changed * condition
    changed ^= y
    return changed if x is a else changed.view(a.dtype)


def select(condition: Array, a: Array, b: Array) -> Array:
    if not condition.ndim:
        return a if condition else b
    count = np.count_nonzero(condition)
    return b if not count else a if count == condition.size else blend(condition, a, b)


def pick(condition: Array, a: Callable[[], Array], b: Callable[[], Array]) -> Array:
    """Works out only an arm that some lane takes."""
    count = np.count_nonzero(condition)
    return b() if not count else a() if count == condition.size else blend(condition, a(), b())


def both(a: Array, b: Array) -> Array:
    """`&` of a bool array and a scalar misses NumPy's fast loop."""
    if a.ndim and b.ndim:
        return a & b
    return (b if a else a) if not a.ndim else (a if b else b)


def either(a: Array, b: Array) -> Array:
    if a.ndim and b.ndim:
        return a | b
    return (a if a else b) if not a.ndim else (b if b else a)


def join(low: Array, high: Array) -> Array:
    shape = low.shape if low.shape == high.shape else np.broadcast(low, high).shape
    if not shape:
        return np.uint64(int(high) << 32 | int(low))
    whole = np.empty(shape, np.uint64)
    halves = whole.view(np.uint32)
    halves[:, _LOW::2], halves[:, _HIGH::2] = low, high
    return whole


def high(a: Array) -> Array:
    if a.ndim and a.flags.c_contiguous:
        return a.view(np.uint32)[:, _HIGH::2].copy()
    return (a >> _HALF).astype(np.uint32)


@cache
def lane_numbers(lanes: int) -> Array:
    return np.arange(lanes, dtype=np.uint32)[None]


def lane_bit(mask: Array, lanes: int) -> Array:
    """A scalar where all lanes agree, which makes masking free."""
    full = (1 << lanes) - 1
    if not mask.ndim:
        if int(mask) & full in (0, full):
            return np.bool_(int(mask) & 1)
        mask = mask.reshape(1, 1)
    elif mask[0, 0] == full and np.bitwise_and.reduce(mask, None) == full:
        return np.True_
    octets = np.ascontiguousarray(mask, f"<u{mask.itemsize}").view(np.uint8)
    return np.unpackbits(octets, bitorder="little").view(np.bool_).reshape(len(mask), -1)[:, :lanes]


def ballot(condition: Array, lanes: int, dtype: Any) -> Array:
    if not condition.ndim or condition.shape[1] == 1:
        return condition * dtype((1 << lanes) - 1)
    size = dtype().itemsize
    if lanes < 8 * size:
        condition = np.pad(condition, ((0, 0), (0, 8 * size - lanes)))
    octets = np.packbits(condition, bitorder="little")
    return octets.view(f"<u{size}").astype(dtype, copy=False).reshape(-1, 1)


def at(a: Array, lane: Array) -> Array:
    if not a.ndim or a.shape[1] == 1:
        return a
    if not lane.ndim or len(lane) == 1:
        return a.take(lane.reshape(-1), axis=1)
    return a.take(lane + np.arange(0, a.size, a.shape[1])[:, None])


def quotient(of: Scalar, a: Array, b: Array) -> Array:
    size = bits_of(np.abs(a)) // bits_of(np.abs(b))
    result = select((a < 0) != (b < 0), -size, size).view(a.dtype)
    return select(b == 0, constant(of, of.ones), result)


def remainder(of: Scalar, a: Array, b: Array) -> Array:
    return a - quotient(of, a, b) * b


def minimum(of: Scalar, a: Array, b: Array) -> Array:
    return np.minimum(a, b)


def maximum(of: Scalar, a: Array, b: Array) -> Array:
    return np.maximum(a, b)


def absolute(of: Scalar, a: Array) -> Array:
    return np.abs(a)


def mulhi(of: Scalar, a: Array, b: Array) -> Array:
    """Narrower types are widened before they come here."""
    x, y = bits_of(a), bits_of(b)
    x_low, x_high, y_low, y_high = x & _LOW_HALF, x >> _HALF, y & _LOW_HALF, y >> _HALF
    middle = x_high * y_low + (x_low * y_low >> _HALF)
    top = x_high * y_high + (middle >> _HALF) + (x_low * y_high + (middle & _LOW_HALF) >> _HALF)
    return (top - y * (a < 0) - x * (b < 0)).view(a.dtype) if of.is_signed else top


def popcount(of: Scalar, a: Array) -> Array:
    return np.bitwise_count(bits_of(a)).astype(np.uint32)


def clz(of: Scalar, a: Array) -> Array:
    smeared = bits_of(a)
    for step in range(of.bits.bit_length() - 1):
        smeared = smeared | smeared >> (1 << step)
    return popcount(of, ~smeared)


def ctz(of: Scalar, a: Array) -> Array:
    return popcount(of, ~a & a - DTYPES[of](1))


def bitreverse(of: Scalar, a: Array) -> Array:
    octets = np.ascontiguousarray(a).byteswap().view(np.uint8)
    return _REVERSED_BYTES.take(octets).view(a.dtype).reshape(a.shape)[()]
