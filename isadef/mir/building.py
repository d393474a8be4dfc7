"""Making instructions, with the operands that their descriptions imply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from isadef.mir.dialect import MirError
from isadef.mir.ir import (
    DEF,
    EARLY,
    IMPLICIT,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
    VirtualRegister,
)
from isadef.mir.records import Relation
from isadef.mir.registers import MirRegisterClass, PhysicalRegister
from isadef.mir.signatures import MODIFIERS, Signature

Given = Reg | VirtualRegister | PhysicalRegister | int | str | MachineBasicBlock


class InsertPoint(NamedTuple):
    """An insertion point: before an instruction, or else at the end of the block."""

    block: MachineBasicBlock
    before: MachineInstr | None

    @classmethod
    def of(cls, instruction: MachineInstr) -> InsertPoint:
        return cls(instruction.block, instruction)

    @classmethod
    def leaving(cls, block: MachineBasicBlock) -> InsertPoint:
        return cls(block, block.first_terminator)

    def build(self, opcode: str, outputs: Sequence[Given], inputs: Sequence[Given]) -> MachineInstr:
        """Insert an instruction. If `inputs` has only the sources, the other operands are 0."""
        signature = self.block.function.dialect.signatures[opcode]
        given = [as_operand(each) for each in inputs]
        if signature.fields and len(given) == len(signature.sources):
            by_place = dict(zip(signature.sources, given, strict=True))
            given = [by_place.get(at, 0) for at in range(signature.outputs, len(signature.fields))]
        if signature.fields and len(outputs) + len(given) != len(signature.fields):
            raise MirError(f"cannot build {signature.usage()} from {len(inputs)} inputs")
        operands = [*(as_operand(x, DEF) for x in outputs), *given, *implicit_operands(signature)]
        built = MachineInstr(signature, operands, (self.before or self.block).line)
        if outputs and "EarlyClobber" in signature.traits:
            built.reg(0).flags |= EARLY
        return self.block.insert(built, self.before)

    def define(self, of: MirRegisterClass | str, opcode: str, *inputs: Given) -> VirtualRegister:
        """Build an instruction whose one result is a new register."""
        register = self.block.function.new_register(of)
        self.build(opcode, [register], inputs)
        return register


def as_operand(given: Given, role: int = 0) -> Operand:
    if isinstance(given, VirtualRegister | PhysicalRegister):
        return Reg(given, role)
    if isinstance(given, Reg):
        return Reg(given.register, given.flags & ~(DEF | IMPLICIT) | role, given.sub)
    return given


def implicit_operands(signature: Signature) -> list[Reg]:
    defs = [Reg(register, DEF | IMPLICIT) for register in signature.implicit_defs]
    return defs + [Reg(register, IMPLICIT) for register in signature.implicit_uses]


def extra_operands(instruction: MachineInstr) -> list[Reg]:
    """The implicit operands that its description does not account for."""
    owed = [(x.register, x.flags & DEF) for x in implicit_operands(instruction.signature)]
    extra = []
    for operand in instruction.implicit:
        if (operand.register, operand.flags & DEF) in owed:
            owed.remove((operand.register, operand.flags & DEF))
        else:
            extra.append(operand)
    return extra


def constrain(function: MachineFunction, register: VirtualRegister, of: MirRegisterClass) -> bool:
    """Narrow a register's class to fit within `of`, and return whether that is possible."""
    common = function.dialect.registers.common(register.of, of) if register.of else of
    register.of = common or register.of
    return common is not None


def constant_in(operand: Operand) -> int | None:
    """The number that an operand is, or that was moved to it."""
    if isinstance(operand, Reg) and operand.virtual and not operand.sub:
        definition = operand.virtual.definition
        if definition and "MovesConstant" in definition.traits and not definition.reg(0).sub:
            operand = definition.operands[1]
    return operand if isinstance(operand, int) else None


def commuted(instruction: MachineInstr, relation: str) -> tuple[Signature, list[Operand]] | None:
    """The opcode and operands of an instruction with its first two sources swapped, if any."""
    signature, dialect = instruction.signature, instruction.block.function.dialect
    name = dialect.related(relation, signature.name)
    if (
        "Commutable" in signature.traits
        and dialect.cpu.get(relation, Relation).of(signature.name) is None
    ):
        name = signature.name
    if name is None or signature.fields is None or len(signature.sources) < 2:
        return None
    operands, (a, b) = list(instruction.operands), signature.sources[:2]
    operands[a], operands[b] = operands[b], operands[a]
    first, second = (signature.places.get(signature.fields[x].name + MODIFIERS) for x in (a, b))
    if first is not None and second is not None:
        # A bit past the wrappers' may belong to the result, and not to the source.
        if any(
            isinstance(operands[x], int) and operands[x] not in range(4) for x in (first, second)
        ):
            return None
        operands[first], operands[second] = operands[second], operands[first]
    return dialect.signatures[name], operands
