"""Which unit a register belongs to, and the class that holds the same value on the other."""

from __future__ import annotations

from isadef.mir.building import InsertPoint
from isadef.mir.ir import KILLED, MachineFunction, MachineInstr, Operand, Reg, VirtualRegister
from isadef.mir.patterns import PatternRewriter
from isadef.mir.registers import MirRegisterClass


def is_boolean(operand: Operand) -> bool:
    """Whether an operand is a `vreg_1`: a boolean in each lane, not yet lowered to a mask."""
    register = operand.virtual if isinstance(operand, Reg) else None
    return bool(register and register.of and not register.of.spans)


def is_vector(operand: Operand) -> bool:
    return isinstance(operand, Reg) and operand.register.is_vector


def is_scalar(operand: Operand) -> bool:
    return isinstance(operand, Reg) and not operand.register.is_vector


def is_in_vgpr(function: MachineFunction, operand: Operand) -> bool:
    if not isinstance(operand, Reg) or not is_vector(operand):
        return False
    register = operand.register
    what = register.of if isinstance(register, VirtualRegister) else register
    return function.dialect.registers.bank_holding(what) == "vgpr"


def only_gathers(instruction: MachineInstr) -> bool:
    """Whether an instruction only copies or joins registers, and so suits either unit."""
    is_join = instruction.opcode in ("PHI", "REG_SEQUENCE", "INSERT_SUBREG")
    return is_join or "CopiesValue" in instruction.traits


def class_on(function: MachineFunction, bank: str, bits: int) -> MirRegisterClass:
    names = function.dialect.registers
    found = names.bank_class(names.banks[bank], bits)
    return found or names.class_named(names.banks[bank].classes[0])


def plain_scalar_class(function: MachineFunction, bits: int) -> MirRegisterClass:
    return function.dialect.registers.find_class(f"sgpr_{bits}") or class_on(function, "sgpr", bits)


def first_lane(place: InsertPoint, source: Reg, result: Reg | None = None) -> Reg:
    """A scalar copy of a vector register that is the same in every active lane."""
    function = place.block.function
    names, moves = function.dialect.registers, PatternRewriter(function, "Moves")
    bits = function.bits_of(source)
    if not is_in_vgpr(function, source):
        source = Reg(place.define(class_on(function, "vgpr", bits), "COPY", source))
    if bits <= names.cell_bits:
        result = result or Reg(function.new_register(None))
        moves.require(place, "FIRST_LANE", [result], source)
        return result
    pieces: list[Reg | str] = []
    is_for_copy = result is not None
    for index in map(names.index, range(bits // names.cell_bits)):
        cell = source.copy(KILLED).piece(names, index)
        if is_for_copy:
            piece = first_lane(place, Reg(place.define("vgpr_32", "COPY", cell)))
        else:
            piece = first_lane(place, cell, Reg(function.new_register("sgpr_32")))
        pieces += piece, f"%subreg.{index}"
    result = result or Reg(function.new_register(class_on(function, "sgpr", bits)))
    place.build("REG_SEQUENCE", [result], pieces)
    return result
