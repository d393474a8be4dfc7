"""Runs one described instruction on the generated executor."""

from __future__ import annotations

from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from isadef.execute.backends.numpy.emit import ArrayNotation
from isadef.execute.backends.numpy.translate import CompiledBlock, compile_block
from isadef.execute.language import Untranslatable
from isadef.execute.lift.blocks import BlockBuilder
from isadef.execute.lift.instance import OpcodeView
from isadef.execute.lift.lifter import Lifter
from isadef.mir.ir import MachineInstr, Operand, Reg
from isadef.mir.patterns import number_in
from isadef.mir.signatures import Signature
from isadef.mir.values import constant_value, register_value, shape_key, values_of
from isadef.mir.wave import Cells, Wave
from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.sources import RegisterOperand
from isadef.runtime.values import Value

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

_SIZE = 4
_REMEMBERED = 20_000


@cache
def _view_of(signature: Signature) -> OpcodeView:
    opcode = signature.opcode
    assert opcode
    names, outputs = [x.name for x in opcode.operands], sum(x.is_output for x in opcode.operands)
    return OpcodeView(names, signature.kinds, outputs, opcode.masked, opcode=opcode)


class Stepper:
    """Get it from `cpu.service`. Each method gives whether the instruction branches."""

    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        self._values: dict[tuple[Any, ...], tuple[Value, ...]] = {}
        self._blocks: dict[tuple[object, ...], list[CompiledBlock]] = {}

    def step(self, wave: Wave, instruction: MachineInstr) -> bool:
        function, signature, operands = (
            instruction.block.function,
            instruction.signature,
            instruction.operands,
        )
        if len(self._blocks) > _REMEMBERED:
            self._values, self._blocks = {}, {}
        if (key := shape_key(function, signature, operands)) not in self._values:
            self._values[key] = values_of(function, signature, operands)
        values, fields = self._values[key], signature.fields or []
        virtual: dict[int, Cells] = {}
        for field, operand in zip(fields, operands, strict=False):
            if isinstance(operand, Reg) and field.slot >= 0:
                if not values[field.slot].register:
                    raise Untranslatable(f"names {operand}, which has no storage")
                if operand.virtual:
                    virtual[field.slot] = wave.read(operand)
                if (
                    operand.virtual
                    and field.tied_to >= 0
                    and instruction.reg(field.tied_to).virtual
                ):
                    virtual[fields[field.tied_to].slot] = virtual[field.slot]
        branches, results = self._run(wave, signature, values, virtual)
        for field, operand in zip(fields[: signature.outputs], operands, strict=False):
            if isinstance(operand, Reg) and operand.virtual:
                wave.write(operand, results[field.slot])
        return branches

    def step_generic(self, wave: Wave, instruction: MachineInstr) -> bool:
        """Element by element, each in a pair of cells."""
        dialect, signature = instruction.block.function.dialect, instruction.signature
        fields, width = signature.fields or [], dialect.registers.cell_bits
        shapes = [
            dialect.shape_of(x.virtual.type if x.virtual else "") for x in instruction.registers
        ]
        count, bits = next(iter(shapes), None) or (1, 64)
        if instruction.opcode == "G_BITCAST" or instruction.opcode == "G_FREEZE":
            wave.write(instruction.reg(0), wave.read(instruction.reg(1)), wave.active)
            return False
        if not all(shape and shape[1] <= 64 for shape in shapes):
            raise Untranslatable("has a type that is missing, or wider than 64 bits")
        values = tuple(
            _generic_value(instruction, slot, bits) for slot in range(len(signature.kinds))
        )
        totals, branches = np.zeros((signature.outputs, wave.lanes), object), False
        widths = [shape[1] for shape in shapes[: signature.outputs] if shape]
        for element in range(count):
            virtual = {}
            for field, operand in zip(fields, instruction.operands, strict=False):
                if isinstance(field.kind, RegisterOperand):
                    numbers = _element(
                        wave, instruction, operand, element, field.kind.type.category == "signed"
                    )
                    virtual[field.slot] = split(numbers, 64, width)
            branches, results = self._run(wave, signature, values, virtual)
            for at, size in enumerate(widths):
                totals[at] |= joined(results[at], width) % (1 << size) << element * size
        active = wave.active
        for at, (total, size) in enumerate(zip(totals, widths, strict=True)):
            result = instruction.reg(at)
            if not wave.is_per_lane(result.register):
                total = np.full(wave.lanes, total[active.argmax()], object)
            wave.write(result, split(total, count * size, width), active)
        return branches

    def _run(
        self, wave: Wave, signature: Signature, values: tuple[Value, ...], virtual: dict[int, Cells]
    ) -> tuple[bool, dict[int, Cells]]:
        """`virtual` has the contents of each operand that is a virtual register."""
        state = wave.physical
        places = {slot: state.virtual_cells(values[slot].registers[0]) for slot in virtual}
        for slot, cells in places.items():
            for cell, row in zip(cells, virtual[slot], strict=False):
                state.put(cell, row)
        block = self._translated(wave, signature, values, tuple(virtual))
        with np.errstate(all="ignore"):
            outcome = block.run(state, wave.memory)
        results = {
            slot: np.vstack([np.broadcast_to(state[x], (1, wave.lanes)) for x in cells]).astype(
                np.uint64
            )
            for slot, cells in places.items()
            if slot < _view_of(signature).output_count
        }
        return int(np.ravel(outcome[0] if block.events else outcome)[0]) != _SIZE, results

    def _translated(
        self, wave: Wave, signature: Signature, values: tuple[Value, ...], virtual: tuple[int, ...]
    ) -> CompiledBlock:
        def peek(cell: int) -> int:
            return int(wave.physical[cell].flat[0])

        blocks = self._blocks.setdefault((signature, values, virtual), [])
        for block in blocks:
            if all(peek(cell) == wanted for cell, wanted in block.guards):
                return block
        first_cells = {x: wave.physical.virtual_cells(values[x].registers[0])[0] for x in virtual}
        lifter, builder = self._cpu.service(Lifter), BlockBuilder(wave.lanes)
        builder.add(lifter.lift_operands(_view_of(signature), values, 0, _SIZE, peek, first_cells))
        blocks.append(compile_block(builder.finish(), ArrayNotation(wave.lanes)))
        return blocks[-1]


