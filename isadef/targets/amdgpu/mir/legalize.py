"""Makes an instruction's operands fit it, by exchanging them or copying them to other registers."""

from __future__ import annotations

from collections import Counter

from isadef.mir.building import InsertPoint, commuted, constant_in, constrain
from isadef.mir.ir import (
    IMPLICIT,
    KILLED,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
    VirtualRegister,
)
from isadef.mir.operand_checks import Legality
from isadef.mir.patterns import PatternRewriter
from isadef.mir.registers import MirRegisterClass
from isadef.mir.signatures import MirOperandInfo
from isadef.targets.amdgpu.mir import units


def legalize(instruction: MachineInstr) -> None:
    if instruction.is_removed:
        return
    if units.only_gathers(instruction):
        _legalize_pieces(instruction)
        return
    function, fields = instruction.block.function, instruction.signature.fields
    legality = function.dialect.cpu.service(Legality)
    if fields is None or legality.allows(function, instruction.signature, instruction.operands):
        return
    if _drop_scalar_base(instruction):
        return
    for at in instruction.signature.sources:
        _fit_registers(instruction, at, fields[at])
    if "VOP3" not in instruction.traits and (other := commuted(instruction, "Commuted")):
        is_legal = legality.allows(function, instruction.signature, instruction.operands)
        if not is_legal and not _reads_vcc(instruction) and legality.allows(function, *other):
            instruction.change(other[1], other[0])
    for at in _misplaced(instruction):
        register = function.new_register(_vector_class(function, fields[at]))
        PatternRewriter(function, "Moves").require(
            InsertPoint.of(instruction), "TO_VECTOR", [register], instruction.operands[at]
        )
        instruction.set_operand(at, Reg(register))


def _drop_scalar_base(access: MachineInstr) -> bool:
    """If `saddr` is now in VGPRs, switch to the opcode that has only `vaddr`, where possible."""
    function, base, offset = access.block.function, access.named("saddr"), access.named("vaddr")
    name = function.dialect.related("WithoutScalarBase", access.opcode)
    if not name or not isinstance(base, Reg) or not units.is_vector(base):
        return False
    signature, places = function.dialect.signatures[name], access.signature.places
    if "vaddr" not in signature.places:
        return False
    if isinstance(offset, Reg) and constant_in(offset) != 0:
        # Only a 32-bit base is summed. As in llc, a wider one beside an offset counts as uniform.
        if function.bits_of(base) != function.bits_of(offset):
            return False
        total = function.new_register(units.class_on(function, "vgpr", function.bits_of(base)))
        PatternRewriter(function, "ToVector").require(
            InsertPoint.of(access), "S_ADD_I32", [total], base, offset
        )
        base = Reg(total)
    operands = [base if x == "vaddr" else access.operands[places[x]] for x in signature.places]
    access.change([*operands, *access.implicit], signature)
    zero = offset.virtual if isinstance(offset, Reg) else None
    if zero and not zero.uses and zero.definition:
        zero.definition.remove()
    return True


def _reads_vcc(instruction: MachineInstr) -> bool:
    return any(x.name.startswith("vcc") for x in instruction.signature.implicit_uses)


def _vector_class(function: MachineFunction, field: MirOperandInfo) -> MirRegisterClass:
    assert field.registers
    usual = units.class_on(function, "vgpr", field.registers.bits)
    return function.dialect.registers.common(usual, field.registers) or usual


def _fit_registers(instruction: MachineInstr, at: int, field: MirOperandInfo) -> None:
    """Make an operand that must be scalar so, and constrain or copy it to its class."""
    function, operand = instruction.block.function, instruction.operands[at]
    if not field.registers or field.registers.has_vectors or not isinstance(operand, Reg):
        return
    place = InsertPoint.of(instruction)
    if units.is_vector(operand):
        operand = units.first_lane(place, operand).copy()
        instruction.set_operand(at, operand)
    if function.dialect.cpu.service(Legality).misfit(function, field, operand):
        if (
            operand.virtual
            and not operand.sub
            and constrain(function, operand.virtual, field.registers)
        ):
            return
        usual = units.class_on(function, "sgpr", field.registers.bits)
        of = function.dialect.registers.common(usual, field.registers) or usual
        instruction.set_operand(at, Reg(place.define(of, "COPY", operand)))


def _misplaced(instruction: MachineInstr) -> list[int]:
    """The sources that must move to VGPRs. One that is read twice gets the constant bus first."""
    function, signature = instruction.block.function, instruction.signature
    legality, fields = function.dialect.cpu.service(Legality), signature.fields or []
    operands = list(instruction.operands)
    movable = [x for x in signature.sources if (of := fields[x].registers) and of.has_vectors]
    for at in movable:
        operands[at] = Reg(VirtualRegister(-1, _vector_class(function, fields[at])))
    if not legality.allows(function, signature, operands):
        return []
    counts = Counter(str(instruction.operands[at]) for at in movable)
    misplaced = []
    for at in sorted(movable, key=lambda x: -counts[str(instruction.operands[x])]):
        stand_in, operands[at] = operands[at], instruction.operands[at]
        if not legality.allows(function, signature, operands):
            operands[at] = stand_in
            misplaced.append(at)
    return sorted(misplaced)


def _legalize_pieces(instruction: MachineInstr) -> None:
    """Copy the inputs of a vector PHI, REG_SEQUENCE or INSERT_SUBREG to vector registers."""
    function, result = instruction.block.function, instruction.reg(0)
    if not (of := function.class_of(result)) or not of.has_vectors:
        return
    if instruction.is_phi:
        if units.is_in_vgpr(function, result):
            usual = units.class_on(function, "vgpr", of.bits)
            of = of if of.is_within(usual) or usual.bits != of.bits else usual
        for operand, block in instruction.incoming():
            _copy_piece(InsertPoint.leaving(block), operand, of)
    elif instruction.opcode == "INSERT_SUBREG":
        _copy_piece(InsertPoint.of(instruction), instruction.reg(1), of)
    elif instruction.opcode == "REG_SEQUENCE":
        for operand in instruction.registers[1:]:
            if operand.virtual and not operand.flags & IMPLICIT and not units.is_vector(operand):
                _copy_piece(
                    InsertPoint.of(instruction),
                    operand,
                    units.class_on(function, "vgpr", function.bits_of(operand)),
                )
                operand.flags |= KILLED
                operand.link()


def _copy_piece(place: InsertPoint, operand: Reg, of: MirRegisterClass) -> None:
    function, source = place.block.function, operand.virtual
    if not source or function.class_of(operand) is of:
        return
    register, number = function.new_register(of), constant_in(operand)
    definition = source.definition
    if definition and number is not None and of.spans and of.bits <= 64:
        PatternRewriter(function, "Moves").require(place, "TO_VECTOR", [register], number)
        if len(source.uses) == 1:
            definition.remove()
    else:
        copy = place.build("COPY", [register], [operand])
        # It matters which lanes are on, so that it is not moved to where others are.
        if of.has_vectors and not _is_undefined(definition) and function.dialect.lane_mask:
            lanes: Operand = Reg(function.dialect.lane_mask, IMPLICIT)
            copy.change([*copy.operands, lanes])
    operand.point_to(register)
    operand.sub = ""


def _is_undefined(definition: MachineInstr | None) -> bool:
    for _ in range(_LONGEST_CHAIN):
        if definition is None or definition.opcode != "COPY":
            break
        source = definition.reg(1).virtual
        definition = source.definition if source else None
    return definition is not None and definition.opcode == "IMPLICIT_DEF"


_LONGEST_CHAIN = 32
