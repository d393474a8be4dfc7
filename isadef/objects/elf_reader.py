"""From the bytes of an ELF file to an ObjectFile.

The tables are unpacked with `struct`: importing an ELF library takes longer than listing a kernel.
"""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from isadef.objects import object_file as elf
from isadef.objects.compression import MAX_UNPACKED_BYTES, unpack
from isadef.objects.object_file import Identity, ObjectFile, Relocation, Section, Symbol
from isadef.objects.packed_relocations import RelocationRow, crel_rows, relr_rows
from isadef.support.diagnostics import FileError
from isadef.support.files import file_error

MAGIC = b"\x7fELF"
MAX_EXPANSION = 16
"""Sections and names may overlap in a file, but not add up to more than this many times it."""

_SHT_SYMTAB_SHNDX, _SHT_GNU_HASH = 18, 0x6FFFFFF6
_ANDROID_RELOCATIONS = (0x60000001, 0x60000002, 0x6FFFFF00)
_ZLIB, _ZSTD = 1, 2
_SHN_LORESERVE, _SHN_XINDEX = 0xFF00, 0xFFFF
_PT_LOAD, _PT_NOTE, _PF_X, _PF_W = 1, 4, 1, 2
_TABLES = frozenset([
    0, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_HASH, elf.SHT_DYNAMIC, elf.SHT_REL,
    elf.SHT_DYNSYM, elf.SHT_GROUP, _SHT_SYMTAB_SHNDX, _SHT_GNU_HASH, elf.SHT_RELR, elf.SHT_CREL,
])  # fmt: skip


class ElfNote(NamedTuple):
    owner: str
    type: int
    data: bytes


class _Header(NamedTuple):
    """A section header."""

    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def read_elf(data: bytes, name: str) -> ObjectFile:
    """`name` is the file's, for messages."""
    return _Reader(data, name).read()


def read_notes(section: Section, identity: Identity) -> Iterator[ElfNote]:
    """The notes of a section, up to the first that does not fit in it."""
    header, data, at = struct.Struct(">III" if identity.big_endian else "<III"), section.data, 0
    while section.type == elf.SHT_NOTE and at + header.size <= len(data):
        owner_size, size, kind = header.unpack_from(data, at)
        owner_at = at + header.size
        start = owner_at + owner_size + -owner_size % 4
        if start + size > len(data):
            return
        owner = data[owner_at : owner_at + owner_size].rstrip(b"\0").decode("latin-1")
        yield ElfNote(owner, kind, data[start : start + size])
        at = start + size + -size % 4


@contextmanager
def _dropping_if_debug(section: Section | None) -> Iterator[None]:
    """Damage in a debug section empties it, and leaves the rest of the file usable."""
    try:
        yield
    except FileError:
        if not (section and section.is_debug):
            raise
        section.data, section.relocations = b"", []
        section.flags &= ~elf.SHF_COMPRESSED


