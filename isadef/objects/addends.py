"""Addends that are kept in the places that relocations apply to, as REL and RELR keep them.

In memory a relocation always has its addend.
"""

from __future__ import annotations

from isadef.objects.object_file import ObjectFile, Relocation
from isadef.objects.relocations import Linkage
from isadef.support.files import file_error


def take_addends(read: ObjectFile, linkage: Linkage | None, name: str) -> None:
    """Read the addends of a file's REL relocations from the bytes that they apply to."""
    kinds = linkage.kinds if linkage else {}
    for section, offset, number, symbol in read.implicit:
        if number is None:
            number = linkage.rebased if linkage else -1
        kind = kinds.get(number)
        if kind is None or (kind.encode and not kind.addend_unit):
            message = (
                f"{section.name} has a relocation of type {number} whose addend cannot be read"
            )
            raise file_error(name, message)
        data = section.data[offset : offset + kind.size]
        stored = int.from_bytes(data, read.identity.byte_order, signed=True)
        unit, bias = kind.addend_unit or (1, 0)
        section.relocations.append(Relocation(offset, number, symbol, stored * unit + bias))
    if read.implicit and not read.is_linked:
        read.identity = read.identity._replace(has_addends=False)
    read.implicit = []


def store_addends(made: ObjectFile, linkage: Linkage) -> None:
    """Put each addend in its place, for a file that is written with REL."""
    for section in (each for each in made.sections if each.relocations):
        data = bytearray(section.data)
        for offset, number, _, addend in section.relocations:
            size = linkage.kinds[number].size
            unit, bias = linkage.kinds[number].addend_unit or (1, 0)
            stored = (addend - bias) // unit % (1 << 8 * size)
            data[offset : offset + size] = stored.to_bytes(size, made.identity.byte_order)
        section.data = bytes(data[: len(section.data)])
