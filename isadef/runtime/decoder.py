"""From bytes to instructions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from isadef.runtime.forms import Encoding, EncodingRow, Encodings
from isadef.runtime.instruction import Data, Instruction
from isadef.support.diagnostics import DecodeError

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class _Pattern(NamedTuple):
    """An encoding's identifying bits, with its first byte lowest whatever the byte order."""

    mask: int
    match: int
    row: EncodingRow


class Candidate(NamedTuple):
    mask: int
    match: int
    form: Encoding
    longer_prefixes: tuple[tuple[int, int], ...]
    """The mask and match, within this form's size, of each longer form that is tried before it.
    An instruction that fits none of them decodes the same whatever bytes follow it."""


class _Node:
    """Splits its patterns by the bits that all of them fix, when a word first comes this way."""

    __slots__ = ("candidates", "children", "groups", "mask", "tested")

    def __init__(self, forms: Encodings, patterns: list[_Pattern], tested: int) -> None:
        mask = ~tested if len(patterns) > 1 else 0
        for pattern in patterns:
            mask &= pattern.mask
        self.mask = mask
        self.tested = tested | mask
        self.children: dict[int, _Node] = {}
        self.groups: dict[int, list[_Pattern]] = {}
        for pattern in patterns if mask else ():
            self.groups.setdefault(pattern.match & mask, []).append(pattern)
        self.candidates = [] if mask else _ordered(forms, patterns)


def _ordered(forms: Encodings, patterns: list[_Pattern]) -> list[Candidate]:
    candidates: list[Candidate] = []
    for mask, match, row in sorted(patterns, key=lambda x: -forms.shape_row(x.row).priority):
        size = forms.shape_row(row).size
        own = (1 << 8 * size) - 1
        longer = {(x & own, y & own) for x, y, form, _ in candidates if form.shape_row.size > size}
        candidates.append(Candidate(mask, match, forms[row], tuple(longer)))
    return candidates


class Decoder:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        forms = self._forms = cpu.service(Encodings)
        is_big_endian = cpu.conventions.big_endian
        shapes = {name: forms.shape_row(x) for name, x in {x.shape: x for x in forms.rows}.items()}
        patterns = []
        for row in forms.rows:
            shape = shapes[row.shape]
            mask, match = shape.mask, row.match
            if is_big_endian:
                mask, match = (first_byte_lowest(x, shape.size, True) for x in (mask, match))
            if not shape.assemble_only:
                patterns.append(_Pattern(mask, match & mask, row))
        self._root = _Node(forms, patterns, 0)
        self._nothing = _Node(forms, [], 0)
        self.longest: int = cpu.isa.tables.encodings.LONGEST

    def candidates(self, key: int) -> list[Candidate]:
        """The forms to try in turn on some bytes, read as a little-endian number."""
        node = self._root
        while node.mask:
            try:
                node = node.children[key & node.mask]
            except KeyError:
                node = self._grow(node, key & node.mask)
        return node.candidates

    def _grow(self, node: _Node, bits: int) -> _Node:
        if bits not in node.groups:
            return self._nothing
        node.children[bits] = _Node(self._forms, node.groups[bits], node.tested)
        return node.children[bits]

    def find(self, data: bytes, offset: int = 0) -> Instruction | None:
        """The instruction at an offset, or None."""
        window = data[offset : offset + self.longest]
        key = int.from_bytes(window, "little")
        for mask, match, form, _ in self.candidates(key):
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
