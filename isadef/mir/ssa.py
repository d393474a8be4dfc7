"""Carries a value that several blocks set to the blocks that need it, with the PHIs that takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from isadef.mir.building import Given, InsertPoint
from isadef.mir.ir import MachineBasicBlock, VirtualRegister
from isadef.mir.registers import MirRegisterClass


def values_on_entry(
    wanted: Iterable[MachineBasicBlock],
    at_exit: Mapping[MachineBasicBlock, VirtualRegister],
    of: MirRegisterClass,
) -> dict[MachineBasicBlock, VirtualRegister]:
    """The register that holds the value as each wanted block starts."""
    wanted = list(wanted)
    region, due = dict.fromkeys(wanted), list(wanted)
    while due:
        for block in due.pop().predecessors:
            if block not in at_exit and block not in region:
                region[block] = None
                due.append(block)
    merges = _Merges(at_exit)
    merges.simplify(region)
    registers = {x: x.function.new_register(of) for x in region if x not in merges.same_as}

    def register(value: MachineBasicBlock | VirtualRegister) -> VirtualRegister:
        value = merges.resolve(value)
        return registers[value] if isinstance(value, MachineBasicBlock) else value

    for block, result in registers.items():
        incoming: list[Given] = []
        for source in block.predecessors:
            incoming += register(at_exit.get(source, source)), source
        if incoming and "noPhis" in block.function.header:
            block.function.header["noPhis"] = "false"
        place = InsertPoint(block, block.first) if incoming else InsertPoint.leaving(block)
        place.build("PHI" if incoming else "IMPLICIT_DEF", [result], incoming)
    return {block: register(block) for block in wanted}


class _Merges:
    """The PHIs under construction. A block stands for its PHI, until that proves trivial."""

    def __init__(self, at_exit: Mapping[MachineBasicBlock, VirtualRegister]) -> None:
        self._at_exit = at_exit
        self.same_as: dict[MachineBasicBlock, MachineBasicBlock | VirtualRegister] = {}

    def resolve(
        self, value: MachineBasicBlock | VirtualRegister
    ) -> MachineBasicBlock | VirtualRegister:
        path = []
        while isinstance(value, MachineBasicBlock) and value in self.same_as:
            path.append(value)
            value = self.same_as[value]
        self.same_as.update(dict.fromkeys(path, value))
        return value

    def simplify(self, region: Iterable[MachineBasicBlock]) -> None:
        left, count = sorted(region, key=lambda block: block.number), -1
        while count != len(self.same_as):
            count = len(self.same_as)
            for block in left:
                values = {self.resolve(self._at_exit.get(x, x)) for x in block.predecessors} - {
                    block
                }
                if len(values) == 1:
                    self.same_as[block] = values.pop()
            left = [block for block in left if block not in self.same_as]
