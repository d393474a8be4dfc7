"""si-shrink-instructions: shorter encodings, and constants that need no literal."""

from __future__ import annotations

from isadef.mir.building import Given, InsertPoint, commuted, extra_operands
from isadef.mir.ir import (
    DEAD,
    DEF,
    IMPLICIT,
    KILLED,
    UNDEF,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
)
from isadef.mir.operand_checks import Legality
from isadef.mir.signatures import Signature
from isadef.mir.values import is_inline
from isadef.runtime.operands.sources import RegisterOperand
from isadef.targets.amdgpu.mir.literals import drop_literal
from isadef.targets.amdgpu.mir.swaps import make_swap


def shrink(function: MachineFunction) -> None:
    shrinker = _Shrinker(function)
    for instruction in function.instructions():
        if make_swap(instruction) or instruction.signature.fields is None:
            continue
        if not drop_literal(instruction, shrinker.is_allocated) and "VOP3" in instruction.traits:
            shrinker.shorten(instruction)


class _Shrinker:
    def __init__(self, function: MachineFunction) -> None:
        self._function = function
        self._dialect = function.dialect
        self._legality = function.dialect.cpu.service(Legality)
        self._vcc = self._dialect.registers[self._dialect.words["vcc"][1:]]
        self.is_allocated = (
            function.states("noVRegs") if "noVRegs" in function.header else not function.registers
        )

    def shorten(self, long: MachineInstr) -> None:
        self._discard_carry(long)
        short = self._shorter(long)
        if short and not self._fits(long, short):
            short = self._shorter(long) if self._commute(long) else None
        if not short or not self._fits(long, short):
            return
        # llc takes a first operand that is a register for a comparison's result.
        if (
            "VOPC" in long.traits
            and not long.signature.outputs
            and isinstance(long.operands[0], Reg)
        ):
            return
        masks = self._masks(long, short)
        for mask in masks:
            if isinstance(mask, Reg) and mask.virtual:
                mask.virtual.hint = self._vcc
        if not all(isinstance(mask, Reg) and mask.register is self._vcc for mask in masks):
            return
        # From gfx10 on the long encoding takes a literal too, so there is nothing to gain yet.
        if self.is_allocated or not self._dialect.cpu.has("GFX10"):
            self._fold_constant(self._rebuild(long, short))

    def _shorter(self, long: MachineInstr) -> Signature | None:
        name = self._dialect.related("Shorter", long.opcode)
        return self._dialect.signatures[name] if name else None

    def _masks(self, long: MachineInstr, short: Signature) -> list[Operand]:
        """The operands that the short encoding has no field for, and that must be VCC."""
        both = zip(long.signature.fields or (), long.operands, strict=False)
        return [
            x for field, x in both if field.role == "register" and field.name not in short.places
        ]

    def _kept(self, long: MachineInstr, short: Signature) -> list[Operand]:
        return [long.operands[long.signature.places[name]] for name in short.places]

    def _fits(self, long: MachineInstr, short: Signature) -> bool:
        if not short.places.keys() <= long.signature.places.keys():
            return False
        for field, operand in zip(long.signature.fields or (), long.operands, strict=False):
            if field.role != "register" and field.name not in short.places and operand != 0:
                return False
        both = zip(short.fields or (), self._kept(long, short), strict=True)
        return not any(self._legality.misfit(self._function, field, x) for field, x in both)

    def _commute(self, instruction: MachineInstr) -> bool:
        other = commuted(instruction, "Commuted")
        at, fields = instruction.signature.sources[0], instruction.signature.fields or []
        first = instruction.operands[at]
        if not isinstance(first, Reg) and not is_inline(fields[at].kind, first):
            return False
        if not other or not self._legality.allows(self._function, *other):
            return False
        instruction.change(other[1], other[0])
        return True

    def _rebuild(self, long: MachineInstr, short: Signature) -> MachineInstr:
        kept: list[Given] = list(self._kept(long, short))
        new = InsertPoint.of(long).build(short.name, kept[: short.outputs], kept[short.outputs :])
        new.change([*new.operands, *(each.copy() for each in extra_operands(long))])
        new.flags, new.notes = long.flags, long.notes
        for mask in self._masks(long, short):
            for operand in new.implicit:
                if (
                    isinstance(mask, Reg)
                    and operand.register is mask.register
                    and not (operand.flags ^ mask.flags) & DEF
                ):
                    operand.flags |= mask.flags & (DEAD | KILLED | UNDEF)
        new.bundled, long.bundled = long.bundled, True
        long.remove()
        return new

    def _fold_constant(self, instruction: MachineInstr) -> None:
        """Fold a constant that was moved to a register into src0, commuting if that helps."""
        sources = instruction.signature.sources
        as_it_is = instruction.signature, list(instruction.operands)
        for signature, operands in filter(None, [as_it_is, commuted(instruction, "Commuted")]):
            source = operands[sources[0]] if sources else 0
            move = source.virtual.definition if isinstance(source, Reg) and source.virtual else None
            if not move or "MovesConstant" not in move.traits or not isinstance(source, Reg):
                continue
            constant, kind = move.operands[1], (signature.fields or [])[sources[0]].kind
            if isinstance(constant, Reg) or source.sub or move.reg(0).sub:
                continue
            folded = [constant if at == sources[0] else x for at, x in enumerate(operands)]
            are_legal = (
                self._legality.allows(self._function, signature, x) for x in (operands, folded)
            )
            if _is_exact_literal(kind, constant) and all(are_legal):
                instruction.change(folded, signature)
                if source.virtual and not source.virtual.is_read:
                    move.remove()
                return

    def _discard_carry(self, instruction: MachineInstr) -> None:
        """Write a carry that nothing reads to the null register, where there is one."""
        mask = instruction.named("sdst")
        if self._dialect.cpu.has("GFX10_3") and isinstance(mask, Reg) and mask.virtual:
            if not mask.virtual.is_read and not mask.flags & IMPLICIT:
                mask.point_to(self._dialect.registers[self._dialect.words["null"][1:]])


def _is_exact_literal(kind: RegisterOperand, constant: Operand) -> bool:
    """Whether a literal gives exactly this constant.

    A 64-bit float's literal is its high half, and how an integer's is extended varies.
    """
    if kind.type.bits < 64:
        return True
    if not isinstance(constant, int):
        return False
    return not constant % (1 << 32) if kind.type.category == "float" else -16 <= constant < 1 << 31
