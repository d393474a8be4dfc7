"""Holds one instruction's operands to its description."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from isadef.mir.ir import DEF, MachineBasicBlock, MachineFunction, MachineInstr, Operand, Reg
from isadef.mir.records import Relation
from isadef.mir.registers import MirRegisterClass, PhysicalRegister
from isadef.mir.signatures import MirOperandInfo, Signature
from isadef.mir.values import class_for, constant_value, is_stack_slot, shape_key, values_of
from isadef.runtime.constraints import OperandRules
from isadef.runtime.rules import Alignments
from isadef.support.diagnostics import Diagnostic, Note

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_REMEMBERED = 50_000
_RENAMED = "Renamed"


def shape_faults(instruction: MachineInstr) -> Iterator[Diagnostic]:
    """Report a wrong number or kind of operands, which no pass could work on."""
    signature, explicit = instruction.signature, instruction.explicit
    if signature.name in _STANDARD_SHAPES:
        head, repeated, usage = _STANDARD_SHAPES[signature.name]
        sorts = "".join(map(_sort, explicit))
        if not sorts.startswith(head) or sorts[len(head) :].replace(repeated, ""):
            if not (signature.name == "G_UNMERGE_VALUES" and sorts.lstrip("d") == "r"):
                yield instruction.finding("mir.operands", f"expected {usage}")
    if signature.fields is None:
        return
    outputs = sum(_sort(each) == "d" for each in explicit)
    extra = len(explicit) - len(signature.fields)
    is_variadic = extra > 0 and not signature.traits.isdisjoint(("Calls", "Returns"))
    if (extra and not is_variadic) or outputs != signature.outputs:
        message = (
            f"{signature.name} has {len(signature.fields)} operands, {signature.outputs} before "
            f"the '=', and here there are {len(explicit)}, {outputs} before it"
        )
        finding = instruction.finding("mir.operands", message)
        yield finding._replace(help=f"LLVM 22 writes it {signature.usage()}{_renamed(instruction)}")
        return
    for at, (field, operand) in enumerate(zip(signature.fields, explicit, strict=False)):
        wanted = "d" if at < outputs else _SORTS[field.role]
        if _sort(operand) not in wanted:
            message = f"{field.name} of {signature.name} cannot be {operand}"
            yield instruction.finding("mir.operands", message)._replace(help=signature.usage())


_SORTS = {"register": "rnt", "modifiers": "n", "number": "nti", "label": "bnt", "any": "rntib"}
_STANDARD_SHAPES = {
    "COPY": ("dr", "", "one register before the '=', and one after COPY"),
    "PHI": ("d", "rb", "a result, then pairs of a register and a block"),
    "G_PHI": ("d", "rb", "a result, then pairs of a register and a block"),
    "REG_SEQUENCE": ("dri", "ri", "a result, then pairs of a register and a %subreg index"),
    "INSERT_SUBREG": ("drri", "", "a result, then two registers and a %subreg index"),
    "IMPLICIT_DEF": ("d", "", "one register before the '='"),
    "G_IMPLICIT_DEF": ("d", "", "one register before the '='"),
    "G_MERGE_VALUES": ("drr", "r", "a result, then its pieces"),
    "G_BUILD_VECTOR": ("drr", "r", "a result, then its elements"),
    "G_CONCAT_VECTORS": ("drr", "r", "a result, then its pieces"),
    "G_UNMERGE_VALUES": ("ddr", "", "the pieces before the '=', and one register after it"),
}


def _renamed(instruction: MachineInstr) -> str:
    dialect = instruction.block.function.dialect
    renamed = dialect.cpu.find(_RENAMED, Relation)
    name = renamed.of(instruction.opcode) if renamed else None
    return f"; what once had this name is {dialect.signatures[name].usage()}" if name else ""


def _sort(operand: Operand) -> str:
    if isinstance(operand, Reg):
        return "d" if operand.flags & DEF else "r"
    if isinstance(operand, str):
        return "i" if operand.startswith("%subreg.") else "t"
    return "b" if isinstance(operand, MachineBasicBlock) else "n"


def implicit_faults(instruction: MachineInstr) -> Iterator[Diagnostic]:
    signature, narrowed = instruction.signature, instruction.block.function.dialect.narrowed
    if "Calls" in signature.traits or not (signature.implicit_defs or signature.implicit_uses):
        return
    given = {
        (each.flags & DEF, narrowed(each.register))
        for each in instruction.implicit
        if isinstance(each.register, PhysicalRegister)
    }
    for flag, registers in (DEF, signature.implicit_defs), (0, signature.implicit_uses):
        for register in registers:
            if (flag, narrowed(register)) not in given:
                message = f"{signature.name} lacks 'implicit{'-def' * flag} {register}'"
                finding = instruction.finding("mir.implicit", message)
                yield finding._replace(help=f"LLVM 22 writes it {signature.usage()}")


class Legality:
    """Checks operands against an opcode's classes and rules, once `shape_faults` has passed."""

    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        self._rules: dict[Signature, OperandRules] = {}
        self._legal: dict[tuple[Any, ...], bool] = {}

    def allows(
        self, function: MachineFunction, signature: Signature, operands: Sequence[Operand]
    ) -> bool:
        key = shape_key(function, signature, operands)
        if key not in self._legal:
            if len(self._legal) > _REMEMBERED:
                self._legal.clear()
            self._legal[key] = not self.faults(function, signature, operands)
        return self._legal[key]

    def faults(
        self, function: MachineFunction, signature: Signature, operands: Sequence[Operand]
    ) -> list[Diagnostic]:
        """What is illegal about these operands, as diagnostics without locations."""
        both = zip(signature.fields or (), operands, strict=False)
        found = [x for field, operand in both if (x := self.misfit(function, field, operand))]
        if found or not signature.opcode or "Generic" in signature.traits:
            return found
        if signature not in self._rules:
            self._rules[signature] = OperandRules(self._cpu, signature.opcode)
        values = values_of(function, signature, operands)
        names = {x.name: y for x, y in zip(signature.fields or (), operands, strict=False)}
        return [
            rule.finding(words | names) for rule, words in self._rules[signature].broken(values)
        ]

    def misfit(
        self, function: MachineFunction, field: MirOperandInfo, operand: Operand
    ) -> Diagnostic | None:
        """What is wrong with one operand, taken alone."""
        if field.registers is None:
            return None
        if not isinstance(operand, Reg):
            if is_stack_slot(operand) or constant_value(field.kind, operand) is not None:
                return None
            for misuse in field.kind.misuses:
                if misuse.constant_sets:
                    finding: Diagnostic = misuse.breaks.finding({"operand": operand})
                    return finding
            return _class_fault(field, f"cannot be {operand}")
        if isinstance(operand.register, PhysicalRegister):
            register = operand.register.register
            if register is None or register in field.registers:
                return None
            if any(register in misuse.register_set for misuse in field.kind.misuses):
                return None
            return _class_fault(field, f"cannot be {operand}")
        of = class_for(function, operand)
        if of is None or not operand.register.of:
            return None
        if of.is_within(field.registers):
            return self._misaligned(operand, of)
        fault = _class_fault(field, f"cannot be {operand}, which is {of}")
        for misuse in field.kind.misuses:
            for register in misuse.register_set:
                if register in of:
                    why = misuse.breaks.finding({"operand": register})
                    notes = Note(f"{of} holds {register}, and {why.message}"), *why.notes
                    return fault._replace(notes=notes, help=_narrower(function, of, field))
        return fault

    def _misaligned(self, operand: Reg, of: MirRegisterClass) -> Diagnostic | None:
        """The alignment rule that a vector class allows breaking. Scalar classes are aligned."""
        if not of.has_vectors:
            return None
        for span in of.spans:
            odd = next((n for n in (1, 3) if span.numbers >> n & 1), 0)
            if rule := self._cpu.service(Alignments).broken_by(span.family.name, span.cells, odd):
                return rule.finding({"operand": f"{operand}, which is {of},"})
        return None


def _class_fault(field: MirOperandInfo, complaint: str) -> Diagnostic:
    is_own = field.registers and field.registers.name in ("", field.kind.registers.name.lower())
    wanted = (
        f"{field.kind.name} takes {field.kind.expected}"
        if is_own
        else f"it must be in {field.registers}"
    )
    message = f"{field.name} {complaint}; {wanted}"
    return Diagnostic("error", "operand.class", message)


def _narrower(function: MachineFunction, of: MirRegisterClass, field: MirOperandInfo) -> str:
    common = field.registers and function.dialect.registers.common(of, field.registers)
    return f"copy it to a register of {common} first" if common else ""
