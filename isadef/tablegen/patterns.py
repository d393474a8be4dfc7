"""POSIX extended regular expressions, as !match and !instances take them."""

from __future__ import annotations

import re
import string
from functools import lru_cache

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
_SPECIAL = re.compile(r"\\(.)|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*+)\]|\$|\(\?|[*+?][*+?]", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|[^-]|-(?=-)", re.DOTALL)


@lru_cache(maxsize=256)
def compile_pattern(text: str) -> re.Pattern[str]:
    if not text:
        raise re.error("it is empty")
    return re.compile(_SPECIAL.sub(_translate, text), re.DOTALL)


def _translate(found: re.Match[str]) -> str:
    escaped, negation, members = found.groups()
    if escaped:
        return found[0] if escaped in "123456789" else re.escape(escaped)
    if members is not None:
        return f"[{negation}{_MEMBER.sub(_member, members)}]"
    if found[0] == "$":
        return r"\Z"
    raise re.error("nothing to repeat")


def _member(found: re.Match[str]) -> str:
    if found[1] and found[1] not in _CLASSES:
        raise re.error(f"unknown character class '{found[1]}'")
    return _CLASSES[found[1]] if found[1] else re.escape(found[0])
