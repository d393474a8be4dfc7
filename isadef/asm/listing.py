"""An object's code with addresses, bytes and labels, for people or as JSON records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from isadef.asm.dialect import linkage_of
from isadef.asm.objects import SHT_NOBITS, ObjectFile, Relocation, Section
from isadef.asm.regions import Regions
from isadef.asm.sweep import Item, Sweepers, SweptSection
from isadef.runtime.instruction import Instruction

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_BYTES_COLUMN = 26


def printable(name: str) -> str:
    """A name from a file, which must not break a line or drive a terminal."""
    return name if name.isprintable() else name.encode("unicode_escape").decode()


def relocation_name(cpu: Processor, number: int) -> str | None:
    linkage = linkage_of(cpu)
    return linkage.kinds[number].name if linkage and number in linkage.kinds else None


class Listing:
    def __init__(self, cpu: Processor, object_file: ObjectFile) -> None:
        self._cpu = cpu
        self._object = object_file
        self._regions = Regions(cpu, object_file)
        self._sweepers = Sweepers()
        self._unit = cpu.conventions.unit_bytes
        self._is_big_endian = cpu.conventions.big_endian

    def text(self, *, headings: bool = True) -> Iterator[str]:
        """A piece of text for each section."""
        for section, swept in self._swept_sections():
            for item in set(swept.items):
                item.line = item.line or self._line(item, str(item.decoded))
            pairs = zip(swept.addresses, swept.items, strict=False)
            lines = [f"{address:8x}{item.line}" for address, item in pairs] + [""]
            labels = _labels(swept)
            for at, target in swept.branches.items():
                text = swept.text_with_label(at, labels[target][0])
                lines[at] = f"{swept.addresses[at]:8x}{self._line(swept.items[at], text)}"
            for at, relocations in swept.relocations.items():
                lines[at] += "  // " + ", ".join(map(self._describe, relocations))
            for at, names in labels.items():
                gap = "\n" if at in swept.symbols and (at or headings) else ""
                lines[at] = gap + "".join(f"{name}:\n" for name in names) + lines[at]
            heading = f"\nsection {printable(section.name)}\n" if headings else ""
            yield heading + "\n".join(lines)

    def records(self) -> Iterator[dict[str, object]]:
        for section, swept in self._swept_sections():
            labels = _labels(swept)
            for at, item in enumerate(swept.items):
                decoded = item.decoded
                item.line = item.line or str(decoded)
                yield {
                    "processor": self._cpu.name,
                    "section": section.name,
                    "address": swept.addresses[at],
                    "bytes": decoded.data.hex(),
                    "text": item.line,
                    "mnemonic": decoded.mnemonic,
                    "opcode": decoded.opcode if isinstance(decoded, Instruction) else None,
                    "labels": labels.get(at, []),
                    "target": swept.target(at),
                    "relocations": [self._describe(x) for x in swept.relocations.get(at, ())],
                }

    def _swept_sections(self) -> Iterator[tuple[Section, SweptSection]]:
        for section in self._object.sections:
            if section.is_code and section.type != SHT_NOBITS and section.size:
                regions = self._regions.of(section)
                yield section, SweptSection(self._cpu, section, regions, self._sweepers)

    def _line(self, item: Item, text: str) -> str:
        """All that follows the address. Bytes show as words, which `read_hex` reads back."""
        data = item.decoded.data
        word = 1 if self._unit == 1 or item.size % 2 else 2 if item.size % 4 else 4
        if self._is_big_endian or word == 1:
            shown = data.hex(" ", word)
        else:
            shown = " ".join(data[::-1].hex(" ", word).split()[::-1])
        return f":  {shown.ljust(_BYTES_COLUMN)}  {text}"

    def _describe(self, relocation: Relocation) -> str:
        kind = relocation_name(self._cpu, relocation.type) or f"relocation {relocation.type}"
        name = printable(relocation.symbol.name) if relocation.symbol else ""
        return f"{kind} {name}{relocation.addend:+#x}".removesuffix("+0x0" if name else "")


def _labels(swept: SweptSection) -> dict[int, list[str]]:
    labels = {at: [f".L{swept.addresses[at]:x}"] for at in swept.branches.values()}
    for at, symbols in swept.symbols.items():
        labels[at] = [printable(symbol.name) for symbol in symbols]
    return labels
