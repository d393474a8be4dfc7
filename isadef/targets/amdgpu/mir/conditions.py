"""Which instruction's SCC each one reads, and where VCC is free to carry it instead."""

from __future__ import annotations

from isadef.mir.ir import DEF, UNDEF, MachineBasicBlock, MachineFunction, MachineInstr, Reg
from isadef.verify.masks import union


class SccUses:
    def __init__(self, function: MachineFunction) -> None:
        names = function.dialect.registers
        self.scc, self.vcc = names["scc"], names[function.dialect.words["vcc"][1:]]
        self.writer: dict[MachineInstr, MachineInstr] = {}
        self.readers: dict[MachineInstr, list[MachineInstr]] = {}
        self.leaves_block: set[MachineInstr] = set()
        """The writers of SCC whose value is live out of their block."""
        self.vcc_is_taken: set[MachineInstr] = set()
        """The writers of SCC at which VCC is live, or is used before their last reader."""
        for block in function.blocks:
            self._link(block)
            self._find_live_vcc(block)

    def read_by(self, instruction: MachineInstr) -> Reg | None:
        return self._operand(instruction, 0)

    def written_by(self, instruction: MachineInstr) -> Reg | None:
        return self._operand(instruction, DEF)

    def add_reader(self, reader: MachineInstr, like: MachineInstr) -> None:
        if writer := self.writer.get(like):
            self.writer[reader] = writer
            self.readers[writer].append(reader)

    def live_readers(self, writer: MachineInstr) -> list[MachineInstr]:
        return [each for each in self.readers.get(writer, ()) if not each.is_removed]

    def _operand(self, instruction: MachineInstr, role: int) -> Reg | None:
        found = (
            x for x in instruction.registers if x.register is self.scc and x.flags & DEF == role
        )
        return next(found, None)

    def _link(self, block: MachineBasicBlock) -> None:
        writer, touches_vcc = None, False
        for each in block:
            if writer and (use := self.read_by(each)) and not use.flags & UNDEF:
                self.writer[each] = writer
                self.readers[writer].append(each)
                self.vcc_is_taken |= {writer} if touches_vcc else set()
            touches_vcc = touches_vcc or any(x.mask & self.vcc.mask for x in each.registers)
            if self.written_by(each):
                writer, touches_vcc, self.readers[each] = each, False, []
        if writer and _live_out(block) & self.scc.mask:
            self.leaves_block.add(writer)

    def _find_live_vcc(self, block: MachineBasicBlock) -> None:
        live = _live_out(block) & self.vcc.mask
        for each in reversed(list(block)):
            if live:
                self.vcc_is_taken.add(each)
            live &= ~union(x.mask for x in each.registers if x.flags & DEF)
            live |= (
                union(x.mask for x in each.registers if not x.flags & (DEF | UNDEF)) & self.vcc.mask
            )


def _live_out(block: MachineBasicBlock) -> int:
    return union(register.mask for each in block.successors for register, _ in each.live_ins)
