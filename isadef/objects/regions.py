"""A code section, split at its symbols into runs of code and of data."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from isadef.objects.object_file import (
    STT_FILE,
    STT_OBJECT,
    STT_SECTION,
    ObjectFile,
    Section,
    Symbol,
)

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class Region(NamedTuple):
    """A range of offsets in a section, and the symbols at its start."""

    start: int
    end: int
    symbols: tuple[Symbol, ...]
    cpu: Processor | None
    """What decodes it, or None for data. Kernels of one file may differ in their features."""


class Regions:
    """The regions of each section of an object file."""

    def __init__(self, cpu: Processor, object_file: ObjectFile) -> None:
        self._cpu = cpu
        self._symbols: dict[Section, dict[int, list[Symbol]]] = {}
        for symbol in object_file.symbols:
            section, is_label = symbol.section, symbol.type not in (STT_SECTION, STT_FILE)
            if section and symbol.name and is_label and 0 <= symbol.value <= section.size:
                self._symbols.setdefault(section, {}).setdefault(symbol.value, []).append(symbol)
        self._entries = cpu.platform.entry_points(cpu, object_file)

    def of(self, section: Section) -> list[Region]:
        """Regions that cover a section. The last is empty if a symbol marks the section's end."""
        named = self._symbols.get(section, {})
        starts = sorted({0, *named})
        regions, data_end, cpu = [], 0, self._cpu
        for start, end in zip(starts, [*starts[1:], section.size], strict=True):
            symbols = tuple(named.get(start, ()))
            for symbol in symbols:
                header, cpu = self._entries.get(symbol, (0, cpu))
                size = symbol.size if symbol.type == STT_OBJECT else header
                data_end = max(data_end, start + size)
            split = min(max(data_end, start), end) if section.is_code else end
            if split > start:
                regions.append(Region(start, split, symbols, None))
            if split < end or start == end:
                regions.append(Region(split, end, () if split > start else symbols, cpu))
        return regions
