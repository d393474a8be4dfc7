"""A function as the hazard engine sees it: a graph of instruction summaries."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import Any

from isadef.mir.ir import (
    DEF,
    IMPLICIT,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
    VirtualRegister,
)
from isadef.mir.registers import PhysicalRegister
from isadef.mir.values import class_for, register_value, shape_key, spare_register, values_of
from isadef.runtime.opcodes import Opcode, OperandInfo
from isadef.runtime.values import Value
from isadef.verify import cfg
from isadef.verify.masks import union
from isadef.verify.summaries import InstructionInfo, InstructionInfos

_RUN = "..."


class StandIns:
    """For each virtual register, a physical one that the function does not otherwise name."""

    def __init__(self, function: MachineFunction) -> None:
        self._function = function
        self._names = function.dialect.registers
        named = (x.mask for each in function.instructions() for x in each.registers)
        self._taken = union(named) | self._names.reserved
        self._physical: dict[VirtualRegister, PhysicalRegister] = {}
        self._virtual: dict[PhysicalRegister, Reg] = {}

    def physical(self, operand: Reg) -> Reg:
        if not (register := operand.virtual):
            return operand
        if register not in self._physical:
            of = class_for(self._function, Reg(register))
            if not (spare := spare_register(self._function.dialect, of, self._taken)):
                raise operand.parent.error(
                    f"this pass comes after register allocation, and no register is free to "
                    f"stand for {operand}"
                )
            self._physical[register] = self._names.of(spare)
            self._taken |= self._physical[register].mask
        piece = Reg(self._physical[register], operand.flags).piece(self._names, operand.sub)
        assert isinstance(piece.register, PhysicalRegister)
        self._virtual[piece.register] = operand
        return piece

    def original(self, register: PhysicalRegister) -> Reg:
        """An operand for a register that a repair names, which may be a stand-in."""
        virtual = self._virtual.get(register)
        return Reg(virtual.register, 0, virtual.sub) if virtual else Reg(register)


class Summarizer:
    def __init__(self, function: MachineFunction) -> None:
        self.stand_ins = StandIns(function)
        self._function = function
        self._table = function.dialect.cpu.service(InstructionInfos)
        self._summaries: dict[tuple[Any, ...], InstructionInfo] = {}

    def graph(self, with_meta: bool) -> tuple[list[MachineInstr], cfg.ControlFlowGraph]:
        """The instructions, and the CFG of their summaries.

        Meta instructions take no issue slot, so they are left out unless `with_meta` asks for the
        registers that they name.
        """
        left_out = "Debug" if with_meta else "Meta"
        code: list[MachineInstr] = []
        blocks = []
        for block in self._function.blocks:
            start = len(code)
            code += (each for each in block if left_out not in each.traits)
            successors = tuple(each.number for each in block.successors)
            blocks.append(cfg.BasicBlock(start, len(code), successors))
        return code, cfg.ControlFlowGraph(
            list(map(self._summary, code)), blocks, [range(len(code))]
        )

    def _summary(self, instruction: MachineInstr) -> InstructionInfo:
        signature = instruction.signature
        operands: list[Operand] = instruction.operands
        if self._function.registers and "Meta" not in signature.traits:
            operands = [self.stand_ins.physical(x) if isinstance(x, Reg) else x for x in operands]
        if signature.fields is None or not signature.opcode:
            return self._undescribed(instruction, operands)
        key = (
            *shape_key(self._function, signature, operands),
            *map(str, operands[len(signature.fields) :]),
        )
        if key not in self._summaries:
            values = values_of(self._function, signature, operands)
            summary = self._table.of(signature.opcode, values, signature.name)
            summary.reads |= union(x.mask for x in instruction.implicit if not x.flags & DEF)
            self._summaries[key] = summary
        return self._summaries[key]

    def _undescribed(self, instruction: MachineInstr, operands: list[Operand]) -> InstructionInfo:
        """Summarize an opcode without described operands, from its traits and registers."""
        registers = [x for x in operands if isinstance(x, Reg) and x.mask]
        written, _, read = instruction.signature.register_names.rpartition("=")
        outputs = _named(written, [x for x in registers if x.flags & DEF], "output")
        inputs = _named(read, [x for x in registers if not x.flags & DEF], "input")
        slots = tuple(OperandInfo(name, "", name in outputs, "") for name in (*outputs, *inputs))
        # Opcodes are told apart by name, and another instruction of this one may have other slots.
        name = f"{instruction.opcode} {' '.join(slot.name for slot in slots)}"
        opcode = Opcode(name, slots, (), (), instruction.traits, (), False, "", "", "")
        values = tuple(map(_joint_value, (*outputs.values(), *inputs.values())))
        summary = self._table.of(opcode, values, instruction.opcode)
        summary.may_be_empty = instruction.opcode.startswith("INLINEASM")
        return summary


def _named(names: str, registers: list[Reg], other: str) -> dict[str, list[Reg]]:
    """Give registers the names in a list, in order. `name...` takes a run of vector registers."""
    groups: dict[str, list[Reg]] = {}
    for name, is_run in re.findall(rf"(\w+)({re.escape(_RUN)})?", names):
        explicit = list(takewhile(lambda each: not each.flags & IMPLICIT, registers))
        group = (
            list(takewhile(lambda x: x.register.is_vector, explicit)) if is_run else explicit[:1]
        )
        if group:
            groups[name], registers = group, registers[len(group) :]
    return groups | {f"{other}{n}": [each] for n, each in enumerate(registers)}


def _joint_value(group: list[Reg]) -> Value:
    physical = (x.register for x in group if isinstance(x.register, PhysicalRegister))
    values = [register_value(None, each.register) for each in physical]
    return values[0]._replace(registers=tuple(x for each in values for x in each.registers))
