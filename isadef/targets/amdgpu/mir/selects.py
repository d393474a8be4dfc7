"""Building a select in each lane, as LLVM's insertVectorSelect does."""

from __future__ import annotations

from isadef.mir.building import Given, InsertPoint
from isadef.mir.dialect import MirError
from isadef.mir.ir import MachineFunction, MachineInstr, Reg
from isadef.mir.operand_checks import Legality
from isadef.mir.patterns import PatternRewriter, Request
from isadef.support.diagnostics import listed

_TABLE = "VectorSelects"
_ON_MASK = "MASK"


def insert_vector_select(
    before: MachineInstr,
    condition: str,
    if_true: str | int,
    if_false: str | int,
    result: str | None,
) -> str:
    function = before.block.function
    if _TABLE not in function.dialect.cpu.declarations:
        raise MirError(f"the description of {function.dialect.cpu.name} has no {_TABLE}")
    rewriter = PatternRewriter(function, _TABLE)
    inputs = [_operand(function, each) for each in (if_true, if_false)]
    if condition.startswith(("%", "$")):
        condition, inputs = _ON_MASK, [_operand(function, condition), *inputs]
    elif condition not in rewriter.rules or condition == _ON_MASK:
        known = listed([each for each in rewriter.rules if each != _ON_MASK], "or")
        raise MirError(f"a condition is a lane mask, or {known}; not '{condition}'")
    output = _operand(function, result) if result else function.new_register(None)
    built = rewriter.build(InsertPoint.of(before), Request(condition, [output], inputs)) or []
    legality = function.dialect.cpu.service(Legality)
    faults = [
        x
        for each in built
        if each.signature.fields
        for x in legality.faults(function, each.signature, each.operands)
    ]
    if faults:
        for each in built:
            each.remove()
        raise MirError(*faults)
    return str(output)


def _operand(function: MachineFunction, name: str | int) -> Given:
    if isinstance(name, int):
        return name
    whole, _, sub = name.partition(".")
    register = function.find_register(whole)
    return Reg(register).piece(function.dialect.registers, sub)
