"""Applies the verifier's repairs to source text, and leaves all else as it was."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from isadef.analysis.findings import Edit, Finding
from isadef.analysis.hazards import summarize_line
from isadef.analysis.structure import control_flow
from isadef.analysis.summaries import Summaries
from isadef.analysis.waits import Counters
from isadef.facade.code import Code, read_code
from isadef.facade.verification import (
    ENGINES,
    Source,
    describe,
    is_whole,
    rewritten,
    run_engine,
)
from isadef.runtime.diagnostics import AssemblyError, Diagnostic, Error, Location, Note

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

MAX_ROUNDS = 32
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")
_WORD = re.compile(r"\b[A-Za-z_]\w*|/\*")
_LABEL_OPERAND = re.compile(r"[\s,]((?!\.$)[A-Za-z_.$][\w.$@]*|\d+[bf]|\"[^\"]*\")$")


class Fixed(NamedTuple):
    text: str
    repairs: int
    left: list[Diagnostic]
    """What has a repair that must be made by hand, and why."""


class _Splice(NamedTuple):
    """Lines before and after the statement at a place in the file, and its new text."""

    location: Location
    before: tuple[str, ...] = ()
    statement: str = ""
    after: tuple[str, ...] = ()


class _UnfitError(Exception):
    """Why an edit cannot be made."""


def fix(cpu: Processor, source: Source) -> Fixed:
    """Each round mends what one engine finds, since its repairs change what the next one needs."""
    if not isinstance(source.text, str):
        raise Error(f"only source text can be mended, not {type(source.text).__name__}")
    repairs = 0
    for _ in range(MAX_ROUNDS):
        assembly = source.assembled(cpu)
        if not is_whole(assembly):
            raise AssemblyError(*assembly.diagnostics)
        codes = read_code(cpu, assembly.object, assembly.instructions)
        editors = [_Editor(code, source.name) for code in codes]
        left: dict[object, Diagnostic] = {}
        splices: dict[int, _Splice] = {}
        for engine in ENGINES:
            for editor in editors:
                for finding in run_engine(engine, editor.code):
                    if finding.rule.severity == "note":
                        continue
                    try:
                        splice = editor.splice(finding)
                        splices.setdefault(splice.location.line, splice)
                    except _UnfitError as why:
                        each = describe(editor.code, finding, "")
                        notes = (*each.notes, Note(f"it is not mended, since {why}"))
                        left.setdefault((each.rule, each.location), each._replace(notes=notes))
            if splices:
                break
        if not splices:
            return Fixed(source.text, repairs, list(left.values()))
        repairs += len(splices)
        source = source._replace(text=_spliced(source.text, splices))
    raise Error(f"{source.name} still has findings after {MAX_ROUNDS} rounds of repairs")


class _Editor:
    """Turns edits of one stretch of code into splices of the file."""

    def __init__(self, code: Code, file: str) -> None:
        self.code = code
        self._file = file
        self._steps = code.graph.steps
        self._block_starts = {block.start for block in code.graph.blocks}
        self._targets = set(code.targets.values())

    def splice(self, finding: Finding) -> _Splice:
        edit, placed = finding.edit, self.code.placed(finding.at)
        if edit is None:
            raise _UnfitError("the description has no repair for it")
        if placed is None:
            raise _UnfitError("a directive makes the instruction")
        if _has_comment_inside(placed.location):
            raise _UnfitError("a comment is in the middle of the instruction")
        if merged := self._merged(edit):
            return merged
        for gap, lines in ((edit.at, edit.before), (edit.at + 1, edit.after)):
            if lines:
                self._check_room(gap)
        if location := self._own_line(edit.at):
            statement = rewritten(placed.instruction, edit) if edit.operands else ""
            return _Splice(location, edit.before, statement, edit.after)

        # Lines that go before all that a macro gives can go before its use.
        site, earlier = self._outermost(edit.at), self._outermost(edit.at - 1) if edit.at else None
        is_first = site != earlier and edit.at not in self._targets
        if site and is_first and not (edit.operands or edit.after):
            return _Splice(site, edit.before)
        raise _UnfitError("it is in a macro, a repetition or an included file; edit that by hand")

    def _own_line(self, at: int) -> Location | None:
        placed = self.code.placed(at)
        is_own = placed and not placed.expansion and placed.location.file == self._file
        return placed.location if placed and is_own else None

    def _outermost(self, at: int) -> Location | None:
        placed = self.code.placed(at)
        site = placed.expansion[-1].location if placed and placed.expansion else None
        return site if site and site.file == self._file else None

    def _merged(self, edit: Edit) -> _Splice | None:
        """A longer nop or a stricter wait in place of the one that is just before."""
        if len(edit.before) != 1 or edit.after or edit.operands or edit.at in self._block_starts:
            return None
        location, cpu = self._own_line(edit.at - 1), self.code.cpu
        old, new = self._steps[edit.at - 1], summarize_line(cpu, edit.before[0])
        if location is None or not _is_literal(
            _statement(location), self.code.decoded[edit.at - 1]
        ):
            return None
        if old.profile is not new.profile or old.reads != new.reads:
            return None
        nop, counters = cpu.service(Summaries).nop, cpu.service(Counters)
        if nop and new.match(nop):
            lines = tuple(nop.lines(old.slots + new.slots))
        else:
            waits = counters.effect(new).waits
            lines = counters.lines(counters.effect(old).waits | waits) if waits else ()
        return _Splice(location, statement=lines[0]) if len(lines) == 1 else None

    def _check_room(self, gap: int) -> None:
        """Whether lines may go in before a place."""
        flow = control_flow(self.code.cpu)
        if any(step.match(flow.anchor) for step in self._steps[max(gap - flow.anchored, 0) : gap]):
            raise _UnfitError("the code here counts on its own address")
        if self._spanned[gap]:
            raise _UnfitError("a branch that has a number for its target spans it; use a label")

    @cached_property
    def _spanned(self) -> list[int]:
        """For each gap, how many branches with a fixed distance cross it or end at it."""
        changes = [0] * (len(self._steps) + 2)
        for at, target in self.code.targets.items():
            placed = self.code.placed(at)
            if not placed or not _LABEL_OPERAND.search(_statement(placed.location)):
                changes[min(at + 1, target + 1)] += 1
                changes[max(at + 1, target)] -= 1
        return list(accumulate(changes))


def _statement(location: Location) -> str:
    return location.text[location.column - 1 :][: location.length]


def _is_literal(statement: str, instruction: object) -> bool:
    """Whether it has no symbol, which writing it anew would lose."""
    return set(_WORD.findall(statement)) <= set(_WORD.findall(str(instruction)))


def _has_comment_inside(location: Location) -> bool:
    return bool(re.search(r"/\*|\*/", _statement(location)))


def _spliced(text: str, splices: dict[int, _Splice]) -> str:
    mark, text = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    lines: list[tuple[str, str]] = _LINE.findall(text)
    newline = lines[0][1] or "\n"
    for number, (location, before, statement, after) in splices.items():
        line, ending = lines[number - 1]
        start = max(location.column - 1, 0)
        lead, rest = line[:start], line[start + location.length :]
        between = (ending or newline) + re.sub(r"\S", " ", lead)
        statement = statement or line[start : start + location.length]
        # A comment stays on its statement's line, unless it goes on to the next.
        kept, moved = ("", rest) if rest.rfind("/*") > rest.rfind("*/") else (rest, "")
        lines[number - 1] = lead + between.join([*before, statement + kept, *after]) + moved, ending
    return mark + "".join(line + ending for line, ending in lines)
