"""finalize-isel: expands the pseudos that exist only so that selection could name them."""

from __future__ import annotations

from isadef.mir.building import Place
from isadef.mir.ir import Function
from isadef.mir.patterns import Rewriter
from isadef.targets.amdgpu.passes import units
from isadef.targets.amdgpu.passes.legalize import legalize


def finalize_selection(function: Function) -> None:
    rewriter = Rewriter(function, "Expansions")
    for instruction in function.instructions():
        if "Unexpanded" in instruction.traits:
            raise instruction.error(f"finalize-isel does not implement {instruction.opcode}")
        if instruction.opcode not in rewriter.rules:
            continue
        for at, operand in enumerate(instruction.operands if "SALU" in instruction.traits else ()):
            if at >= instruction.signature.outputs and units.is_vector(operand):
                instruction.set_operand(
                    at, units.first_lane(Place.of(instruction), instruction.reg(at)).copy()
                )
        built = rewriter.replace(instruction)
        if built is None:
            raise instruction.error(f"no pattern expands this {instruction.opcode}")
        for each in built:
            if not units.only_gathers(each):
                legalize(each)
