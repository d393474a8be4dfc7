"""Cuts the nops that an assembler left for alignment down to those that are needed.

An assembler that lets the linker shorten code cannot know how much padding there must be, so it
leaves the most that there could be, and marks it with a relocation.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from isadef.objects.object_file import STT_SECTION, ObjectFile, Section
from isadef.objects.relocations import Linkage
from isadef.support.diagnostics import FileError


class _Cuts:
    """The runs of bytes that were deleted from a section. It maps old offsets to new ones."""

    def __init__(self, runs: list[range]) -> None:
        self._runs = runs
        self._gone = list(accumulate(map(len, runs), initial=0))

    def moved(self, offset: int) -> int:
        count = bisect_right(self._runs, offset, key=lambda run: run.start)
        within = max(self._runs[count - 1].stop - offset, 0) if count else 0
        return offset - self._gone[count] + within


def trim_padding(linked: ObjectFile, linkage: Linkage) -> None:
    cuts = {x: _Cuts(runs) for x in linked.sections if (runs := _trim(x, linkage))}
    if not cuts:
        return
    for section in linked.sections:
        for at, relocation in enumerate(section.relocations):
            offset, _, symbol, addend = relocation
            if symbol and symbol.type == STT_SECTION and symbol.section in cuts:
                addend = cuts[symbol.section].moved(addend)
            offset = cuts[section].moved(offset) if section in cuts else offset
            section.relocations[at] = relocation._replace(offset=offset, addend=addend)
    for symbol in linked.symbols:
        if symbol.section in cuts:
            moved, end = cuts[symbol.section].moved, symbol.value + symbol.size
            symbol.value, symbol.size = moved(symbol.value), moved(end) - moved(symbol.value)


def _trim(section: Section, linkage: Linkage) -> list[range]:
    """Delete the alignment padding that is not needed, and return the ranges deleted."""
    data, done, runs = bytearray(), 0, []
    for offset, number, _, size in sorted(section.relocations, key=lambda each: each.offset):
        kind = linkage.kinds.get(number)
        if kind is None or kind.padding is None:
            continue
        alignment = 1 << size.bit_length()
        data += section.data[done:offset]
        needed = -len(data) % alignment
        if offset < done or not needed <= size <= len(section.data) - offset:
            raise FileError(f"cannot link {section.name}+{offset:#x}: {kind.name} has no room")
        data += kind.padding(needed)
        section.alignment, done = max(section.alignment, alignment), offset + size
        runs.append(range(offset + needed, done))
    if runs:
        section.data = bytes(data) + section.data[done:]
    return runs
