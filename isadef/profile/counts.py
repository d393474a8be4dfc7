"""What is counted, for an instruction or for any set of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from isadef.support.diagnostics import Location, Note

if TYPE_CHECKING:
    from isadef.runtime.instruction import Instruction

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Counts:
    instructions: int = 0
    """Each counts once for a wave."""
    lanes: int = 0
    """Of the instructions that obey the lane mask: all their lanes,"""
    active_lanes: int = 0
    """and those that were on."""
    bytes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By address space, and "load", "store" or "atomic"."""
    cache_lines: int = 0
    """Those that each access touches, added up,"""
    fewest_cache_lines: int = 0
    """and the same if each access had been contiguous and aligned."""
    bank_phases: int = 0
    bank_conflicts: int = 0
    """The turns that phases took beyond their first."""
    multiply_adds: int = 0
    """Those of matrix instructions."""

    def add(self, other: Counts) -> None:
        for name, count in vars(other).items():
            vars(self)[name] += count


class Site(NamedTuple):
    """An instruction that ran."""

    address: int
    """In the linked object, as a listing shows it."""
    instruction: Instruction
    unit: str
    location: Location | None
    expansion: tuple[Note, ...]
    counts: Counts


def total_of(sites: Iterable[Site]) -> Counts:
    total = Counts()
    for site in sites:
        total.add(site.counts)
    return total


def totals_by(sites: Iterable[Site], key: Callable[[Site], Key]) -> dict[Key, Counts]:
    """The most instructions first."""
    totals: dict[Key, Counts] = {}
    for site in sites:
        totals.setdefault(key(site), Counts()).add(site.counts)
    return dict(sorted(totals.items(), key=lambda item: -item[1].instructions))
