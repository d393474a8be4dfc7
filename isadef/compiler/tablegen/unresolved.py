"""Refuses a def whose fields have not all become values, and finds what held them up."""

from __future__ import annotations

from isadef.compiler.tablegen.applications import Operation
from isadef.compiler.tablegen.definitions import Definition
from isadef.compiler.tablegen.expressions import BitOf, OpenBits, Variable
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.values import Expr, Value, described, text_of


def require_resolved(record: Definition) -> None:
    if not isinstance(record.name_value, str):
        name = described(record.name_value)
        raise TableGenError(
            f"the name of a record must be a known string, found {name}", record.places[0]
        )
    for name, value in record.values.items():
        if isinstance(value, Expr) and name not in record.loose:
            if not isinstance(value, OpenBits):
                raise _explain(record, name, value)
            for bit in value.bits:
                if bit.__class__ is BitOf:
                    if bit.value.__class__ is not Variable or bit.value.name not in record.values:
                        raise _explain(record, name, bit)
                elif isinstance(bit, Expr) and not isinstance(bit, Variable):
                    raise _explain(record, name, bit)


def _explain(record: Definition, field: str, value: Value) -> TableGenError:
    while inner := [part for part in value.parts() if isinstance(part, Expr)]:
        value = inner[0]
    set_at = at = record.place_of(field)
    if isinstance(value, Operation):
        site, operands = value.site, value.operands
        at = site.at
        if site.name == "!cast":
            verb = "does not fit in" if isinstance(operands[0], int) else "cannot become"
            shown = operands[0] if isinstance(operands[0], int) else described(operands[0])
            cause = f"{shown} {verb} {site.type}"
        elif site.name == "[]" and None not in operands:
            cause = f"a list of {len(operands[0])} has no element {text_of(operands[1])[:80]}"
        elif site.name == "." and operands[0] is not None:
            cause = f"{value.text()} is not fully known"
        else:
            cause = f"{value.text()[:200]} has no value"
    elif isinstance(value, Variable) and value.name in record.values:
        is_unset = record.values[value.name] is None
        cause = f"'{value.name}' {'is unset' if is_unset else 'depends on itself'}"
    else:
        cause = f"{value.text()[:200]} has no value"
    message = f"cannot resolve the field '{field}' of '{record.name}': {cause}"
    return TableGenError(message, at, (f"'{field}' is set here", set_at))
