"""RISC-V's ELF relocations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from isadef.asm.dialect import Linkage, RelocationKind
from isadef.asm.objects import ET_EXEC
from isadef.runtime.expressions import Mismatch

NONE, ABS32, ABS64, RELATIVE = range(4)
BRANCH, JAL, CALL, CALL_PLT, GOT_HI20 = range(16, 21)
PCREL_HI20, PCREL_LO12_I, PCREL_LO12_S, HI20, LO12_I, LO12_S = range(23, 29)
ADD8, SUB8 = 33, 37
ALIGN, RVC_BRANCH, RVC_JUMP = range(43, 46)
RELAX, SUB6, SET6, SET8, SET16, SET32, PCREL32 = range(51, 58)

Encode = Callable[[int, int], int]


def _scatter(places: dict[int, int], value: int, old: int) -> int:
    """`places` says which bit of the word takes each bit of the value."""
    for bit, at in places.items():
        old = old & ~(1 << at) | (value >> bit & 1) << at
    return old


def _low_bits(*places: int) -> Encode:
    return partial(_scatter, dict(enumerate(places)))


def _distance(*places: int) -> Encode:
    """For an even, signed number, whose bit 1 goes to the first place."""

    def encode(distance: int, old: int) -> int:
        if distance % 2 or not -(1 << len(places)) <= distance < 1 << len(places):
            raise Mismatch(f"this jump cannot go {distance} bytes")
        return _scatter(dict(enumerate(places, 1)), distance, old)

    return encode


def _upper(value: int, old: int) -> int:
    if not -(1 << 31) <= value < 1 << 32:
        raise Mismatch(f"{value:#x} does not fit in 32 bits")
    return old & 0xFFF | value + 0x800 & 0xFFFFF000


_lower_i = _low_bits(*range(20, 32))
_lower_s = _low_bits(*range(7, 12), *range(25, 32))
_six_bits = _low_bits(*range(6))


def _call(distance: int, old: int) -> int:
    return _upper(distance, old) | _lower_i(distance, old >> 32) << 32


def _kind(name: str, size: int, encode: Encode | None = None, **how: bool) -> RelocationKind:
    return RelocationKind(f"R_RISCV_{name}", size, encode=encode, **how)


_relative = partial(_kind, pc_relative=True, folds=True)

KINDS = {
    NONE: _kind("NONE", 0),
    ABS32: _kind("32", 4),
    ABS64: _kind("64", 8),
    PCREL32: _relative("32_PCREL", 4),
    BRANCH: _relative("BRANCH", 4, _distance(*range(8, 12), *range(25, 31), 7, 31)),
    JAL: _relative("JAL", 4, _distance(*range(21, 31), 20, *range(12, 20), 31)),
    RVC_BRANCH: _relative("RVC_BRANCH", 2, _distance(3, 4, 10, 11, 2, 5, 6, 12)),
    RVC_JUMP: _relative("RVC_JUMP", 2, _distance(3, 4, 5, 11, 2, 7, 6, 9, 10, 8, 12)),
    CALL: _relative("CALL", 8, _call),
    CALL_PLT: _relative("CALL_PLT", 8, _call),
    GOT_HI20: _kind("GOT_HI20", 4, _upper, pc_relative=True, via_got=True),
    PCREL_HI20: _relative("PCREL_HI20", 4, _upper),
    PCREL_LO12_I: _kind("PCREL_LO12_I", 4, _lower_i, is_paired=True),
    PCREL_LO12_S: _kind("PCREL_LO12_S", 4, _lower_s, is_paired=True),
    HI20: _kind("HI20", 4, _upper),
    LO12_I: _kind("LO12_I", 4, _lower_i),
    LO12_S: _kind("LO12_S", 4, _lower_s),
    # These two only allow a linker to drop bytes, and isadef's drops none.
    ALIGN: _kind("ALIGN", 0),
    RELAX: _kind("RELAX", 0),
    **{ADD8 + n: _kind(f"ADD{8 << n}", 1 << n, lambda x, old: old + x) for n in range(4)},
    **{SUB8 + n: _kind(f"SUB{8 << n}", 1 << n, lambda x, old: old - x) for n in range(4)},
    **{SET8 + n: _kind(f"SET{8 << n}", 1 << n, lambda x, old: x) for n in range(3)},
    SET6: _kind("SET6", 1, _six_bits),
    SUB6: _kind("SUB6", 1, lambda x, old: _six_bits(old - x, old)),
}

_U_FIELD, _I_FIELD, _S_FIELD = 0xFFFFF000, 0xFFF00000, 0xFE000F80

FOR_OPERANDS = {
    "%hi": {_U_FIELD: HI20},
    "%lo": {_I_FIELD: LO12_I, _S_FIELD: LO12_S},
    "%pcrel_hi": {_U_FIELD: PCREL_HI20},
    "%pcrel_lo": {_I_FIELD: PCREL_LO12_I, _S_FIELD: PCREL_LO12_S},
    "%got_pcrel_hi": {_U_FIELD: GOT_HI20},
    "%call": {_U_FIELD: CALL_PLT},
}
"""By specifier and by the bits that the operand has, so that a custom instruction gets them too."""

FOR_BRANCHES = {_S_FIELD: BRANCH, _U_FIELD: JAL, 0x1C7C: RVC_BRANCH, 0x1FFC: RVC_JUMP}

LINKAGE = Linkage(KINDS, pointer=ABS64, file_kind=ET_EXEC, first_address=0x10000)
