"""pyparsing elements that decide by the next token.

TableGen needs no backtracking. Looking ahead is several times quicker than trying alternatives
in turn, and the first element that fails is the one to report.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import pyparsing as pp

from isadef.tablegen.source import Fault
from isadef.tablegen.syntax import Name, Node
from isadef.tablegen.tokens import ATOM, IDENTIFIER, KEYWORDS, atom, unexpected

Parsed = tuple[int, Any]
_LEAD = re.compile(r"\s*+([A-Za-z0-9_]+|\[\{|\.\.\.|.|\Z)")
_ATOM = re.compile(rf"\s*+(?:{ATOM})")
_WHOLE_ITEM = re.compile(rf"\s*+(?>{ATOM})\s*+[,>\])}}]")
_IDENTIFIER = re.compile(rf"\s*+({IDENTIFIER})")


def lead(text: str, loc: int) -> re.Match[str]:
    """The next word or sign, as group 1. At the end of the text it is empty."""
    found = _LEAD.match(text, loc)
    assert found
    return found


def parse(element: pp.ParserElement, text: str, loc: int) -> Parsed:
    """The end of an element, and its one result."""
    if read := getattr(element, "read", None):
        parsed: Parsed = read(text, loc)
        return parsed
    loc, results = element._parse(text, loc)
    return loc, results[0]


class Element(pp.Token):
    def __init__(self, wanted: str = "") -> None:
        super().__init__()
        self.wanted = wanted
        self.mayIndexError = False

    def read(self, text: str, loc: int) -> Parsed:
        raise NotImplementedError

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> Parsed:
        loc, result = self.read(instring, loc)
        return loc, [] if type(self) is Mark else [result]


class Mark(Element):
    """A sign or a keyword, which leaves no result."""

    def __init__(self, text: str, wanted: str = "") -> None:
        super().__init__(wanted or f"'{text}'")
        self.text = text

    def read(self, text: str, loc: int) -> Parsed:
        found = lead(text, loc)
        if found[1] != self.text:
            raise unexpected(self.wanted, text, loc)
        return found.end(), None


class Identifier(Element):
    def read(self, text: str, loc: int) -> Parsed:
        found = _IDENTIFIER.match(text, loc)
        if not found or found[1] in KEYWORDS:
            raise unexpected(self.wanted, text, loc)
        return found.end(), Name(found.start(1), found[1])


class Constant(Element):
    """Reads nothing, and gives the value that stands for an absent part."""

    def __init__(self, value: object) -> None:
        super().__init__()
        self.value = value

    def read(self, text: str, loc: int) -> Parsed:
        return loc, self.value


class Choice(Element):
    """The alternative that the next token names. `cases` may be filled later, for recursion."""

    def __init__(
        self, cases: Mapping[str, pp.ParserElement], otherwise: pp.ParserElement | str
    ) -> None:
        super().__init__(otherwise if isinstance(otherwise, str) else "")
        self.cases = dict(cases)
        self.otherwise = None if isinstance(otherwise, str) else otherwise

    def read(self, text: str, loc: int) -> Parsed:
        found = lead(text, loc)
        chosen = self.cases.get(found[1], self.otherwise)
        if chosen is None:
            raise unexpected(self.wanted, text, loc)
        return parse(chosen, text, found.start(1))


class IfAhead(Element):
    """One of two alternatives, by a pattern that looks further than one token."""

    def __init__(self, pattern: str, then: pp.ParserElement, otherwise: pp.ParserElement) -> None:
        super().__init__()
        self.pattern, self.then, self.otherwise = re.compile(rf"\s*+{pattern}"), then, otherwise

    def read(self, text: str, loc: int) -> Parsed:
        chosen = self.then if self.pattern.match(text, loc) else self.otherwise
        return parse(chosen, text, loc)


class Block(Element):
    """Items between two marks, as a tuple."""

    def __init__(self, opener: str, item: pp.ParserElement, closer: str) -> None:
        super().__init__()
        self.opener, self.item, self.closer = opener, item, closer

    def open(self, text: str, loc: int) -> int:
        if not self.opener:
            return loc
        found = lead(text, loc)
        if found[1] != self.opener:
            raise unexpected(f"'{self.opener}'", text, loc)
        return found.end()

    def read(self, text: str, loc: int) -> Parsed:
        loc, items = self.open(text, loc), []
        while (found := lead(text, loc))[1] != self.closer:
            if not found[1]:
                raise unexpected(f"'{self.closer}'", text, loc)
            try:
                loc, item = parse(self.item, text, found.start(1))
            except RecursionError:
                raise Fault("this nests too deeply", found.start(1)) from None
            items.append(item)
        return found.end(), tuple(items)


class Items(Block):
    """Items with commas between them. Without a closer they end where the commas do."""

    def __init__(
        self,
        opener: str,
        item: pp.ParserElement,
        closer: str = "",
        *,
        empty: bool = False,
        trailing_comma: bool = False,
        atoms: bool = False,
    ) -> None:
        """`atoms` says that a bare name or literal is an item, which is then read at once."""
        super().__init__(opener, item, closer)
        self.empty, self.trailing_comma, self.atoms = empty, trailing_comma, atoms

    def read(self, text: str, loc: int) -> Parsed:
        loc, may_end = self.open(text, loc), self.empty
        items: list[Node] = []
        while True:
            if self.atoms and (found := _WHOLE_ITEM.match(text, loc)):
                item, end = atom(found), found.end()
                loc = end - 1
                mark = text[loc]
            elif may_end and (found := lead(text, loc))[1] == self.closer:
                return found.end(), tuple(items)
            else:
                loc, item = parse(self.item, text, loc)
                found = lead(text, loc)
                mark, end = found[1], found.end()
            items.append(item)
            if mark != ",":
                if self.closer and mark != self.closer:
                    raise unexpected(f"',' or '{self.closer}'", text, loc)
                return end if self.closer else loc, tuple(items)
            loc, may_end = end, self.trailing_comma


Suffix = tuple[pp.ParserElement, Callable[[int, Node, Any], Node]]


class Suffixed(Element):
    """An atom or a compound value, then any number of suffixes. Both tables are filled later."""

    def __init__(self, wanted: str) -> None:
        super().__init__(wanted)
        self.compounds: dict[str, pp.ParserElement] = {}
        self.suffixes: dict[str, Suffix] = {}

    def read(self, text: str, loc: int) -> Parsed:
        if found := _ATOM.match(text, loc):
            loc, node = found.end(), atom(found)
        elif compound := self.compounds.get((found := lead(text, loc))[1]):
            loc, node = parse(compound, text, found.start(1))
        else:
            raise unexpected(self.wanted, text, loc)
        while suffix := self.suffixes.get((found := lead(text, loc))[1]):
            loc, detail = parse(suffix[0], text, found.start(1))
            node = suffix[1](found.start(1), node, detail)
        return loc, node


def rule(build: Callable[..., object], *parts: pp.ParserElement | str) -> pp.ParserElement:
    """A sequence, whose result is `build(offset, *results of the parts)`."""
    sequence = pp.And([Mark(part) if isinstance(part, str) else part for part in parts])
    return sequence.set_parse_action(lambda _, at, results: [build(at, *results)])
