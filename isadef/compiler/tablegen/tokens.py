"""Names and literals."""

from __future__ import annotations

import re

from isadef.compiler.tablegen import limits
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.syntax import Literal, Name, Node
from isadef.compiler.tablegen.values import CodeValue, bits_of, wrapped

KEYWORDS = frozenset({
    "assert", "bit", "bits", "class", "code", "dag", "def", "defm", "defset", "deftype", "defvar",
    "dump", "else", "false", "field", "foreach", "if", "in", "int", "let", "list", "multiclass",
    "string", "then", "true",
})  # fmt: skip
IDENTIFIER = r"(?!0x[0-9a-fA-F]|0b[01])[0-9]*+[A-Za-z_][A-Za-z0-9_]*+"
ATOM = (
    rf"(?P<name>{IDENTIFIER})"
    r"|(?P<number>0x[0-9a-fA-F]++|0b[01]++|[-+]?[0-9]++)"
    r'|(?P<string>"(?:[^"\\\n]|\\.)*+"(?:\s*+"(?:[^"\\\n]|\\.)*+")*+)'
    r"|(?P<code>\[\{(?s:.*?)\}\])"
    r"|(?P<unset>\?)"
)
_PIECE = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_NEXT = re.compile(r"[!$#]?\w{1,40}|\[\{|\S")


def atom(found: re.Match[str]) -> Node:
    """The node for a match of ATOM."""
    kind = found.lastgroup or ""
    text, at = found[kind], found.start(kind)
    if kind == "name":
        if text not in KEYWORDS:
            return Name(at, text)
        if text in ("true", "false"):
            return Literal(at, int(text == "true"))
        raise unexpected("a value", found.string, at)
    if kind == "number":
        return _number(text, at)
    if kind == "string":
        return Literal(at, _string(text, at))
    return Literal(at, CodeValue(text[2:-2], at + 2) if kind == "code" else None)


def _number(text: str, at: int) -> Literal:
    digits = text.lstrip("+-0")
    if text.startswith("0b"):
        value, fits = int(text, 2), len(text) <= limits.BITS_WIDTH
        if fits and value < 1 << 64:
            return Literal(at, bits_of(value, len(text) - 2))
    elif len(digits) < 100:
        value = int(text, 16) if text.startswith("0x") else int(digits or "0")
        value = -value if text[0] == "-" else value
        if -(1 << 63) <= value < 1 << 64:
            return Literal(at, wrapped(value))
    raise TableGenError("this number does not fit in 64 bits", at)


def _string(text: str, at: int) -> str:
    if "\\" not in text and text.count('"') == 2:
        return text[1:-1]
    for escape in _ESCAPE.finditer(text):
        if escape[1] not in _ESCAPES:
            raise TableGenError(f"unknown escape '{escape[0]}' in a string", at + escape.start())
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], "".join(_PIECE.findall(text)))


def unexpected(wanted: str, text: str, at: int) -> TableGenError:
    found = _NEXT.search(text, at)
    if not found:
        return TableGenError(f"expected {wanted}, but the file ends", len(text.rstrip()))
    if found[0] == '"' and not re.compile(ATOM).match(text, found.start()):
        return TableGenError("this string has no closing quote on its line", found.start())
    shown = f"the keyword '{found[0]}'" if found[0] in KEYWORDS else repr(found[0])
    return TableGenError(f"expected {wanted}, found {shown}", found.start())
