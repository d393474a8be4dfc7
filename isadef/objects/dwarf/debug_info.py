"""What `.debug_info` adds to a line table: where it was compiled, and the inlined calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from elftools.dwarf.ranges import BaseAddressEntry

from isadef.objects.object_file import Identity

# pyelftools takes each of these as an argument, whether or not the file has it.
_SECTIONS = (
    "debug_info", "debug_aranges", "debug_abbrev", "debug_frame", "eh_frame", "debug_str",
    "debug_loc", "debug_ranges", "debug_line", "debug_pubtypes", "debug_pubnames", "debug_addr",
    "debug_str_offsets", "debug_line_str", "debug_loclists", "debug_rnglists", "debug_sup",
    "gnu_debugaltlink", "debug_types",
)  # fmt: skip


class InlinedCall(NamedTuple):
    addresses: range
    file: int
    line: int
    column: int


class DebugInfo:
    """Compilation units are known by the offsets of their line tables.

    What is damaged is left out. pyelftools has no one exception for that, so any is taken for it.
    """

    def __init__(self, sections: Mapping[str, bytes], identity: Identity) -> None:
        def descriptor(name: str) -> DebugSectionDescriptor | None:
            data = sections.get(f".{name}")
            return DebugSectionDescriptor(BytesIO(data), name, 0, len(data), 0) if data else None

        config = DwarfConfig(not identity.big_endian, "", identity.bits // 8)
        self._dwarf = DWARFInfo(config, **{f"{x}_sec": descriptor(x) for x in _SECTIONS})
        self._units: dict[int, Any] = {}
        with suppress(Exception):
            for unit in self._dwarf.iter_CUs():
                self._units[_value(unit.get_top_DIE(), "stmt_list")] = unit

    def folder(self, table: int) -> str:
        unit = self._units.get(table)
        path = _value(unit.get_top_DIE(), "comp_dir") if unit else None
        return path.decode(errors="surrogateescape") if isinstance(path, bytes) else ""

    def inlined_calls(self, table: int) -> list[InlinedCall]:
        """Each comes before the calls within it."""
        calls: list[InlinedCall] = []
        with suppress(Exception):
            for entry in self._units[table].iter_DIEs():
                if entry.tag == "DW_TAG_inlined_subroutine":
                    site = [int(_value(entry, f"call_{x}")) for x in ("file", "line", "column")]
                    calls += (InlinedCall(x, *site) for x in self._ranges(entry))
        return calls

    def _ranges(self, entry: Any) -> Iterator[range]:
        if "DW_AT_high_pc" in entry.attributes:
            low, high = _value(entry, "low_pc"), entry.attributes["DW_AT_high_pc"]
            yield range(low, high.value + (0 if high.form.startswith("DW_FORM_addr") else low))
        elif "DW_AT_ranges" in entry.attributes and (lists := self._dwarf.range_lists()):
            base = _value(entry.cu.get_top_DIE(), "low_pc")
            for each in lists.get_range_list_at_offset(_value(entry, "ranges"), entry.cu):
                if isinstance(each, BaseAddressEntry):
                    base = each.base_address
                else:
                    origin = 0 if each.is_absolute else base
                    yield range(origin + each.begin_offset, origin + each.end_offset)


def _value(entry: Any, name: str) -> Any:
    """An attribute that is absent is 0."""
    attribute = entry.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute else 0
