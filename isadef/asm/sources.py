"""The text being read: files and expansions, their lines, and the words of a statement."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import length_hint

from isadef.runtime.expressions import ParseError
from isadef.support.diagnostics import Location, Note

STRING = r'"(?:[^"\\\n]|\\.)*+"'
NAME = r"(?:[^\W\d]|[.$])[0-9A-Za-z_.$\w]*+"
"""The ranges add nothing to the class, but are several times quicker to test."""
CHARACTER = r"'\\?.'"
QUOTED = rf"{STRING}?|{CHARACTER}"
"""What a scan steps over. An unclosed string takes the rest of its line."""

_BATCH_CHARACTERS = 1 << 14
_LIST_TOKEN = re.compile(rf"{QUOTED}|[(),]")
_FIRST_WORD = re.compile(r"\s*(?:[\w.$]+:\s*)*+(\.\w+)")
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]+)|(.))", re.DOTALL)
_ESCAPED = {b"b": 8, b"t": 9, b"n": 10, b"f": 12, b"r": 13, b'"': 34, b"'": 39, b"\\": 92}
_is_name = re.compile(NAME).fullmatch
_is_string = re.compile(STRING).fullmatch


class Frame:
    """A file or an expansion, and how far it has been read."""

    def __init__(self, file: str, text: str = "", first: int = 1, *, span: int = 0) -> None:
        self.file = file
        self.first = first
        self.span = span
        """If its lines repeat those of the source: how many of those there are."""
        self.parent: SourceLine | None = None
        self.cause = ""
        self.depth = 0
        self.open_ifs = 0
        self._text = text
        self._batch: Iterator[str] = iter(())
        self._last_of_batch = -1
        self.rest: Iterator[str] = chain.from_iterable(self._batches())

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    @property
    def index(self) -> int:
        """The index of the line that was read last."""
        return self._last_of_batch - length_hint(self._batch)

    def line_number(self, index: int) -> int:
        return self.first + (index % self.span if self.span else index)

    def _batches(self) -> Iterator[Iterator[str]]:
        # Lines that are made just before they are read are still in the processor's cache.
        start, text = 0, self._text
        while start < len(text):
            end = text.find("\n", start + _BATCH_CHARACTERS)
            end = len(text) if end < 0 else end
            lines = text[start:end].split("\n")
            self._batch, start = iter(lines), end + 1
            self._last_of_batch += len(lines)
            yield self._batch

    def block(self, openers: Collection[str], closers: Collection[str]) -> list[str] | None:
        """Take the lines up to the matching closer; None if there is none."""
        lines: list[str] = []
        depth = 0
        for line in self.rest:
            if "." in line:
                word = directive_of(line)
                if word in closers and not depth:
                    return lines
                if word in openers:
                    depth += 1
                if word in closers:
                    depth -= 1
            lines.append(line)
        return None


class SourceLine:
    """A line of a frame: cheap to make, and turned into a Location only for a diagnostic."""

    __slots__ = ("frame", "index")

    def __init__(self, frame: Frame, index: int) -> None:
        self.frame = frame
        self.index = index

    def location(self, piece: str = "") -> Location:
        frame = self.frame
        text = frame.lines[self.index] if 0 <= self.index < len(frame.lines) else ""
        if not piece or piece not in text:
            piece = text.strip()
        line = frame.line_number(self.index)
        return Location(frame.file, line, text.find(piece) + 1, text, len(piece))

    def expansion(self) -> tuple[Note, ...]:
        """The macro calls and includes that led here, innermost first."""
        notes, frame = [], self.frame
        while frame.parent:
            if frame.cause:
                notes.append(Note(frame.cause, frame.parent.location()))
            frame = frame.parent.frame
        return tuple(notes)


class Comments:
    """An ISA's comments: its own markers, `//`, `/* */`, and `#` at the start of a line."""

    def __init__(self, markers: Sequence[str]) -> None:
        self.markers = ("//", *markers)
        marker = "|".join(map(re.escape, self.markers))
        self._code = re.compile(rf"(?:{QUOTED}|(?!{marker}).)*+", re.DOTALL)
        self._blocks = re.compile(
            rf"{QUOTED}|(?:{marker}|^[ \t]*#).*|(/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE
        )
        self.separates = ";" not in markers
        """Whether `;` is free to separate statements."""

    def strip(self, line: str) -> str:
        """The statement in a line, which has no block comment."""
        for marker in self.markers:
            if marker in line:
                if '"' in line or "'" in line:
                    return line[: self._code.match(line).end()]  # type: ignore[union-attr]
                line = line.partition(marker)[0]
        return line

    def blank_blocks(self, text: str) -> tuple[str, int]:
        """The text with spaces for block comments, and the line of one left open, or 0."""
        unclosed = 0

        def blank(match: re.Match[str]) -> str:
            nonlocal unclosed
            if not match[1]:
                return match[0]
            if len(match[1]) < 4 or not match[1].endswith("*/"):
                unclosed = text.count("\n", 0, match.start()) + 1
            is_within = (
                text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
                if "\n" in match[1]
                else ""
            )
            return ("\0" if is_within else "\n").join(" " * len(x) for x in match[1].split("\n"))

        if "*" in text and "/*" in text:  # one character is far quicker to seek
            text = self._blocks.sub(blank, text)
            # A statement that a comment breaks is one line. Later lines keep their numbers.
            text = re.sub("\0.*", lambda x: x[0].replace("\0", " ") + "\n" * x[0].count("\0"), text)
        return text, unclosed


def directive_of(line: str) -> str:
    """The directive on a line, in lower case, or nothing."""
    match = _FIRST_WORD.match(line)
    return match[1].lower() if match else ""


def split_statements(line: str) -> list[str]:
    return re.findall(rf"(?:{QUOTED}|[^;])++", line)


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside strings and parentheses."""
    if "(" not in text and '"' not in text and "'" not in text:
        return [item.strip() for item in text.split(",")] if text else []
    items, start, depth = [], 0, 0
    for token in _LIST_TOKEN.finditer(text):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
        if token[0] == "," and not depth:
            items.append(text[start : token.start()].strip())
            start = token.end()
    return [*items, text[start:].strip()]


def arguments(text: str, usage: str) -> list[str]:
    """Split a directive's arguments to fit a `usage` like `COUNT[, SIZE]`. Absent ones are ''."""
    items, most = split_list(text), usage.count(",") + 1
    required = usage.partition("[")[0].count(",") + 1
    if not required <= len(items) <= most or not all(items[:required]):
        raise ParseError(f"expected {usage}")
    return items + [""] * (most - len(items))


def symbol_name(text: str) -> str:
    if _is_name(text):
        return text
    if len(text) > 2 and _is_string(text) and "\0" not in (name := string(text)):
        return name
    raise ParseError(f"expected a name, not '{text}'" if text else "expected a name")


def string(text: str) -> str:
    return string_bytes(text).decode(errors="replace")


def string_bytes(text: str) -> bytes:
    if not _is_string(text):
        raise ParseError(f"expected a string in double quotes, not '{text}'")
    return _ESCAPE.sub(_unescape, text[1:-1].encode(errors="replace"))


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, letter = match.groups()
    code = _ESCAPED.get(letter)
    if octal:
        code = int(octal, 8)
    elif hexadecimal:
        code = int(hexadecimal[-2:], 16)
    if code is None or code > 255:
        raise ParseError(f"unknown escape '{match[0].decode(errors='replace')}'")
    return bytes([code])
