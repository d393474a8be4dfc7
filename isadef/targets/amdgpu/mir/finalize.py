"""finalize-isel: expands the pseudos that exist only so that selection could name them."""

from __future__ import annotations

from isadef.mir.building import InsertPoint
from isadef.mir.ir import MachineFunction
from isadef.mir.patterns import PatternRewriter
from isadef.targets.amdgpu.mir import units
from isadef.targets.amdgpu.mir.legalize import legalize


def finalize_selection(function: MachineFunction) -> None:
    rewriter = PatternRewriter(function, "Expansions")
    _align_tuples(function)
    for instruction in function.instructions():
        if "Unexpanded" in instruction.traits:
            raise instruction.error(f"finalize-isel does not implement {instruction.opcode}")
        if instruction.opcode not in rewriter.rules:
            continue
        for at, operand in enumerate(instruction.operands if "SALU" in instruction.traits else ()):
            if at >= instruction.signature.outputs and units.is_vector(operand):
                instruction.set_operand(
                    at, units.first_lane(InsertPoint.of(instruction), instruction.reg(at)).copy()
                )
        built = rewriter.replace(instruction)
        if built is None:
            raise instruction.error(f"no pattern expands this {instruction.opcode}")
        for each in built:
            if not units.only_gathers(each):
                legalize(each)


def _align_tuples(function: MachineFunction) -> None:
    """Where the processor needs it, a vector tuple's class becomes its aligned part."""
    suffix = function.dialect.conventions.aligned_suffix
    if units.class_on(function, "vgpr", 64).name.endswith(suffix):
        for register in function.registers:
            if (of := register.of) and of.has_vectors and of.cells > 1 and suffix not in of.name:
                register.of = function.dialect.registers.find_class(of.name + suffix)
