"""The syntax tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Node:
    at: int


@dataclass(slots=True)
class Name(Node):
    text: str


@dataclass(slots=True)
class Literal(Node):
    """A number, a string, a code block or `?`."""

    value: Any


@dataclass(slots=True)
class TypeName(Node):
    name: str
    width: int = 0
    element: TypeName | None = None


@dataclass(slots=True)
class ListLiteral(Node):
    items: tuple[Node, ...]
    element: TypeName | None


@dataclass(slots=True)
class BitsLiteral(Node):
    items: tuple[Node, ...]


@dataclass(slots=True)
class Labelled(Node):
    """A part of a dag."""

    value: Node
    label: str | None


@dataclass(slots=True)
class DagLiteral(Node):
    operator: Labelled
    args: tuple[Labelled, ...]


@dataclass(slots=True)
class Keyword(Node):
    """A template argument that is given by name."""

    name: str
    value: Node


@dataclass(slots=True)
class Reference(Node):
    """A class or multiclass, and its template arguments."""

    name: str
    args: tuple[Node, ...]


@dataclass(slots=True)
class Bang(Node):
    name: str
    type: TypeName | None
    args: tuple[Node, ...]


@dataclass(slots=True)
class Clause(Node):
    condition: Node
    value: Node


@dataclass(slots=True)
class Span(Node):
    """`first...last`, or a single value."""

    first: Node
    last: Node | None


@dataclass(slots=True)
class Spans(Node):
    """`is_list` tells `[0,]` from `[0]`."""

    items: tuple[Span, ...]
    is_list: bool = False


@dataclass(slots=True)
class BitRange(Node):
    value: Node
    spans: Spans


@dataclass(slots=True)
class Slice(Node):
    value: Node
    spans: Spans


@dataclass(slots=True)
class Access(Node):
    value: Node
    field: str


@dataclass(slots=True)
class Paste(Node):
    left: Node
    right: Node | None


@dataclass(slots=True)
class Declaration(Node):
    """A field or a template argument. With `field` it is loose, and may stay unresolved."""

    is_loose: bool
    type: TypeName
    name: Name
    value: Node | None


@dataclass(slots=True)
class Assignment(Node):
    name: str
    bits: Spans | None
    value: Node


@dataclass(slots=True)
class Class(Node):
    name: Name
    parameters: tuple[Declaration, ...]
    parents: tuple[Reference, ...]
    body: tuple[Node, ...]


@dataclass(slots=True)
class Multiclass(Node):
    name: Name
    parameters: tuple[Declaration, ...]
    parents: tuple[Reference, ...]
    body: tuple[Node, ...] | None = None


@dataclass(slots=True)
class Def(Node):
    name: Node | None
    parents: tuple[Reference, ...]
    body: tuple[Node, ...]


@dataclass(slots=True)
class Defm(Node):
    name: Node | None
    parents: tuple[Reference, ...]


@dataclass(slots=True)
class Defset(Node):
    type: TypeName
    name: Name
    body: tuple[Node, ...]


@dataclass(slots=True)
class Deftype(Node):
    name: Name
    type: TypeName


@dataclass(slots=True)
class Defvar(Node):
    name: Name
    value: Node


@dataclass(slots=True)
class Let(Node):
    assignments: tuple[Assignment, ...]
    body: Node | tuple[Node, ...]


@dataclass(slots=True)
class Foreach(Node):
    name: Name
    values: Span | Spans
    body: Node | tuple[Node, ...]


@dataclass(slots=True)
class If(Node):
    condition: Node
    then: Node | tuple[Node, ...]
    otherwise: Node | tuple[Node, ...]


@dataclass(slots=True)
class Assert(Node):
    condition: Node
    message: Node


@dataclass(slots=True)
class Dump(Node):
    message: Node
