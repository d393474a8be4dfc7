"""The run loop: gives batches of waves their turns until all have ended.

It works in rounds. In each, the batches that are unfinished get one turn, and new ones start for as
long as there is room. So a wave that spins on another workgroup gives way to it, and no wave spends
its budget much faster than the one that it waits for, however the threads fare.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from isadef.execute.faults import EndlessLoop, Stop
from isadef.execute.job import Backend, Batch
from isadef.execute.waves import Status, Waves

_LONGEST_CYCLE = 128
"""In branches. A longer loop is left to the step budget."""
_PATIENCE = 2
"""Rounds in which nothing ends, before the first look for an endless loop."""

_Task = tuple[int, Iterator[Batch]]
"""Some workgroups' count, and what yields the batches that a turn leaves unfinished."""


class Scheduler:
    """`capacity` is the most waves that are in flight at once. `progress` gets the groups done."""

    def __init__(
        self,
        threads: int = 1,
        capacity: int = 1,
        progress: Callable[[int], object] | None = None,
        stopping: threading.Event | None = None,
    ) -> None:
        self._threads = threads
        self._capacity = capacity
        self._progress = progress
        self._stopping = stopping or threading.Event()
        """Set when a thread fails, or at Ctrl-C."""
        self._lock = threading.Lock()
        self._unstarted: Iterator[_Task] = iter(())
        self._has_unstarted = False
        self._begun: deque[_Task] = deque()
        """Those whose first turns were broken off for lack of room."""
        self._due: deque[Batch] = deque()
        self._parked: list[Batch] = []
        self._room = threads
        """The unfinished batches at which a round stops starting new ones."""
        self._done = self._reported = 0
        self._stops: list[Stop] = []

    def run_grid(self, backend: Backend, new_waves: Iterable[Waves]) -> None:
        """Raises Stop."""
        self._unstarted = ((_groups_in(each), backend.start(each)) for each in new_waves)
        self._has_unstarted = True
        self._run()

    def run_batch(self, batch: Batch) -> None:
        """Raises Stop."""
        self._parked = [batch]
        self._run()

    def _run(self) -> None:
        stalled = 0
        with ThreadPoolExecutor(self._threads) as pool:
            while self._parked or self._begun or self._has_unstarted:
                done = self._done
                self._round(pool)
                if self._done > done or not self._parked:
                    stalled = 0
                elif (self._begun or self._has_unstarted) and not self._is_full():
                    self._room *= 2
                else:
                    stalled += 1
                    if stalled >= _PATIENCE and stalled.bit_count() == 1:
                        check_for_endless_loop(self._parked)

    def _round(self, pool: ThreadPoolExecutor) -> None:
        self._due, self._parked = deque(self._parked), []
        helpers = [pool.submit(self._work) for _ in range(self._threads - 1)]
        try:
            self._work(self._report)
            for each in helpers:
                each.result()
        except BaseException:
            self._stopping.set()
            raise
        if self._stops:
            raise min(self._stops, key=lambda stop: stop.waves.group[stop.row])
        self._report()

    def _work(self, after_task: Callable[[], None] | None = None) -> None:
        # A fault lets earlier workgroups end their turns, so that the lowest is the one reported.
        while task := self._next_task():
            groups, unfinished = task
            try:
                for batch in unfinished:
                    groups -= _groups_in(batch.waves)
                    with self._lock:
                        self._parked.append(batch)
                        if groups and not self._has_room():
                            self._begun.appendleft((groups, unfinished))
                            break
                else:
                    with self._lock:
                        self._done += groups
            except Stop as stop:
                self._stops.append(stop)
            if after_task and not self._stops:
                after_task()

    def _next_task(self) -> _Task | None:
        with self._lock:
            if self._stops or self._stopping.is_set():
                return None
            if self._due:
                batch = self._due.popleft()
                return _groups_in(batch.waves), _next_turn(batch)
            if not self._has_room():
                return None
            if self._begun:
                return self._begun.popleft()
            task = next(self._unstarted, None)
            self._has_unstarted = task is not None
            return task

    def _has_room(self) -> bool:
        return len(self._parked) < self._room and not self._is_full()

    def _is_full(self) -> bool:
        return (
            bool(self._parked) and len(self._parked) * self._parked[0].waves.count >= self._capacity
        )

    def _report(self) -> None:
        if self._progress and self._done > self._reported:
            self._reported = self._done
            self._progress(self._reported)


def _groups_in(waves: Waves) -> int:
    return waves.count // waves.per_group


def _next_turn(batch: Batch) -> Iterator[Batch]:
    batch.take_turn()
    if not batch.waves.have_ended:
        yield batch


def check_for_endless_loop(batches: list[Batch]) -> None:
    """Raise Stop if every wave that can run goes round a loop in which nothing changes."""
    spinners = []
    for batch in batches:
        batch.waves.open_barriers()
        for row in batch.waves.rows_that_are(Status.READY).tolist():
            if not _is_idle(batch, row):
                return
            spinners.append((batch.waves, row))
    if spinners:
        awaited = (each for each in spinners if each[0].waiting_for(each[1]) is not None)
        waves, row = next(awaited, spinners[0])
        raise Stop(EndlessLoop(int(waves.pc[row])), waves, row)


def _is_idle(batch: Batch, row: int) -> bool:
    """Whether a wave comes back to a state that it had, by Brent's algorithm."""
    waves, marked_pc, marked = batch.waves, None, b""
    arrivals = int(waves.arrivals[row])
    for count in range(1, 2 * _LONGEST_CYCLE):
        if batch.advance(row) or waves.status[row] != Status.READY:
            return False
        if waves.pc[row] == marked_pc and waves.register_bytes(row) == marked:
            return bool(waves.arrivals[row] == arrivals)
        if count.bit_count() == 1:
            marked_pc, marked = waves.pc[row], waves.register_bytes(row)
    return False
