"""Finding a kernel or a variable by its symbol, or by the C++ name that the symbol stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
_ANONYMOUS = "(anonymous namespace)::"


def demangled(symbol: str) -> str:
    """A C++ symbol's name in source. Any other symbol is returned as it is."""
    if symbol.startswith("_Z"):
        from cpp_demangle import demangle

        with suppress(ValueError):
            return str(demangle(symbol))
    return symbol


def symbols_named(name: str, symbols: Iterable[str]) -> list[str]:
    """The symbols that a name may mean. Only those of the most exact spelling are returned.

    `void ns::f<int>(int*)` is also `ns::f<int>(int*)`, `ns::f<int>`, `ns::f`, `f<int>` and `f`.
    """
    wanted = _without_spaces(name)
    spellings = {symbol: _spellings(symbol) for symbol in symbols}
    ranks = {x: own.index(wanted) for x, own in spellings.items() if wanted in own}
    return [symbol for symbol, rank in ranks.items() if rank == min(ranks.values())]


class BySymbol(Mapping[str, T]):
    """A mapping by symbol, which also takes a C++ name that fits exactly one of them."""

    def __init__(self, items: Mapping[str, T]) -> None:
        self._items = items

    def __getitem__(self, name: str) -> T:
        if name not in self._items and isinstance(name, str):
            found = symbols_named(name, self._items)
            name = found[0] if len(found) == 1 else name
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


def _spellings(symbol: str) -> list[str]:
    whole = demangled(symbol).replace(_ANONYMOUS, "")
    signature = whole.removeprefix("void ")
    instance = _without_last_group(signature, "(", ")")
    template = _without_last_group(instance, "<", ">")
    scope = len(template.rpartition("::")[0]) + 2 if "::" in template else 0
    spellings = [whole, signature, instance, template]
    return [*map(_without_spaces, [*spellings, *(each[scope:] for each in spellings[1:])])]


def _without_last_group(text: str, opening: str, closing: str) -> str:
    depth = 0
    for at in reversed(range(len(text)) if text.endswith(closing) else ()):
        if text[at] == closing:
            depth += 1
        elif text[at] == opening:
            depth -= 1
        if not depth:
            return text[:at]
    return text


def _without_spaces(text: str) -> str:
    return re.sub(r"\s+", "", text.replace(_ANONYMOUS, ""))
