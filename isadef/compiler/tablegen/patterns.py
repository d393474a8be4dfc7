"""POSIX extended regular expressions, as !match and !instances take them.

A pattern maps the positions where it may start to those where it may end. Unlike `re`, that
never backtracks, so `(a+)+$` cannot take exponential time.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import lru_cache

Step = Callable[[str, set[int]], set[int]]

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\]|\{[0-9]{1,3}(?:,[0-9]{0,3})?\}|.", re.S)
_MEMBER = re.compile(r"\[:(\w+):\]|[^-]|-(?=-)", re.S)
_REPEATS = {"*": "{0,}", "+": "{1,}", "?": "{0,1}"}


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Callable[[str], bool]:
    """A function that tells whether a text holds a match. Raises `re.error`."""
    tokens = [_REPEATS.get(token, token) for token in _TOKEN.findall(pattern)][::-1]
    step = _alternatives(tokens)
    if tokens:
        raise re.error("a ')' has no '('")
    return lambda text: bool(step(text, set(range(len(text) + 1))))


def _alternatives(tokens: list[str]) -> Step:
    branches = [_sequence(tokens)]
    while tokens and tokens[-1] == "|":
        tokens.pop()
        branches.append(_sequence(tokens))
    return lambda text, starts: {end for branch in branches for end in branch(text, starts)}


def _sequence(tokens: list[str]) -> Step:
    steps = []
    while tokens and tokens[-1] not in ("|", ")"):
        step = _atom(tokens)
        steps.append(_repeated(step, tokens.pop()) if tokens and _is_repeat(tokens[-1]) else step)
    if not steps:
        raise re.error("an alternative is empty")

    def run(text: str, positions: set[int]) -> set[int]:
        for step in steps:
            positions = positions and step(text, positions)
        return positions

    return run


def _is_repeat(token: str) -> bool:
    return token[0] == "{" and len(token) > 1


def _repeated(step: Step, counts: str) -> Step:
    first, comma, last = counts[1:-1].partition(",")
    least = int(first)
    most: int | None = least
    if comma:
        most = int(last) if last else None
    if most is not None and most < least:
        raise re.error(f"the counts {counts} are out of order")

    def run(text: str, positions: set[int]) -> set[int]:
        for _ in range(least):
            positions = positions and step(text, positions)
        reached = set(positions)
        for _ in range(len(text) if most is None else most - least):
            if not (positions := step(text, positions) - reached):
                break
            reached |= positions
        return reached

    return run


def _atom(tokens: list[str]) -> Step:
    token = tokens.pop()
    if token == "(":
        inner = (lambda text, starts: starts) if tokens[-1:] == [")"] else _alternatives(tokens)
        if not tokens:
            raise re.error("a '(' has no ')'")
        tokens.pop()
        return inner
    if token in ("^", "$"):
        return lambda text, starts: starts & {0 if token == "^" else len(text)}
    accepts = re.compile(_one_character(token), re.S).match
    return lambda text, starts: {start + 1 for start in starts if accepts(text, start)}


def _one_character(token: str) -> str:
    if _is_repeat(token):
        raise re.error("nothing to repeat")
    if token in ("[", "\\"):
        raise re.error(f"it ends within a '{token}'")
    if token[0] == "[":
        negation = "^" if token[1] == "^" else ""
        return f"[{negation}{_MEMBER.sub(_member, token[1 + len(negation) : -1])}]"
    if token[0] == "\\" and token[1] in "123456789":
        raise re.error("back references are not supported")
    return token if token == "." else re.escape(token[-1])


def _member(found: re.Match[str]) -> str:
    if found[1] and found[1] not in _CLASSES:
        raise re.error(f"unknown character class '{found[1]}'")
    return _CLASSES[found[1]] if found[1] else re.escape(found[0])
