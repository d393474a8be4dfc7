"""Decoding a section from end to end. Most instructions of real code repeat, and are read once."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, compress, count
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from isadef.asm.objects import Relocation, Section, Symbol
from isadef.asm.printer import Printer
from isadef.asm.regions import Region
from isadef.runtime.forms import Form
from isadef.runtime.instruction import Data

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_MEMO_LIMIT = 1 << 19
_BYTES_COLUMN = 28


class Branch(NamedTuple):
    """How far an instruction goes from its own address, and its text around the label."""

    distance: int
    before: str
    after: str


Item: TypeAlias = tuple[int, str, "Branch | None", "Form | None"]
"""An instruction or a unit of data, wherever it stands. A plain tuple is the quickest to make.

Its size, its line of a listing after the address, where it branches, and its form if it has one.
"""
SIZE, LINE, BRANCH = map(itemgetter, range(3))


def text_of(item: Item) -> str:
    return item[1][3:].partition("  ")[2].strip()


class Sweeper:
    """Splits bytes into items, for one processor."""

    def __init__(self, cpu: Processor) -> None:
        self._printer = Printer(cpu)
        self._unit = cpu.conventions.unit_bytes
        self._is_big_endian = cpu.conventions.big_endian
        self._known: dict[bytes, Item] = {}
        self._longer_sizes: list[int] = []
        """Those of the known instructions that have over two units."""

    def code(self, data: bytes) -> list[Item]:
        """One loop with few calls: a listing spends most of its time here."""
        items: list[Item] = []
        known, printer, shown = self._known, self._printer, self._shown(data)
        candidates, longest = printer.decoder.candidates, printer.decoder.longest
        one, two, digits, number = self._unit, 2 * self._unit, 2 * self._unit + 1, int.from_bytes
        at, end, longer_sizes = 0, len(data), self._longer_sizes
        if len(known) > _MEMO_LIMIT:
            known.clear()
        while at < end:
            item = known.get(data[at : at + one]) or known.get(data[at : at + two])
            if item is None:
                for size in longer_sizes:
                    item = item or known.get(data[at : at + size])
            if item is None:
                window = data[at : at + longest]
                word = number(window, "little")
                for mask, match, form, rivals in candidates(word):
                    if word & mask == match and (written := printer[form](word, window)):
                        size, text = written
                        words = shown[at // one * digits : (at + size) // one * digits]
                        branch = (
                            None if form.shape.branch_operand is None else _branch(form, window)
                        )
                        item = size, f":  {words.ljust(_BYTES_COLUMN)} {text}\n", branch, form
                        if size > two and size not in longer_sizes:
                            longer_sizes.append(size)
                        for mask, match in rivals:
                            if word & mask == match:
                                break
                        else:
                            known[window[:size]] = item
                        break
                else:
                    item = self._data_item(window[:one])
            items.append(item)
            at += item[0]
        return items

    def data(self, data: bytes) -> list[Item]:
        size = 4 if 4 % self._unit == 0 else self._unit
        words = [data[at : at + size] for at in range(0, len(data), size)]
        items = {word: self._data_item(word) for word in set(words)}
        return [items[word] for word in words]

    def _data_item(self, data: bytes) -> Item:
        text, words = str(Data(data, self._is_big_endian)), self._shown(data)
        return len(data), f":  {words.ljust(_BYTES_COLUMN - 1)}  {text}\n", None, None

    def _shown(self, data: bytes) -> str:
        """As `read_hex` reads it back: a number and a space for each unit, then odd bytes."""
        unit, whole = self._unit, len(data) - len(data) % self._unit
        numbers = bytearray(data[:whole])
        for at in range(0 if self._is_big_endian else unit):
            numbers[at::unit] = data[unit - 1 - at : whole : unit]
        return f"{numbers.hex(' ', unit)} {data[whole:].hex(' ')}".lstrip()


def _branch(form: Form, data: bytes) -> Branch | None:
    instruction = form.decode(data)
    if instruction is None or (distance := instruction.branch_target(0)) is None:
        return None
    before, _, after = instruction.text_with_label("\0").partition("\0")
    return Branch(distance, before, after)


class SweptSection:
    """A code section's items. The mappings go by an item's index."""

    def __init__(self, cpu: Processor, section: Section, regions: list[Region]) -> None:
        self._section = section
        self.items: list[Item] = []
        self.symbols: dict[int, tuple[Symbol, ...]] = {}
        for region in regions:
            if region.symbols:
                self.symbols[len(self.items)] = region.symbols
            sweeper, data = (
                (region.cpu or cpu).service(Sweeper),
                section.data[region.start : region.end],
            )
            self.items += sweeper.code(data) if region.cpu else sweeper.data(data)
        addresses = self.addresses = list(
            accumulate(map(SIZE, self.items), initial=section.address)
        )
        """Of each item, and then of the section's end."""

        self.relocations: dict[int, list[Relocation]] = {}
        for relocation in section.relocations:
            at = bisect_left(addresses, section.address + relocation.offset + 1) - 1
            self.relocations.setdefault(at, []).append(relocation)

        self.branches: dict[int, tuple[Branch, int]] = {}
        """Those that land on an item, with that item."""
        for at in compress(count(), map(BRANCH, self.items)):
            branch = BRANCH(self.items[at])
            target = addresses[at] + branch.distance
            found = bisect_left(addresses, target, hi=len(self.items))
            if addresses[found] == target and at not in self.relocations:
                self.branches[at] = branch, found

    def bytes_of(self, at: int) -> bytes:
        start = self.addresses[at] - self._section.address
        return self._section.data[start : start + SIZE(self.items[at])]
