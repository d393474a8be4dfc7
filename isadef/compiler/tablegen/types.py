"""TableGen's types. Equal types are one object."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isadef.compiler.tablegen.definitions import Definition


class Type:
    def __init__(self, name: str, *native: type) -> None:
        self.name = name
        self.native = {type(None), *native}
        """The Python classes whose instances are known to need no conversion."""
        self._list: ListType | None = None
        self.list_class: Any = None

    def __str__(self) -> str:
        return self.name

    @property
    def list(self) -> ListType:
        if self._list is None:
            self._list = ListType(self)
        return self._list

    def is_a(self, other: Type) -> bool:
        return self is other

    def converts_to(self, other: Type) -> bool:
        if self is INT:
            return other in (INT, BIT) or isinstance(other, BitsType)
        return self is other or (self is BIT and other in (INT, bits_type(1)))


class BitsType(Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"bits<{width}>")
        self.width = width
        self.native.clear()

    def converts_to(self, other: Type) -> bool:
        return self is other or other is INT or (other is BIT and self.width == 1)


class ListType(Type):
    def __init__(self, element: Type) -> None:
        super().__init__(f"list<{element}>")
        self.element = element

    def is_a(self, other: Type) -> bool:
        return isinstance(other, ListType) and self.element.is_a(other.element)

    def converts_to(self, other: Type) -> bool:
        return isinstance(other, ListType) and self.element.converts_to(other.element)


class RecordType(Type):
    """The records that derive from all of some classes."""

    def __init__(self, classes: tuple[Definition, ...]) -> None:
        names = ", ".join(each.name for each in classes)
        super().__init__(names if len(classes) == 1 else f"{{{names}}}")
        self.classes = classes
        # A class that is declared ahead gains its parents later, so only a yes can be kept.
        self.supertypes: set[Type] = {self}

    def derives_from(self, parent: Definition) -> bool:
        return any(each is parent or parent.name in each.lineage.names for each in self.classes)

    def is_a(self, other: Type) -> bool:
        if other in self.supertypes:
            return True
        if isinstance(other, RecordType) and all(map(self.derives_from, other.classes)):
            if self.classes:
                self.supertypes.add(other)
            return True
        return False

    converts_to = is_a

    def field_type(self, name: str) -> Type | None:
        for each in self.classes:
            if name in each.types:
                return each.types[name]
        return None


BIT, INT, STRING, DAG = Type("bit", bool), Type("int", int), Type("string", str), Type("dag")
bits_type = cache(BitsType)


def record_type(
    classes: Iterable[Definition], known: dict[frozenset[Definition], RecordType]
) -> RecordType:
    key = frozenset(classes)
    if key not in known:
        known[key] = RecordType(tuple(sorted(key, key=lambda each: each.name)))
    return known[key]


def common_type(a: Type, b: Type, known: dict[frozenset[Definition], RecordType]) -> Type | None:
    """The type that values of both types can take."""
    if a is b:
        return a
    if isinstance(a, RecordType) and isinstance(b, RecordType):
        shared, waiting, seen = [], list(a.classes), set()
        while waiting:
            if b.derives_from(each := waiting.pop()):
                shared.append(each)
            elif each not in seen:
                seen.add(each)
                waiting += each.lineage.parents
        return record_type(shared, known)
    if a.converts_to(b):
        return b
    if b.converts_to(a):
        return a
    if isinstance(a, ListType) and isinstance(b, ListType):
        element = common_type(a.element, b.element, known)
        return element.list if element else None
    return None
