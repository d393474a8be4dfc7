"""Runs an instruction once for each value that the lanes give to its scalar operands."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count

from isadef.mir.body import CERTAIN
from isadef.mir.building import InsertPoint
from isadef.mir.ir import (
    DEF,
    KILLED,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Reg,
    VirtualRegister,
)
from isadef.mir.patterns import PatternRewriter
from isadef.targets.amdgpu.mir import units


def loop_over_values(function: MachineFunction, looped: Mapping[MachineInstr, list[Reg]]) -> None:
    if not looped:
        return
    scc = function.dialect.registers["scc"]
    layout: list[MachineBasicBlock] = []
    for block in function.blocks:
        after: list[MachineBasicBlock] = []
        is_live = any(x is scc for each in block.successors for x, _ in each.live_ins)
        for instruction in reversed(list(block)):
            if instruction in looped:
                after += reversed(_loop(instruction, looped[instruction], is_live))
            roles = [each.flags & DEF for each in instruction.registers if each.register is scc]
            is_live = 0 in roles or (is_live and not roles)
        layout += block, *reversed(after)
    kept = [each.kept_number for each in function.blocks if each.kept_number is not None]
    function.blocks, spare = layout, count(max(kept, default=0) + 1)
    for number, block in enumerate(layout):
        block.number = number
        if kept and block.kept_number is None:
            block.kept_number = next(spare)


def _loop(
    instruction: MachineInstr, operands: list[Reg], keeps_scc: bool
) -> list[MachineBasicBlock]:
    """Wrap an instruction in a waterfall loop, and return the new blocks in layout order."""
    block, function = instruction.block, instruction.block.function
    if any(
        x.mask and not x.mask & function.dialect.registers.reserved for x in instruction.registers
    ):
        raise instruction.error(
            f"{instruction.opcode} needs a loop over its lanes, but names physical registers"
        )
    patterns, mask = PatternRewriter(function, "Waterfall"), function.dialect.words["condition"]
    top, body, rest = (MachineBasicBlock(function, instruction.line) for _ in range(3))
    _move_tail(instruction, rest)
    instruction.remove()
    for operand in instruction.registers:
        operand.flags &= ~KILLED
    body.insert(instruction)
    block.successors, top.successors = {top: CERTAIN}, {body: CERTAIN}
    body.successors = {top: CERTAIN // 2, rest: CERTAIN // 2}
    top.predecessors, body.predecessors, rest.predecessors = [block, body], [top], [body]

    before, after = InsertPoint(block, None), InsertPoint(rest, rest.first)
    if keeps_scc:
        patterns.require(before, "SAVE_SCC", [flag := function.new_register(None)])
        patterns.require(after, "RESTORE_SCC", [], flag)
    patterns.require(before, "SAVE_LANES", [saved := function.new_register(mask)])
    patterns.require(after, "RESTORE_LANES", [], saved)
    same = None
    for operand in sorted(operands, key=instruction.operands.index):
        same = _take_first_lane(InsertPoint(top, None), operand, same)
    assert same
    patterns.require(
        InsertPoint(top, None), "BEGIN_TURN", [waiting := function.new_register(mask)], same
    )
    patterns.require(InsertPoint(body, None), "END_TURN", [], waiting, top)
    return [top, body, rest]


def _move_tail(instruction: MachineInstr, rest: MachineBasicBlock) -> None:
    """Move what follows an instruction to another block, with the block's successors."""
    block = instruction.block
    while each := instruction.next:
        each.remove()
        rest.insert(each)
    rest.successors = block.successors
    for successor in rest.successors:
        successor.predecessors = [rest if x is block else x for x in successor.predecessors]
        phi = successor.first
        while phi and phi.is_phi:
            phi.operands = [rest if x is block else x for x in phi.operands]
            phi = phi.next


def _take_first_lane(
    place: InsertPoint, operand: Reg, same: VirtualRegister | None
) -> VirtualRegister | None:
    """Replace an operand with its first active lane's value.

    Returns the mask of the lanes that have that value, and that are in `same` if it is given.
    """
    function = place.block.function
    names, patterns = function.dialect.registers, PatternRewriter(function, "Waterfall")
    bits, mask = function.bits_of(operand), function.dialect.words["condition"]
    total = max(bits // names.cell_bits, 1)
    cells: list[Reg] = []
    for first in range(0, total, 2):
        size = min(2, total - first)
        for n in range(first, first + size):
            cell = operand.piece(names, names.index(n) if total > 1 else "")
            cells.append(units.first_lane(place, cell))
        value = _joined(place, cells[first:])
        each = operand.piece(names, names.index(first, size) if size < total else "")
        patterns.require(place, "AGREE", [agrees := function.new_register(mask)], value, each)
        if same:
            patterns.require(place, "BOTH", [both := function.new_register(mask)], same, agrees)
        same = both if same else agrees
    operand.point_to(_joined(place, cells).register)
    operand.sub = ""
    return same


def _joined(place: InsertPoint, cells: list[Reg]) -> Reg:
    if len(cells) == 1:
        return cells[0]
    function = place.block.function
    names = function.dialect.registers
    pieces = [x for n, cell in enumerate(cells) for x in (cell, f"%subreg.{names.index(n)}")]
    of = units.plain_scalar_class(function, len(cells) * names.cell_bits)
    return Reg(place.define(of, "REG_SEQUENCE", *pieces))
