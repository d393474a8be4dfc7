"""Runs a batch of waves to its end."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from isadef.execute.blocks import Block
from isadef.execute.orders import Order
from isadef.execute.spaces import Spaces
from isadef.execute.translate import Code, Fault
from isadef.execute.waves import Cohort, Waves, collapsed
from isadef.runtime.arithmetic.arrays import Array

# Instructions after which a looping cohort lets the others run, since it may be waiting for them.
QUANTUM = 1000


class Stop(Exception):
    """A fault, with the cohort that had it and the wave's row in the batch."""

    def __init__(self, fault: Fault, cohort: Cohort) -> None:
        self.fault = fault
        self.cohort = cohort
        self.row = int(cohort.rows[fault.row])


class _Probe:
    """A cohort's state at the top of a loop, to see whether a turn changes anything."""

    def __init__(self, cohort: Cohort, changes: int) -> None:
        self.cohort = cohort
        self.pc = cohort.pc
        self._registers = dict(cohort.registers)
        self._changes = changes

    def is_unchanged(self, changes: int) -> bool:
        registers = self.cohort.registers
        before = registers.fetched | self._registers
        return changes == self._changes and all(
            cell in before and (before[cell] is value or np.all(before[cell] == value))
            for cell, value in registers.items()
        )


def _run_plainly(spaces: Spaces, block: Block, cohort: Cohort) -> Array:
    return block.run(cohort.registers, spaces)