class _Reader:
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        self._name = name
        self._allowance = MAX_EXPANSION * len(data)
        if not data.startswith(MAGIC):
            raise file_error(name, "it is not an ELF file")
        ident = self._bytes(0, 16, "the header")
        if ident[4] not in (1, 2) or ident[5] not in (1, 2):
            raise self._damaged("its word size or byte order is none that ELF has")
        self._is_64, self._is_big = ident[4] == 2, ident[5] == 2
        self._headers: list[_Header] = []
        self._sections: dict[int, Section] = {}
        self._symbols: dict[int, list[Symbol]] = {}
        self._is_linked = False
        self._unpacked = 0

    def read(self) -> ObjectFile:
        [fields] = self._records("HHIWWWIHHHHHH", 16, 1, "the header")
        kind, machine, _, entry, segments_at, sections_at, flags = fields[:7]
        segment_count, _, section_count, names_index = fields[9:]
        bits = 64 if self._is_64 else 32
        identity = Identity(bits, self._is_big, machine, flags, self._data[7], self._data[8])
        if kind not in (elf.ET_REL, elf.ET_EXEC, elf.ET_DYN):
            raise file_error(self._name, f"ELF type {kind} is not an object, program or library")
        self._is_linked = kind != elf.ET_REL
        if not sections_at:
            sections = list(self._segments(segments_at, segment_count))
            return ObjectFile(identity, sections, [], kind=kind, entry=entry)
        self._read_sections(sections_at, section_count, names_index)
        symbols = self._read_symbols()
        self._read_groups()
        read = ObjectFile(identity, list(self._sections.values()), symbols, kind=kind, entry=entry)
        self._read_relocations(read)
        return read

    def _read_sections(self, at: int, count: int, names_index: int) -> None:
        layout, what = "IIWWWWIIWW", "the section table"
        # Numbers too large for the file's header stand in the first section header.
        first = _Header(*self._records(layout, at, 1, what)[0])
        self._headers = [_Header(*x) for x in self._records(layout, at, count or first.size, what)]
        names = self._strings(first.link if names_index == _SHN_XINDEX else names_index)
        for index, header in enumerate(self._headers):
            if header.type in _TABLES:
                continue
            section = self._sections[index] = Section(
                self._string(names, header.name), header.type, header.flags,
                alignment=header.alignment or 1, entry_size=header.entry_size,
                address=header.address if self._is_linked else 0,
            )  # fmt: skip
            if header.type == elf.SHT_NOBITS:
                section.reserved = header.size
            else:
                with _dropping_if_debug(section):
                    self._read_data(section, header)
            if header.type in _ANDROID_RELOCATIONS:
                raise file_error(self._name, f"{section.name} has relocations in Android's packing")
        for index, section in self._sections.items():
            if section.flags & elf.SHF_LINK_ORDER:
                section.linked = self._sections.get(self._headers[index].link)

    def _read_data(self, section: Section, header: _Header) -> None:
        section.data = self._bytes(header.offset, header.size, f"section {section.name}")
        if header.flags & elf.SHF_COMPRESSED:
            self._decompress(section, header)

    def _decompress(self, section: Section, header: _Header) -> None:
        layout = "I4xQQ" if self._is_64 else "III"
        [(method, size, alignment)] = self._records(layout, header.offset, 1, section.name)
        self._unpacked += size
        if section.is_loaded or method not in (_ZLIB, _ZSTD):
            raise file_error(self._name, f"{section.name} is compressed in a way that ELF lacks")
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise file_error(self._name, f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
        try:
            packed = section.data[self._layout(layout).size :]
            section.data = unpack(packed, size, is_zstd=method == _ZSTD)[0]
        except ValueError as error:
            raise file_error(self._name, f"the compressed section {section.name} {error}") from None
        section.flags, section.alignment = section.flags & ~elf.SHF_COMPRESSED, alignment or 1

    def _segments(self, at: int, count: int) -> Iterator[Section]:
        """Stand-ins for the sections of a file whose section table has been stripped."""
        for row in self._records("IIWWWWWW" if self._is_64 else "8I", at, count, "a segment"):
            kind, flags, offset, address, _, size, room = (
                row[:7] if self._is_64 else (row[0], row[6], *row[1:6])
            )
            if kind == _PT_NOTE:
                yield Section(".note", elf.SHT_NOTE, data=self._bytes(offset, size, "a note"))
            elif kind == _PT_LOAD:
                data_name = ".data" if flags & _PF_W else ".rodata"
                name = ".text" if flags & _PF_X else data_name
                allowed = elf.SHF_ALLOC | (elf.SHF_EXECINSTR if flags & _PF_X else 0)
                allowed |= elf.SHF_WRITE if flags & _PF_W else 0
                data = self._bytes(offset, size, "a segment")
                yield Section(name, flags=allowed, data=data, address=address)
                if room > size:
                    yield Section(
                        ".bss",
                        elf.SHT_NOBITS,
                        allowed,
                        address=address + size,
                        reserved=room - size,
                    )

    def _read_symbols(self) -> list[Symbol]:
        """The static symbols, and those that only the dynamic table has."""
        symbols: list[Symbol] = []
        for kind in (elf.SHT_SYMTAB, elf.SHT_DYNSYM):
            index = next((at for at, x in enumerate(self._headers) if x.type == kind), None)
            if index is None:
                continue
            known = {each.name: each for each in symbols}
            table = self._symbol_table(index)
            self._symbols[index] = [known.get(each.name, each) for each in table]
            symbols += [each for each in table[1:] if each.name not in known]
        return symbols

    def _symbol_table(self, table_index: int) -> list[Symbol]:
        header = self._headers[table_index]
        names, symbols = self._strings(header.link), list[Symbol]()
        wide = next((x for x in self._headers if x.type == _SHT_SYMTAB_SHNDX), None)
        wide_indices = self._table(wide, "I") if wide else []
        rows = self._table(header, "IBBHQQ" if self._is_64 else "IIIBBH")
        if not self._is_64:
            rows = [(row[0], *row[3:], row[1], row[2]) for row in rows]
        for name, info, other, index, value, size in rows:
            symbol = Symbol(self._string(names, name), None, value)
            symbol.size, symbol.binding, symbol.type = size, info >> 4, info & 15
            symbol.visibility = other & 3
            if 0 < index < _SHN_LORESERVE:
                self._place(symbol, index)
            elif index == _SHN_XINDEX and len(symbols) < len(wide_indices):
                self._place(symbol, wide_indices[len(symbols)][0])
            else:
                symbol.index = index
            symbols.append(symbol)
        return symbols

    def _place(self, symbol: Symbol, index: int) -> None:
        if index >= len(self._headers):
            raise self._damaged(f"the symbol '{symbol.name}' is in section {index}, which it lacks")
        section = symbol.section = self._sections.get(index)
        if section is None:
            symbol.index = elf.SHN_ABS
        elif symbol.type == elf.STT_SECTION:
            symbol.name, symbol.value = section.name, 0
        elif symbol.type != elf.STT_TLS:
            symbol.value -= section.address

    def _read_groups(self) -> None:
        for header in self._headers:
            if header.type == elf.SHT_GROUP and (words := self._table(header, "I")):
                for (index,) in words[1:]:
                    if member := self._sections.get(index):
                        member.group = self._symbol(header.link, header.info)
                        member.is_comdat = bool(words[0][0] & 1)

    def _read_relocations(self, read: ObjectFile) -> None:
        loaded = [each for each in self._sections.values() if each.is_loaded and each.size]
        loaded = [x for x in loaded if not (x.flags & elf.SHF_TLS and x.type == elf.SHT_NOBITS)]
        loaded.sort(key=lambda section: section.address)
        starts = [each.address for each in loaded]
        for header in self._headers:
            if self._is_linked and not header.flags & elf.SHF_ALLOC:  # they have been applied
                continue
            section = None if self._is_linked else self._sections.get(header.info)
            with _dropping_if_debug(section):
                for offset, number, kind, addend in self._relocation_rows(header):
                    if self._is_linked:
                        section = loaded[bisect_right(starts, offset) - 1] if loaded else None
                    if section is None or not 0 <= offset - section.address <= section.size:
                        raise self._damaged(f"the relocation at {offset:#x} is outside its section")
                    symbol, offset = self._symbol(header.link, number), offset - section.address
                    if addend is None or kind is None:
                        read.implicit.append((section, offset, kind, symbol))
                    else:
                        section.relocations.append(Relocation(offset, kind, symbol, addend))

    def _relocation_rows(self, header: _Header) -> Iterable[RelocationRow]:
        word, shift = (8, 32) if self._is_64 else (4, 8)
        if header.type == elf.SHT_RELR:
            return relr_rows((x for (x,) in self._table(header, "W")), word)
        if header.type == elf.SHT_CREL:
            try:
                return list(crel_rows(self._bytes(header.offset, header.size, "a table"), word))
            except IndexError:
                raise self._damaged("a table of CREL relocations is cut off") from None
        if header.type not in (elf.SHT_RELA, elf.SHT_REL):
            return ()
        rows = self._table(header, "WWw" if header.type == elf.SHT_RELA else "WW")
        return (
            RelocationRow(offset, info >> shift, info % (1 << shift), addend[0] if addend else None)
            for offset, info, *addend in rows
        )

    def _symbol(self, table: int, index: int) -> Symbol | None:
        if index and index >= len(self._symbols.get(table, ())):
            raise self._damaged(f"it refers to symbol {index}, which it lacks")
        return self._symbols[table][index] if index else None

    def _strings(self, index: int) -> bytes:
        if index >= len(self._headers):
            raise self._damaged(f"its names are in section {index}, which it lacks")
        header = self._headers[index]
        return self._bytes(header.offset, header.size if index else 0, "a string table") + b"\0"

    def _string(self, table: bytes, at: int) -> str:
        text = table[at : table.find(0, at)]
        self._spend(len(text))
        return text.decode("utf-8", "surrogateescape")

    def _layout(self, fields: str) -> struct.Struct:
        """In `fields`, W and w are a word of the file's size, unsigned and signed."""
        fields = fields.translate(str.maketrans("Ww", "Qq" if self._is_64 else "Ii"))
        return struct.Struct((">" if self._is_big else "<") + fields)

    def _table(self, header: _Header, fields: str) -> list[tuple[int, ...]]:
        count = header.size // self._layout(fields).size
        return self._records(fields, header.offset, count, "a table")

    def _records(self, fields: str, at: int, count: int, what: str) -> list[tuple[int, ...]]:
        layout = self._layout(fields)
        return list(layout.iter_unpack(self._bytes(at, count * layout.size, what)))

    def _bytes(self, at: int, size: int, what: str) -> bytes:
        if size and at + size > len(self._data):
            message = f"{what} ends at byte {at + size}, and the file has {len(self._data)}"
            raise file_error(self._name, f"the ELF file is truncated: {message}")
        self._spend(size)
        return self._data[at : at + size]

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise self._damaged(f"its parts add up to over {MAX_EXPANSION} times its size")

    def _damaged(self, why: str) -> FileError:
        return file_error(self._name, f"the ELF file is damaged: {why}")
