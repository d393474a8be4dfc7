"""`.file` and `.loc`: from them to DWARF's line number program, in `.debug_line`."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

from isadef.asm.contents import Contents
from isadef.asm.directives.data import emit, emit_value
from isadef.asm.sources import STRING, string_bytes
from isadef.objects import object_file as elf
from isadef.objects.leb128 import leb128
from isadef.runtime.expressions import ParseError
from isadef.support.diagnostics import listed

if TYPE_CHECKING:
    from isadef.asm.reader import Reader

_FILE = re.compile(
    rf"(?P<number>\w+)\s+(?:(?P<folder>{STRING})\s+)?(?P<name>{STRING})"
    rf"(?:\s+md5\s+0x(?P<md5>[0-9a-fA-F]{{1,32}}))?(?:\s+source\s+(?P<source>{STRING}))?"
)
_MOST_FILES = 1 << 16

# The standard opcodes, with the number of operands that each takes.
_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _SET_COLUMN, _NEGATE_STMT, _BASIC_BLOCK = range(1, 8)
_CONST_ADD_PC, _FIXED_ADVANCE_PC, _PROLOGUE_END, _EPILOGUE_BEGIN, _SET_ISA = range(8, 13)
_OPERAND_COUNTS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
_END_SEQUENCE, _SET_ADDRESS, _SET_DISCRIMINATOR = 1, 2, 4
_MARKS = {
    "basic_block": _BASIC_BLOCK,
    "prologue_end": _PROLOGUE_END,
    "epilogue_begin": _EPILOGUE_BEGIN,
}
_SETTINGS = ("is_stmt", "isa", "discriminator", "view")

# A special opcode advances the line and the address at once.
_LINE_BASE, _LINE_RANGE, _FIRST_SPECIAL = -5, 14, 13
_LONGEST_SPECIAL = (255 - _FIRST_SPECIAL) // _LINE_RANGE

# From version 5, what an entry of the header holds, and in which form.
_PATH, _FOLDER_INDEX, _MD5, _SOURCE = 1, 2, 5, 0x2001
_UDATA, _DATA16, _LINE_STRP = 0x0F, 0x1E, 0x1F


class _File(NamedTuple):
    folder: bytes
    name: bytes
    md5: bytes = b""
    source: bytes | None = None


class _Row(NamedTuple):
    offset: int = 0
    file: int = 1
    line: int = 1
    column: int = 0
    is_stmt: bool = True
    isa: int = 0
    discriminator: int = 0
    marks: frozenset[str] = frozenset()


class LineTable:
    """`.debug_line`: DWARF 5 if there is a file 0, a checksum or a source text, or else 4."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._files: dict[int, _File] = {}
        self._rows: dict[Contents, list[_Row]] = {}
        self._missing: set[int] = set()
        self._is_stmt = True
        self._strings: dict[bytes, int] = {}

    def add_file(self, text: str) -> None:
        if not (match := _FILE.fullmatch(text)):
            raise ParseError('expected NUMBER ["FOLDER"] "NAME" [md5 0x...] [source "TEXT"]')
        number, name = self._reader.symbols.integer(match["number"]), string_bytes(match["name"])
        folder = string_bytes(match["folder"]) if match["folder"] else b""
        if not folder and number:
            folder, name = posixpath.split(name)
        md5 = bytes.fromhex(match["md5"].zfill(32)) if match["md5"] else b""
        file = _File(folder, name, md5, string_bytes(match["source"]) if match["source"] else None)
        if not 0 <= number < _MOST_FILES or b"\0" in folder + name:
            raise ParseError(f"a file has a number below {_MOST_FILES}, and a name without a NUL")
        if self._files.setdefault(number, file) != file:
            raise ParseError(f"file {number} is another one already")

    def add_row(self, text: str) -> None:
        words, integer = text.split(), self._reader.symbols.integer
        count = next((n for n, x in enumerate(words) if x in _MARKS or x in _SETTINGS), len(words))
        if not 1 <= count <= 3:
            raise ParseError(
                f"expected FILE LINE [COLUMN], then {listed([*_MARKS, *_SETTINGS], 'or')}"
            )
        file, line, column = [*map(integer, words[:count]), 0, 0][:3]
        if file not in self._files:
            # People cut a kernel out of a compiler's output, and leave its .file behind.
            if file not in self._missing:
                message = f"no .file has the number {file}, so its lines are left out"
                self._reader.report.say("warning", self._reader.place(), message, "syntax.skipped")
            self._missing.add(file)
            return
        marks, settings, rest = set(), {}, iter(words[count:])
        for word in rest:
            if word in _MARKS:
                marks.add(word)
            elif word in _SETTINGS and (value := next(rest, "")):
                settings[word] = 0 if word == "view" else integer(value)
            else:
                raise ParseError(f"expected {listed([*_MARKS, *_SETTINGS], 'or')}, not '{word}'")
        if min(line, column, *settings.values()) < 0:
            raise ParseError("the numbers of a .loc cannot be negative")
        self._is_stmt = bool(settings.get("is_stmt", self._is_stmt))
        contents = self._reader.sections.current
        row = _Row(
            contents.size, file, line, column, self._is_stmt, settings.get("isa", 0),
            settings.get("discriminator", 0), frozenset(marks),
        )  # fmt: skip
        self._rows.setdefault(contents, []).append(row)

    def finish(self) -> None:
        if not self._files:
            return
        reader, order = self._reader, self._reader.byte_order
        contents = reader.sections.current = reader.sections.get(".debug_line")
        files = self._files.values()
        is_v5 = 0 in self._files or any(x.md5 or x.source is not None for x in files)
        start, address_bytes = contents.size, reader.dialect.identity().bits // 8
        emit(reader, bytes(4) + (5 if is_v5 else 4).to_bytes(2, order))
        emit(reader, bytes([address_bytes, 0]) if is_v5 else b"")
        header = contents.size
        unit = reader.dialect.line_address_unit
        emit(reader, bytes([0, 0, 0, 0, unit, 1, 1, _LINE_BASE % 256, _LINE_RANGE, _FIRST_SPECIAL]))
        emit(reader, _OPERAND_COUNTS)
        self._list_files(is_v5)
        contents.data[header : header + 4] = (contents.size - header - 4).to_bytes(4, order)
        for code, rows in self._rows.items():
            self._sequence(code, rows, address_bytes)
        contents.data[start : start + 4] = (contents.size - start - 4).to_bytes(4, order)

    def _list_files(self, is_v5: bool) -> None:
        reader = self._reader
        root = self._files.get(0) or next(iter(self._files.values()))
        numbered = [self._files.get(n, _File(b"", b"?")) for n in range(1, max(self._files) + 1)]
        own = root.folder if 0 in self._files else b""
        folders = list(dict.fromkeys([own, *(x.folder or own for x in self._files.values())]))
        if not is_v5:
            emit(reader, b"".join(each + b"\0" for each in folders[1:]) + b"\0")
            for file in numbered:
                emit(reader, file.name + b"\0" + leb128(folders.index(file.folder)) + bytes(2))
            emit(reader, b"\0")
            return
        emit(reader, bytes([1, _PATH, _LINE_STRP]) + leb128(len(folders)))
        for folder in folders:
            self._string(folder)
        files = [root, *numbered]
        has_md5 = all(file.md5 for file in files)
        has_source = any(file.source is not None for file in files)
        fields = [(_PATH, _LINE_STRP), (_FOLDER_INDEX, _UDATA)]
        if has_md5:
            fields.append((_MD5, _DATA16))
        if has_source:
            fields.append((_SOURCE, _LINE_STRP))
        described = b"".join(leb128(number) for field in fields for number in field)
        emit(reader, bytes([len(fields)]) + described + leb128(len(files)))
        for file in files:
            self._string(file.name)
            emit(reader, leb128(folders.index(file.folder or own)) + (file.md5 if has_md5 else b""))
            if has_source:
                self._string(file.source or b"")

    def _string(self, text: bytes) -> None:
        """Add a string to `.debug_line_str`, and emit its offset."""
        reader, strings = self._reader, self._reader.sections.get(".debug_line_str")
        strings.section.flags |= elf.SHF_MERGE | elf.SHF_STRINGS
        strings.section.entry_size = 1
        if text not in self._strings:
            self._strings[text] = strings.size
            reader.sections.fill(strings, text + b"\0")
        emit_value(reader, reader.symbols.anonymous(strings.section, self._strings[text]), 4)

    def _sequence(self, code: Contents, rows: list[_Row], address_bytes: int) -> None:
        reader, unit = self._reader, self._reader.dialect.line_address_unit
        last = _Row(rows[0].offset)
        for row in rows:
            emit(reader, _changes(last, row))
            if row is rows[0]:
                emit(reader, _extended(_SET_ADDRESS, b"", address_bytes))
                emit_value(
                    reader, reader.symbols.anonymous(code.section, row.offset), address_bytes
                )
            emit(reader, _advance(row.line - last.line, row.offset // unit - last.offset // unit))
            last = row
        steps = code.size // unit - last.offset // unit
        if steps:
            is_short = steps == _LONGEST_SPECIAL
            emit(
                reader, bytes([_CONST_ADD_PC]) if is_short else bytes([_ADVANCE_PC]) + leb128(steps)
            )
        emit(reader, _extended(_END_SEQUENCE, b""))


def _extended(opcode: int, operand: bytes, more: int = 0) -> bytes:
    """An extended opcode. Its length counts `more` bytes that the caller appends."""
    return b"\0" + leb128(1 + len(operand) + more) + bytes([opcode]) + operand


def _changes(last: _Row, row: _Row) -> bytes:
    """The opcodes that set all but the line and the address."""
    data = bytearray()
    if row.file != last.file:
        data += bytes([_SET_FILE]) + leb128(row.file)
    if row.column != last.column:
        data += bytes([_SET_COLUMN]) + leb128(row.column)
    if row.discriminator:
        data += _extended(_SET_DISCRIMINATOR, leb128(row.discriminator))
    if row.isa != last.isa:
        data += bytes([_SET_ISA]) + leb128(row.isa)
    if row.is_stmt != last.is_stmt:
        data.append(_NEGATE_STMT)
    return bytes([*data, *(opcode for mark, opcode in _MARKS.items() if mark in row.marks)])


def _advance(lines: int, steps: int) -> bytes:
    """The shortest opcodes that advance the line and the address, and add a row."""
    data = b""
    is_far = not _LINE_BASE <= lines < _LINE_BASE + _LINE_RANGE
    if is_far:
        data, lines = bytes([_ADVANCE_LINE]) + leb128(lines, signed=True), 0
    if not lines and not steps:
        return data + bytes([_COPY])
    special = _FIRST_SPECIAL + lines - _LINE_BASE
    for prefix, left in (b"", steps), (bytes([_CONST_ADD_PC]), steps - _LONGEST_SPECIAL):
        if special + left * _LINE_RANGE < 256:
            return data + prefix + bytes([special + left * _LINE_RANGE])
    return data + bytes([_ADVANCE_PC]) + leb128(steps) + bytes([_COPY if is_far else special])
