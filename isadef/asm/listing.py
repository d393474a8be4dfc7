"""An object's code with addresses, bytes and labels, for people or as JSON records."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

from isadef.asm.dialect import linkage_of
from isadef.asm.objects import SHT_NOBITS, ObjectFile, Relocation, Section
from isadef.asm.regions import Regions
from isadef.asm.sweep import LINE, Sweepers, SweptSection

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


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

    def text(self, *, headings: bool = True) -> Iterator[str]:
        """Some pieces of text for each section."""
        for section, swept in self._swept_sections():
            addresses, lines = _hex_column(swept.addresses), [*map(LINE, swept.items), ""]
            labels = _labels(swept)
            for at, (branch, target) in swept.branches.items():
                _, line, _, text, _, _ = swept.items[at]
                labelled = f"{branch.before}{labels[target][0]}{branch.after}"
                lines[at] = f"{line[: -len(text) - 1]}{labelled}\n"
            for at, relocations in swept.relocations.items():
                lines[at] = f"{lines[at][:-1]}  // {', '.join(map(self._describe, relocations))}\n"
            addresses[-1] = ""
            for at, names in labels.items():
                gap = "\n" if at in swept.symbols and (at or headings) else ""
                addresses[at] = gap + ":\n".join(names) + ":\n" + addresses[at]
            parts = [""] * (2 * len(lines))
            parts[::2], parts[1::2] = addresses, lines
            yield f"\nsection {printable(section.name)}\n" if headings else ""
            yield "".join(parts)

    def records(self) -> Iterator[dict[str, object]]:
        for section, swept in self._swept_sections():
            labels = _labels(swept)
            for at, (_, _, branch, text, data, form) in enumerate(swept.items):
                yield {
                    "processor": self._cpu.name,
                    "section": section.name,
                    "address": swept.addresses[at],
                    "bytes": data.hex(),
                    "text": text,
                    "mnemonic": form.mnemonic if form else text.split()[0],
                    "opcode": form and form.opcode.name,
                    "labels": labels.get(at, []),
                    "target": branch and swept.addresses[at] + branch.distance,
                    "relocations": [self._describe(x) for x in swept.relocations.get(at, ())],
                }

    def _swept_sections(self) -> Iterator[tuple[Section, SweptSection]]:
        for section in self._object.sections:
            if section.is_code and section.type != SHT_NOBITS and section.size:
                regions = self._regions.of(section)
                yield section, SweptSection(self._cpu, section, regions, self._sweepers)

    def _describe(self, relocation: Relocation) -> str:
        kind = relocation_name(self._cpu, relocation.type) or f"relocation {relocation.type}"
        name = printable(relocation.symbol.name) if relocation.symbol else ""
        return f"{kind} {name}{relocation.addend:+#x}".removesuffix("+0x0" if name else "")


def _hex_column(numbers: list[int]) -> list[str]:
    """Ascending numbers, formatted all at once: one by one would take longer than decoding."""
    if numbers[-1] >> 32:
        return [f"{number:016x}" for number in numbers]
    return struct.pack(f">{len(numbers)}I", *numbers).hex(" ", 4).split()


def _labels(swept: SweptSection) -> dict[int, list[str]]:
    labels = {at: [f".L{swept.addresses[at]:x}"] for _, at in swept.branches.values()}
    for at, symbols in swept.symbols.items():
        labels[at] = [printable(symbol.name) for symbol in symbols]
    return labels
