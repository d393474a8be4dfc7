"""Decoding a section from end to end. Most instructions of real code repeat, and are read once."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from isadef.disasm.printer import Printer, Write
from isadef.objects.object_file import Relocation, Section, Symbol
from isadef.objects.regions import Region
from isadef.runtime.decoder import Decoder, first_byte_lowest
from isadef.runtime.forms import Encoding
from isadef.runtime.instruction import Data

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_MEMO_LIMIT = 1 << 19
_BYTES_COLUMN = 27
_STRAY = "  // stray bits "
_START = attrgetter("start")


class Branch(NamedTuple):
    """A branch's offset from its own address, and its text before and after the label."""

    distance: int
    before: str
    after: str


_Item: TypeAlias = "tuple[int, str, Branch | None]"
"""An item's size, its line, and its branch. A plain tuple is the fastest to make."""


class DecodedItems:
    """Instructions and units of data. The mappings go by an item's index."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        """Each item's line of a listing, after the address."""
        self.addresses: list[int] = []
        self.jumps: dict[int, Branch] = {}

    def text_of(self, at: int) -> str:
        return self.lines[at][3:].partition("  ")[2].partition(_STRAY)[0].strip()


class Sweeper:
    """Splits bytes into items, for one processor."""

    def __init__(self, cpu: Processor) -> None:
        self._printer = Printer(cpu)
        self._unit = cpu.conventions.unit_bytes
        self._first_unit = (1 << 8 * self._unit) - 1
        self._is_big_endian = cpu.conventions.big_endian
        self._singles: dict[bytes, str] = {}
        self._doubles: dict[bytes, str] = {}
        """The lines of instructions that have one unit or two, and do not branch."""
        self._others: dict[bytes, _Item] = {}
        self._other_sizes: list[int] = []
        self._writers: dict[bytes, tuple[int, int, Write]] = {}
        """By a first unit: the mask, bits and writer of the form of two units to try first."""

    def code(self, data: bytes, address: int, items: DecodedItems) -> None:
        """Decode a run of code. One loop with few calls: a listing spends its time here."""
        lines, addresses, numbers = items.lines, items.addresses, self._as_numbers(data)
        singles, doubles, writers = self._singles, self._doubles, self._writers
        one, two, number = self._unit, 2 * self._unit, int.from_bytes
        at, end = 0, len(numbers)
        if len(singles) + len(doubles) + len(self._others) > _MEMO_LIMIT:
            for memo in singles, doubles, writers, self._others:
                memo.clear()
        while at < end:
            addresses.append(address + at)
            if line := singles.get(first := data[at : at + one]):
                at += one
            elif line := doubles.get(both := data[at : (after := at + two)]):
                at = after
            elif (
                (writer := writers.get(first))
                and (word := number(both, "little")) & writer[0] == writer[1]
                and (found := writer[2](word, both))
            ):
                words = numbers[at:after].hex(" ", one)
                line = doubles[both] = f":  {words.ljust(_BYTES_COLUMN)}  {found[1]}\n"
                at = after
            else:
                size, line, branch = self._item(data, numbers, at)
                if branch:
                    items.jumps[len(lines)] = branch
                at += size
            lines.append(line)
        if at < len(data):
            self.data(data[at:], address + at, items)

    def data(self, data: bytes, address: int, items: DecodedItems) -> None:
        size = 4 if 4 % self._unit == 0 else self._unit
        words = [data[at : at + size] for at in range(0, len(data), size)]
        lines = {word: self._data_line(word) for word in set(words)}
        items.lines += map(lines.__getitem__, words)
        items.addresses += range(address, address + len(data), size)

    def _item(self, data: bytes, numbers: bytes, at: int) -> _Item:
        for size in self._other_sizes:
            if item := self._others.get(data[at : at + size]):
                return item
        unit, printer = self._unit, self._printer
        window = data[at : at + printer.decoder.longest]
        word, is_first = int.from_bytes(window, "little"), True
        for mask, match, form, longer_candidates in printer.decoder.candidates(word):  # noqa: B007
            if word & mask == match and (found := printer[form](word, window)):
                break
            is_first = is_first and (word & mask ^ match) & self._first_unit != 0
        else:
            return unit, self._data_line(window[:unit]), None
        size, text = found
        if stray := form.stray_bits(window):
            text += f"{_STRAY}{stray:#x}"
        line = f":  {numbers[at : at + size].hex(' ', unit).ljust(_BYTES_COLUMN)}  {text}\n"
        branch = None if form.shape.branch_operand is None else _branch(form, window)
        item = size, line, branch
        for longer_mask, longer_bits in longer_candidates:
            if word & longer_mask == longer_bits:
                return item
        if branch or size > 2 * unit:
            self._others[window[:size]] = item
            if size not in self._other_sizes:
                self._other_sizes.append(size)
        elif size == unit:
            self._singles[window[:size]] = line
        else:
            self._doubles[window[:size]] = line
            if is_first:
                # Words with stray bits must come this way, to get their comment.
                unused, is_big = form.shape.unused_mask, self._is_big_endian
                mask |= first_byte_lowest(unused, form.shape.size, is_big)
                match |= first_byte_lowest(form.match & unused, form.shape.size, is_big)
                self._writers[window[:unit]] = mask, match, printer[form]
        return item

    def _data_line(self, data: bytes) -> str:
        """A line for data, which `read_hex` can read back: a number a unit, then odd bytes."""
        numbers = self._as_numbers(data)
        words = f"{numbers.hex(' ', self._unit)} {data[len(numbers) :].hex(' ')}".strip()
        return f":  {words.ljust(_BYTES_COLUMN)}  {Data(data, self._is_big_endian)}\n"

    def _as_numbers(self, data: bytes) -> bytes:
        """The whole units, each with its highest byte first."""
        unit, whole = self._unit, len(data) - len(data) % self._unit
        numbers = bytearray(data[:whole])
        for at in range(0 if self._is_big_endian else unit):
            numbers[at::unit] = data[unit - 1 - at : whole : unit]
        return bytes(numbers)


