"""Running a grid of workgroups: what a platform's launcher calls."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isadef.execute.backends import ArrayBackend
from isadef.execute.faults import fault_notes
from isadef.execute.mappings import Mappings
from isadef.execute.memory import Memory
from isadef.execute.orders import Schedule as Schedule
from isadef.execute.orders import Shuffled, order_for
from isadef.execute.postmortem import registers_at
from isadef.execute.scheduler import Scheduler, Stop
from isadef.execute.spaces import Spaces
from isadef.execute.steps import Steps
from isadef.execute.trace import Watcher
from isadef.execute.translate import Code
from isadef.execute.waves import Waves
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import Diagnostic, ExecutionError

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
    unchecked_spaces: Collection[str] = ()
    """Those in which an access out of range is no fault: it reads zero, and stores nothing."""
    space_advice: Mapping[str, str] = {}
    """By AddressSpace, the help that goes with a fault in it."""


class Trace(NamedTuple):
    """`write` gets a line for each instruction of one wave, with what it changed."""

    write: Callable[[str], object]
    group: int = 0
    wave: int = 0


class LaunchRequest(NamedTuple):
    """The arguments of `Program.launch`. Those typed `object` are as the caller gave them."""

    global_size: object
    local_size: object
    args: object
    mapped: Mappings
    local_bytes: int
    lds_bounds: str
    rollback: bool
    groups: Iterable[int] | None
    schedule: Schedule
    max_steps: int | None
    trace: Trace | None
    progress: Callable[[int, int], object] | None


def run(
    cpu: Processor,
    memory: Memory,
    dispatch: Dispatch,
    *,
    groups: Iterable[int] | None = None,
    schedule: Schedule = None,
    max_steps: int | None = None,
    trace: Trace | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Code is fetched from executable regions. `progress` gets the groups done, and their total.

    With `groups`, only those workgroups run.
    """
    chosen = range(dispatch.groups) if groups is None else _chosen_groups(groups, dispatch.groups)
    order, budget = order_for(schedule), step_budget(max_steps, MAX_STEPS)
    per_group, backend = dispatch.waves_per_group, ArrayBackend(cpu.conventions.lanes)
    if trace and not (0 <= trace.group < dispatch.groups and 0 <= trace.wave < per_group):
        raise ExecutionError(
            f"cannot trace wave {trace.wave} of workgroup {trace.group}: there are "
            f"{dispatch.groups} workgroups of {per_group} waves"
        )
    if trace and trace.group not in chosen:
        raise ExecutionError(f"cannot trace workgroup {trace.group}: it is not among the groups")
    scopes = cpu.service(Steps).spaces
    batch = _groups_in_batch(dispatch, scopes, backend.lanes)
    fast = Code(cpu, memory, backend, "effect" if isinstance(order, Shuffled) else "block")
    stepping = Code(cpu, memory, backend, "instruction")
    _keep_freed_memory()
    for first in range(0, len(chosen), batch):
        now = chosen[first : first + batch]
        waves = Waves(cpu, np.repeat(now, per_group), np.tile(np.arange(per_group), len(now)))
        dispatch.prepare(waves)
        watched = trace if trace and trace.group in now else None
        code = stepping if watched else fast
        spaces = Spaces(waves, memory, scopes, dispatch.space_sizes, dispatch.unchecked_spaces)
        scheduler = Scheduler(waves, spaces, code, order, budget)
        if watched:
            row = now.index(watched.group) * per_group + watched.wave
            scheduler.run_block = Watcher(waves, spaces, code, row, watched.write)
        scheduler.start(waves.with_lanes_on(), dispatch.entry)
        try:
            scheduler.run()
        except Stop as stop:
            raise _error(stop, dispatch, waves, spaces, stepping) from None
        if progress:
            progress(first + len(now), len(chosen))


def _error(
    stop: Stop, dispatch: Dispatch, waves: Waves, spaces: Spaces, code: Code
) -> ExecutionError:
    fault, group = stop.fault, dispatch.describe_group(int(waves.group[stop.row]))
    lane = "" if fault.lane is None else f", lane {fault.lane}"
    who = f"{dispatch.name}, workgroup {group}, wave {waves.wave[stop.row]}{lane}"
    message = f"{who}: {code.describe(fault.pc)} {fault.message}"
    registers = registers_at(stop, waves, spaces, code)
    notes = tuple(fault_notes(code.instruction_at(fault.pc), fault.lane, registers.__getitem__))
    advice = dispatch.space_advice.get(fault.space, "")
    error = ExecutionError(Diagnostic("error", "", message, notes=notes, help=advice))
    error.registers = registers
    return error


def _chosen_groups(groups: Iterable[int], count: int) -> Sequence[int]:
    try:
        chosen = sorted(set(map(operator.index, groups)))
    except TypeError:
        raise ExecutionError(f"groups must be a list of workgroups' numbers: {groups!r}") from None
    for each in chosen:
        if not 0 <= each < count:
            raise ExecutionError(f"there is no workgroup {each}: the grid has {count}")
    return chosen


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
