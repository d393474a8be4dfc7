"""Runs a function, in one wave."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isadef.execute.language import Untranslatable
from isadef.mir.building import extra_operands
from isadef.mir.ir import (
    DEAD,
    DEF,
    UNDEF,
    AnyRegister,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Reg,
)
from isadef.mir.registers import PhysicalRegister
from isadef.mir.stepping import Stepper, joined, split
from isadef.mir.wave import Cells, Filler, Wave
from isadef.support.diagnostics import ExecutionError

MAX_STEPS = 200_000
_JOINS = ("G_MERGE_VALUES", "G_BUILD_VECTOR", "G_CONCAT_VECTORS")


class NotUniform(ExecutionError):
    """A scalar register is to take a value that differs between lanes."""


class Endless(ExecutionError):
    """The steps ran out."""


class Observation(NamedTuple):
    """A value that a function shows: an implicit operand that its opcode does not call for."""

    instruction: MachineInstr
    name: str
    cells: Cells
    bits: int
    is_boolean: bool
    is_per_lane: bool
    active: NDArray[np.bool_]


class Run:
    def __init__(self, function: MachineFunction, fill: Filler) -> None:
        self.wave = Wave(function, fill)
        self.observations: list[Observation] = []
        self.written: dict[PhysicalRegister, MachineInstr] = {}
        self._function = function
        self._names = function.dialect.registers
        self._stepper = function.dialect.cpu.service(Stepper)
        self._arriving: dict[MachineInstr, Cells] = {}

    def finish(self, max_steps: int = MAX_STEPS) -> None:
        blocks = self._function.blocks
        block = blocks[0] if blocks else None
        while block:
            lanes, target, each = None, None, block.first
            max_steps -= 1
            while each and not target:
                if each.signature.is_terminator and lanes is None:
                    lanes = self.wave.active
                try:
                    target = self._step(each)
                except Untranslatable as error:
                    raise ExecutionError(
                        each.finding("mir.run", f"{each.opcode} {error}")
                    ) from None
                if not each.traits.isdisjoint(("Returns", "Halts")):
                    return
                each, max_steps = each.next, max_steps - 1
            if max_steps < 0:
                raise Endless(f"{self._function.name} does not end within the limit of steps")
            following = blocks[block.number + 1 : block.number + 2]
            target = target or next((x for x in following if x in block.successors), None)
            if target:
                self._cross(
                    block, target, self.wave.active if lanes is None else lanes | self.wave.active
                )
            block = target

    def observe(self, instruction: MachineInstr, operand: Reg) -> Observation:
        wave, register = self.wave, operand.register
        bits = self._function.dialect.bits_of(operand.virtual.type if operand.virtual else "")
        return Observation(
            instruction, str(operand), wave.read(operand), bits or self._function.bits_of(operand),
            wave.is_boolean(register), wave.is_per_lane(register), wave.active,
        )  # fmt: skip

    def _cross(
        self, source: MachineBasicBlock, target: MachineBasicBlock, lanes: NDArray[np.bool_]
    ) -> None:
        """A lane's value for a PHI comes from the last block that it ran, not the wave's last."""
        for successor in source.successors:
            for phi in _phis(successor):
                result = phi.reg(0)
                is_per_lane = self.wave.is_per_lane(result.register)
                for operand, block in phi.incoming():
                    if block is source and (is_per_lane or successor is target):
                        old = self._arriving.get(phi, self.wave.read(result))
                        new = np.vstack([self._converted(phi, result, operand, lanes), old])[
                            : len(old)
                        ]
                        self._arriving[phi] = np.where(lanes, new, old) if is_per_lane else new
        staying = self.wave.active if target.number <= source.number else None
        for phi in _phis(target):
            if phi in self._arriving:
                self.wave.write(phi.reg(0), self._arriving[phi], staying)

    def _step(self, instruction: MachineInstr) -> MachineBasicBlock | None:
        """Returns the block that it branches to, if it does."""
        signature = instruction.signature
        if signature.is_terminator or "HasSideEffects" in signature.traits:
            shown = [
                x
                for x in extra_operands(instruction)
                if not x.flags & (DEF | UNDEF) and (x.virtual or x.mask)
            ]
            self.observations += (self.observe(instruction, each) for each in shown)
        for each in instruction.registers:
            if (
                each.flags & DEF
                and isinstance(each.register, PhysicalRegister)
                and each.mask
                and "Meta" not in signature.traits
            ):
                self.written[each.register] = instruction
                if each.flags & DEAD:
                    del self.written[each.register]
        if (
            instruction.is_phi
            or "Meta" in signature.traits
            or not signature.traits.isdisjoint(("Returns", "Halts"))
        ):
            return None
        if signature.fields is None:
            self._gather(instruction)
            return None
        target = next(
            (each for each in instruction.operands if isinstance(each, MachineBasicBlock)), None
        )
        if "Calls" in signature.traits or ("Branch" in signature.traits and not target):
            raise Untranslatable("leaves the function")
        step = self._stepper.step_generic if "Generic" in signature.traits else self._stepper.step
        return target if step(self.wave, instruction) else None

    def _gather(self, instruction: MachineInstr) -> None:
        """The opcodes that only copy, join and split registers."""
        wave, opcode, registers = self.wave, instruction.opcode, instruction.registers
        active, width = wave.active, self._names.cell_bits
        if opcode == "G_IMPLICIT_DEF":
            return
        if opcode in _JOINS or opcode == "G_UNMERGE_VALUES":
            count = len(registers) - 1 if opcode == "G_UNMERGE_VALUES" else 1
            sizes, whole = (
                [self._function.bits_of(each) for each in registers],
                np.zeros(wave.lanes, object),
            )
            for each, bits in reversed(list(zip(registers[count:], sizes[count:], strict=True))):
                whole = whole << bits | joined(wave.read(each), width) % (1 << bits)
            for n, each in enumerate(registers[:count]):
                wave.write(each, split(whole >> n * sizes[0], sizes[0] or 1, width), active)
            return
        if "CopiesValue" not in instruction.traits and opcode not in (
            "REG_SEQUENCE",
            "INSERT_SUBREG",
        ):
            raise Untranslatable("is not described, so it cannot be run")
        result, explicit = registers[0], instruction.explicit
        for at, source in enumerate(explicit[1:], 1):
            if isinstance(source, Reg):
                index = explicit[at + 1] if at + 1 < len(explicit) else None
                piece = result.piece(self._names, index[8:] if isinstance(index, str) else "")
                wave.write(piece, self._converted(instruction, piece, source, active), active)

    def _converted(
        self, instruction: MachineInstr, to: Reg, source: Reg, lanes: NDArray[np.bool_]
    ) -> Cells:
        """What a copy makes of a value, between booleans, lane masks, vectors and scalars."""
        wave, function = self.wave, self._function
        value, is_vector = wave.read(source), wave.is_per_lane(source.register)
        is_flag = [not x.virtual and function.bits_of(x) == 1 for x in (to, source)]
        # Until GlobalISel is done, a flag's copy is 0 or 1; from the DAG it is a lane mask.
        is_number = function.states("legalized") or function.states("selected")
        if wave.is_boolean(to.register):
            is_bit = is_flag[1] or bool(
                source.virtual and source.virtual.type and not source.virtual.of
            )
            booleans = (
                value[0] & np.uint64(1) != 0
                if is_bit
                else value[0] != 0
                if is_vector
                else wave.as_booleans(value)
            )
            return booleans[None, :].astype(np.uint64)
        if wave.is_boolean(source.register):
            is_mask = not wave.is_per_lane(to.register)
            return (
                wave.as_mask((value[0] != 0) & lanes)
                if is_mask
                else value * np.uint64((1 << self._names.cell_bits) - 1)
            )
        if is_flag[1] and not is_number:
            return wave.as_mask(value[0] != 0)
        if is_flag[0]:
            value = (value[0] != 0 if is_number else wave.as_booleans(value))[None, :].astype(
                np.uint64
            )
            is_vector = True
        if is_vector and not wave.is_per_lane(to.register):
            first = value[:, [lanes.argmax()]]
            if np.any((value != first)[:, lanes]):
                raise NotUniform(
                    instruction.finding(
                        "mir.run", f"{source} differs between lanes, and {to} is scalar"
                    )
                )
            return np.broadcast_to(first, value.shape)
        return value


def _phis(block: MachineBasicBlock) -> list[MachineInstr]:
    found, each = [], block.first
    while each and each.is_phi:
        found.append(each)
        each = each.next
    return found


def run(function: MachineFunction, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Registers that are not given, and memory, start as zero."""
    started = Run(function, lambda what, lanes: [0] * lanes)
    wave, width = started.wave, function.dialect.registers.cell_bits
    for name, given in inputs.items():
        operand = Reg(function.find_register(name))
        numbers = np.asarray(given)
        numbers = numbers.view(f"u{numbers.itemsize}") if numbers.dtype.kind == "f" else numbers
        shapes = ((), (wave.lanes,)) if wave.is_per_lane(operand.register) else ((),)
        if numbers.shape not in shapes or not all(
            isinstance(x, int) for x in numbers.ravel().tolist()
        ):
            per_lane = f", or {wave.lanes}" if len(shapes) > 1 else ""
            raise ExecutionError(f"{name} takes one integer{per_lane}")
        if not (bits := function.bits_of(operand)):
            raise ExecutionError(f"{name} has no storage to set")
        wave.write(operand, split(np.broadcast_to(numbers.astype(object), wave.lanes), bits, width))
    started.finish()
    results = {}
    touched: list[AnyRegister] = [*wave.virtual, *started.written]
    for register in touched:
        cells = wave.read(Reg(register))
        if not wave.is_per_lane(register):
            results[str(register)] = int(joined(cells, width)[0])
        else:
            results[str(register)] = joined(cells, width).astype(
                {1: np.uint32, 2: np.uint64}.get(len(cells), object)
            )
    return results
