"""Triton's benchmarks, on a clock that ticks once for each instruction of each wave."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from triton.runtime import driver

_NO_TIME = (
    "on isadef, the figures of do_bench and autotune are instruction counts, not milliseconds, "
    "and are no measure of time"
)
_NO_KERNEL = "the benchmark launched no Triton kernel, so isadef has nothing to count, and gives 1"


class Clock:
    """Stands where Triton expects `torch.cuda`. Launches count while it `is_running`."""

    def __init__(self) -> None:
        self.instructions = 0
        self.is_running = False

    def Event(self, enable_timing: bool = False) -> Event:
        return Event(self)

    def synchronize(self, device: object = None) -> None:
        """A launch has ended when it returns."""


class Event:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._instructions = 0

    def record(self, stream: object = None) -> None:
        self._instructions, self._clock.is_running = self._clock.instructions, True

    def synchronize(self) -> None:
        """A launch has ended when it returns."""

    def elapsed_time(self, end: Event) -> float:
        """Never zero, since callers divide by it."""
        self._clock.is_running = False
        count = end._instructions - self._instructions
        warnings.warn(_NO_TIME if count else _NO_KERNEL, stacklevel=1)
        return float(count or 1)


def benchmark(
    call: Callable[[], object], *, quantiles: Sequence[float] | None = None, **options: Any
) -> Any:
    """The autotuner's `do_bench`. One run is enough, since counts have no noise."""
    # An autotuner keeps its benchmarker, and may go on to use it on a real GPU.
    if (active := driver.active.get_benchmarker()) is not benchmark:
        return active(call, quantiles=quantiles, **options)
    clock = driver.active.get_device_interface()
    start, end = clock.Event(), clock.Event()
    start.record()
    try:
        call()
        end.record()
    finally:
        clock.is_running = False
    count = start.elapsed_time(end)
    return count if quantiles is None else [count] * len(quantiles)
