"""The types that formulas are written in: how each is drawn, and stored in bits.

`u32`, `i16`, `f32`, `bf16`, `fp8` and `bf8` are numbers, `b32` is `u32`, and `2xf16` is a tuple.
`ofp8`, `obf8`, `ofp6`, `obf6` and `ofp4` are the Open Compute Project's, as ml_dtypes has them.
After a float, `!` adds NaN, zeros and infinities to what is drawn, and `+` keeps it positive.
"""

import math
import re

import ml_dtypes
import numpy as np

SPECIALS = (math.nan, math.inf, -math.inf, 0.0, -0.0)
# gfx942's bytes: bits of fraction, and bias. They have no infinity, and 0x80 is the one NaN.
BYTE_FLOATS = {"fp8": (3, 8), "bf8": (2, 16)}
OCP_FLOATS = {
    "ofp8": ml_dtypes.float8_e4m3fn,
    "obf8": ml_dtypes.float8_e5m2,
    "ofp6": ml_dtypes.float6_e2m3fn,
    "obf6": ml_dtypes.float6_e3m2fn,
    "ofp4": ml_dtypes.float4_e2m1fn,
}


def signed(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _byte_float(name, code):
    fraction_bits, bias = BYTE_FLOATS[name]
    exponent, fraction = divmod(code & 127, 1 << fraction_bits)
    size = (bool(exponent) + fraction / 2**fraction_bits) * 2.0 ** (max(exponent, 1) - bias)
    return math.nan if code == 0x80 else -size if code > 127 else size


class Type:
    def __init__(self, text):
        count, self.name, self.flavour = re.fullmatch(r"(?:(\d+)x)?(\w+)([!+]?)", text).groups()
        self.count = int(count or 0)
        self.bits = int(re.search(r"\d+", self.name)[0])
        self.is_float = "f" in self.name
        self.size = self.bits * (self.count or 1)

    def draw(self, random):
        """The bits of a value."""
        parts = [self._store(self._draw(random)) for _ in range(self.count or 1)]
        return sum(part << n * self.bits for n, part in enumerate(parts))

    def load(self, bits):
        parts = (bits >> n * self.bits & (1 << self.bits) - 1 for n in range(self.count or 1))
        values = tuple(map(self._load, parts))
        return values if self.count else values[0]

    def store(self, value):
        parts = value if self.count else [value]
        return sum(self._store(part) << n * self.bits for n, part in enumerate(parts))

    def _draw(self, random):
        if self.name in OCP_FLOATS:
            values = map(self._load, iter(lambda: random.getrandbits(self.bits), None))
            return next(filter(math.isfinite, values))
        if self.name in BYTE_FLOATS:
            return _byte_float(self.name, random.choice([x for x in range(256) if x != 0x80]))
        if not self.is_float:
            half = 1 << self.bits - 1
            edges = 0, 1, -1, half, half - 1, random.randrange(70), -random.randrange(70)
            return random.choice(edges) if random.random() < 0.4 else random.getrandbits(self.bits)
        if self.flavour == "!" and random.random() < 0.3:
            return random.choice(SPECIALS)
        size = random.randint(1, 120) / random.choice((8, 8, 128))
        return size if self.flavour == "+" else random.choice((size, -size))

    def _load(self, bits):
        if self.name in OCP_FLOATS:
            return float(np.uint8(bits).view(OCP_FLOATS[self.name]))
        if self.name in BYTE_FLOATS:
            return _byte_float(self.name, bits)
        if self.name == "bf16":
            return float(np.uint32(bits << 16).view(np.float32))
        if self.is_float:
            return float(np.array(bits, f"u{self.bits // 8}").view(f"f{self.bits // 8}"))
        return signed(bits, self.bits) if self.name[0] == "i" else bits

    def _store(self, value):
        """A float is rounded to the nearest, ties to even."""
        if self.name in OCP_FLOATS:
            return int(np.array(value, np.float32).astype(OCP_FLOATS[self.name]).view(np.uint8))
        if self.name in BYTE_FLOATS:
            codes = (code for code in range(256) if code != 0x80)
            return min(codes, key=lambda x: (abs(_byte_float(self.name, x) - value), x & 1))
        if self.name == "bf16":
            wide = int(np.float32(value).view(np.uint32))
            return wide + 0x7FFF + (wide >> 16 & 1) >> 16
        if not self.is_float:
            return int(value) % (1 << self.bits)
        with np.errstate(over="ignore"):
            return int(np.array(value, f"f{self.bits // 8}").view(f"u{self.bits // 8}"))


def rounded(name, value):
    return Type(name).load(Type(name).store(value))
