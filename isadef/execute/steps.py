"""The generated functions that an instruction runs, on one processor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from isadef.execute.language import Untranslatable
from isadef.runtime.forms import Form
from isadef.runtime.instruction import Instruction
from isadef.runtime.isa import Processor
from isadef.runtime.package import Bodies

Function = Callable[..., Any]
Defaults = list[tuple[int, int | None]]
"""A stage's OnlyWith: each operand's index, and its default code if it has one."""


class Steps:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        self._table = cpu.isa.tables.executor
        self._forms: dict[Form, list[tuple[Function, Defaults]]] = {}
        self.spaces: Mapping[str, str] = self._table.SPACES

    def of(self, instruction: Instruction) -> list[Function]:
        """Its stages and its body, in order."""
        if instruction.form not in self._forms:
            self._forms[instruction.form] = self.composed(instruction.form)
        return [
            function
            for function, defaults in self._forms[instruction.form]
            if not defaults or any(instruction.values[at].code != code for at, code in defaults)
        ]

    def has_body(self, opcode: str) -> bool:
        return opcode in self._table.OPCODES

    def wrapper(self, name: str, type_name: str) -> Function | None:
        return self._choose(self._table.WRAPPERS.get((name, type_name), ()))

    def register(self, name: str) -> Function | None:
        return self._choose(self._table.REGISTERS.get(name, ()))

    def _choose(self, rows: Function | Iterable[tuple[str, Function]]) -> Function | None:
        if callable(rows):
            return rows
        return next((function for when, function in rows if self._cpu.has(when)), None)

    def body(self, form: Form) -> Function | None:
        return self._choose(self._row(form)[1])

    def composed(self, form: Form) -> list[tuple[Function, Defaults]]:
        if form.opcode.out_of_scope:
            raise Untranslatable(f"is outside the executor's scope ({form.opcode.out_of_scope})")
        if (body := self.body(form)) is None:
            raise Untranslatable(f"cannot be run: {form.opcode.name} has no Semantics")
        before, _, after = self._row(form)
        return [*self._stages(form, before), (body, []), *self._stages(form, after)]

    def _row(self, form: Form) -> tuple[str, Bodies, str]:
        """The stages before its body, the body, and the stages after it."""
        usual = self._table.OPCODES.get(form.opcode.name, ("", (), ""))
        return self._table.ENCODINGS.get((form.opcode.name, form.shape.row.operand_classes), usual)

    def _stages(self, form: Form, name: str) -> Iterable[tuple[Function, Defaults]]:
        for when, function, only_with in self._table.STAGES[name]:
            if self._cpu.has(when):
                omitted = {
                    at: form.shape.kinds[at].omitted
                    for at in map(form.shape.names.index, only_with)
                }
                yield function, [(at, None if x is None else x.code) for at, x in omitted.items()]
