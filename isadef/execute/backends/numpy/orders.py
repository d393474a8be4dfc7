"""The orders in which ready waves can be run."""

from __future__ import annotations

import heapq
import random

from isadef.execute.backends.numpy.cohorts import Cohort
from isadef.execute.job import Schedule


class InStep:
    """The lowest address first, so that waves which diverged catch up and merge again."""

    is_one_by_one = False

    def __init__(self) -> None:
        self._ready: dict[int, Cohort] = {}

    def __bool__(self) -> bool:
        return bool(self._ready)

    def add(self, cohort: Cohort) -> None:
        waiting = self._ready.get(cohort.pc)
        self._ready[cohort.pc] = waiting.merged(cohort) if waiting else cohort

    def take(self) -> Cohort:
        return self._ready.pop(min(self._ready))


class Serial:
    """Each wave as far as it can go, before the next."""

    is_one_by_one = True

    def __init__(self) -> None:
        self._ready: list[tuple[int, Cohort]] = []

    def __bool__(self) -> bool:
        return bool(self._ready)

    def add(self, cohort: Cohort) -> None:
        heapq.heappush(self._ready, (int(cohort.rows[0]), cohort))

    def take(self) -> Cohort:
        return heapq.heappop(self._ready)[1]


class Shuffled:
    """Any wave, for a run of any length."""

    is_one_by_one = True
    _CHANCE_TO_SWITCH = 0.25

    def __init__(self, seed: int) -> None:
        self._ready: list[Cohort] = []
        self._random = random.Random(seed)

    def __bool__(self) -> bool:
        return bool(self._ready)

    def add(self, cohort: Cohort) -> None:
        self._ready.append(cohort)

    def take(self) -> Cohort:
        is_switch = self._random.random() < self._CHANCE_TO_SWITCH
        return self._ready.pop(self._random.randrange(len(self._ready)) if is_switch else -1)


Order = InStep | Serial | Shuffled


def order_for(schedule: Schedule) -> Order:
    if schedule in (None, "lockstep"):
        return InStep()
    return Serial() if isinstance(schedule, str) else Shuffled(schedule)
