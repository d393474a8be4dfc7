"""One wave or hart that runs alone, with registers that last from one run to the next."""

from __future__ import annotations

from collections.abc import Callable

from isadef.execute.backends.choice import chosen_backend
from isadef.execute.backends.native.state import PackedWaves
from isadef.execute.backends.numpy.batch import NumpyBatch
from isadef.execute.backends.numpy.spaces import Spaces
from isadef.execute.backends.numpy.translate import Grain
from isadef.execute.job import Batch, Job, Trace
from isadef.execute.lift.code import Code
from isadef.execute.memory import Memory
from isadef.execute.scheduler import Scheduler
from isadef.execute.semantics_table import SemanticsTable
from isadef.execute.waves import Status
from isadef.runtime.arithmetic.arrays import Array
from isadef.runtime.isa import Processor

SPACE_BYTES = 1 << 16
"""The size of each space that a group, a wave or a lane has for itself."""


class Core:
    def __init__(self, cpu: Processor, memory: Memory) -> None:
        self.cpu = cpu
        self.memory = memory
        self.waves = PackedWaves(cpu, 1)
        self.on_environment: Callable[[str], bool] | None = None
        """Returns whether the program goes on."""
        scopes = cpu.service(SemanticsTable).spaces
        self._sizes = {space: SPACE_BYTES for space, scope in scopes.items() if scope != "device"}
        self._spaces = Spaces(self.waves, memory, self._sizes)

    @property
    def pc(self) -> int:
        return int(self.waves.pc[0])

    @pc.setter
    def pc(self, address: int) -> None:
        self.waves.pc[0] = address

    def cell(self, cell: int) -> Array:
        """Its lanes, to read or to write."""
        return self.waves.cell(cell)[0]

    def step(self, code: Code, end: int | None) -> None:
        """Run one instruction. Raises Stop."""
        job = self._job(code, end, 1)
        NumpyBatch(job, self.waves, self._spaces, Grain.INSTRUCTION).advance(0)

    def run(
        self,
        code: Code,
        end: int | None,
        budget: int,
        *,
        backend: str | None = None,
        warm_up: int = 0,
        trace: Callable[[str], object] | None = None,
    ) -> None:
        """Run to a halt or an address, with NumPy for the first `warm_up` steps. Raises Stop."""
        job, waves = self._job(code, end, budget, trace), self.waves
        batch: Batch = NumpyBatch(job, waves, self._spaces, Grain.EFFECT)
        warm = waves.steps[0] + warm_up
        while waves.steps[0] < warm:
            batch.advance(0)
            if waves.have_ended:
                return
            waves.status[0] = Status.READY  # A barrier has no other wave to wait for.
        with chosen_backend("numpy" if trace else backend) as name:
            if name == "native":
                from isadef.execute.backends.native.batch import NativeBackend

                batch = NativeBackend(job).adopt(waves, self._spaces)
            Scheduler().run_batch(batch)

    def _job(
        self, code: Code, end: int | None, budget: int, trace: Callable[[str], object] | None = None
    ) -> Job:
        self.waves.status[0] = Status.READY
        return Job(
            code, self.memory, int(self.waves.steps[0]) + budget, self._sizes,
            trace=Trace(trace) if trace else None, end=end, on_environment=self.on_environment,
        )  # fmt: skip
