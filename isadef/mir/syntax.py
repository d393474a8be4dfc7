"""Splits the line of an instruction into its pieces."""

from __future__ import annotations

import re
from typing import NamedTuple

from isadef.mir.ir import DEF, FLAG_WORDS, IMPLICIT

_QUOTED = r'"[^"]*"|`[^`]*`|/\*.*?(?:\*/|$)'
_MARKS = re.compile(rf"{_QUOTED}|::|[,;=(){{}}<>]")
_NEEDS_SCAN = re.compile(r'["`/;({}<]|::')
_HEAD = re.compile(r"((?:[a-z][a-z-]*\s+)*)([A-Z]\w*)(?:\s+|$)")
_REGISTER = re.compile(
    r"((?:[a-z][a-z-]*\s+)*)([$%][\w-]+|_)(?:\.(\w+))?(?:\s*:\s*(\w+))?"
    r"\s*(\(tied-def \d+\))?\s*(?:\(([^()]*)\))?"
)
_NOT_REGISTERS = (
    "%bb.", "%subreg.", "%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%ir.", "%ir-block.",
)  # fmt: skip
_FLAGS = FLAG_WORDS | {"implicit": IMPLICIT, "implicit-def": IMPLICIT | DEF, "def": DEF}
NUMBER = re.compile(r"-?\d{1,30}")


class MirSyntaxError(Exception):
    """A syntax error in MIR. `piece` is the text to point at."""

    def __init__(self, message: str, piece: str = "") -> None:
        self.message = message
        self.piece = piece


class Line(NamedTuple):
    outputs: list[str]
    flags: tuple[str, ...]
    opcode: str
    inputs: list[str]
    memory: str
    opens_bundle: bool


class WrittenRegister(NamedTuple):
    flags: int
    name: str
    """Its name, with the % or $."""
    sub: str
    of: str
    tie: str
    type: str


def without_comment(text: str) -> str:
    if ";" in text:
        for mark in _MARKS.finditer(text):
            if mark[0] == ";":
                return text[: mark.start()].strip()
    return text.strip()


def split_line(text: str) -> Line:
    """Parse one instruction's text, from which comments have been removed."""
    opens = text.endswith("{")
    text = text.removesuffix("{")
    if _NEEDS_SCAN.search(text):
        outputs, inputs, memory = _scan(text)
    else:
        left, _, right = text.rpartition("=")
        outputs, inputs, memory = left.split(",") if left else [], right.split(","), ""
    first = inputs[0].strip()
    if not (head := _HEAD.match(first)):
        raise MirSyntaxError("expected an opcode", first)
    inputs[0] = first[head.end() :]
    outputs, inputs = [x.strip() for x in outputs], [x.strip() for x in inputs]
    inputs = inputs if inputs[-1] else inputs[:-1]
    if not all(outputs) or not all(inputs):
        raise MirSyntaxError("expected an operand before the comma", ",")
    return Line(outputs, tuple(head[1].split()), head[2], inputs, memory, opens)


def _scan(text: str) -> tuple[list[str], list[str], str]:
    outputs: list[str] = []
    pieces, start, depth, end = [], 0, 0, len(text)
    for mark in _MARKS.finditer(text):
        if mark[0] in "({<":
            depth += 1
        elif mark[0] in ")}>":
            depth -= 1
        if depth < 0:
            raise MirSyntaxError(f"this '{mark[0]}' closes nothing", mark[0])
        if depth == 0 and mark[0] == "::":
            end = mark.start()
            break
        if depth == 0 and mark[0] in (",", "="):
            pieces.append(text[start : mark.start()])
            start = mark.end()
            if mark[0] == "=":
                outputs, pieces = outputs + pieces, []
    if depth:
        raise MirSyntaxError("a bracket is not closed", text[start:].strip())
    return outputs, [*pieces, text[start:end]], text[end + 2 :].strip()


def written_register(text: str) -> WrittenRegister | None:
    match = _REGISTER.fullmatch(text)
    if not match or text.startswith(_NOT_REGISTERS, match.start(2)):
        return None
    flags = 0
    for word in match[1].split():
        if word not in _FLAGS:
            raise MirSyntaxError(f"'{word}' is not a flag of a register", word)
        flags |= _FLAGS[word]
    name, sub, of, tie, type_name = (each or "" for each in match.groups()[1:])
    type_name = "".join(type_name.split()).replace("x", " x ")
    return WrittenRegister(flags, name, sub, of, tie, type_name)
