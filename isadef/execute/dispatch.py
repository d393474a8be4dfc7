"""Running a grid of workgroups: what a platform's launcher calls."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isadef.execute.backends import ArrayBackend
from isadef.execute.memory import Memory
from isadef.execute.orders import Schedule as Schedule
from isadef.execute.orders import Shuffled, order_for
from isadef.execute.scheduler import Scheduler, Stop
from isadef.execute.spaces import Spaces
from isadef.execute.steps import Steps
from isadef.execute.tracing import Watcher
from isadef.execute.translate import Code
from isadef.execute.waves import Waves
from isadef.runtime.diagnostics import ExecutionError
from isadef.runtime.isa import Processor

MAX_STEPS = 2_000_000
"""Instructions that one wave may run, unless the caller says otherwise."""

# Enough lanes to hide the cost of calling NumPy, and few enough for registers to stay in cache.
BATCH_LANES = 1 << 16
_BATCH_BYTES = 1 << 28
_GROUP_BYTES = 1 << 30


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
    order, budget = order_for(schedule), step_budget(max_steps, MAX_STEPS)
    per_group, backend = dispatch.waves_per_group, ArrayBackend(cpu.conventions.lanes)
    if trace and not (0 <= trace.group < dispatch.groups and 0 <= trace.wave < per_group):
        raise ExecutionError(
            f"cannot trace wave {trace.wave} of workgroup {trace.group}: there are "
            f"{dispatch.groups} workgroups of {per_group} waves"
        )
    scopes = cpu.service(Steps).spaces
    batch = _groups_in_batch(dispatch, scopes, backend.lanes)
    fast = Code(cpu, memory, backend, "effect" if isinstance(order, Shuffled) else "block")
    _keep_freed_memory()
    for first in range(0, dispatch.groups, batch):
        groups = range(first, min(first + batch, dispatch.groups))
        numbers = np.arange(len(groups) * per_group)
        waves = Waves(cpu, first + numbers // per_group, numbers % per_group)
        dispatch.prepare(waves)
        watched = trace if trace and trace.group in groups else None
        code = Code(cpu, memory, backend, "instruction") if watched else fast
        spaces = Spaces(waves, memory, scopes, dispatch.space_sizes)
        scheduler = Scheduler(waves, spaces, code, order, budget)
        if watched:
            row = (watched.group - first) * per_group + watched.wave
            scheduler.run_block = Watcher(waves, spaces, code, row, watched.write)
        scheduler.start(waves.with_lanes_on(), dispatch.entry)
        try:
            scheduler.run()
        except Stop as stop:
            fault, group = stop.fault, dispatch.describe_group(int(waves.group[stop.row]))
            lane = "" if fault.lane is None else f", lane {fault.lane}"
            who = f"{dispatch.name}, workgroup {group}, wave {waves.wave[stop.row]}{lane}"
            raise ExecutionError(f"{who}: {code.describe(fault.pc)} {fault.message}") from None
        if progress:
            progress(groups.stop, dispatch.groups)


def step_budget(max_steps: Any, default: int) -> int:
    if max_steps is None:
        return default
    if not hasattr(max_steps, "__index__") or isinstance(max_steps, bool) or max_steps < 1:
        raise ExecutionError(f"max_steps must be a positive integer, not {max_steps!r}")
    return int(max_steps)


def _groups_in_batch(dispatch: Dispatch, scopes: Mapping[str, str], lanes: int) -> int:
    owners = {
        "group": 1,
        "wave": dispatch.waves_per_group,
        "lane": dispatch.waves_per_group * lanes,
    }
    needed = sum(size * owners[scopes[space]] for space, size in dispatch.space_sizes.items())
    if needed > _GROUP_BYTES:
        raise ExecutionError(
            f"a workgroup of {dispatch.name} needs {needed:,} bytes of its own, "
            f"and the limit is {_GROUP_BYTES:,}"
        )
    return max(min(BATCH_LANES // owners["lane"], _BATCH_BYTES // max(needed, 1)), 1)


def _keep_freed_memory() -> None:
    """glibc maps and unmaps each array of a batch's size, until it has freed a larger one."""
    np.empty(30 << 20, np.uint8)
