"""Integer intrinsics on Python ints. A value is always its bits, so it is never negative."""

from __future__ import annotations

from isadef.runtime.arithmetic.types import Scalar


def value_of(of: Scalar, bits: int) -> int:
    return (bits ^ of.sign) - of.sign if of.is_signed else bits


def quotient(of: Scalar, a: int, b: int) -> int:
    x, y = value_of(of, a), value_of(of, b)
    return (abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1) if y else -1) & of.ones


def remainder(of: Scalar, a: int, b: int) -> int:
    return (a - quotient(of, a, b) * b) & of.ones


def minimum(of: Scalar, a: int, b: int) -> int:
    return a if value_of(of, a) < value_of(of, b) else b


def maximum(of: Scalar, a: int, b: int) -> int:
    return a if value_of(of, a) > value_of(of, b) else b


def absolute(of: Scalar, a: int) -> int:
    return abs(value_of(of, a))


def mulhi(of: Scalar, a: int, b: int) -> int:
    return value_of(of, a) * value_of(of, b) >> of.bits & of.ones


def clz(of: Scalar, a: int) -> int:
    return of.bits - a.bit_length()


def ctz(of: Scalar, a: int) -> int:
    return (a & -a).bit_length() - 1 if a else of.bits


def popcount(of: Scalar, a: int) -> int:
    return a.bit_count()


def bitreverse(of: Scalar, a: int) -> int:
    return int(f"{a:0{of.bits}b}"[::-1], 2)
