"""The typed tree of a condition: the one language of constraints, sizes, events and rewrites.

A condition is a Python expression on unbounded integers and on operands. `predicate_checker.py`
builds the tree, and `codegen/predicates.py` turns it into Python.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from attrs import frozen

Type: TypeAlias = Literal["number", "operand", "operands", "class", "string"]
ReferenceKind: TypeAlias = Literal["operand", "group", "feature", "class", "trait"]
Subject: TypeAlias = Literal["last", "first"]
"""Which instruction of a hazard is meant. Where there is only one, it is the last."""
Signatures: TypeAlias = dict[str, tuple[Type, ...]]
"""The types of each function's parameters. Every function returns a number."""

COMMON_FUNCTIONS: Signatures = {
    "is_register": ("operand",),
    "is_constant": ("operand",),
    "index": ("operand",),
    "size": ("operand",),
    "same": ("operand", "operand"),
    "overlap": ("operand", "operand"),
    "registers": ("class", "operands"),
    "meet": ("operands", "operands"),
    "is_empty": ("operands",),
    "popcount": ("number",),
    "clz": ("number",),
    "ctz": ("number",),
    "sign_extend": ("number", "number"),
    "fits": ("number", "number"),
    "min": ("number", "number"),
    "max": ("number", "number"),
}
ENCODED_FUNCTIONS: Signatures = {
    "is_literal": ("operand",),
    "has": ("operand", "string"),
    "literals": ("operands",),
    "literal_values": ("operands",),
}
"""For operands that an operand class has read. A rewrite's are still text."""
REWRITE_FUNCTIONS: Signatures = {"code": ("operand",), "known": ("operand",)}


@frozen
class Constant:
    value: int | str


@frozen
class Reference:
    kind: ReferenceKind
    name: str
    subject: Subject = "last"


@frozen
class OpcodeTest:
    """Whether an instruction's opcode matches one of some glob patterns."""

    patterns: tuple[str, ...]
    subject: Subject


@frozen
class SubfieldRead:
    """The labelled part of an operand, such as one counter of a wait."""

    operand: Reference
    label: str


@frozen
class FunctionCall:
    """A built-in function, a specifier such as `%lo`, or one that the checker supplies.

    Those are `number` (an operand's value), `is_in`, `list`, `concatenate` and `same_opcode`.
    """

    function: str
    args: tuple[Node, ...]


@frozen
class Operator:
    """A Python operator on numbers. `and` and `or` take two or more; `if` takes the test first."""

    symbol: str
    args: tuple[Node, ...]


Node: TypeAlias = Constant | Reference | OpcodeTest | SubfieldRead | FunctionCall | Operator

_TYPE_OF_NAME: dict[ReferenceKind, Type] = {
    "operand": "operand",
    "group": "operands",
    "class": "class",
}


def type_of(node: Node) -> Type:
    match node:
        case Constant(str()):
            return "string"
        case Reference(kind):
            return _TYPE_OF_NAME.get(kind, "number")
        case FunctionCall("list" | "concatenate"):
            return "operands"
    return "number"


def walk(node: Node) -> Iterator[Node]:
    """The node and all that are under it, in preorder."""
    yield node
    if isinstance(node, SubfieldRead):
        yield node.operand
    elif isinstance(node, FunctionCall | Operator):
        for argument in node.args:
            yield from walk(argument)


def names_in(node: Node, *kinds: ReferenceKind) -> tuple[str, ...]:
    """The names of these kinds, each once, in the order of their first use."""
    found = (each.name for each in walk(node) if isinstance(each, Reference) and each.kind in kinds)
    return tuple(dict.fromkeys(found))


def calls_in(node: Node) -> tuple[str, ...]:
    """The functions that a condition calls, each once."""
    return tuple(
        dict.fromkeys(each.function for each in walk(node) if isinstance(each, FunctionCall))
    )


def without_operands(node: Node, assumed: bool = True) -> Node:
    """A condition on the opcode alone, which is true wherever `node` may be, for some operands.

    Each test that reads an operand is replaced by `assumed`, which flips under a `not`.
    """
    match node:
        case Operator("and" | "or" as symbol, args):
            identity, absorbing = Constant(symbol == "and"), Constant(symbol == "or")
            parts = [without_operands(each, assumed) for each in args]
            if absorbing in parts:
                return absorbing
            parts = [each for each in parts if each != identity] or [identity]
            return Operator(symbol, tuple(parts)) if len(parts) > 1 else parts[0]
        case Operator("not", [argument]):
            inner = without_operands(argument, not assumed)
            if isinstance(inner, Constant):
                return Constant(not inner.value)
            return Operator("not", (inner,))
    return Constant(assumed) if names_in(node, "operand", "group") else node