def joined(cells: Cells, width: int) -> Any:
    """A Python integer for each lane."""
    return sum(row.astype(object) << n * width for n, row in enumerate(cells))


def split(numbers: Any, bits: int, width: int) -> Cells:
    return np.array([numbers >> at & (1 << width) - 1 for at in range(0, bits, width)], np.uint64)


def _generic_value(instruction: MachineInstr, slot: int, bits: int) -> Value:
    """An operand that MIR does not list is the result's width."""
    kind = instruction.signature.kinds[slot]
    if isinstance(kind, RegisterOperand):
        return register_value(kind, next(islice(kind.registers.registers, 2 * slot, None)))
    if slot >= len(instruction.signature.fields or ()):
        return Value(str(bits), bits, bits)
    operand = instruction.operands[slot]
    try:
        if isinstance(operand, str):
            value: Value = kind.parse(operand.partition("(")[2].rstrip(")"), Evaluator())
            return value
    except ParseError as mismatch:
        raise Untranslatable(f"has a wrong operand: {mismatch.message}") from None
    return constant_value(kind, operand) or Value("", 0)


def _element(
    wave: Wave, instruction: MachineInstr, operand: Operand, element: int, is_signed: bool
) -> Any:
    dialect = instruction.block.function.dialect
    if not isinstance(operand, Reg):
        if (number := number_in(operand)) is None:
            raise Untranslatable(f"has {operand} where a number is needed")
        return np.full(wave.lanes, number, object)
    count, bits = dialect.shape_of(operand.virtual.type if operand.virtual else "") or (1, 64)
    numbers = (
        joined(wave.read(operand), dialect.registers.cell_bits) >> element % count * bits
    ) % (1 << bits)
    return (numbers ^ 1 << bits - 1) - (1 << bits - 1) if is_signed else numbers
