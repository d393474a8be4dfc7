"""Rules that operands must keep, and the findings that they give."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from isadef.runtime.declarations import Resolved
from isadef.runtime.diagnostics import Diagnostic, Note

if TYPE_CHECKING:
    from isadef.runtime.registers import Register, RegisterRange


class Rule(Resolved):
    id: str
    message: str
    reason: str
    cure: str
    example: str
    unsafe: bool

    def finding(self, words: Mapping[str, object]) -> Diagnostic:
        """The rule as an error, with each `{name}` in its texts replaced from `words`."""

        def filled(text: str) -> str:
            return re.sub(r"\{(\w+)\}", lambda name: str(words.get(name[1], name[0])), text)

        notes = (Note(filled(self.reason)),) if self.reason else ()
        return Diagnostic("error", self.id, filled(self.message), notes=notes, help=filled(self.cure))


class Alignment(Rule):
    range: RegisterRange
    count: int
    multiple: int

    def refuses(self, register: Register) -> bool:
        applies = register.family == self.range.name and register.cells >= self.count
        return applies and register.number % self.multiple != 0
