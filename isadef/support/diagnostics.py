"""Errors and findings: where, why, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


def printable(text: str) -> str:
    """Text from a file, with whatever could break a line or drive a terminal escaped."""
    if text.isprintable():
        return text
    return "".join(x if x.isprintable() else x.encode("unicode_escape").decode() for x in text)


class Location(NamedTuple):
    """A place in a text file. Lines and columns count from 1; 0 is unknown."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""
    length: int = 1

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])

    def excerpt(self) -> list[str]:
        """The source line, and a caret under the column."""
        if not self.text.strip():
            return []
        gutter = " " * len(str(self.line))
        lines = [f" {self.line} | {printable(self.text.expandtabs(4).rstrip())}"]
        if self.column:
            indent = len(printable(self.text[: self.column - 1].expandtabs(4)))
            lines.append(f" {gutter} | {' ' * indent}{'^' * max(self.length, 1)}")
        return lines


class Note(NamedTuple):
    """A reason, or a second place that has a part in a finding."""

    message: str
    location: Location | None = None


class Diagnostic(NamedTuple):
    """One finding. `rule` is a stable name such as `operand.alignment`."""

    severity: Severity
    rule: str
    message: str
    location: Location | None = None
    address: int | None = None
    notes: tuple[Note, ...] = ()
    help: str = ""

    @property
    def line(self) -> int | None:
        return self.location.line or None if self.location else None

    def __str__(self) -> str:
        places = [str(self.location)] if self.location else []
        if self.address is not None and not self.line:
            places.append(f"{self.address:#x}")
        label = f"{self.severity}[{self.rule}]" if self.rule else self.severity
        lines = [": ".join([*places, label, self.message])]
        if self.location:
            lines += self.location.excerpt()
        for note in self.notes:
            if note.location:
                lines += [f"{note.location}: note: {note.message}", *note.location.excerpt()]
            else:
                lines.append(f"  note: {note.message}")
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(map(printable, lines))


class Error(Exception):
    """The base of all that bad input can raise. `diagnostics` holds each mistake found."""

    def __init__(self, *found: Diagnostic | str) -> None:
        super().__init__(*found)
        self.diagnostics = tuple(
            Diagnostic("error", "", each) if isinstance(each, str) else each for each in found
        )

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)).removeprefix("error: ")


class DescriptionError(Error):
    """A `.td` file is wrong."""


class TargetError(Error):
    """No such processor, feature or register."""


class AssemblyError(Error):
    """Assembly text is wrong."""


class DecodeError(Error):
    """Bytes are no instruction."""


class FileError(Error):
    """A file cannot be read or written, or does not hold what it should."""


class ExecutionError(Error):
    """A program cannot be started, or went wrong as it ran."""

    registers: Mapping[str, Any] | None = None
    """After a kernel's fault, those of the wave, as they were before the faulting instruction."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """`; did you mean 'x'?`, to end a message with, or nothing if no name is near."""
    import difflib

    names = list(known)
    nearest = [x for x in names if x.lower() == name.lower() and x != name]
    nearest = nearest or difflib.get_close_matches(name, names, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def counted(count: int, noun: str) -> str:
    """`1 byte`, `2 bytes`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
