"""What the manual says, apart from how it is shown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias


class Text(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    """With no heads, it is a list of labelled facts."""

    heads: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Cell(NamedTuple):
    """Neighbouring bits in a diagram. A bit that is not known is a dot."""

    high: int
    low: int
    label: str
    role: str
    bits: str
    meaning: str = ""


class Diagram(NamedTuple):
    rows: tuple[tuple[Cell, ...], ...]


Block: TypeAlias = Text | Code | Table | Diagram


class Section(NamedTuple):
    heading: str
    blocks: tuple[Block, ...]


class Page(NamedTuple):
    title: str
    kind: str
    sections: tuple[Section, ...]


def section(heading: str, *blocks: Block) -> Section:
    """Empty blocks are left out."""
    return Section(heading, tuple(block for block in blocks if block[-1]))


def page(title: str, kind: str, *sections: Section) -> Page:
    """Empty sections are left out."""
    return Page(title, kind, tuple(each for each in sections if each.blocks))


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Repeated rows and empty columns are left out."""
    distinct = list(dict.fromkeys(map(tuple, rows)))
    used = [at for at in range(len(heads)) if any(row[at] for row in distinct)]
    return Table(
        tuple(heads[at] for at in used), tuple(tuple(row[at] for at in used) for row in distinct)
    )


def facts(*pairs: tuple[str, str]) -> Table:
    """Those without a value are left out."""
    return Table((), tuple(pair for pair in pairs if pair[1]))


def merged(sections: Iterable[Section]) -> list[Section]:
    """One for each heading, in which no block is repeated."""
    blocks: dict[str, list[Block]] = {}
    for heading, own in sections:
        blocks.setdefault(heading, []).extend(own)
    return [Section(heading, tuple(dict.fromkeys(own))) for heading, own in blocks.items()]


def joined(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, words)))
