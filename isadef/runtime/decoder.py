"""From bytes to instructions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from isadef.runtime.diagnostics import DecodeError
from isadef.runtime.forms import Form, Forms, Row
from isadef.runtime.instruction import Data, Instruction

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class _Pattern(NamedTuple):
    """An encoding's identifying bits, with its first byte lowest whatever the byte order."""

    mask: int
    match: int
    priority: int
    row: Row


class _Node:
    """Splits its patterns by the bits that all of them fix, when a word first comes this way."""

    def __init__(self, forms: Forms, patterns: list[_Pattern], tested: int) -> None:
        self._forms = forms
        self._patterns = patterns
        self._tested = tested
        self.mask = ~tested
        for pattern in patterns:
            self.mask &= pattern.mask
        if len(patterns) < 2:
            self.mask = 0

    @cached_property
    def children(self) -> dict[int, _Node]:
        groups: dict[int, list[_Pattern]] = {}
        for pattern in self._patterns:
            groups.setdefault(pattern.match & self.mask, []).append(pattern)
        tested = self._tested | self.mask
        return {key: _Node(self._forms, group, tested) for key, group in groups.items()}

    @cached_property
    def candidates(self) -> list[tuple[int, int, Form]]:
        ordered = sorted(self._patterns, key=lambda pattern: -pattern.priority)
        return [(each.mask, each.match, self._forms[each.row]) for each in ordered]


class Decoder:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        forms = cpu.service(Forms)
        is_big_endian = cpu.conventions.big_endian
        patterns = []
        for row in forms.rows:
            shape = forms.shape_row(row)
            mask = first_byte_lowest(shape.mask, shape.size, is_big_endian)
            match = first_byte_lowest(row[3], shape.size, is_big_endian)
            if not shape.assemble_only:
                patterns.append(_Pattern(mask, match & mask, shape.priority, row))
        self._root = _Node(forms, patterns, 0)
        self.longest: int = cpu.isa.table("encodings").LONGEST

    def find(self, data: bytes, offset: int = 0) -> Instruction | None:
        """The instruction at an offset, or None."""
        window = data[offset : offset + self.longest]
        key = int.from_bytes(window, "little")
        node: _Node | None = self._root
        while node and node.mask:
            node = node.children.get(key & node.mask)
        for mask, match, form in node.candidates if node else ():
            if key & mask == match and (instruction := form.decode(window)):
                return instruction
        return None

    def decode(self, data: bytes | memoryview, offset: int = 0) -> Instruction:
        if not 0 <= offset < len(data):
            raise DecodeError(f"offset {offset} is outside the {len(data)} bytes given")
        window = bytes(data[offset : offset + self.longest])
        if instruction := self.find(window):
            return instruction
        if whole := self.find(window.ljust(self.longest, b"\0")):
            raise DecodeError(
                f"{whole.mnemonic} at offset {offset} is cut off: it needs {whole.size} bytes, "
                f"and {len(window)} are left"
            )
        shown = window[: max(self._cpu.conventions.unit_bytes, 4)].hex(" ")
        raise DecodeError(f"no {self._cpu.name} instruction starts {shown}, at offset {offset}")

    def disassemble(self, data: bytes) -> Iterator[Instruction | Data]:
        """Every byte, as an instruction where it can be."""
        conventions, offset = self._cpu.conventions, 0
        while offset < len(data):
            found = self.find(data, offset) or Data(
                data[offset : offset + conventions.unit_bytes], conventions.big_endian
            )
            yield found
            offset += len(found.data)


def first_byte_lowest(word: int, size: int, is_big_endian: bool) -> int:
    """So that words of different sizes line up at their first byte."""
    return int.from_bytes(word.to_bytes(size, "big"), "little") if is_big_endian else word
