"""Reads the large generated tables, which are text: a line for each row, tabs between its cells.

Python takes half a second to compile them as literals, and a run needs few of their rows.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import repeat
from typing import Any

from isadef.runtime.declarations import Choice, Declaration, Operation, Ref


def cells(line: str) -> list[str]:
    found = line.split("\t")
    return [x.encode().decode("unicode_escape") for x in found] if "\\" in line else found


def rows(text: str) -> list[list[str]]:
    lines = filter(None, text.split("\n"))
    return list(map(cells, lines)) if "\\" in text else [line.split("\t") for line in lines]


class Keyed(Mapping[str, list[str]]):
    """The rest of each row, by its first cell."""

    def __init__(self, text: str) -> None:
        lines = {x[0]: x[2] for x in map(str.partition, text.split("\n"), repeat("\t")) if x[0]}
        self._lines = {cells(x)[0]: y for x, y in lines.items()} if "\\" in text else lines

    def __getitem__(self, key: str) -> list[str]:
        return cells(self._lines[key])

    def __contains__(self, key: object) -> bool:
        return key in self._lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)


@cache
def nested(cell: str) -> Any:
    """A cell that holds JSON, with its lists as tuples."""
    return _frozen(json.loads(cell))


def _frozen(value: Any) -> Any:
    match value:
        case str() | int():
            return value
        case list():
            return tuple(map(_frozen, value))
        case {"=": name}:
            return Ref(name)
        case {"?": cases}:
            return Choice(_frozen(cases))
        case {"!": operator, "of": args}:
            return Operation(operator, _frozen(args))
        case dict():
            return {key: _frozen(each) for key, each in value.items()}
    return value


class _Parameters(Mapping[str, object]):
    def __init__(self, cell: str) -> None:
        self._cell = cell

    @cached_property
    def _read(self) -> dict[str, object]:
        return dict(nested(self._cell))

    def __getitem__(self, key: str) -> object:
        return self._read[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


def declarations(text: str) -> dict[str, Declaration]:
    return {x[0]: Declaration(x[1], x[2], _Parameters(x[4])) for x in rows(text)}
