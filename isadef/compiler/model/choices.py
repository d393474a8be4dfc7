"""Reading what depends on the processor: Processor records, `(on ...)` dags and switches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from isadef.compiler.model.processors import Feature, Processor, ProcessorSpace
from isadef.compiler.model.report import Report, SchemaError
from isadef.compiler.tablegen.records import Bits, Dag, Record, Records

MAX_SWITCHABLE = 8
_PROCESSOR_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


def is_record(value: object, class_name: str = "") -> bool:
    is_a = getattr(value, "is_a", None)
    return is_a is not None and (not class_name or bool(is_a(class_name)))


def operator_of(value: object) -> str:
    """A dag's operator, or nothing for any other value."""
    return str(getattr(value.operator, "name", "")) if isinstance(value, Dag) else ""


def integer(value: object) -> int | None:
    """An int, or bits that are all known."""
    if isinstance(value, Bits) and all(bit in (0, 1) for bit in value.bits):
        return sum(1 << at for at, bit in enumerate(value.bits) if bit)
    return value if isinstance(value, int) else None


def required(record: Record, field: str) -> Any:
    value = record[field]
    if value is None or (type(value) is tuple and None in value):
        raise SchemaError("schema.unset", f"{field} is not set", record, field)
    return value


def read_processors(records: Records, report: Report) -> ProcessorSpace:
    features: dict[str, Feature] = {}
    for record in records.derived_from("Feature"):
        with report.collecting():
            parents = [each.name for each in required(record, "Implies")]
            implied = {name for x in parents if x in features for name in features[x].implies}
            flags = required(record, "Flag"), required(record, "OppositeFlag")
            inherits = "InheritsEncodings" not in record or bool(record["InheritsEncodings"])
            features[record.name] = Feature(
                record.name, tuple(sorted({*parents, *implied})), *flags, inherits
            )
            if not record.name.isidentifier():
                raise SchemaError("schema.name", "a feature's name must be an identifier", record)
    report.raise_if_any()

    processors, taken = [], set()
    for record in records.derived_from("Processor"):
        with report.collecting():
            name, aliases = required(record, "Name"), required(record, "Aliases")
            for each in (name, *aliases):
                if each in taken or not _PROCESSOR_NAME.fullmatch(each):
                    why = "is taken" if each in taken else "may hold only letters, digits and _.-"
                    raise SchemaError("schema.name", f"the processor name {each!r} {why}", record)
                taken.add(each)
            own, switchable = (
                tuple(x.name for x in required(record, field))
                for field in ("Features", "Switchable")
            )
            if len(switchable) > MAX_SWITCHABLE:
                message = f"a processor may have {MAX_SWITCHABLE} switchable features at most"
                raise SchemaError("schema.limit", message, record, "Switchable")
            processors.append(
                Processor(name, aliases, own, switchable, required(record, "ElfFlags"))
            )
    return ProcessorSpace(features, tuple(processors))


def cases_of(dag: Dag, record: Record, field: str) -> Iterator[tuple[Record, Any, str | None]]:
    """Each value of an `(on ...)` dag, with the predicate before it and its name."""
    predicate = None
    for value, name in zip(dag.args, dag.names, strict=True):
        if is_record(value, "Predicate"):
            predicate = value
        elif predicate is None or operator_of(dag) != "on":
            message = f"{field} must have the form (on Predicate, value, ...)"
            raise SchemaError("schema.choice", message, record, field)
        else:
            yield predicate, value, name


def alternatives(
    value: Any, where: int, space: ProcessorSpace, record: Record, field: str
) -> Iterator[tuple[int, Any]]:
    """What a value that may be a switch or an `(on ...)` comes to, in each part of `where`."""
    if is_record(value, "Switch"):
        value, record, field = required(value, "Cases"), value, "Cases"
    elif operator_of(value) != "on":
        yield where, value
        return
    for predicate, case, _ in reversed(list(cases_of(value, record, field))):
        if here := where & space.where(predicate):
            yield from alternatives(case, here, space, record, field)
            where &= ~here
