"""Formulas for the conversions of small floats that share a scale."""

import math

import ml_dtypes

from tests.oracles.formulas import add
from tests.oracles.numbers import OCP_FLOATS


def power_of(scale):
    return 2.0 ** math.floor(math.log2(abs(scale)))


def next_random(seed):
    """A step of the shift register whose polynomial is x^32 + x^7 + x^6 + x^2 + 1."""
    return 2 * seed ^ (0x1000000C5 if seed >> 31 else 0)


def cut(name, x, seed):
    """Down to a multiple of the format's step, after the seed adds a share of a step."""
    info = ml_dtypes.finfo(OCP_FLOATS[name])
    step = max(power_of(x), float(info.smallest_normal)) / 2**info.nmant
    share = (seed >> 9 + info.nmant) / 2 ** (23 - info.nmant)
    return math.copysign(math.floor(abs(x) / step + share) * step, x)


def widen(values, scale):
    return tuple(each * power_of(scale) for each in values)


def narrow(values, scale, old):
    return (*(each / power_of(scale) for each in values), *old[len(values) :])


def at_random(name):
    def convert(values, seed, scale, old):
        results = []
        for each in values:
            results.append(cut(name, each / power_of(scale), seed))
            seed = next_random(seed)
        return (*results, *old[len(values) :])

    return convert


def interleave(a, b, scale, old):
    return narrow([x for pair in zip(a, b, strict=True) for x in pair], scale, old)


add(r"V_PRNG_B32", "T = T", next_random)
for name in OCP_FLOATS:
    small, stem = name[1:].upper(), "V_CVT_SCALEF32"
    register = f"{32 // int(name[-1])}x{name}"
    add(rf"{stem}_F32_{small}", f"1xf32 = 1x{name} f32", widen)
    add(rf"{stem}_F16_{small}", f"2xf16 = 1x{name} f32", lambda a, b, old: (*widen(a, b), old[1]))
    add(rf"{stem}_PK_B?F\d+_{small}", f"2xT = 2x{name} f32", widen)
    add(rf"{stem}_PK32_B?F\d+_{small}", f"32xT = 32x{name} f32", widen)
    add(
        rf"{stem}_PK_{small}_F32",
        f"{register} = T T f32",
        lambda a, b, c, old: narrow((a, b), c, old),
    )
    add(rf"{stem}_PK_{small}_B?F16", f"{register} = 2xT f32", narrow)
    add(rf"{stem}_PK32_{small}_B?F16", f"32x{name} = 32xT f32", narrow)
    add(rf"{stem}_2XPK16_{small}_F32", f"32x{name} = 16xT 16xT f32", interleave)
    add(rf"{stem}_SR_{small}_B?F\d+", f"{register} = 1xT u32 f32", at_random(name))
    add(rf"{stem}_SR_PK_{small}_B?F\d+", f"{register} = 2xT u32 f32", at_random(name))
    add(rf"{stem}_SR_PK32_{small}_B?F\d+", f"32x{name} = 32xT u32 f32", at_random(name))
