"""Pages as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from isadef.manual.pages import Block, Cell, Code, Diagram, Page, Table, Text

_INDENT = "  "
_STYLES = {"title": "1", "faint": "2", "unused": "2", "opcode": "35", "output": "32", "input": "36",
           "modifier": "33"}  # fmt: skip
_BOX, _ASCII_BOX = "┌┬┐└┴┘─│·", "++++++-|."
_NARROWEST_COLUMN = 24


class Terminal(NamedTuple):
    width: int
    has_colour: bool
    encoding: str

    def page(self, page: Page) -> str:
        lines = [f"{self._styled(page.title, 'title')}  {self._styled(f'({page.kind})', 'faint')}"]
        for heading, blocks in page.sections:
            lines += ["", self._styled(heading, "title")] if heading else [""]
            for at, block in enumerate(blocks):
                if at:
                    lines.append("")
                lines += [_INDENT + line for line in self._block(block)]
        return "\n".join(line.rstrip() for line in lines)

    def _block(self, block: Block) -> Iterator[str]:
        room = self.width - len(_INDENT)
        match block:
            case Text(text):
                yield from _wrapped(_printable(text), room)
            case Code(text):
                yield from map(_printable, text.expandtabs(4).split("\n"))
            case Table(heads, rows):
                yield from self._table(heads, rows, room)
            case Diagram(words):
                for word in words:
                    for cells in _lines_of(word, room):
                        yield from self._boxes(cells)

    def _table(
        self, heads: Sequence[str], rows: Sequence[Sequence[str]], room: int
    ) -> Iterator[str]:
        every = [list(map(_printable, row)) for row in ([heads, *rows] if heads else rows)]
        widths = [max(map(len, column)) for column in zip(*every, strict=True)]
        while (excess := sum(widths) + 2 * len(widths) - 2 - room) > 0:
            if (widest := max(widths)) <= _NARROWEST_COLUMN:
                break
            widths[widths.index(widest)] = max(widest - min(excess, 4), _NARROWEST_COLUMN)
        for at, row in enumerate(every):
            for line in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
                cells = [text.ljust(width) for text, width in zip(line, widths, strict=True)]
                if not heads:
                    cells[0] = self._styled(cells[0], "faint")
                text = "  ".join(cells).rstrip()
                yield self._styled(text, "faint") if heads and not at else text

    def _boxes(self, cells: Sequence[Cell]) -> Iterator[str]:
        can_draw = _BOX.encode(self.encoding, "replace").decode(self.encoding) == _BOX
        box = _BOX if can_draw else _ASCII_BOX
        across, down, unknown = list(box[6:])

        def edge(left: str, middle: str, right: str) -> str:
            return left + middle.join(across * _width(cell) for cell in cells) + right

        def inside(text_of: Callable[[Cell], str]) -> str:
            texts = (self._styled(text_of(x).center(_width(x)), x.role) for x in cells)
            return down + down.join(texts) + down

        yield self._styled(" " + " ".join(map(_bit_numbers, cells)), "faint")
        yield edge(*box[:3])
        yield inside(lambda cell: cell.label)
        yield inside(lambda cell: cell.bits.replace(".", unknown))
        if any(cell.meaning for cell in cells):
            yield inside(lambda cell: cell.meaning)
        yield edge(*box[3:6])

    def _styled(self, text: str, style: str) -> str:
        text = _printable(text)
        return (
            f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.has_colour and style in _STYLES else text
        )


def _printable(text: str) -> str:
    """A description's text never reaches the terminal as a control sequence."""
    return text if text.isprintable() else "".join(x if x.isprintable() else " " for x in text)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)


def _width(cell: Cell) -> int:
    numbers = str(cell.high) if cell.low == cell.high else f"{cell.high} {cell.low}"
    return max(len(numbers), len(cell.label), len(cell.bits), len(cell.meaning))


def _bit_numbers(cell: Cell) -> str:
    high, width = str(cell.high), _width(cell)
    return (
        high.center(width)
        if cell.low == cell.high
        else high + str(cell.low).rjust(width - len(high))
    )


def _lines_of(cells: Sequence[Cell], room: int) -> Iterator[list[Cell]]:
    line: list[Cell] = []
    for cell in cells:
        if line and sum(_width(each) + 1 for each in (*line, cell)) >= room:
            yield line
            line = []
        line.append(cell)
    yield line
