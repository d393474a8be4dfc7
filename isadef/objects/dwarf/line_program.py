"""`.debug_line`, versions 2 to 5: from the line number programs to their rows.

pyelftools reaches a table only through a compilation unit, and `.loc` makes tables without one.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from isadef.objects.leb128 import read_leb128

_DWARF64 = 0xFFFFFFFF
_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _SET_COLUMN = range(6)
_CONST_ADD_PC, _FIXED_ADVANCE_PC = 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2

# From version 5, what an entry of the header holds, and in which form.
_PATH, _FOLDER_INDEX, _SOURCE = 1, 2, 0x2001
_STRING, _BLOCK, _UDATA = 0x08, 0x09, 0x0F
_FIXED_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}
_STRING_SECTIONS = {0x0E: ".debug_str", 0x1F: ".debug_line_str"}


class SourceFile(NamedTuple):
    path: str
    """Before version 5, it may be relative to a folder that only `.debug_info` names."""
    embedded: bytes = b""
    """Its text, if the table carries that."""


class Row(NamedTuple):
    address: int
    file: int
    line: int
    column: int


class LineProgram(NamedTuple):
    offset: int
    files: Mapping[int, SourceFile]
    sequences: list[list[Row]]
    """Runs of code. The last row of each gives only the address at which it ends."""


class _Cursor:
    """Reading past the end raises IndexError."""

    def __init__(self, data: bytes, order: Literal["big", "little"]) -> None:
        self.data = data
        self.order = order
        self.at = 0

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise IndexError("it is cut off")
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), self.order, signed=signed)

    def leb128(self, *, signed: bool = False) -> int:
        number, self.at = read_leb128(self.data, self.at, signed=signed)
        return number

    def string(self) -> bytes:
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1]


def line_programs(
    sections: Mapping[str, bytes], order: Literal["big", "little"]
) -> Iterator[LineProgram]:
    """Of a damaged table, the sequences that end before the damage."""
    cursor = _Cursor(sections.get(".debug_line", b""), order)
    while cursor.at + 12 <= len(cursor.data):
        program, length, offset_size = LineProgram(cursor.at, {}, []), cursor.number(4), 4
        if length == _DWARF64:
            length, offset_size = cursor.number(8), 8
        body = _Cursor(cursor.data[cursor.at : cursor.at + length], order)
        cursor.at += length
        with suppress(LookupError, ValueError):
            table = _Table(body, offset_size, sections)
            program = program._replace(files=table.files)
            program.sequences.extend(table.sequences())
        yield program


class _Table:
    def __init__(self, cursor: _Cursor, offset_size: int, sections: Mapping[str, bytes]) -> None:
        self._cursor = cursor
        self._offset_size = offset_size
        self._sections = sections
        version = cursor.number(2)
        if version >= 5:
            cursor.take(2)  # the sizes of an address and of a segment selector
        start = cursor.number(offset_size) + cursor.at
        self._address_unit = cursor.number(1)
        cursor.take(2 if version >= 4 else 1)  # operations in an instruction, and default_is_stmt
        self._line_base, self._line_range = cursor.number(1, signed=True), cursor.number(1)
        self._first_special = cursor.number(1)
        if not (2 <= version <= 5 and self._line_range and self._first_special):
            raise ValueError("it is no line table")
        self._operand_counts = cursor.take(self._first_special - 1)
        self.files = self._described_files() if version >= 5 else self._listed_files()
        cursor.at = start

    def sequences(self) -> Iterator[list[Row]]:
        """Run the state machine."""
        cursor, rows = self._cursor, list[Row]()
        address, file, line, column = 0, 1, 1, 0
        while cursor.at < len(cursor.data):
            opcode = cursor.number(1)
            if opcode >= self._first_special:
                steps, lines = divmod(opcode - self._first_special, self._line_range)
                address += steps * self._address_unit
                line += self._line_base + lines
                rows.append(Row(address, file, line, column))
            elif opcode == _EXTENDED:
                operation = cursor.take(cursor.leb128())
                if operation[0] == _SET_ADDRESS:
                    address = int.from_bytes(operation[1:], cursor.order)
                elif operation[0] == _END_SEQUENCE:
                    yield [*rows, Row(address, file, line, column)]
                    rows, address, file, line, column = [], 0, 1, 1, 0
            elif opcode == _COPY:
                rows.append(Row(address, file, line, column))
            elif opcode == _ADVANCE_PC:
                address += cursor.leb128() * self._address_unit
            elif opcode == _ADVANCE_LINE:
                line += cursor.leb128(signed=True)
            elif opcode == _SET_FILE:
                file = cursor.leb128()
            elif opcode == _SET_COLUMN:
                column = cursor.leb128()
            elif opcode == _CONST_ADD_PC:
                address += (255 - self._first_special) // self._line_range * self._address_unit
            elif opcode == _FIXED_ADVANCE_PC:
                address += cursor.number(2)
            else:
                for _ in range(self._operand_counts[opcode - 1]):
                    cursor.leb128()

    def _listed_files(self) -> dict[int, SourceFile]:
        cursor, files = self._cursor, dict[int, SourceFile]()
        folders = [b"", *iter(cursor.string, b"")]
        for number, name in enumerate(iter(cursor.string, b""), 1):
            folder, _time, _size = cursor.leb128(), cursor.leb128(), cursor.leb128()
            files[number] = SourceFile(_path(folders[folder], name))
        return files

    def _described_files(self) -> dict[int, SourceFile]:
        folders = [strings[_PATH] for strings, _ in self._entries()]
        files = {}
        for number, (strings, numbers) in enumerate(self._entries()):
            index = numbers.get(_FOLDER_INDEX, 0)
            path = _path(folders[0], folders[index] if index else b"", strings[_PATH])
            files[number] = SourceFile(path, strings.get(_SOURCE, b""))
        return files

    def _entries(self) -> Iterator[tuple[dict[int, bytes], dict[int, int]]]:
        """Each entry's strings and numbers, by what they stand for."""
        cursor = self._cursor
        fields = [(cursor.leb128(), cursor.leb128()) for _ in range(cursor.number(1))]
        for _ in range(cursor.leb128()):
            strings, numbers = {}, {}
            for content, form in fields:
                if form in _STRING_SECTIONS:
                    table = _Cursor(self._sections[_STRING_SECTIONS[form]], cursor.order)
                    table.at = min(cursor.number(self._offset_size), len(table.data))
                    strings[content] = table.string()
                elif form == _STRING:
                    strings[content] = cursor.string()
                elif form == _BLOCK:
                    cursor.take(cursor.leb128())
                elif form == _UDATA:
                    numbers[content] = cursor.leb128()
                else:
                    numbers[content] = cursor.number(_FIXED_SIZES[form])
            yield strings, numbers


def _path(*parts: bytes) -> str:
    return posixpath.join(*parts).decode(errors="surrogateescape")
