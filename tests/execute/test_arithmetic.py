"""The float intrinsics on arrays, against the same worked out exactly."""

from fractions import Fraction

import numpy as np
import pytest

from isadef.runtime.arithmetic import array_floats, floats
from isadef.runtime.arithmetic.arrays import DTYPES, bits_of
from isadef.runtime.arithmetic.types import BF16, F16, F32, F64, I32, SCALARS

COUNT = 400
FLOATS = [F16, F32, F64]


def values(of, random):
    """Any bits, everyday numbers, numbers with few digits (which make ties), and the extremes."""
    plain = random.integers(0, 1 << of.bits, COUNT, f"u{of.bits // 8}").view(DTYPES[of])
    if of not in FLOATS:
        return plain >> random.integers(0, of.bits, COUNT).astype(plain.dtype)
    limits = np.finfo(plain.dtype)
    extremes = [0, -0.0, 1, -1, 0.25, 0.5, np.inf, -np.inf, np.nan, limits.max, limits.tiny]
    short = 1 + 2.0 ** -random.integers(1, of.fraction_bits + 1, COUNT)
    others = [random.normal(size=COUNT), short, random.choice(extremes, COUNT)]
    return np.choose(
        random.integers(0, 4, COUNT), [plain, *(x.astype(plain.dtype) for x in others)]
    )


def assert_exact(name, of, *args, to=None, extra=()):
    with np.errstate(all="ignore"):
        got = bits_of(getattr(array_floats, name)(of, *(x[None] for x in args), *extra))[0].tolist()
        alone = bits_of(getattr(array_floats, name)(of, *(x[0] for x in args), *extra))
    assert alone == got[0] or floats.is_nan(to or of, got[0])
    for result, *row in zip(got, *(bits_of(x).tolist() for x in args), strict=True):
        wanted, kind = getattr(floats, name)(of, *row, *extra), to or of
        if not (kind.is_float and floats.is_nan(kind, wanted) and floats.is_nan(kind, result)):
            assert result == wanted, [hex(each) for each in row]


@pytest.mark.parametrize("of", FLOATS, ids=str)
@pytest.mark.parametrize(
    "name", ["sqrt", "rsqrt", "exp2", "log2", "sin_turns", "cos_turns", "rint", "frexp_mantissa"]
)
def test_function_is_correctly_rounded(name, of):
    assert_exact(name, of, values(of, np.random.default_rng(1)))


@pytest.mark.parametrize("of", FLOATS, ids=str)
def test_fma_rounds_once(of):
    random = np.random.default_rng(2)
    for _ in range(3):
        a, b, c = (values(of, random) for _ in range(3))
        powers = random.choice([0, -32, 64, -128, 20, -1070], COUNT).astype(np.int32)
        with np.errstate(all="ignore"):
            cancelling, slight = -(a * b), np.ldexp(c, -2 * of.fraction_bits - 9)
        for addend in (c, cancelling, slight):
            assert_exact("fma", of, a, b, addend)
        assert_exact("fma_scaled", of, a, b, c, powers)
        assert_exact("ldexp", of, a, powers)


@pytest.mark.parametrize("of", [*FLOATS, BF16], ids=str)
def test_conversions(of):
    random = np.random.default_rng(3)
    for other in SCALARS.values():
        if other.bits > 1 and other is not of:
            assert_exact("convert", of, values(of, random), to=other, extra=(other,))
            assert_exact("convert", other, values(other, random), to=of, extra=(of,))


def test_exact_results_are_the_known_ones():
    assert floats.nearest(F32, Fraction(1, 3)) == 0x3EAAAAAB
    assert floats.nearest(F16, 65520.0) == 0x7C00
    assert floats.nearest(F32, 2.0**-150) == 0
    assert floats.nearest(F32, 1.5 * 2.0**-149) == 2
    assert floats.rsqrt(F64, 0x4000000000000000) == 0x3FE6A09E667F3BCD
    assert floats.sin_turns(F32, 0x3E000000) == 0x3F3504F3
    assert floats.convert(F32, 0xCF800000, I32) == 0x80000000
