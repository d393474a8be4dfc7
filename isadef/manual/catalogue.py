"""What a description says for all of its processors: texts, sources, and who has what."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from isadef.manual.pages import Code, Page, facts, joined, page, section
from isadef.runtime.declarations import load_kind
from isadef.runtime.forms import EncodingRow, read_rows
from isadef.runtime.isa import Isa, Processor
from isadef.runtime.tables import Keyed, nested


class Meaning(NamedTuple):
    body: str
    doc: str
    before: tuple[str, ...]
    after: tuple[str, ...]


class Mode(NamedTuple):
    """A processor, as it is by default or with one feature switched."""

    switch: str
    cpu: Processor


class Catalogue:
    def __init__(self, isa: Isa) -> None:
        self.isa = isa
        self._texts = isa.tables.texts
        self._declarations = isa.tables.declarations
        self._stages = dict(self._texts.STAGES)
        self._stage_lists = [tuple(map(nested, row)) for row in self._texts.STAGE_LISTS]

    @cached_property
    def modes(self) -> list[Mode]:
        found = []
        for name, model in self.isa.processors.items():
            switches: dict[str, str] = {}
            for flag, (feature, turns_on) in self.isa.flags.items():
                sign = "+" if turns_on != (feature in model.features) else "-"
                if feature in model.switchable and (sign == "+" or feature not in switches):
                    switches[feature] = sign + flag
            found += [Mode(x, self.isa.processor(name, x)) for x in ("", *switches.values())]
        return found

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of all conditions. A feature that is not among them cannot change a page."""
        texts = [self._declarations.ROWS, *self.isa.tables.encodings.ENCODINGS]
        texts += [row[2] for row in self._stages.values()]
        texts += [row[1] for row in self._texts.CONDITIONS.values()]
        return frozenset(re.findall(r"\w+", " ".join(texts).replace("\\n", " ")))

    def processors(self, condition: str) -> str:
        """The processors on which a condition holds, each with the feature switch that it needs."""
        by_switch: dict[str, list[str]] = {}
        for switch, cpu in self.modes:
            if cpu.name not in by_switch.get("", ()) and cpu.has(condition):
                by_switch.setdefault(switch, []).append(cpu.name)
        return "; ".join(
            f"{joined(names)} with {switch}" if switch else joined(names)
            for switch, names in sorted(by_switch.items())
        )

    def rows_with(self, word: str) -> list[tuple[str, EncodingRow]]:
        """Every processor's encodings with this mnemonic or opcode, each with its condition."""
        found = []
        for when, text in self.isa.tables.encodings.ENCODINGS.items():
            if word.isascii() and word not in text:
                continue
            lines = text if "\\" in text else "\n".join(x for x in text.split("\n") if word in x)
            found += [(when, x) for x in read_rows(lines) if word in (x.opcode, *x.spellings)]
        return found

    def records(self, base: type) -> list[str]:
        """The declared records whose kind is this class or comes from it."""
        declarations = self._declarations.DECLARATIONS
        kinds = {x.kind for x in declarations.values() if x.kind}
        wanted = {kind for kind in kinds if issubclass(load_kind(kind), base)}
        return [name for name, each in declarations.items() if each.kind in wanted]

    def source_of(self, record: str) -> str:
        """Where a record is defined; empty for an anonymous one."""
        return self._declared[record][2]

    def condition(self, record: str) -> str:
        """What a constraint asks of an instruction, or nothing for another kind of rule."""
        conditions = self._texts.CONDITIONS
        return str(conditions[record][1]) if record in conditions else ""

    def meaning(self, opcode: str, cpu: Processor) -> Meaning:
        lines, doc, stage_list = self._bodies[opcode]
        body = "\n".join(self._texts.LINES[int(at)][0][1:] for at in lines.split())
        operands = {slot.name for slot in self.isa.opcodes[opcode].operands}

        def runs(stage: str) -> bool:
            _, _, when, *only_with = self._stages[stage]
            return cpu.has(when) and (not only_with or not operands.isdisjoint(only_with))

        sides = self._stage_lists[int(stage_list)] if body else ((), ())
        before, after = (tuple(filter(runs, side)) for side in sides)
        return Meaning(body, doc, before, after)

    def functions_in(self, texts: Iterable[str]) -> dict[str, str]:
        """The text of each of the description's functions that these name."""
        functions = self._texts.FUNCTIONS
        names = (name for text in texts for name in re.findall(r"(?<![\w.])(\w+)\(", text))
        return {name: functions[name][1] for name in names if name in functions}

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Which kind of thing each stage, function and term is, by its name."""
        terms = [name for name, (source, _) in self._texts.CONDITIONS.items() if source]
        kinds = {"term": terms, "function": self._texts.FUNCTIONS, "stage": self._texts.STAGES}
        return {name: kind for kind, names in kinds.items() for name in names}

    def definition_page(self, name: str) -> Page:
        kind, texts = self.definitions[name], self._texts
        rows = {"term": texts.CONDITIONS, "function": texts.FUNCTIONS, "stage": texts.STAGES}
        source, text, *rest = rows[kind][name]
        calls = joined(each for each in self.functions_in([text]) if each != name)
        about = facts(("Only with", joined(rest[1:])), ("Calls", calls), ("Source", source))
        return page(name, kind, section("", Code(text), about))

    @cached_property
    def _declared(self) -> Keyed:
        return Keyed(self._declarations.ROWS)

    @cached_property
    def _bodies(self) -> dict[str, tuple[str, str, str]]:
        runs = ((lines, doc, x) for lines, doc, lists in self._texts.BODIES for x in lists.split())
        return dict(zip(self.isa.opcodes, runs, strict=True))


@cache
def catalogue(isa: Isa) -> Catalogue:
    return Catalogue(isa)
