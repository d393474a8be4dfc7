"""Records as JSON, in the form of `llvm-tblgen --dump-json`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cache
from json.encoder import encode_basestring_ascii as quoted

from isadef.compiler.tablegen.definitions import Definition, Lineage
from isadef.compiler.tablegen.expressions import BITS, DAGS, LISTS, BitOf, Variable
from isadef.compiler.tablegen.keeper import Keeper
from isadef.compiler.tablegen.values import Value, text_of

_compact = json.JSONEncoder(separators=(",", ":")).encode


def records_json(keeper: Keeper) -> Iterator[str]:
    """The text in pieces, a record each, so that it is never all in memory."""
    writer = _Writer(keeper)
    members: dict[str, list[str]] = {name: [] for name in sorted(keeper.classes)}
    for name in sorted(keeper.defs):
        for parent in keeper.defs[name].lineage.ancestry:
            members[parent].append(name)
    yield f'{{"!instanceof":{_compact(members)},"!tablegen_json_version":1'
    for name in sorted(keeper.defs):
        yield writer.record(keeper.defs[name])
    yield "}\n"


class _Writer:
    def __init__(self, keeper: Keeper) -> None:
        self._sources = keeper.sources
        # The records hold every value, so an id is never used twice.
        self._texts: dict[int, str] = {}
        self._place = cache(self._format_place)
        self._parents = cache(self._format_parents)

    def _format_place(self, at: int) -> str:
        location = self._sources.locate(at)
        return quoted(f"{os.path.basename(location.file)}:{location.line}")

    def _format_parents(self, lineage: Lineage) -> str:
        return _compact(lineage.ancestry)

    def record(self, record: Definition) -> str:
        name, texts = quoted(record.name), self._texts
        loose = [quoted(field) for field in record.values if field in record.loose]
        fields = [
            f',"{field}":{texts.get(id(value)) or self.value(value)}'
            for field, value in sorted(record.values.items())
        ]
        return (
            f',{name}:{{"!anonymous":{"true" if record.anonymous else "false"}'
            f',"!fields":[{",".join(loose)}]'
            f',"!locs":[{",".join(map(self._place, record.places))}],"!name":{name}'
            f',"!superclasses":{self._parents(record.lineage)}{"".join(fields)}}}'
        )

    def value(self, value: Value) -> str:
        text = self._texts.get(id(value))
        if text is None:
            text = self._format(value)
            if len(text) < 4096:
                self._texts[id(value)] = text
        return text

    def _format(self, value: Value) -> str:
        if isinstance(value, str):
            return quoted(value)
        if isinstance(value, int):
            return str(int(value))
        if value is None:
            return "null"
        if isinstance(value, (*LISTS, *BITS)):
            items = value.bits if isinstance(value, BITS) else value
            return f"[{','.join([self.value(item) for item in items])}]"
        printable = f'"printable":{quoted(text_of(value))}'
        if isinstance(value, Definition):
            return f'{{"def":{quoted(value.name)},"kind":"def",{printable}}}'
        if isinstance(value, Variable):
            return f'{{"kind":"var",{printable},"var":{quoted(value.name)}}}'
        if isinstance(value, BitOf) and isinstance(value.value, Variable):
            name = quoted(value.value.name)
            return f'{{"index":{value.index},"kind":"varbit",{printable},"var":{name}}}'
        if isinstance(value, DAGS):
            pairs = zip(value.args, value.names, strict=True)
            args = ",".join([f"[{self.value(arg)},{self.value(name)}]" for arg, name in pairs])
            label = "" if value.label is None else f'"name":{quoted(value.label)},'
            operator = self.value(value.operator)
            return f'{{"args":[{args}],"kind":"dag",{label}"operator":{operator},{printable}}}'
        return f'{{"kind":"complex",{printable}}}'
