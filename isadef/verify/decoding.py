"""Splitting code into instructions. Most of real code's repeat, and are decoded once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from isadef.runtime.decoder import Decoder
from isadef.runtime.instruction import Data, Instruction

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class Splitter:
    def __init__(self, cpu: Processor) -> None:
        self._decoder = cpu.service(Decoder)
        self._unit = cpu.conventions.unit_bytes
        self._is_big_endian = cpu.conventions.big_endian
        self._known: dict[bytes, Instruction] = {}

    def split(self, data: bytes) -> list[Instruction | Data]:
        items = []
        known, one, two = self._known.get, self._unit, 2 * self._unit
        at, end = 0, len(data)
        while at < end:
            item = known(data[at : at + one]) or known(data[at : at + two]) or self._new(data, at)
            items.append(item)
            at += len(item.data)
        return items

    def split_around(
        self, data: bytes, start: int, end: int, written: Mapping[int, Instruction]
    ) -> Iterator[Instruction | Data]:
        """What lies between the instructions that a source has, by offset, runs as they do."""
        while start < end:
            if instruction := written.get(start):
                yield instruction
                start += len(instruction.data)
            else:
                gap_end = next(filter(written.__contains__, range(start, end)), end)
                yield from self.split(data[start:gap_end])
                start = gap_end

    def _new(self, data: bytes, at: int) -> Instruction | Data:
        if instruction := self._known.get(data[at : at + 3 * self._unit]):
            return instruction
        window = data[at : at + self._decoder.longest]
        key = int.from_bytes(window, "little")
        for mask, match, form, longer_candidates in self._decoder.candidates(key):
            if key & mask == match and (instruction := form.decode(window)):
                if not longer_candidates or all(
                    key & bits != start for bits, start in longer_candidates
                ):
                    self._known[instruction.data] = instruction
                return instruction
        return Data(window[: self._unit], self._is_big_endian)
