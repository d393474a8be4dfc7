"""Running a grid of workgroups: what a platform's launcher calls."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isadef.execute.memory import Memory
from isadef.runtime.diagnostics import ExecutionError
from isadef.runtime.isa import Processor

Schedule = str | int | None
MAX_STEPS = 5_000_000


class NewWaves(Protocol):
    """A batch of waves about to start, with their registers at reset and all their lanes on."""

    group: NDArray[np.int64]
    """Each wave's workgroup, from 0."""
    wave: NDArray[np.int64]
    """Each wave's place in its workgroup."""

    def __setitem__(self, register: str, values: Any) -> None:
        """`values` is a number, one for each wave, or [wave][lane]. `s[0:1]` takes 64 bits."""


class Dispatch(NamedTuple):
    name: str
    """As messages should say it: "kernel 'saxpy'"."""
    entry: int
    groups: int
    waves_per_group: int
    prepare: Callable[[NewWaves], None]
    """Sets the first registers. A wave that it leaves with no lane on never starts."""
    space_sizes: Mapping[str, int] = {}
    """By AddressSpace, the bytes that each group, wave or lane has."""
    describe_group: Callable[[int], str] = str


class Trace(NamedTuple):
    """`write` gets a line for each instruction of one wave, with what it changed."""

    write: Callable[[str], object]
    group: int = 0
    wave: int = 0


def run(
    cpu: Processor,
    memory: Memory,
    dispatch: Dispatch,
    *,
    schedule: Schedule = None,
    max_steps: int | None = None,
    trace: Trace | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Code is fetched from executable regions. `progress` gets the groups done, and their total."""
    raise ExecutionError("running a grid is not implemented yet")
