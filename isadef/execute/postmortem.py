"""The registers of a wave at the instruction that faulted.

A block writes its registers only when it ends, so after a fault they are still as the block found
them. The wave is taken from there to the fault one instruction at a time. Memory has changed since,
so its loads are answered from what the block read, and its stores are dropped.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from isadef.execute.emit import Access, Failure
from isadef.execute.orders import InStep
from isadef.execute.register_values import register_value
from isadef.execute.scheduler import Scheduler, Stop
from isadef.execute.spaces import Spaces
from isadef.execute.translate import MOST_INSTRUCTIONS, Code
from isadef.execute.waves import Waves
from isadef.runtime.arithmetic.arrays import DTYPES, Array, blend
from isadef.support.diagnostics import TargetError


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


def registers_at(stop: Stop, waves: Waves, spaces: Spaces, stepping: Code) -> WaveRegisters:
    """`stepping` has one instruction in each block."""
    cohort = stop.cohort
    cohort.disband()
    if cohort.pc != stop.fault.pc:
        replay = _Replay(waves, spaces, int(np.searchsorted(cohort.rows, stop.row)))
        scheduler = Scheduler(waves, replay, stepping, InStep(), 2 * MOST_INSTRUCTIONS)
        scheduler.end = stop.fault.pc
        scheduler.start(np.array([stop.row]), cohort.pc)
        with suppress(Stop):
            scheduler.run()
        scheduler.latest.disband()
    return WaveRegisters(waves, stop.row)


class _Replay(Spaces):
    """Memory as one wave of a cohort saw it. `at` is the wave's place in that cohort."""

    def __init__(self, waves: Waves, original: Spaces, at: int) -> None:
        super().__init__(waves, original.memory, {}, {})
        self._recorded = original.reads
        self._at = at

    def load(self, access: Access, lanes: Array, address: Array) -> list[Array]:
        size = access.element.bits // 8
        return [self._element(access, address + n * size) for n in range(access.length)]

    def atomic(self, access: Access, lanes: Array, address: Array, *inputs: Array) -> Array:
        return self._element(access, address)

    def store(self, access: Access, lanes: Array, address: Array, *values: Array) -> None:
        pass

    def fail(self, failure: Failure, lanes: Array) -> None:
        pass

    def _element(self, access: Access, address: Array) -> Array:
        found = DTYPES[access.element](0)
        for read in self._recorded:
            if read.access[:2] == access[:2] and read.access.pc == access.pc:
                for n, value in enumerate(read.values):
                    is_same = self._own(read.address) + n * (access.element.bits // 8) == address
                    found = blend(is_same & self._own(read.lanes), self._own(value), found)
        return found

    def _own(self, value: Array) -> Array:
        return value[[self._at % len(value)]] if value.ndim else value
