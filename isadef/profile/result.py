"""What `Program.profile` returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from isadef.profile.counts import Counts, Site, total_of, totals_by


class Profile:
    """Exact counts of one launch. `str` gives the report. In each dict the largest comes first."""

    def __init__(
        self,
        title: str,
        occupancy: str,
        sites: Iterable[Site],
        source_lines: Callable[[str], Sequence[str]],
    ) -> None:
        self.title = title
        self.occupancy = occupancy
        """In words, with what limits it."""
        self.sites = tuple(sites)
        """Each instruction that ran, in the order of addresses."""
        self._source_lines = source_lines

    @cached_property
    def total(self) -> Counts:
        return total_of(self.sites)

    @property
    def instructions(self) -> int:
        """Each counts once for a wave."""
        return self.total.instructions

    @cached_property
    def by_mnemonic(self) -> dict[str, int]:
        return self._instructions_by(lambda site: site.instruction.mnemonic)

    @cached_property
    def by_unit(self) -> dict[str, int]:
        return self._instructions_by(lambda site: site.unit)

    @cached_property
    def by_line(self) -> dict[tuple[str, int], Counts]:
        """By file and line. What is inlined, or in a macro, counts where it is written."""
        totals = totals_by(self.sites, lambda site: site.location[:2] if site.location else None)
        return {line: counts for line, counts in totals.items() if line}

    def html(self) -> str:
        """A page that needs no other file, with the source and the assembly annotated."""
        from isadef.profile.page import page

        return page(self, self._source_lines)

    def __str__(self) -> str:
        from isadef.profile.report import report

        return report(self)

    def __repr__(self) -> str:
        return f"<Profile of {self.title}>"

    def _instructions_by(self, key: Callable[[Site], str]) -> dict[str, int]:
        return {name: counts.instructions for name, counts in totals_by(self.sites, key).items()}
