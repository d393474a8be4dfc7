"""A file of MIR, and all that can be done with it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from isadef.mir.dialect import MirDialect, MirError
from isadef.mir.ir import MachineFunction, MachineInstr
from isadef.mir.reader import read_module
from isadef.mir.registers import PhysicalRegister
from isadef.mir.selection import Unselectable
from isadef.mir.verifier import structural_faults, verify_function
from isadef.support.diagnostics import Diagnostic, Note, listed, suggestion
from isadef.support.files import PathLike, read_text

if TYPE_CHECKING:
    from isadef._target import Target
    from isadef.runtime.isa import Processor

Pass = Callable[[MachineFunction], None]
SelectInserter = Callable[[MachineInstr, str, str | int, str | int, str | None], str]
"""Takes the arguments of `insert_vector_select`, in order."""


def parse(text: str, target: Target) -> Module:
    return Module(target.cpu, text, "<mir>")


def load(path: PathLike, target: Target) -> Module:
    return Module(target.cpu, read_text(path), os.fspath(path))


def insert_vector_select(
    before: MachineInstr,
    condition: str,
    if_true: str | int,
    if_false: str | int,
    *,
    result: str | None = None,
) -> str:
    """Insert a select before an instruction, and give the name of the register that it writes.

    Registers are named as in MIR: `%3`, `%4.sub1`, `$name`. The condition is a register that holds
    a lane mask, or one of the conditions that the description names.
    """
    cpu = before.block.function.dialect.cpu
    insert = cpu.platform.select_inserter()
    if insert is None:
        raise MirError(f"the platform of {cpu.name} cannot insert selects")
    return insert(before, condition, if_true, if_false, result)


def find_pass(cpu: Processor, name: str) -> Pass:
    passes = cpu.platform.passes()
    if name not in passes:
        hint = suggestion(name, passes) or f"; there are {listed(['none', *passes])}"
        raise MirError(f"there is no pass '{name}'{hint}")
    return passes[name]


class Module:
    """Get one from `parse` or `load`. `str()` gives its text, as llc would write it."""

    def __init__(
        self,
        cpu: Processor,
        text: str,
        file: str,
        *,
        is_assumed: bool = False,
        keeps_unselected: bool = False,
    ) -> None:
        """`is_assumed`: the user named no processor, so any instruction is allowed."""
        self._cpu = cpu
        self._is_assumed = is_assumed
        self._keeps_unselected = keeps_unselected
        self._preamble, functions = read_module(cpu.service(MirDialect), text, file)
        self.functions: Mapping[str, MachineFunction] = MappingProxyType(functions)

    def verify(self) -> list[Diagnostic]:
        """All that the machine verifier finds."""
        return [x for function in self.functions.values() for x in self._verify(function)]

    def run_passes(
        self, *names: str, verify: bool = False, check: bool = False
    ) -> list[Diagnostic]:
        """Transform every function in place. Returns warnings, and notes on what is not checked.

        `verify` runs the verifier before the passes and after each; `check` runs each function
        before and after each pass on random inputs. Either raises MirError at a fault.
        """
        passes = [(name, find_pass(self._cpu, name)) for name in names if name != "none"]
        functions = self.functions.values()
        if verify:
            notes = _without_errors(self.verify())
        else:
            notes = _without_errors([x for f in functions for x in structural_faults(f)])
        for name, transform in passes:
            for function in functions:
                try:
                    notes += _apply(function, name, transform, check)
                except Unselectable as error:
                    if not self._keeps_unselected:
                        raise
                    function.header["failedISel"] = "true"
                    notes += (each._replace(severity="warning") for each in error.diagnostics)
                if verify:
                    _without_errors(self._verify(function), f"this is after {name}")
        return notes

    def run(self, name: str, inputs: Mapping[str, Any] | None = None) -> Mapping[str, Any]:
        """Run a function. Returns the value of each register that it wrote, by its name in MIR."""
        from isadef.mir.running import run

        if name not in self.functions:
            raise MirError(f"there is no function '{name}'{suggestion(name, self.functions)}")
        _without_errors(structural_faults(self.functions[name]))
        return run(self.functions[name], inputs or {})

    def _verify(self, function: MachineFunction) -> list[Diagnostic]:
        if function.states("failsVerification") or function.states("failedISel"):
            return []
        return verify_function(function, checks_availability=not self._is_assumed)

    def __str__(self) -> str:
        preamble = f"--- |\n{self._preamble}\n...\n" if self._preamble else ""
        return preamble + "".join(map(str, self.functions.values()))


def _apply(function: MachineFunction, name: str, transform: Pass, check: bool) -> list[Diagnostic]:
    _narrow_implicit_registers(function)
    notes = []
    if check:
        from isadef.mir.checking import checked

        notes = checked(function, name, transform)
    else:
        transform(function)
    warnings, function.warnings = function.warnings, []
    return warnings + notes


def _without_errors(found: list[Diagnostic], note: str = "") -> list[Diagnostic]:
    if errors := [each for each in found if each.severity == "error"]:
        notes = (Note(note),) if note else ()
        raise MirError(*(each._replace(notes=each.notes + notes) for each in errors))
    return found


def _narrow_implicit_registers(function: MachineFunction) -> None:
    if function.dialect.conventions.narrowed_registers:
        for each in function.instructions():
            if not each.signature.is_known:
                continue
            for operand in each.implicit:
                if isinstance(operand.register, PhysicalRegister):
                    operand.register = function.dialect.narrowed(operand.register)
