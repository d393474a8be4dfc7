"""Decides, for each copy from a vector register to a scalar one, which unit its users get.

They can stay scalar if the copy reads one lane. That pays only where it keeps enough of them
there, net of the copies that then go back to the vector unit.
"""

from __future__ import annotations

from collections.abc import Callable

from isadef.mir.ir import DEF, MachineInstr
from isadef.targets.amdgpu.mir import units
from isadef.targets.amdgpu.mir.conditions import SccUses

_LEAST_GAIN = 3
_HORIZON = 64
"""How many instructions after a copy are looked at, so that time stays linear."""


class _Reach:
    """The scalar instructions that depend on a copy."""

    def __init__(self, copy: MachineInstr) -> None:
        self.copy = copy
        self.work: dict[MachineInstr, None] = {}
        self.cost = copy.block.function.bits_of(copy.reg(0)) // 32
        self.siblings: list[_Reach] = []


class CopyCosts:
    def __init__(
        self, conditions: SccUses, try_to_keep_scalar: Callable[[MachineInstr], bool]
    ) -> None:
        self._conditions = conditions
        self._try_to_keep_scalar = try_to_keep_scalar
        self._open: dict[_Reach, None] = {}
        self._reached_by: dict[MachineInstr, list[_Reach]] = {}

    def add(self, copy: MachineInstr) -> None:
        reach, seen, due = _Reach(copy), {copy}, [copy]
        self._open[reach] = None
        while due:
            each = due.pop()
            if self._goes_back(each):
                reach.cost += 1
                continue
            if len(reaches := self._reached_by.setdefault(each, [])) < _HORIZON:
                reaches.append(reach)
            for user in self._users(each):
                if len(seen) > _HORIZON:
                    break
                if "SALU" in user.traits:
                    reach.work[user] = None
                if user not in seen:
                    seen.add(user)
                    due.append(user)

    def decide(self) -> tuple[list[MachineInstr], list[MachineInstr]]:
        """Split the copies: those whose users move to the VALU, and those that read one lane."""
        due = [each for each in self._open if not self._pays(each)]
        doomed, moved = set(due), []
        while due:
            reach = due.pop()
            del self._open[reach]
            moved.append(reach.copy)
            for sibling in reach.siblings:
                if sibling not in doomed:
                    sibling.work = {each: None for each in sibling.work if each not in reach.work}
                    if not self._pays(sibling):
                        doomed.add(sibling)
                        due.append(sibling)
        return moved, [each.copy for each in self._open]

    def _pays(self, reach: _Reach) -> bool:
        """Whether keeping a copy's users scalar is worth a `v_readfirstlane`.

        Each other copy that feeds the same users would need one too, which counts against it.
        """
        shared = max((self._reached_by.get(each, []) for each in reach.work), key=len, default=[])
        reach.siblings = [each for each in shared if each is not reach]
        sources = {str(each.copy.operands[1]) for each in reach.siblings if each in self._open}
        return len(reach.work) - reach.cost - len(sources) >= _LEAST_GAIN

    def _goes_back(self, instruction: MachineInstr) -> bool:
        if instruction.opcode == "REG_SEQUENCE":
            return units.is_vector(instruction.operands[0])
        return is_copy_to_vector(instruction) and not self._try_to_keep_scalar(instruction)

    def _users(self, instruction: MachineInstr) -> list[MachineInstr]:
        result = instruction.registers[0] if instruction.registers else None
        is_test = "SALU" in instruction.traits and not instruction.signature.outputs
        if is_test or (
            result and instruction.opcode == "COPY" and result.register is self._conditions.scc
        ):
            return self._conditions.readers.get(instruction, [])[:_HORIZON]
        register = result.virtual if result and result.flags & DEF else None
        if not register or register.is_vector or "VALU" in instruction.traits:
            return []
        return [use.parent for use, _ in zip(register.uses, range(_HORIZON), strict=False)]


def is_copy_to_vector(instruction: MachineInstr) -> bool:
    if instruction.opcode != "COPY":
        return False
    result, source = instruction.operands[:2]
    return units.is_vector(result) and not units.is_boolean(result) and units.is_scalar(source)
