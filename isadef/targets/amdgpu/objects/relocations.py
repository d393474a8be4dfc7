"""AMDGPU's ELF relocations."""

from __future__ import annotations

from isadef.objects.relocations import Linkage, RelocationKind
from isadef.runtime.expressions import ParseError

NONE, ABS32_LO, ABS32_HI, ABS64, REL32, REL64, ABS32, GOTPCREL = range(8)
GOTPCREL32_LO, GOTPCREL32_HI, REL32_LO, REL32_HI = range(8, 12)
RELATIVE64, REL16 = 13, 14
_BYTES = 1, 0


def _low(value: int, old: int) -> int:
    return value


def _high(value: int, old: int) -> int:
    return value >> 32


def _branch(distance: int, old: int) -> int:
    words = (distance - 4) // 4
    if distance % 4 or not -0x8000 <= words < 0x8000:
        raise ParseError(f"a branch cannot go {distance} bytes")
    return words


KINDS = {
    NONE: RelocationKind("R_AMDGPU_NONE", 0, pc_relative=True),
    ABS32_LO: RelocationKind("R_AMDGPU_ABS32_LO", 4, encode=_low, addend_unit=_BYTES),
    ABS32_HI: RelocationKind("R_AMDGPU_ABS32_HI", 4, encode=_high, addend_unit=_BYTES),
    ABS64: RelocationKind("R_AMDGPU_ABS64", 8),
    REL32: RelocationKind("R_AMDGPU_REL32", 4, pc_relative=True),
    REL64: RelocationKind("R_AMDGPU_REL64", 8, pc_relative=True),
    ABS32: RelocationKind("R_AMDGPU_ABS32", 4),
    GOTPCREL: RelocationKind("R_AMDGPU_GOTPCREL", 4, True, via_got=True),
    GOTPCREL32_LO: RelocationKind(
        "R_AMDGPU_GOTPCREL32_LO", 4, True, via_got=True, encode=_low, addend_unit=_BYTES
    ),
    GOTPCREL32_HI: RelocationKind(
        "R_AMDGPU_GOTPCREL32_HI", 4, True, via_got=True, encode=_high, addend_unit=_BYTES
    ),
    REL32_LO: RelocationKind(
        "R_AMDGPU_REL32_LO", 4, pc_relative=True, encode=_low, addend_unit=_BYTES
    ),
    REL32_HI: RelocationKind(
        "R_AMDGPU_REL32_HI", 4, pc_relative=True, encode=_high, addend_unit=_BYTES
    ),
    RELATIVE64: RelocationKind("R_AMDGPU_RELATIVE64", 8, encode=_low, addend_unit=_BYTES),
    REL16: RelocationKind(
        "R_AMDGPU_REL16", 2, pc_relative=True, encode=_branch, addend_unit=(4, 4)
    ),
}

SPECIFIERS = {
    "abs32@lo": ABS32_LO,
    "abs32@hi": ABS32_HI,
    "abs64": ABS64,
    "rel32@lo": REL32_LO,
    "rel32@hi": REL32_HI,
    "rel64": REL64,
    "gotpcrel": GOTPCREL,
    "gotpcrel32@lo": GOTPCREL32_LO,
    "gotpcrel32@hi": GOTPCREL32_HI,
}

LINKAGE = Linkage(KINDS, pointer=ABS64, rebased=RELATIVE64)
