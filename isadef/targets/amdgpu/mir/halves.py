"""Mends operands where 16-bit and 32-bit VGPRs have met.

A scalar register holds a 16-bit value in 32 bits, so moving one to or from the vector unit changes
its size.
"""

from __future__ import annotations

from isadef.mir.building import InsertPoint
from isadef.mir.ir import MachineFunction, MachineInstr, Reg
from isadef.mir.registers import MirRegisterClass
from isadef.targets.amdgpu.mir import units

_HALF_BITS = 16


def fit_halves(function: MachineFunction) -> None:
    whole = units.class_on(function, "vgpr", 2 * _HALF_BITS)
    for each in function.instructions():
        if each.opcode == "COPY":
            _widen_copy(each, whole)
        for at in each.signature.sources:
            _fit_source(each, at, whole)


def _is_half(function: MachineFunction, operand: Reg) -> bool:
    return units.is_vector(operand) and function.bits_of(operand) == _HALF_BITS


def _widen_copy(copy: MachineInstr, whole: MirRegisterClass) -> None:
    function, result, source = copy.block.function, copy.reg(0), copy.reg(1)
    if function.class_of(result) is whole and source.virtual and _is_half(function, source):
        _widen(InsertPoint.of(copy), source, result)
        copy.remove()


def _fit_source(instruction: MachineInstr, at: int, whole: MirRegisterClass) -> None:
    function, operand = instruction.block.function, instruction.operands[at]
    names, fields = function.dialect.registers, instruction.signature.fields or []
    if not isinstance(operand, Reg) or not units.is_vector(operand):
        return
    of, wanted = function.class_of(operand), fields[at].registers
    if not of or not wanted or of.is_within(wanted):
        return
    if _is_half(function, operand) and whole.is_within(wanted):
        widened = Reg(function.new_register(whole))
        _widen(InsertPoint.of(instruction), operand, widened)
        instruction.set_operand(at, widened)
    elif of.bits == whole.bits and (low := names.sub_class(of, "lo16")) and low.is_within(wanted):
        instruction.set_operand(at, operand.piece(names, "lo16"))


def _widen(place: InsertPoint, half: Reg, result: Reg) -> None:
    high = place.define("vgpr_16", "IMPLICIT_DEF")
    place.build("REG_SEQUENCE", [result], [half, "%subreg.lo16", high, "%subreg.hi16"])
