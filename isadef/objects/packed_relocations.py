"""ELF's two compact tables of relocations, RELR and CREL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isadef.objects.leb128 import read_leb128
from isadef.runtime.operands.constants import signed


class RelocationRow(NamedTuple):
    """A relocation as a table has it. Without an addend, the place that it applies to holds one."""

    offset: int
    symbol: int
    type: int | None
    """None stands for the machine's relocation that adds the load address."""
    addend: int | None


def relr_rows(words: Iterable[int], word_bytes: int) -> Iterator[RelocationRow]:
    """An even word is an address, and an odd one a bitmap of the words that follow it."""
    place, bitmap_bits = 0, 8 * word_bytes - 1
    for word in words:
        if word & 1:
            marked = (n for n in range(bitmap_bits) if word >> n + 1 & 1)
            yield from (RelocationRow(place + n * word_bytes, 0, None, None) for n in marked)
            place += bitmap_bits * word_bytes
        else:
            yield RelocationRow(word, 0, None, None)
            place = word + word_bytes


def crel_rows(data: bytes, word_bytes: int) -> Iterator[RelocationRow]:
    """Each row holds what has changed since the last. Raises IndexError if the table is cut off."""
    header, at = read_leb128(data, 0)
    count, has_addends, shift = header >> 3, bool(header & 4), header & 3
    flag_bits, modulus = 3 if has_addends else 2, 1 << 8 * word_bytes
    offset, fields = 0, [0, 0, 0]
    for _ in range(count):
        first, at = read_leb128(data, at)
        offset += first >> flag_bits
        for field in range(flag_bits):
            if first >> field & 1:
                change, at = read_leb128(data, at, signed=True)
                fields[field] += change
        symbol, kind, addend = fields
        addend = signed(addend, 8 * word_bytes)
        place = (offset << shift) % modulus
        yield RelocationRow(place, symbol % 2**32, kind % 2**32, addend if has_addends else None)
