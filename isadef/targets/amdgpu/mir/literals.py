"""Finds forms of an instruction that do without its literal, or are shorter with it."""

from __future__ import annotations

from isadef.mir.building import commuted, extra_operands, implicit_operands
from isadef.mir.ir import DEAD, DEF, MachineInstr, Operand, Reg
from isadef.mir.operand_checks import Legality
from isadef.mir.patterns import PatternRewriter, Request
from isadef.mir.records import Relation
from isadef.mir.values import is_inline
from isadef.runtime.operands.constants import signed
from isadef.targets.amdgpu.mir.units import is_in_vgpr


def drop_literal(instruction: MachineInstr, is_allocated: bool) -> bool:
    """Try an opcode that needs no literal. Return True if this one has such alternatives."""
    dialect, name = instruction.block.function.dialect, instruction.opcode
    if dialect.cpu.get("WithLiteralAddend", Relation).of(name):
        if is_allocated and dialect.cpu.has("GFX10"):
            _shorten_multiply_add(instruction)
        return True
    has_short_form = name in PatternRewriter(instruction.block.function, "WithoutLiteral").rules
    if not has_short_form and not dialect.cpu.get("OnInverse", Relation).of(name):
        return False
    if has_short_form and not isinstance(instruction.operands[instruction.signature.outputs], Reg):
        other = commuted(instruction, "Commuted")
        if other and (not instruction.signature.outputs or isinstance(other[1][1], Reg)):
            instruction.change(other[1], other[0])
            # llc leaves the rest to its next run of the pass.
            if instruction.signature.outputs:
                return True
    at = instruction.signature.sources[-1]
    number = _literal(instruction, at)
    forms = [] if number is None else _other_forms(instruction, at, number)
    if instruction.signature.outputs and at > 1:
        result, source = instruction.operands[:2]
        if not isinstance(result, Reg) or not isinstance(source, Reg):
            return True
        if result.virtual and (has_short_form or forms):
            result.virtual.hint = source.register
            if source.virtual:
                source.virtual.hint = result.register
        if result.virtual or result.register is not source.register:
            return True
    elif instruction.signature.outputs and instruction.reg(0).virtual:
        return True
    if number is not None and not _take_short_form(instruction, at, number) and forms:
        _become(instruction, *forms[0])
    return True


def _literal(instruction: MachineInstr, at: int) -> int | None:
    number, fields = instruction.operands[at], instruction.signature.fields
    is_literal = fields and isinstance(number, int) and not is_inline(fields[at].kind, number)
    return signed(number, 32) if is_literal and isinstance(number, int) else None


def _take_short_form(instruction: MachineInstr, at: int, number: int) -> bool:
    count, function = instruction.signature.outputs, instruction.block.function
    if at > count and not isinstance(instruction.operands[count], Reg):
        return False
    rewriter = PatternRewriter(function, "WithoutLiteral")
    request = Request(
        instruction.opcode, instruction.operands[:count], [*instruction.operands[count:at], number]
    )
    if (opcodes := rewriter.opcodes_for(request)) is not None:
        _become(instruction, opcodes[0], [*instruction.operands[:at], number])
    return opcodes is not None


def _other_forms(
    instruction: MachineInstr, at: int, number: int
) -> list[tuple[str, list[Operand]]]:
    dialect, head = instruction.block.function.dialect, instruction.operands[:at]
    fields, forms = instruction.signature.fields or [], []
    leaves_scc = all(each.flags & DEAD for each in instruction.implicit if each.flags & DEF)
    for relation, bits in ("OnSetBit", number % (1 << 32)), ("OnClearBit", ~number % (1 << 32)):
        if (
            (name := dialect.related(relation, instruction.opcode))
            and bits.bit_count() == 1
            and leaves_scc
        ):
            forms.append((name, [head[0], bits.bit_length() - 1, head[1]]))
    reverse = signed(int(f"{number % (1 << 32):032b}"[::-1], 2), 32)
    for relation, other in ("OnInverse", ~number), ("OnReverse", reverse):
        if (name := dialect.related(relation, instruction.opcode)) and is_inline(
            fields[at].kind, other
        ):
            forms.append((name, [*head, other]))
    return forms


def _shorten_multiply_add(instruction: MachineInstr) -> None:
    function, sources = instruction.block.function, instruction.signature.sources
    others = [x for at, x in enumerate(instruction.explicit) if at and at not in sources]
    literals = [n for n, at in enumerate(sources) if _literal(instruction, at) is not None]
    if any(each != 0 for each in others) or not literals:
        return
    a, b, c = (instruction.operands[at] for at in sources)
    is_addend = literals[-1] == 2
    if not is_in_vgpr(function, b) if is_addend else literals[-1] == 0:
        a, b = b, a
    name = function.dialect.related(
        "WithLiteralAddend" if is_addend else "WithLiteralFactor", instruction.opcode
    )
    operands = [instruction.operands[0], a, b, c]
    if name and function.dialect.cpu.service(Legality).allows(
        function, function.dialect.signatures[name], operands
    ):
        _become(instruction, name, operands)


def _become(instruction: MachineInstr, opcode: str, operands: list[Operand]) -> None:
    signature = instruction.block.function.dialect.signatures[opcode]
    old = {(x.register, x.flags & DEF): x for x in reversed(instruction.implicit)}
    implicit = [old.get((x.register, x.flags & DEF), x) for x in implicit_operands(signature)]
    instruction.change([*operands, *implicit, *extra_operands(instruction)], signature)
