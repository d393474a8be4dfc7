"""post-RA-hazard-rec: the verifier's hazard engine, with its repairs made in MIR."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from isadef.mir.building import Given, InsertPoint
from isadef.mir.ir import DEF, KILLED, UNDEF, MachineFunction, MachineInstr, Reg
from isadef.mir.summaries import StandIns, Summarizer
from isadef.runtime.encoder import Encoder
from isadef.runtime.expressions import Evaluator
from isadef.runtime.operands.constants import signed
from isadef.runtime.values import Value
from isadef.verify.errata import lone_registers
from isadef.verify.findings import Edit, Finding, Policy
from isadef.verify.hazards import HazardEngine
from isadef.verify.records import Hazard

_MOST_ROUNDS = 8
# Opcodes without a record, for which rules need no more than a form's traits.
_JUDGED_TRAITS = frozenset({"Meta", "Calls", "Returns", "VALU", "VMEM"})
_SYMBOL = re.compile(r'((?:target-flags\([^)]*\) *)?[@&](?:"[^"]*"|[\w.$-]+))( *[+-] *\d{1,20})?')


def mend_hazards(
    function: MachineFunction, before_swaps: Sequence[str] = (), skipped: Collection[str] = ()
) -> None:
    """Insert what each hazard needs, as LLVM's post-RA hazard recognizer does.

    `before_swaps` are lines of assembly that make any register safe to borrow.
    `skipped` names the hazards that are another pass's work.
    """
    _warn_of_unjudged(function)
    _relax_waits(function)
    summarizer = Summarizer(function)
    mender = _Mender(function, summarizer.stand_ins)
    code, graph = summarizer.graph(with_meta=True)
    for edit in _edits(lone_registers(function.dialect.cpu, graph)):
        mender.move_operand(code[edit.at], edit, before_swaps)
    for _ in range(_MOST_ROUNDS):
        code, graph = summarizer.graph(with_meta=False)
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


def _warn_of_unjudged(function: MachineFunction) -> None:
    """One warning for each opcode whose hazards cannot be known."""
    seen = set()
    for each in function.instructions():
        if each.opcode in seen or each.signature.opcode or each.traits & _JUDGED_TRAITS:
            continue
        if not each.opcode.startswith("INLINEASM"):
            why = "isadef does not know what code it becomes"
        elif each.operands[:1] != ['&""']:
            why = "its text is not read"
        else:
            continue
        seen.add(each.opcode)
        finding = each.finding(
            "mir.not-checked", f"the hazards of {each.opcode} are not checked: {why}", "warning"
        )
        function.warnings.append(finding._replace(help="verify the assembly that it becomes"))


def _relax_waits(function: MachineFunction) -> None:
    """Reset each operand that repairs set, such as a wait count, to the value that waits least."""
    hazards = function.dialect.cpu.all_of(Hazard)
    longest = {each.sets: each.distance for each in hazards if each.sets and each.distance}
    if not longest:
        return
    for each in function.instructions():
        for name in longest.keys() & each.signature.places.keys():
            each.set_operand(each.signature.places[name], longest[name])


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    return list(dict.fromkeys(each.edit for each in findings if each.edit))


class _Mender:
    def __init__(self, function: MachineFunction, stand_ins: StandIns) -> None:
        self._function = function
        self._cpu = function.dialect.cpu
        self._names = function.dialect.registers
        self._stand_ins = stand_ins

    def apply(self, instruction: MachineInstr, edit: Edit) -> list[MachineInstr]:
        """Make a repair around an instruction, and return what was inserted before it."""
        before = [self._assemble(InsertPoint.of(instruction), line) for line in edit.before]
        after = InsertPoint(instruction.block, instruction.next)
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
                    if operand.register is each.reg(0).register:
                        operand.flags |= KILLED
        return before

    def move_operand(
        self, instruction: MachineInstr, edit: Edit, before_swaps: Sequence[str]
    ) -> None:
        """Move an operand to a borrowed register, which is read as `undef`."""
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

    def _assemble(self, place: InsertPoint, line: str) -> MachineInstr:
        parsed = self._cpu.service(Encoder).parse(line)
        signature = self._function.dialect.signatures[parsed.opcode]
        operands: list[Given] = [
            self._operand(x.kind, parsed.values[x.slot]) if x.slot >= 0 else 0
            for x in signature.fields or ()
        ]
        built = place.build(
            parsed.opcode, operands[: signature.outputs], operands[signature.outputs :]
        )
        _keep_relative_symbols(built, parsed.size)
        return built

    def _operand(self, kind: Any, value: Value) -> Reg | int:
        if value.register:
            return self._stand_ins.original(self._names.of(value.register))
        return signed(value.number, kind.type.bits) if hasattr(kind, "constants") else value.code


def _keep_relative_symbols(inserted: MachineInstr, size: int) -> None:
    """Correct the offsets of PC-relative symbols in a bundle that `size` bytes were put in."""
    reader = inserted
    while "ReadsPc" not in reader.traits:
        if not (reader.bundled and reader.previous):
            return
        reader = reader.previous
    later = inserted.next
    while later and later.bundled and "ReadsPc" not in later.traits:
        for at, operand in enumerate(later.operands):
            if isinstance(operand, str) and (match := _SYMBOL.fullmatch(operand)):
                offset = int((match[2] or "0").replace(" ", "")) + size
                sign = "-" if offset < 0 else "+"
                later.set_operand(at, f"{match[1]} {sign} {abs(offset)}" if offset else match[1])
        later = later.next