def _branch(form: Encoding, data: bytes) -> Branch | None:
    instruction = form.decode(data)
    if instruction is None or (distance := instruction.branch_target(0)) is None:
        return None
    before, _, after = instruction.text_with_label("\0").partition("\0")
    return Branch(distance, before, after)


class SweptSection(DecodedItems):
    """A code section's items. `addresses` ends with that of the section's end."""

    def __init__(self, cpu: Processor, section: Section, regions: list[Region]) -> None:
        super().__init__()
        self._section = section
        self._regions = regions
        self._forms: dict[tuple[Processor, bytes], Encoding | None] = {}
        self.symbols: dict[int, tuple[Symbol, ...]] = {}
        for start, end, symbols, reader in regions:
            if symbols:
                self.symbols[len(self.lines)] = symbols
            sweeper = (reader or cpu).service(Sweeper)
            sweep = sweeper.code if reader else sweeper.data
            sweep(section.data[start:end], section.address + start, self)
        addresses, count = self.addresses, len(self.lines)
        addresses.append(section.address + len(section.data))

        self.relocations: dict[int, list[Relocation]] = {}
        for relocation in section.relocations:
            at = bisect_right(addresses, section.address + relocation.offset) - 1
            self.relocations.setdefault(at, []).append(relocation)

        self.targets: dict[int, int] = {}
        """For each jump whose target is an item's start: that item's index."""
        for at, branch in self.jumps.items():
            reach, target = abs(branch.distance), addresses[at] + branch.distance
            found = bisect_left(addresses, target, max(at - reach, 0), min(at + reach, count))
            if addresses[found] == target and at not in self.relocations:
                self.targets[at] = found

    def bytes_of(self, at: int) -> bytes:
        base = self._section.address
        return self._section.data[self.addresses[at] - base : self.addresses[at + 1] - base]

    def form_of(self, at: int) -> Encoding | None:
        """The encoding of the item at an index; None for data."""
        offset = self.addresses[at] - self._section.address
        cpu = self._regions[bisect_right(self._regions, offset, key=_START) - 1].cpu
        if cpu is None:
            return None
        if (key := (cpu, self.bytes_of(at))) not in self._forms:
            if len(self._forms) > _MEMO_LIMIT:
                self._forms.clear()
            instruction = cpu.service(Decoder).find(key[1])
            self._forms[key] = instruction.form if instruction else None
        return self._forms[key]
