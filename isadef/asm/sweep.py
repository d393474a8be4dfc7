"""Decoding a section from end to end. Most words of real code repeat, and are decoded once."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING

from isadef.asm.objects import Relocation, Section, Symbol
from isadef.asm.regions import Region
from isadef.runtime.decoder import Decoder
from isadef.runtime.instruction import Data, Instruction

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_MEMO_LIMIT = 1 << 19


class Item:
    """An instruction or a unit of data, wherever it stands."""

    __slots__ = ("decoded", "is_branch", "line", "size")

    def __init__(self, decoded: Instruction | Data, is_branch: bool = False) -> None:
        self.decoded = decoded
        self.size = len(decoded.data)
        self.is_branch = is_branch
        self.line = ""
        """For a writer to keep its text in."""


class Sweeper:
    """Splits bytes into items, for one processor."""

    def __init__(self, cpu: Processor) -> None:
        self._decoder = cpu.service(Decoder)
        self._unit = cpu.conventions.unit_bytes
        self._is_big_endian = cpu.conventions.big_endian
        self._longer_sizes = range(3 * self._unit, self._decoder.longest + 1, self._unit)
        self._known: dict[bytes, Item] = {}

    def code(self, data: bytes) -> list[Item]:
        items: list[Item] = []
        known, add, one, two = self._known.get, items.append, self._unit, 2 * self._unit
        at, end = 0, len(data)
        while at < end:
            item = known(data[at : at + one]) or known(data[at : at + two]) or self._new(data, at)
            add(item)
            at += item.size
        return items

    def data(self, data: bytes) -> list[Item]:
        size = max(self._unit, 4)
        words = [data[at : at + size] for at in range(0, len(data), size)]
        items = {word: Item(Data(word, self._is_big_endian)) for word in set(words)}
        return [items[word] for word in words]

    def _new(self, data: bytes, at: int) -> Item:
        for size in self._longer_sizes:
            if item := self._known.get(data[at : at + size]):
                return item
        instruction = self._decoder.find(data, at)
        if instruction is None:
            return Item(Data(data[at : at + self._unit], self._is_big_endian))
        item = Item(instruction, instruction.form.shape.branch_operand is not None)
        if len(self._known) < _MEMO_LIMIT:
            self._known[instruction.data] = item
        return item


class Sweepers(dict["Processor", Sweeper]):
    def __missing__(self, cpu: Processor) -> Sweeper:
        self[cpu] = Sweeper(cpu)
        return self[cpu]


class SweptSection:
    """A code section's items. The mappings go by an item's index."""

    def __init__(
        self, cpu: Processor, section: Section, regions: list[Region], sweepers: Sweepers
    ) -> None:
        self.items: list[Item] = []
        self.symbols: dict[int, tuple[Symbol, ...]] = {}
        for region in regions:
            if region.symbols:
                self.symbols[len(self.items)] = region.symbols
            data = section.data[region.start : region.end]
            self.items += (
                sweepers[region.cpu].code(data) if region.cpu else sweepers[cpu].data(data)
            )
        sizes = map(attrgetter("size"), self.items)
        self.addresses = list(accumulate(sizes, initial=section.address))
        """Of each item, and then of the section's end."""

        self.relocations: dict[int, list[Relocation]] = {}
        for relocation in section.relocations:
            at = bisect_left(self.addresses, section.address + relocation.offset + 1) - 1
            self.relocations.setdefault(at, []).append(relocation)

        self.branches: dict[int, int] = {}
        """To the item that each branch lands on, if it lands on one."""
        for at in [at for at, item in enumerate(self.items) if item.is_branch]:
            target = self.target(at)
            if target is not None and at not in self.relocations:
                found = bisect_left(self.addresses, target)
                if self.addresses[found : found + 1] == [target]:
                    self.branches[at] = found

    def target(self, at: int) -> int | None:
        """The address that an item branches to."""
        decoded = self.items[at].decoded
        return None if isinstance(decoded, Data) else decoded.branch_target(self.addresses[at])

    def text_with_label(self, at: int, label: str) -> str:
        decoded = self.items[at].decoded
        return str(decoded) if isinstance(decoded, Data) else decoded.text_with_label(label)
