"""Building a record: declaring, inheriting, setting and resolving its fields."""

from __future__ import annotations

from collections.abc import Sequence

from isadef.compiler.tablegen.bindings import Bindings
from isadef.compiler.tablegen.conversions import coerce, for_field, mismatch
from isadef.compiler.tablegen.definitions import Check, Definition
from isadef.compiler.tablegen.expressions import BITS, Variable, bit_of, make_bits
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.types import BitsType, Type, bits_type
from isadef.compiler.tablegen.values import NO_VALUE, Expr, Value
from isadef.support.diagnostics import suggestion


def declare(record: Definition, name: str, type_: Type, is_loose: bool, at: int) -> None:
    """Add an unset field. One that is there already keeps its type."""
    if name not in record.types:
        if not record.owns_types:
            record.types, record.owns_types = record.types.copy(), True
        record.types[name] = type_
        if is_loose:
            record.loose |= {name}
    _store(record, name, None, at)
    record.history = (name, at, record.history)


def field_type(record: Definition, name: str, at: int) -> Type:
    if name not in record.types:
        raise TableGenError(
            f"'{record.name}' has no field '{name}'{suggestion(name, record.types)}", at
        )
    return record.types[name]


def assign(
    record: Definition, name: str, bits: Sequence[int] | None, value: Value, at: int
) -> None:
    """`let name{bits} = value`, with the bits listed lowest first."""
    type_ = field_type(record, name, at)
    if bits is not None:
        value = _with_bits(record.values[name], name, bits, value, at)
    elif isinstance(value, Variable) and value.name == name:
        raise TableGenError(f"'{name}' cannot be set to itself", at)
    if value.__class__ in type_.native:
        record.values[name] = value
    else:
        _store(record, name, value, at)
    record.history = (name, at, record.history)


def _with_bits(old: Value, name: str, indices: Sequence[int], value: Value, at: int) -> Value:
    if not isinstance(old, BITS):
        raise TableGenError(f"'{name}' is not of type bits, so it has no bits to set", at)
    type_ = bits_type(len(indices))
    new = coerce(value, type_, at)
    if new is NO_VALUE:
        raise mismatch(f"this range of '{name}'", type_, value, at)
    bits, seen = list(old.bits), set()
    for source, index in enumerate(indices):
        if index >= len(bits):
            raise TableGenError(f"'{name}' has {len(bits)} bits, so it has no bit {index}", at)
        if index in seen:
            raise TableGenError(f"bit {index} of '{name}' is set twice", at)
        seen.add(index)
        bits[index] = bit_of(new, source)
    return make_bits(bits)


def _store(record: Definition, name: str, value: Value, at: int) -> None:
    stored = for_field(value, record.types[name], at)
    if stored is NO_VALUE:
        raise mismatch(f"the field '{name}'", record.types[name], value, at)
    record.values[name] = stored


def inherit(record: Definition, parent: Definition, arguments: Bindings, at: int) -> None:
    if parent.name in record.lineage.names:
        raise TableGenError(f"'{record.name}' already derives from '{parent.name}'", at)
    if parent is record or (record.parameters is not None and parent.is_a(record.name)):
        raise TableGenError(f"'{record.name}' cannot derive from itself", at)
    if parent.loose:
        record.loose |= parent.loose.difference(record.types)
    retyped: Sequence[str] = ()
    if record.types:
        record.types, retyped = _merged_types(record, parent)
    else:
        record.types = parent.types
    record.owns_types = parent.owns_types = False
    record.values.update(parent.values)
    for name in retyped:
        _store(record, name, parent.values[name], at)
    record.checks += parent.checks
    record.history = (parent, at, record.history)
    arguments.record = record
    resolve_fields(record, arguments)
    record.lineage = record.lineage.with_parent(parent)


def _merged_types(record: Definition, parent: Definition) -> tuple[dict[str, Type], list[str]]:
    """The field types of a record and its parent together, and the fields that they type apart."""
    ours, theirs, known = record.types, parent.types, record.lineage.keeper.merged_types
    key = id(ours), id(theirs)
    if key not in known:
        retyped = [name for name, type_ in theirs.items() if ours.get(name, type_) is not type_]
        # Holding on to both keeps their ids from being used again.
        known[key] = {**ours, **theirs, **ours}, retyped, (ours, theirs)
    return known[key][:2]


def resolve_fields(record: Definition, bindings: Bindings) -> None:
    """Replace the bound names throughout a record."""
    if isinstance(record.name_value, Expr):
        record.name_value = record.name_value.resolve(bindings)
    values, types, names, final = record.values, record.types, bindings.names, bindings.final
    for name, old in values.items():
        if isinstance(old, Expr) and (final or not old.free.isdisjoint(names)):
            if final and name in bindings.values and name not in old.free:
                new = bindings.values[name]
            else:
                new = old.resolve(bindings) if old.__class__ is Variable else bindings.resolve(old)
            type_ = types[name]
            if new.__class__ in type_.native or _is_stored_form(new, type_):
                values[name] = new
            else:
                _store(record, name, new, record.places[-1])
            # From here on, a reference to a field that came out unset stays a reference.
            if final and bindings.pending.pop(name, None) is old and values[name] is not None:
                bindings.values[name] = values[name]
    if record.checks:
        record.checks = tuple([resolve_check(check, bindings) for check in record.checks])


def _is_stored_form(value: Value, type_: Type) -> bool:
    if isinstance(type_, BitsType):
        return isinstance(value, BITS) and len(value.bits) == type_.width
    return isinstance(value, (Expr, Definition)) and value.type.is_a(type_)


def resolve_check(check: Check, bindings: Bindings) -> Check:
    condition = bindings.resolve(check.condition)
    return Check(check.at, check.is_dump, condition, bindings.resolve(check.message))
