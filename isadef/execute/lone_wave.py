"""A batch of one wave, driven as a Hart is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from isadef.execute.backends import ArrayBackend
from isadef.execute.memory import Memory
from isadef.execute.orders import InStep
from isadef.execute.scheduler import Scheduler, Stop
from isadef.execute.spaces import Spaces
from isadef.execute.steps import Steps
from isadef.execute.translate import Code
from isadef.execute.waves import Waves
from isadef.runtime.arithmetic.arrays import Array
from isadef.runtime.isa import Processor


class LoneWave:
    def __init__(self, cpu: Processor, memory: Memory, space_sizes: Mapping[str, int]) -> None:
        self.backend = ArrayBackend(cpu.conventions.lanes)
        self.pc = 0
        self.on_environment: Callable[[str], bool] | None = None
        self._waves = Waves(cpu, np.zeros(1, np.int64), np.zeros(1, np.int64))
        self._spaces = Spaces(self._waves, memory, cpu.service(Steps).spaces, space_sizes)

    def read(self, cell: int) -> Array:
        return self._waves.home(cell)[0]

    def write(self, cell: int, lanes: Sequence[int]) -> None:
        self._waves.home(cell)[0] = lanes

    def run(self, code: Code, end: int | None, max_steps: int, blocks: int = -1) -> bool:
        """Run to the end, or that many blocks. Return False once it has ended. Raises Fault."""
        scheduler = Scheduler(self._waves, self._spaces, code, InStep(), max_steps)
        scheduler.end, scheduler.on_environment = end, self.on_environment
        scheduler.start(np.arange(1), self.pc)
        try:
            scheduler.run(blocks)
        except Stop as stop:
            raise stop.fault from None
        finally:
            scheduler.latest.disband()
            self.pc = scheduler.latest.pc
        return bool(scheduler.live) and self.pc != end
