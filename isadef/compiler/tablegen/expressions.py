"""Names, and the bits, lists and dags that hold something unknown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from isadef.compiler.tablegen import limits, records
from isadef.compiler.tablegen.records import Bits
from isadef.compiler.tablegen.types import BIT, DAG, STRING, Type, bits_type
from isadef.compiler.tablegen.values import (
    NO_VALUE,
    DagValue,
    Expr,
    List,
    TooLarge,
    Value,
    dag_text,
    joined,
    known_dag,
    known_list,
    plain,
    text_of,
)

if TYPE_CHECKING:
    from isadef.compiler.tablegen.bindings import Bindings


class Variable(Expr):
    """A field, a loop's variable, or a template argument such as `Class:x`."""

    __slots__ = ("name",)

    def __init__(self, name: str, type_: Type) -> None:
        self.name, self.type, self.free = name, type_, frozenset([name])
        self.weight = self.depth = 1

    def resolve(self, bindings: Bindings) -> Value:
        value = bindings.values.get(self.name, NO_VALUE)
        if value is NO_VALUE:
            value = bindings.force(self.name)
        return self if value is NO_VALUE else value

    def text(self) -> str:
        return self.name


class AnonymousName(Variable):
    """A numbered name. Each copy that a loop or a multiclass makes of the def gets a new one."""

    __slots__ = ()

    def __init__(self, number: int) -> None:
        super().__init__(f"anonymous_{number}", STRING)

    def resolve(self, bindings: Bindings) -> Value:
        value = super().resolve(bindings)
        return self.name if value is self and bindings.final else value


class BitOf(Expr):
    __slots__ = ("index", "value")

    def __init__(self, value: Expr, index: int) -> None:
        self.value, self.index = value, index
        self.type, self.free, self.results = BIT, value.free, None
        self.weight, self.depth = value.weight + 1, value.depth + 1

    def resolve(self, bindings: Bindings) -> Value:
        value = self.value.resolve(bindings)
        if value is self.value:
            return self
        bit = bit_of(value, self.index)
        return bool(bit) if isinstance(bit, int) else bit

    def parts(self) -> Iterable[Value]:
        return (self.value,)

    def text(self) -> str:
        return f"{self.value.text()}{{{self.index}}}"

    def plain(self) -> Value:
        if isinstance(self.value, Variable):
            return records.FieldBit(self.value.name, self.index)
        return super().plain()


def bit_of(value: Value, index: int) -> Value:
    """One bit, as bits hold it: 0, 1, None or an expression."""
    if isinstance(value, BITS):
        return value.bits[index] if index < len(value.bits) else 0
    if isinstance(value, Expr):
        return value if value.type is BIT else BitOf(value, index)
    return value >> min(index, 63) & 1 if isinstance(value, int) else None


class OpenBits(Expr):
    __slots__ = ("_plain", "bits")

    def __init__(self, bits: tuple[Value, ...]) -> None:
        self.bits = bits
        self._plain: Bits | None = None
        self.depend_on(bits_type(len(bits)), self.parts())

    def resolve(self, bindings: Bindings) -> Value:
        final = bindings.final
        if not final and self.free.isdisjoint(bindings.names):
            return self
        bits, changed = list(self.bits), False
        source = resolved = None
        for index, bit in enumerate(bits):
            if bit.__class__ is BitOf:
                if bit.value is not source:
                    source = bit.value
                    resolved = source.resolve(bindings)
                if resolved is source:
                    continue
                new = bit_of(resolved, bit.index)
            elif isinstance(bit, Expr):
                new = bit_of(bit.resolve(bindings), 0)
            else:
                continue
            # A bit of an unset field stays a reference to it: that is how encodings name operands.
            if new is not bit and not (final and new is None):
                bits[index], changed = new, True
        return make_bits(bits) if changed else self

    def parts(self) -> Iterable[Value]:
        parts = [bit.value if bit.__class__ is BitOf else bit for bit in self.bits]
        return dict.fromkeys(parts)

    def text(self) -> str:
        return f"{{ {joined(reversed(self.bits))} }}"

    def plain(self) -> Value:
        if self._plain is None:
            bits = [
                records.FieldBit(bit.name, 0) if isinstance(bit, Variable) else plain(bit)
                for bit in self.bits
            ]
            self._plain = Bits(tuple(bits))
        return self._plain


class OpenList(Expr):
    __slots__ = ("element", "items")

    def __init__(self, items: Sequence[Value], element: Type) -> None:
        if len(items) > limits.ELEMENTS:
            raise TooLarge(f"a list has more than {limits.ELEMENTS:,} elements")
        self.items, self.element = items, element
        self.depend_on(element.list, items)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int | slice) -> Value:
        return self.items[index]

    def resolve(self, bindings: Bindings) -> Value:
        if not bindings.final and self.free.isdisjoint(bindings.names):
            return self
        return make_list(resolve_all(self.items, bindings), self.element)

    def parts(self) -> Iterable[Value]:
        return self.items

    def text(self) -> str:
        return f"[{joined(self.items)}]"

    def plain(self) -> Value:
        return tuple([plain(item) for item in self.items])


class OpenDag(Expr):
    __slots__ = ("args", "label", "names", "operator")

    def __init__(
        self, operator: Value, label: str | None, args: Sequence[Value], names: Sequence[str | None]
    ) -> None:
        if len(args) > limits.ELEMENTS:
            raise TooLarge(f"a dag has more than {limits.ELEMENTS:,} arguments")
        self.operator, self.label, self.args, self.names = operator, label, args, names
        self.depend_on(DAG, self.parts())

    def resolve(self, bindings: Bindings) -> Value:
        if not bindings.final and self.free.isdisjoint(bindings.names):
            return self
        *args, operator = resolve_all((*self.args, self.operator), bindings)
        return make_dag(operator, self.label, args, self.names)

    def parts(self) -> Iterable[Value]:
        return (self.operator, *self.args)

    def text(self) -> str:
        return dag_text(self)

    def plain(self) -> Value:
        args = tuple([plain(arg) for arg in self.args])
        return records.Dag(plain(self.operator), args, tuple(self.names))


BITS, LISTS, DAGS = (Bits, OpenBits), (List, OpenList), (DagValue, OpenDag)


def resolve_all(values: Iterable[Value], bindings: Bindings) -> list[Value]:
    return [value.resolve(bindings) if isinstance(value, Expr) else value for value in values]


def any_unknown(values: Iterable[Value]) -> bool:
    for value in values:  # noqa: SIM110 (a generator takes twice as long)
        if isinstance(value, Expr):
            return True
    return False


def make_bits(bits: Sequence[Value]) -> Value:
    return OpenBits(tuple(bits)) if any_unknown(bits) else Bits(tuple(bits))


def make_list(items: Sequence[Value], element: Type) -> Value:
    return OpenList(items, element) if any_unknown(items) else known_list(items, element)


def make_dag(
    operator: Value, label: str | None, args: Sequence[Value], names: Sequence[str | None]
) -> Value:
    if isinstance(operator, Expr) or any_unknown(args):
        return OpenDag(operator, label, args, names)
    return known_dag(operator, label, tuple(args), tuple(names))


def unquoted(value: Value) -> str:
    return value if isinstance(value, str) else text_of(value)
