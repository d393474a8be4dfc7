"""Loops and multiclasses: their bodies are built once, then copied with the names replaced."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from isadef.compiler.tablegen import limits
from isadef.compiler.tablegen.applications import Conditional, truth
from isadef.compiler.tablegen.bindings import Bindings
from isadef.compiler.tablegen.definitions import Check, Definition, Parameter
from isadef.compiler.tablegen.expressions import LISTS
from isadef.compiler.tablegen.fields import resolve_check, resolve_fields
from isadef.compiler.tablegen.keeper import Keeper
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.values import List, Value, described

Entry: TypeAlias = "Definition | Check | Loop"


class Loop(NamedTuple):
    """A `foreach`. A branch of an `if` is one too, without a variable, over one item or none."""

    at: int
    variable: str | None
    items: Value
    entries: list[Entry]


class Multiclass(NamedTuple):
    name: str
    parameters: dict[str, Parameter]
    entries: list[Entry]


def records_in(entries: Iterable[Entry]) -> Iterator[Definition]:
    for entry in entries:
        if isinstance(entry, Definition):
            yield entry
        elif isinstance(entry, Loop):
            yield from records_in(entry.entries)


def _least_expansions(entries: Iterable[Entry]) -> int:
    return sum(
        len(entry.items) * (1 + _least_expansions(entry.entries))
        if isinstance(entry, Loop) and isinstance(entry.items, List)
        else 1
        for entry in entries
    )


class LoopExpander:
    def __init__(self, keeper: Keeper) -> None:
        self.keeper = keeper
        self.expansions = 0

    def expand(
        self,
        entries: Iterable[Entry],
        bindings: Bindings,
        final: bool,
        output: list[Entry] | None,
        defm: int | None = None,
    ) -> None:
        """Copy entries into `output`, or without one define them. If `final`, no loop may wait."""
        for entry in entries:
            self.keeper.steps = 0
            if isinstance(entry, Loop):
                self._loop(entry, bindings, final, output, defm)
                continue
            if isinstance(entry, Definition):
                self._count(1, entry.places[-1])
                entry = self._copy(entry, bindings, defm)
            else:
                self._count(1, entry.at)
                entry = resolve_check(entry, bindings)
            if output is None:
                self.define(entry)
            else:
                output.append(entry)

    def define(self, entry: Definition | Check) -> None:
        if isinstance(entry, Definition):
            self.keeper.add_def(entry)
        else:
            self.keeper.run_check(resolve_check(entry, self._final_bindings()))

    def _count(self, expansions: int, at: int, ahead: int = 0) -> None:
        self.expansions += expansions
        if self.expansions + ahead > limits.EXPANSIONS:
            message = f"loops and multiclasses expand more than {limits.EXPANSIONS:,} times"
            raise TableGenError(message, at)

    def _copy(self, pattern: Definition, bindings: Bindings, defm: int | None) -> Definition:
        record = bindings.record = pattern.copy()
        if defm is not None:
            record.places += (defm,)
        try:
            resolve_fields(record, bindings)
        except TableGenError as fault:
            fault.notes += record.origins()
            raise
        bindings.record = None
        return record

    def _loop(
        self,
        loop: Loop,
        bindings: Bindings,
        final: bool,
        output: list[Entry] | None,
        defm: int | None,
    ) -> None:
        items = bindings.resolve(loop.items)
        if final and isinstance(items, Conditional):
            items = self._decide(items, loop.at)
        if isinstance(items, LISTS):
            ahead = len(items) * _least_expansions(loop.entries) if len(items) > 8 else 0
            self._count(len(items), loop.at, ahead)
            for item in items:
                inner = bindings.extended(loop.variable, item) if loop.variable else bindings
                self.expand(loop.entries, inner, final, output, defm)
        elif final or output is None:
            raise TableGenError(f"foreach needs a known list, found {described(items)}", loop.at)
        else:
            waiting = Loop(loop.at, loop.variable, items, [])
            output.append(waiting)
            self.expand(loop.entries, bindings, final, waiting.entries, defm)

    def _decide(self, choice: Conditional, at: int) -> Value:
        """Pick the branch of an `if` now, though its contents may name records defined later."""
        test, then, otherwise = choice.operands
        holds = truth(self._final_bindings().resolve(test))
        if holds is None:
            raise TableGenError(f"cannot resolve the condition {described(test)}", at)
        return then if holds else otherwise

    def _final_bindings(self) -> Bindings:
        """Bindings with no names, under which a record that is not yet defined is an error."""
        bindings = Bindings(self.keeper, None, {})
        bindings.final = True
        return bindings