class Scheduler:
    def __init__(
        self, waves: Waves, spaces: Spaces, code: Code, order: Order, max_steps: int
    ) -> None:
        self._waves = waves
        self._spaces = spaces
        self._code = code
        self._ready = order
        self._max_steps = max_steps
        self._resting: list[Cohort] = []
        self._at_barrier: list[Cohort] = []
        self._groups = waves.group_slot
        self._is_live = np.zeros(waves.count, bool)
        self.live = 0
        self._turn = 0
        self._probe: _Probe | None = None
        self.run_block: Callable[[Block, Cohort], Array] = partial(_run_plainly, spaces)
        """Not a method: a cycle would keep the batch's memory after the batch has ended."""
        self.latest: Cohort
        """The cohort that ran last."""
        self._spent = int(waves.steps.max())
        self.on_environment: Callable[[str], bool] | None = None
        """Returns whether the waves go on."""
        self.end: int | None = None
        """An address at which waves end."""

    def start(self, rows: Array, pc: int) -> None:
        self._is_live[rows] = True
        self.live += len(rows)
        for part in rows[:, None] if self._ready.is_one_by_one or not len(rows) else [rows]:
            self._ready.add(Cohort(self._waves, part, pc))

    def run(self, blocks: int = -1) -> None:
        """To the end, or for that many blocks. Raises Stop."""
        with np.errstate(all="ignore"):
            while self.live and blocks:
                if not self._ready:
                    self._wake()
                self._advance(self._ready.take())
                blocks -= 1

    def _advance(self, cohort: Cohort) -> None:
        self.latest = cohort
        if cohort.pc == self.end:
            self._retire(cohort)
            return
        try:
            block = self._find_block(cohort)
            if isinstance(block, Block):
                if (
                    cohort.earlier_steps + cohort.steps + block.length
                    > self._spent + self._max_steps
                ):
                    raise self._out_of_steps(cohort)
                self._spaces.cohort, self._spaces.reads = cohort, []
                outcome = self.run_block(block, cohort)
        except Fault as fault:
            raise Stop(fault, cohort) from None
        if not isinstance(block, Block):
            for _, part in list(cohort.parted(cohort.registers[block])):
                self._advance(part)
            return
        cohort.steps += block.length
        self._turn += block.length
        if block.events:
            self._after_events(cohort, block, *outcome)
        elif outcome.ndim:
            for pc, part in cohort.parted(outcome):
                self._move(part, pc)
        else:
            self._move(cohort, int(outcome))

    def _find_block(self, cohort: Cohort) -> Block | int:
        """The block for these waves, or a cell that it depends on and in which they differ."""
        registers = cohort.registers
        while True:
            for block in self._code.blocks_at(cohort.pc):
                for cell, wanted in block.guards:
                    value = registers[cell]
                    if value.ndim and (value := collapsed(value)).ndim:
                        return cell
                    if value != wanted:
                        break
                else:
                    return block
            self._code.translate(cohort.pc, lambda cell: int(registers[cell].flat[0]))

    def _move(self, cohort: Cohort, pc: int) -> None:
        is_loop, cohort.pc = pc <= cohort.pc, pc
        if is_loop and self._turn > QUANTUM and self._should_rest(cohort):
            self._turn, self._probe = 0, None
            self._resting.append(cohort)
        else:
            self._ready.add(cohort)

    def _should_rest(self, cohort: Cohort) -> bool:
        """First it is watched for one more turn of its loop."""
        probe, changes = self._probe, self._spaces.changes
        if probe is None:
            self._probe = _Probe(cohort, changes)
        elif probe.cohort is cohort and probe.pc == cohort.pc:
            cohort.idle_since = changes if probe.is_unchanged(changes) else None
            return True
        return self._turn > 2 * QUANTUM

    def _after_events(self, cohort: Cohort, block: Block, target: Array, *happen: Array) -> None:
        if any(each.ndim for each in (target, *happen)):
            columns = np.hstack(
                [np.broadcast_to(x, (len(cohort.rows), 1)) for x in (target, *happen)]
            )
            outcomes, keys = np.unique(columns, axis=0, return_inverse=True)
            for key, part in cohort.parted(keys.reshape(-1, 1)):
                self._after_events(part, block, *outcomes[key])
            return
        events = dict(event for event, each in zip(block.events, happen, strict=True) if each)
        if "environment" in events:
            name = events["environment"]
            if self.on_environment is None:
                fault = Fault(f"calls '{name}', which nothing here provides", block.last)
                cohort.pc = block.last
                raise Stop(fault, cohort)
            # The platform works on the registers at home.
            cohort.disband()
            cohort.registers.clear()
            events |= {} if self.on_environment(name) else {"halt": ""}
        if "halt" in events:
            cohort.pc = int(target)
            self._retire(cohort)
        elif "barrier" in events and len(cohort.rows) < self.live:
            cohort.pc = int(target)
            self._at_barrier.append(cohort)
        else:
            self._move(cohort, int(target))

    def _retire(self, cohort: Cohort) -> None:
        self._is_live[cohort.rows] = False
        self.live -= len(cohort.rows)

    def _wake(self) -> None:
        """Nothing is ready: open the barriers that can be, and give resting waves another turn."""
        waiting, self._at_barrier, self._turn, self._probe = self._at_barrier, [], 0, None
        is_behind = self._is_live.copy()
        for cohort in waiting:
            is_behind[cohort.rows] = False
        is_held = np.isin(self._groups, self._groups[is_behind]) if waiting else is_behind
        for cohort in waiting:
            for stays, part in cohort.parted(is_held[cohort.rows, None]):
                (self._at_barrier.append if stays else self._ready.add)(part)
        if not self._ready and all(x.idle_since == self._spaces.changes for x in self._resting):
            spinner = self._blamed(self._resting)
            message = (
                f"is in a loop that never ends, since nothing in it changes{self._holding(spinner)}"
            )
            raise Stop(Fault(message, spinner.pc), spinner)
        for cohort in self._resting:
            cohort.idle_since = None
            self._ready.add(cohort)
        self._resting = []

    def _blamed(self, cohorts: list[Cohort]) -> Cohort:
        return next((each for each in cohorts if self._holding(each)), cohorts[0])

    def _out_of_steps(self, cohort: Cohort) -> Fault:
        advice = "if that is no endless loop, raise max_steps"
        message = f"is reached with the budget of {self._max_steps:,} steps spent; {advice}"
        return Fault(message + self._holding(cohort), cohort.pc)

    def _holding(self, cohort: Cohort) -> str:
        """What to add to a message if other waves of its group wait for it."""
        for other in self._at_barrier:
            mates = other.rows[self._groups[other.rows] == self._groups[cohort.rows[0]]]
            if len(mates):
                return (
                    f". Deadlock: wave {self._waves.wave[mates[0]]} waits for it at the barrier "
                    f"before {self._code.describe(other.pc)}"
                )
        return ""
