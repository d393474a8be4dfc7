"""Putting an object file into device memory, as a loader does."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from isadef.execute.memory import Memory, Region
from isadef.objects.linker import link
from isadef.objects.object_file import (
    ET_EXEC,
    SHF_TLS,
    SHF_WRITE,
    STB_WEAK,
    STT_OBJECT,
    ObjectFile,
    Relocation,
    Section,
)
from isadef.support.files import file_error

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from isadef.runtime.isa import Processor

MAX_LOADED_BYTES = 1 << 29
_WIDEST_LOAD = 64


class LoadedObject:
    """A platform's `reading.loader_value` says what its relocations store."""

    def __init__(self, cpu: Processor, object_file: ObjectFile, name: str) -> None:
        self.cpu = cpu
        self.name = name
        self._object = object_file
        self._contents: dict[Section, NDArray[np.uint8]] = {}
        """The sections of data, as the host and the last launch left them."""
        self._mapped: dict[Section, Region] = {}

    @cached_property
    def linked(self) -> ObjectFile:
        if sum(x.size for x in self._object.sections if x.is_loaded) > MAX_LOADED_BYTES:
            raise file_error(self.name, f"its sections take over {MAX_LOADED_BYTES >> 20} MiB")
        return link(self._object, self.cpu)

    def map_into(self, memory: Memory) -> int:
        """Map each section, and give the address that the object's own addresses count from."""
        sections = [x for x in self.linked.sections if x.is_loaded and x.size]
        sections = sorted((x for x in sections if not x.flags & SHF_TLS), key=lambda x: x.address)
        end = max((x.address + x.size for x in sections), default=0) + _WIDEST_LOAD
        base = 0 if self.linked.kind == ET_EXEC else memory.next_address(end)
        limits = [*(x.address for x in sections[1:]), end]
        self._mapped = {
            section: self._map(memory, section, base, limit)
            for section, limit in zip(sections, limits, strict=False)
        }
        for section in sections:
            for relocation in section.relocations:
                self._relocate(memory, base, section, relocation)
        return base

    def map_text(self, memory: Memory) -> range:
        """Map each section, and give the addresses of `.text`."""
        base, text = self.map_into(memory), self.linked.section(".text")
        return range(base + text.address, base + text.address + text.size) if text else range(0)

    def keep_variables(self) -> None:
        """Have the next `map_into` start from what a run left in the sections of data."""
        for section, region in self._mapped.items():
            if section not in self._contents and not section.is_code:
                self._contents[section] = region.data
            elif section in self._contents and region.writable:
                self._contents[section][:] = region.data
        self._mapped = {}

    def variables(self) -> dict[str, NDArray[np.uint8]]:
        """The bytes of each data symbol. What the host writes to them, the next launch sees."""
        if not self._contents:
            self.map_into(Memory(self.cpu.conventions.address_bits))
            self.keep_variables()
        return {
            x.name: self._contents[x.section][x.value : x.value + x.size]
            for x in self.linked.symbols
            if x.type == STT_OBJECT and x.section in self._contents and x.value >= 0
        }

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_mapped": {}}

    def _map(self, memory: Memory, section: Section, base: int, limit: int) -> Region:
        name, is_writable = f"section {section.name}", bool(section.flags & SHF_WRITE)
        # A compiler may widen an aligned load past the end of a constant.
        slack = 0 if section.is_code else -(section.address + section.size) % _WIDEST_LOAD
        size = max(section.size, min(section.size + slack, limit - section.address))
        kept = self._contents.get(section)
        return memory.map(
            name, section.data.ljust(size, b"\0") if kept is None else kept.copy(),
            address=base + section.address, writable=is_writable, executable=section.is_code,
        )  # fmt: skip

    def _relocate(self, memory: Memory, base: int, section: Section, wanted: Relocation) -> None:
        symbol, value = wanted.symbol, 0
        if symbol and symbol.is_defined:
            value = symbol.address + (base if symbol.section else 0)
        elif symbol and symbol.binding != STB_WEAK:
            # Only the code that uses it fails, and the fault names it.
            value = memory.map(f"the undefined symbol '{symbol.name}'", b"").address
        data = self.cpu.platform.loader_value(wanted, value, base)
        if data is None:
            message = f"relocations of type {wanted.type}, as in {section.name}, cannot be loaded"
            raise file_error(self.name, message)
        if section not in self._contents:
            memory.write(base + section.address + wanted.offset, data)
