"""Edits of source files that leave all else in them as it was."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from isadef.support.diagnostics import Location

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")


class Splice(NamedTuple):
    """Lines before and after the statement at a place in a file, and its new text."""

    location: Location
    before: tuple[str, ...] = ()
    statement: str = ""
    after: tuple[str, ...] = ()


def lines_of(text: str) -> list[str]:
    return [line for line, _ in _LINE.findall(text.removeprefix("\ufeff"))]


def spliced(text: str, splices: Mapping[int, Splice]) -> str:
    """`splices` are by line."""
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
