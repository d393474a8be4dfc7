"""RISC-V's ELF relocations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from isadef.objects.object_file import ET_EXEC
from isadef.objects.relocations import Linkage, RelocationKind
from isadef.runtime.expressions import ParseError

NONE, ABS32, ABS64, RELATIVE = range(4)
BRANCH, JAL, CALL, CALL_PLT, GOT_HI20 = range(16, 21)
PCREL_HI20, PCREL_LO12_I, PCREL_LO12_S, HI20, LO12_I, LO12_S = range(23, 29)
DTPREL32, DTPREL64 = 8, 9
TPREL_HI20, TPREL_LO12_I, TPREL_LO12_S, TPREL_ADD = range(29, 33)
ADD8, SUB8 = 33, 37
ALIGN, RVC_BRANCH, RVC_JUMP = range(43, 46)
RELAX, SUB6, SET6, SET8, SET16, SET32, PCREL32 = range(51, 58)
SET_ULEB128, SUB_ULEB128 = 60, 61

_UPPER_REACH = range(-(1 << 31) - 0x800, (1 << 31) - 0x800)
_DTP_BIAS = 0x800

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
            raise ParseError(f"this jump cannot go {distance} bytes")
        return _scatter(dict(enumerate(places, 1)), distance, old)

    return encode


def _upper(value: int, old: int) -> int:
    if not -(1 << 31) <= value < 1 << 32:
        raise ParseError(f"{value:#x} does not fit in 32 bits")
    return old & 0xFFF | value + 0x800 & 0xFFFFF000


_lower_i = _low_bits(*range(20, 32))
_lower_s = _low_bits(*range(7, 12), *range(25, 32))
_six_bits = _low_bits(*range(6))


def _call(distance: int, old: int) -> int:
    return _upper(distance, old) | _lower_i(distance, old >> 32) << 32


def _nops(size: int) -> bytes:
    return b"\x13\0\0\0" * (size // 4) + b"\x01\0" * (size % 4 // 2)


def _kind(name: str, size: int, encode: Encode | None = None, **how: Any) -> RelocationKind:
    reach = _UPPER_REACH if encode in (_upper, _call) else None
    return RelocationKind(f"R_RISCV_{name}", size, encode=encode, reach=reach, **how)


_of_thread = partial(_kind, is_thread_relative=True)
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
    TPREL_HI20: _of_thread("TPREL_HI20", 4, _upper),
    TPREL_LO12_I: _of_thread("TPREL_LO12_I", 4, _lower_i),
    TPREL_LO12_S: _of_thread("TPREL_LO12_S", 4, _lower_s),
    DTPREL32: _of_thread("TLS_DTPREL32", 4, lambda x, old: x - _DTP_BIAS),
    DTPREL64: _of_thread("TLS_DTPREL64", 8, lambda x, old: x - _DTP_BIAS),
    ALIGN: _kind("ALIGN", 0, padding=_nops),
    # These two only allow a linker to shorten code, and isadef's does not.
    RELAX: _kind("RELAX", 0),
    TPREL_ADD: _kind("TPREL_ADD", 0),
    SET_ULEB128: _kind("SET_ULEB128", 1, lambda x, old: x, is_leb128=True),
    SUB_ULEB128: _kind("SUB_ULEB128", 1, lambda x, old: old - x, is_leb128=True),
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


def _linkage(word_bytes: int) -> Linkage:
    kinds = KINDS | {RELATIVE: _kind("RELATIVE", word_bytes, lambda x, old: x, addend_unit=(1, 0))}
    pointer = ABS64 if word_bytes == 8 else ABS32
    return Linkage(kinds, pointer, RELATIVE, file_kind=ET_EXEC, first_address=0x10000)


LINKAGE, LINKAGE_32 = _linkage(8), _linkage(4)
