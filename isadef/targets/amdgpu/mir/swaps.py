"""Three moves that exchange two vector registers through a third become swaps."""

from __future__ import annotations

from isadef.mir.building import InsertPoint, extra_operands
from isadef.mir.ir import DEF, KILLED, MachineInstr, Reg
from isadef.mir.registers import MirRegisters
from isadef.targets.amdgpu.mir.units import is_in_vgpr

_MOVES = ("COPY", "V_MOV_B32_e32")
_SWAP = "V_SWAP_B32"
_WINDOW = 16


def make_swap(first: MachineInstr) -> bool:
    """Turn `t = x; x = y; y = t`, starting at `first`, into swaps. Return whether it did."""
    function = first.block.function
    if not _is_move(first) or not function.dialect.signatures[_SWAP].is_available:
        return False
    names, (t, x) = function.dialect.registers, first.registers[:2]
    if not is_in_vgpr(function, x) or function.bits_of(x) % 32 or first.bundled:
        return False
    between: list[MachineInstr] = []
    each = first.next
    while each and len(between) < _WINDOW and (each.signature.is_known and not each.bundled):
        if (
            _is_move(each)
            and str(each.operands[1]) == str(t)
            and is_in_vgpr(function, y := each.reg(0))
        ):
            if second := _middle_move(names, between, t, x, y):
                _replace(first, second, each)
                return True
        if any(use.flags & KILLED and use.register is t.register for use in each.registers):
            break
        between.append(each)
        each = each.next
    return False


def _is_move(instruction: MachineInstr) -> bool:
    return instruction.opcode in _MOVES and isinstance(instruction.operands[1], Reg)


def _middle_move(
    names: MirRegisters, between: list[MachineInstr], t: Reg, x: Reg, y: Reg
) -> MachineInstr | None:
    """Find the `x = y` in `between`; None if another instruction there would see the swap."""
    found = None
    for each in between:
        reads = [other for other in each.registers if not other.flags & DEF]
        writes = [other for other in each.registers if other.flags & DEF]
        if _meets(names, reads, x) or _meets(names, writes, y) or _meets(names, writes, t):
            return None
        if any(str(other).startswith("$exec") for other in writes):
            return None
        if _meets(names, reads, y) or _meets(names, writes, x):
            if (
                found
                or not _is_move(each)
                or (str(each.operands[0]), str(each.operands[1])) != (str(x), str(y))
            ):
                return None
            found = each
    return found


def _meets(names: MirRegisters, operands: list[Reg], other: Reg) -> bool:
    for each in operands:
        if each.mask & other.mask:
            return True
        if each.virtual and each.register is other.register:
            a, b = (names.sub_register(x.sub) if x.sub else None for x in (each, other))
            if not a or not b or (a.first < b.first + b.cells and b.first < a.first + a.cells):
                return True
    return False


def _replace(first: MachineInstr, second: MachineInstr, third: MachineInstr) -> None:
    function, place = first.block.function, InsertPoint.of(second)
    names, (t, x), y = function.dialect.registers, first.registers[:2], third.reg(0)
    count = function.bits_of(x) // names.cell_bits
    for n in range(count):
        index = names.index(n) if count > 1 else ""
        a, b = (Reg(each.register, 0, each.sub).piece(names, index) for each in (x, y))
        swap = place.build(_SWAP, [a, b], [b, a])
        if n == 0:
            extra = [
                each.copy()
                for each in extra_operands(second)
                if each.register is not function.dialect.lane_mask
            ]
            swap.change([*swap.operands, *extra])
    second.remove()
    _drop(third)
    if t.virtual and not t.virtual.is_read:
        _drop(first)
        return
    x.flags &= ~KILLED
    stale = [each for each in first.implicit if each.flags & KILLED and _meets(names, [each], x)]
    first.change(each for each in first.operands if each not in stale)


def _drop(move: MachineInstr) -> None:
    """Remove a move, and keep its extra implicit defs as IMPLICIT_DEFs."""
    for each in extra_operands(move):
        if each.flags & DEF:
            InsertPoint.of(move).build("IMPLICIT_DEF", [each.register], [])
    move.remove()
