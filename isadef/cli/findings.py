"""Printing findings: for people, as JSON, or counted by rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from isadef.support.diagnostics import Diagnostic, Location, counted, listed

SHOWN_WARNINGS = 5
_SEVERITIES = ("error", "warning", "note")


def abridged(found: Sequence[Diagnostic], command: str = "isadef verify") -> Iterator[str]:
    """The first few warnings of each rule, and a count of the rest, so that errors stand out."""
    seen: Counter[str] = Counter()
    for each in found:
        seen[each.rule] += each.severity == "warning"
        if each.severity != "warning" or seen[each.rule] <= SHOWN_WARNINGS:
            yield str(each)
    for rule, count in seen.items():
        if count > SHOWN_WARNINGS:
            more = counted(count - SHOWN_WARNINGS, "more warning")
            yield f"note: {more} of {rule}; `{command} --json` lists them all"


def totals(found: Sequence[Diagnostic]) -> str:
    counts = Counter(each.severity for each in found)
    return listed(counted(count, severity) for severity, count in counts.items())


def by_rule(found: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    """Errors first, and then the most frequent."""
    counts = Counter((each.severity, each.rule) for each in found).most_common()
    counts.sort(key=lambda item: _SEVERITIES.index(item[0][0]))
    return [{"severity": x, "rule": rule, "count": count} for (x, rule), count in counts]


def as_json(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "severity": diagnostic.severity,
        "rule": diagnostic.rule,
        "message": diagnostic.message,
        **_place(diagnostic.location),
        "address": diagnostic.address,
        "subject": _subject(diagnostic),
        "notes": [{"message": x.message, **_place(x.location)} for x in diagnostic.notes],
        "help": diagnostic.help,
    }


def _place(location: Location | None) -> dict[str, object]:
    file, line, column, *_ = location or Location("")
    return {"file": file or None, "line": line or None, "column": column or None}


def _subject(diagnostic: Diagnostic) -> str:
    """The statement that a finding is about; in a binary, the function and the instruction."""
    where = diagnostic.location
    binary = diagnostic.notes[0].location if diagnostic.notes else None
    # With DWARF, the first note has the binary's name and no line.
    if where and where.line and not (binary and not binary.line):
        return " ".join(where.text[max(where.column - 1, 0) :][: where.length].split())
    return (
        diagnostic.notes[0].message if diagnostic.address is not None and diagnostic.notes else ""
    )
