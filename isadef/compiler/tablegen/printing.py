"""Records as text, in the form of `llvm-tblgen --print-records`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from isadef.compiler.tablegen.definitions import Definition
from isadef.compiler.tablegen.types import STRING, Type
from isadef.compiler.tablegen.values import CodeValue, Value, text_of

if TYPE_CHECKING:
    from isadef.compiler.tablegen.keeper import Keeper


def records_text(keeper: Keeper) -> Iterator[str]:
    for title, keyword, table in (
        ("Classes", "class", keeper.classes),
        ("Defs", "def", keeper.defs),
    ):
        yield f"------------- {title} -----------------\n"
        for name in sorted(table):
            yield f"{keyword} {record_text(table[name])}"


def record_text(record: Definition) -> str:
    head = record.name
    if record.parameters:
        declared = [_declaration(p.type, p.name, p.default) for p in record.parameters.values()]
        head += f"<{', '.join(declared)}>"
    parents = " ".join(record.lineage.ancestry)
    lines = [f"{head} {{\t// {parents}" if parents else f"{head} {{"]
    for name in sorted(record.values, key=lambda name: name not in record.loose):
        keyword = "field " if name in record.loose else ""
        lines.append(f"  {keyword}{_declaration(record.types[name], name, record.values[name])};")
    return "\n".join([*lines, "}\n"])


def _declaration(type_: Type, name: str, value: Value) -> str:
    shown = "code" if type_ is STRING and isinstance(value, CodeValue) else type_
    return f"{shown} {name} = {text_of(value)}"
