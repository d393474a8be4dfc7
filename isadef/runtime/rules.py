"""Rules that operands must keep, and the findings that they give."""

from __future__ import annotations

import re
from collections.abc import Mapping
from math import lcm
from typing import TYPE_CHECKING

from isadef.runtime.declarations import Configuration, Resolved
from isadef.support.diagnostics import Diagnostic, Note

if TYPE_CHECKING:
    from isadef.runtime.registers import RegisterRange


class RuleSource(Resolved):
    authority: str
    citation: str


class Rule(Resolved):
    id: str
    message: str
    reason: str
    cure: str
    example: str
    basis: tuple[RuleSource, ...] = ()
    unsafe: bool

    def finding(self, words: Mapping[str, object]) -> Diagnostic:
        """The rule as an error, with each `{name}` in its texts replaced from `words`."""

        def filled(text: str) -> str:
            return re.sub(r"\{(\w+)\}", lambda name: str(words.get(name[1], name[0])), text)

        notes = (Note(filled(self.reason)),) if self.reason else ()
        return Diagnostic(
            "error", self.id, filled(self.message), notes=notes, help=filled(self.cure)
        )


class Alignment(Rule):
    range: RegisterRange
    count: int
    multiple: int


class Alignments:
    """A processor's alignment rules, strictest first."""

    def __init__(self, cpu: Configuration) -> None:
        self._rules = sorted(cpu.all_of(Alignment), key=lambda rule: -rule.multiple)

    def multiple_for(self, family: str, cells: int) -> int:
        """What such a tuple's first number must be a multiple of."""
        applying = (x for x in self._rules if cells >= x.count and family == x.range.name)
        return lcm(*(rule.multiple for rule in applying))

    def broken_by(self, family: str, cells: int, number: int) -> Alignment | None:
        for rule in self._rules:
            if cells >= rule.count and number % rule.multiple and family == rule.range.name:
                return rule
        return None
