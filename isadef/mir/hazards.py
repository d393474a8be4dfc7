"""post-RA-hazard-rec: the verifier's hazard engine, with its repairs made in MIR."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from isadef.analysis import flow
from isadef.analysis.errata import lone_registers
from isadef.analysis.findings import Edit, Finding, Policy
from isadef.analysis.hazards import HazardEngine
from isadef.analysis.masks import union
from isadef.analysis.records import Hazard
from isadef.analysis.summaries import Summaries, Summary
from isadef.mir.building import Given, Place
from isadef.mir.ir import DEF, KILLED, UNDEF, Function, Instruction, Reg
from isadef.mir.values import register_value, shape_key, values_of
from isadef.runtime.encoder import Encoder
from isadef.runtime.expressions import Evaluator
from isadef.runtime.opcodes import Opcode, Slot
from isadef.runtime.operands.constants import signed
from isadef.runtime.values import Value

_MOST_ROUNDS = 8


def mend_hazards(
    function: Function, before_swaps: Sequence[str] = (), skipped: Collection[str] = ()
) -> None:
    """`before_swaps` are lines of assembly that make any register safe to borrow.

    `skipped` names the hazards that are another pass's work.
    """
    for each in function.instructions():
        for operand in each.registers:
            if operand.virtual and "Meta" not in each.traits:
                raise each.error(
                    f"this pass comes after register allocation, and {operand} is virtual"
                )
    _relax_waits(function)
    mender = _Mender(function)
    code, graph = mender.graph(with_meta=True)
    for edit in _edits(lone_registers(function.dialect.cpu, graph)):
        mender.move_operand(code[edit.at], edit, before_swaps)
    for _ in range(_MOST_ROUNDS):
        code, graph = mender.graph(with_meta=False)
        policy = Policy(lambda _, rule: rule.name in skipped, mends_warnings=True)
        findings = HazardEngine(function.dialect.cpu, graph, policy).solution.findings
        if not (edits := _edits(findings)):
            break
        for edit in edits:
            mender.apply(code[edit.at], edit)
    if findings:
        raise code[findings[0].at].error(
            findings[0].rule.finding(findings[0].words).message, findings[0].rule.id
        )


def _relax_waits(function: Function) -> None:
    """An operand that a repair sets to a distance starts at the longest, which waits least."""
    hazards = function.dialect.cpu.all_of(Hazard)
    longest = {each.sets: each.distance for each in hazards if each.sets and each.distance}
    for each in function.instructions() if longest else ():
        for name in longest.keys() & each.signature.places.keys():
            each.set_operand(each.signature.places[name], longest[name])


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    return list(dict.fromkeys(each.edit for each in findings if each.edit))


class _Mender:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._cpu = function.dialect.cpu
        self._names = function.dialect.registers
        self._table = self._cpu.service(Summaries)
        self._summaries: dict[tuple[Any, ...], Summary] = {}

    def graph(self, with_meta: bool) -> tuple[list[Instruction], flow.Graph]:
        """What becomes no code takes no time, though the registers that it names are in use."""
        code: list[Instruction] = []
        blocks = []
        for block in self._function.blocks:
            start = len(code)
            code += (
                x
                for x in block
                if "Debug" not in x.traits and (with_meta or "Meta" not in x.traits)
            )
            blocks.append(
                flow.Block(start, len(code), tuple(each.number for each in block.successors))
            )
        return code, flow.Graph(list(map(self._summary, code)), blocks, [range(len(code))])

    def _summary(self, instruction: Instruction) -> Summary:
        signature, operands = instruction.signature, instruction.operands
        if signature.fields is None or not signature.opcode:
            return self._undescribed(instruction)
        key = (
            *shape_key(self._function, signature, operands),
            *map(str, operands[len(signature.fields) :]),
        )
        if key not in self._summaries:
            values = values_of(self._function, signature, operands)
            summary = self._summaries[key] = self._table.of(
                signature.opcode, values, signature.name
            )
            summary.reads |= union(x.mask for x in instruction.implicit if not x.flags & DEF)
        return self._summaries[key]

    def _undescribed(self, instruction: Instruction) -> Summary:
        """Its traits and registers are all that hazards can go by."""
        named = [x for x in instruction.registers if x.mask]
        named.sort(key=lambda each: not each.flags & DEF)
        slots = tuple(Slot(f"_{n}", "", bool(x.flags & DEF), "") for n, x in enumerate(named))
        name = f"{instruction.opcode} {[slot.is_output for slot in slots]}"
        opcode = Opcode(name, slots, (), (), instruction.traits, (), False, "", "", "")
        values = tuple(register_value(None, self._names[x.register.name].register) for x in named)
        return self._table.of(opcode, values, instruction.opcode)

    def apply(self, instruction: Instruction, edit: Edit) -> list[Instruction]:
        """Gives the instructions that now come before it."""
        before = [self._assemble(Place.of(instruction), line) for line in edit.before]
        after = Place(instruction.block, instruction.next)
        for line in edit.after:
            self._assemble(after, line)
        for at, field in enumerate(instruction.signature.fields or ()):
            if (text := dict(edit.operands).get(field.slot)) is not None:
                new = self._operand(field.kind, field.kind.parse(text, Evaluator()))
                old = instruction.operands[at]
                if isinstance(new, Reg) and isinstance(old, Reg):
                    new.flags = old.flags & DEF
                instruction.set_operand(at, new)
        live = {x.register for x in instruction.registers if not x.flags & (DEF | UNDEF)}
        for each in before:
            for operand in each.explicit[each.signature.outputs :]:
                if isinstance(operand, Reg) and (edit.operands or operand.register not in live):
                    operand.flags |= UNDEF
                elif isinstance(operand, Reg) and each.signature.outputs:
                    operand.flags |= KILLED * (operand.register is each.reg(0).register)
        return before

    def move_operand(
        self, instruction: Instruction, edit: Edit, before_swaps: Sequence[str]
    ) -> None:
        """A borrowed register's value does not matter, which is what undef says."""
        old = list(instruction.operands)
        before = self.apply(
            instruction, edit._replace(before=(*(before_swaps if edit.after else ()), *edit.before))
        )
        for was, operand in zip(old, instruction.operands, strict=True):
            if (
                operand is not was
                and isinstance(was, Reg)
                and isinstance(operand, Reg)
                and not operand.flags & DEF
            ):
                operand.flags |= UNDEF if edit.after else KILLED
                if not edit.after:
                    before[-1].reg(1).flags = was.flags & (KILLED | UNDEF)

    def _assemble(self, place: Place, line: str) -> Instruction:
        parsed = self._cpu.service(Encoder).parse(line)
        signature = self._function.dialect.signatures[parsed.opcode]
        operands: list[Given] = [
            self._operand(x.kind, parsed.values[x.slot]) if x.slot >= 0 else 0
            for x in signature.fields or ()
        ]
        return place.build(
            parsed.opcode, operands[: signature.outputs], operands[signature.outputs :]
        )

    def _operand(self, kind: Any, value: Value) -> Reg | int:
        if value.register:
            return Reg(self._names.of(value.register))
        return signed(value.number, kind.type.bits) if hasattr(kind, "constants") else value.code
