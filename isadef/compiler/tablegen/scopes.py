"""The names that a statement or a value can see."""

from __future__ import annotations

from collections.abc import Iterator

from isadef.compiler.tablegen.definitions import Definition
from isadef.compiler.tablegen.expressions import Variable
from isadef.compiler.tablegen.values import NO_VALUE, Value


class Scope:
    """`locals` come from defvar. They hide the record's fields, which hide what is `bound`."""

    def __init__(self, outer: Scope | None, record: Definition | None = None) -> None:
        self.outer, self.record = outer, record
        self.locals: dict[str, Value] = {}
        self.bound: dict[str, Value] = {}

    def find(self, name: str) -> Value:
        scope: Scope | None = self
        while scope:
            if name in scope.locals:
                return scope.locals[name]
            if scope.record and name in scope.record.types:
                return Variable(name, scope.record.types[name])
            if name in scope.bound:
                return scope.bound[name]
            scope = scope.outer
        return NO_VALUE

    def names(self) -> Iterator[str]:
        yield from (*self.locals, *self.bound, *(self.record.types if self.record else ()))
        if self.outer:
            yield from self.outer.names()
