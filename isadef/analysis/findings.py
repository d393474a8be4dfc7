"""What the engines report. Instructions are places in a graph's steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from isadef.analysis.records import FlowRule

Allowed: TypeAlias = Callable[[int, FlowRule], bool]
"""Whether the user has allowed a rule at an instruction."""


def nothing_allowed(at: int, rule: FlowRule) -> bool:
    return False


class Edit(NamedTuple):
    """A repair at one instruction. It mends all that one engine finds there."""

    at: int
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    operands: tuple[tuple[int, str], ...] = ()
    """New texts for its operands, by their places."""


class Finding(NamedTuple):
    rule: FlowRule
    at: int
    earlier: tuple[int, ...] = ()
    """The instructions that lead up to it, in the order in which they run."""
    words: Mapping[str, object] = MappingProxyType({})
    missing: str = ""
    """How much is missing, to follow the rule's message."""
    edit: Edit | None = None


def counted(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
