"""A register's value as the host sees it, put together from its cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from isadef.execute.ir.graph import Graph, Value, constant, reachable
from isadef.execute.ir.ops import Op
from isadef.execute.language import Untranslatable
from isadef.execute.lift.instance import Instance, OperandList
from isadef.execute.lift.tracer import Tracer
from isadef.execute.register_layout import RegisterLayout
from isadef.execute.waves import Waves
from isadef.runtime.arithmetic.arrays import DTYPES
from isadef.runtime.arithmetic.types import Scalar, holding
from isadef.runtime.isa import Processor
from isadef.runtime.registers import Register
from isadef.support.diagnostics import ExecutionError, TargetError


class WaveRegisters(Mapping[str, Any]):
    """A copy of one wave's registers, read by name as a machine's are."""

    def __init__(self, waves: Waves, row: int) -> None:
        self._cpu = waves.cpu
        self._cells = waves.snapshot(row)
        self._names = list(waves.layout.names())

    def __getitem__(self, name: str) -> Any:
        try:
            register = self._cpu.registers[name]
        except TargetError:
            raise KeyError(name) from None
        if not register.file:
            raise KeyError(name)
        return register_value(self._cpu, register, self._cells.__getitem__)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def register_value(cpu: Processor, register: Register, read: Callable[[int], Any]) -> Any:
    """An unsigned int, or for a vector register an array with one for each lane.

    A vector tuple of over 64 bits is [register][lane]. `read` gives the lanes of a cell.
    """
    layout = cpu.service(RegisterLayout)
    cells = layout.cells(register)
    file, values = layout.files[cells[0]], [read(each) for each in cells]
    low, bits = bit_span(cpu, register)
    if not file.per_lane or layout.lanes == 1:
        number = sum(int(x[0]) << n * file.bits for n, x in enumerate(values))
        return number >> low & (1 << bits) - 1
    if not isinstance(of := holding(bits), Scalar):
        return np.array(values)
    whole: Any = sum(x.astype(np.uint64) << n * file.bits for n, x in enumerate(values))
    return (whole >> low & (1 << bits) - 1).astype(DTYPES[of])


def computed_value(waves: Waves, register: Register) -> int:
    """What the first wave reads from a register that has Semantics in place of storage."""
    pc = int(waves.pc[0])
    instance = Instance(waves.layout, OperandList(), (), pc, 0, {}, False)

    def peek(cell: int) -> int:
        return int(waves.cell(cell)[0, 0])

    def present(leaf: Value) -> Value:
        if leaf.op is Op.REGISTER:
            return constant(leaf.type, peek(leaf.detail.offset))
        return constant(leaf.type, {Op.CLOCK: int(waves.steps[0]), Op.LANE: 0}.get(leaf.op, pc))

    try:
        value = Tracer(waves.cpu, instance, peek, set()).register(register.family).value
        bits = Graph(1, {}).substitute(reachable([value]), present)(value).bits
    except Untranslatable:
        bits = None
    if bits is None:
        raise ExecutionError(f"the executor does not model {register}")
    return bits


def bit_span(cpu: Processor, register: Register) -> tuple[int, int]:
    """Where in its cells a register starts, and its width."""
    if register.part:
        return register.part.offset, register.part.bits
    return 0, cpu[register.file].bits * register.cells
