"""A profile as text: its totals, its hottest lines, and the accesses that waste the most."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

from isadef.profile.counts import Counts, Site, total_of
from isadef.support.diagnostics import Location, counted, printable

if TYPE_CHECKING:
    from isadef.profile.result import Profile

HEADINGS = ("instructions", "share", "lanes on", "bytes", "cache lines", "conflicts")
_HOTTEST, _WORST, _MNEMONICS = 10, 5, 6
_TEXT_WIDTH = 60


def report(profile: Profile) -> str:
    facts = summary(profile)
    width = max(map(len, facts))
    lines = [profile.title, "", *(f"{name:{width}}  {text}" for name, text in facts.items())]
    hottest = sorted(_places(profile), key=lambda row: -row[1].instructions)[:_HOTTEST]
    lines += _table("hottest lines" if profile.by_line else "hottest code", hottest, profile)
    worst = sorted(filter(_waste, profile.sites), key=_waste, reverse=True)[:_WORST]
    accesses = [(f"{_place(site)}  {site.instruction}", site.counts) for site in worst]
    lines += _table("accesses that waste the most", accesses, profile)
    return "\n".join(map(printable, lines))


def summary(profile: Profile) -> dict[str, str]:
    """The totals in words, by their labels. What did not happen is left out."""
    total = profile.total
    facts = {
        "occupancy": profile.occupancy,
        "instructions": f"{total.instructions:,}",
        "by unit": _listed(profile.by_unit),
        "most often": _listed(dict(islice(profile.by_mnemonic.items(), _MNEMONICS))),
        "lanes on": _percent(total.active_lanes, total.lanes),
    }
    for space, keys in groupby(sorted(total.bytes), lambda key: key[0]):
        facts[f"{space} bytes"] = _listed({op: total.bytes[space, op] for _, op in keys})
    if total.cache_lines:
        fewest = f"contiguous, aligned accesses would touch {total.fewest_cache_lines:,}"
        facts["cache lines"] = f"{total.cache_lines:,} touched; {fewest}"
    if total.bank_phases:
        facts["bank conflicts"] = f"{total.bank_conflicts:,} in {total.bank_phases:,} phases"
    if total.multiply_adds:
        facts["matrix work"] = f"{total.multiply_adds:,} multiply-adds"
    return {name: text for name, text in facts.items() if text}


def cells(counts: Counts, profile: Profile) -> list[str]:
    """A row under HEADINGS."""
    lines = f"{counts.cache_lines:,}" if counts.cache_lines else ""
    if counts.cache_lines > counts.fewest_cache_lines:
        lines += f" ({counts.cache_lines / counts.fewest_cache_lines:.1f}x)"
    return [
        f"{counts.instructions:,}",
        _percent(counts.instructions, profile.instructions),
        _percent(counts.active_lanes, counts.lanes),
        f"{counts.bytes.total():,}" if counts.bytes else "",
        lines,
        f"{counts.bank_conflicts:,}" if counts.bank_phases else "",
    ]


def _places(profile: Profile) -> Iterator[tuple[str, Counts]]:
    """Each line; and where there is none, each run of instructions that ran equally often."""
    locations, places = {}, defaultdict(set)
    for site in profile.sites:
        if site.location:
            locations[site.location[:2]] = site.location
            places[site.location[:2]].add(_place(site))
    for line, counts in profile.by_line.items():
        name = places[line].pop() if len(places[line]) == 1 else short_name(locations[line])
        yield f"{name}  {' '.join(locations[line].text.split())[:_TEXT_WIDTH]}", counts
    runs = groupby(profile.sites, lambda site: 0 if site.location else site.counts.instructions)
    for sites in (list(run) for times, run in runs if times):
        span = "-".join(dict.fromkeys(hex(each.address) for each in (sites[0], sites[-1])))
        yield f"{span}  {counted(len(sites), 'instruction')}", total_of(sites)


def short_name(location: Location) -> str:
    return f"{os.path.basename(location.file)}:{location.line}"


def _place(site: Site) -> str:
    """A line of a header or a library comes with the line that uses it."""
    if not (own := site.location):
        return f"{site.address:#x}"
    users = [x.location for x in site.expansion if x.location and x.location.file != own.file]
    return f"{short_name(own)} in {short_name(users[0])}" if users else short_name(own)


def _waste(site: Site) -> int:
    counts = site.counts
    return counts.cache_lines - counts.fewest_cache_lines + counts.bank_conflicts


def _table(title: str, rows: Sequence[tuple[str, Counts]], profile: Profile) -> Iterator[str]:
    if not rows:
        return
    columns = zip(HEADINGS, *(cells(counts, profile) for _, counts in rows), strict=True)
    padded = [
        [x.rjust(max(map(len, column))) for x in column] for column in columns if any(column[1:])
    ]
    yield ""
    for row in zip(*padded, [title, *(label for label, _ in rows)], strict=True):
        yield "  ".join(row).rstrip()


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""
