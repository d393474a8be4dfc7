"""The records of schema/mir.td, on one processor."""

from __future__ import annotations

import fnmatch
import re
from functools import cached_property

from isadef.runtime.declarations import Resolved
from isadef.runtime.register_sets import RegisterClass


def pairs(entries: tuple[str, ...]) -> dict[str, str]:
    """Each entry's first word, to the rest of it."""
    return {first: rest for first, _, rest in (each.partition(" ") for each in entries)}


class Bank(Resolved):
    label: str
    classes: tuple[str, ...]
    is_mask: bool


class Conventions(Resolved):
    default_processor: str
    triple_processors: tuple[str, ...] = ()
    banks: tuple[Bank, ...]
    sub_register: str
    numbered_sub_registers: tuple[str, ...] = ()
    aligned_suffix: str
    lane_bool_class: str
    other_classes: tuple[str, ...]
    other_registers: tuple[str, ...]
    narrowed_registers: tuple[str, ...]
    reserved: tuple[RegisterClass, ...]
    pointer_bits: tuple[int, ...]
    words: tuple[str, ...]
    gathered_modifiers: tuple[str, ...]


class Form(Resolved):
    opcodes: tuple[str, ...]
    but: tuple[str, ...] = ()
    operands: str
    omitted: str
    classes: tuple[str, ...]
    implicit: str | None
    traits: tuple[str, ...]
    without: str
    instead: str
    means: str
    twin: str = ""
    opaque: bool
    registers: str = ""

    def matches(self, opcode: str) -> bool:
        return bool(self._pattern.match(opcode))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, self.opcodes)))


class Relation(Resolved):
    pairs: tuple[str, ...]

    def of(self, opcode: str) -> str | None:
        """The opcode on the right of the first pair that has this one on its left."""
        if opcode not in self._known:
            self._known[opcode] = next(
                filter(None, (_related(x, opcode) for x in self.pairs)), None
            )
        return self._known[opcode]

    @cached_property
    def _known(self) -> dict[str, str | None]:
        return {}


def _related(pair: str, opcode: str) -> str | None:
    left, _, right = pair.partition(" ")
    head, star, tail = left.partition("*")
    if not star:
        return right if opcode == left else None
    if not (opcode.startswith(head) and opcode[len(head) :].endswith(tail)):
        return None
    return right.replace("*", opcode[len(head) : len(opcode) - len(tail)])


class Pattern(Resolved):
    match: str
    result: str
    rows: tuple[str, ...]


class Patterns(Resolved):
    members: tuple[Pattern, ...]
