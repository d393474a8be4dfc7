"""ELF's records as bytes, in either class and byte order."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from isadef.objects.object_file import Identity, ObjectFile, Section, Symbol

_ELFCLASS32, _ELFCLASS64 = 1, 2
_ELFDATA2LSB, _ELFDATA2MSB = 1, 2


class SyntheticSection(Section):
    """A section that the writer makes."""

    def __init__(
        self, name: str, kind: int, alignment: int = 1, entry_size: int = 0, data: bytes = b""
    ) -> None:
        super().__init__(name, kind, data=data, alignment=alignment, entry_size=entry_size)
        self.info = 0


class Strings:
    def __init__(self) -> None:
        self.data = bytearray(1)

    def add(self, text: str) -> int:
        if not text:
            return 0
        offset = len(self.data)
        self.data += text.encode(errors="replace") + b"\0"
        return offset


class Packer:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._is_wide = identity.bits == 64
        self._mask = (1 << identity.bits) - 1
        self._order = ">" if identity.big_endian else "<"
        self._sizes = (64, 56, 64) if self._is_wide else (52, 32, 40)
        self._symbol = struct.Struct(self._order + ("IBBHQQ" if self._is_wide else "IIIBBH")).pack

    def headers_size(self, segments: int) -> int:
        return self._sizes[0] + segments * self._sizes[1]

    def words(self, numbers: Sequence[int]) -> bytes:
        return self._pack(f"{len(numbers)}I", *numbers)

    def addresses(self, *numbers: int) -> bytes:
        return self._pack("A" * len(numbers), *(each & self._mask for each in numbers))

    def file_header(self, source: ObjectFile, segments: int, table_at: int, sections: int) -> bytes:
        """The last section holds the sections' names."""
        identity, (size, segment_size, section_size) = self._identity, self._sizes
        elf_class = _ELFCLASS64 if self._is_wide else _ELFCLASS32
        byte_order = _ELFDATA2MSB if identity.big_endian else _ELFDATA2LSB
        ident = elf_class, byte_order, 1, identity.os_abi, identity.abi_version
        return self._pack(
            "4s5B7xHHIAAAI6H", b"\x7fELF", *ident, source.kind, identity.machine, 1,
            source.entry & self._mask, size if segments else 0, table_at, identity.flags,
            size, segment_size if segments else 0, segments, section_size, sections, sections - 1,
        )  # fmt: skip

    def section_header(self, section: Section, name: int, offset: int, link: int) -> bytes:
        info = section.info if isinstance(section, SyntheticSection) else 0
        return (
            self.words([name, section.type])
            + self.addresses(section.flags, section.address, offset, section.size)
            + self.words([link, info])
            + self.addresses(section.alignment, section.entry_size)
        )

    def segment(
        self, kind: int, flags: int, offset: int, address: int, sizes: Sequence[int], alignment: int
    ) -> bytes:
        extent, end = self.addresses(offset, address, address, *sizes), self.addresses(alignment)
        if self._is_wide:
            return self.words([kind, flags]) + extent + end
        return self.words([kind]) + extent + self.words([flags]) + end

    def symbol(self, symbol: Symbol, name: int, index: int) -> bytes:
        value, size = symbol.address & self._mask, symbol.size & self._mask
        info = symbol.binding << 4 | symbol.type
        if self._is_wide:
            return self._symbol(name, info, symbol.visibility, index, value, size)
        return self._symbol(name, value, size, info, symbol.visibility, index)

    def relocation(self, offset: int, symbol: int, kind: int, addend: int) -> bytes:
        return self.addresses(offset, symbol << (32 if self._is_wide else 8) | kind, addend)

    def _pack(self, layout: str, *fields: int | bytes) -> bytes:
        """`A` in the layout is an address."""
        return struct.pack(
            self._order + layout.replace("A", "Q" if self._is_wide else "I"), *fields
        )


def symbol_hashes(names: Sequence[str]) -> list[int]:
    """The words of the System V hash table for a symbol table, whose first name is empty."""
    buckets, chains = [0] * len(names), [0] * len(names)
    for number, name in enumerate(names):
        code = 0
        for byte in name.encode(errors="replace"):
            code = (code << 4) + byte
            code = (code ^ code >> 24 & 0xF0) & 0x0FFFFFFF
        chains[number], buckets[code % len(names)] = buckets[code % len(names)], number
    return [len(buckets), len(chains), *buckets, *chains]
