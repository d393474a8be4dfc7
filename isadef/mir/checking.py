"""Runs a function before and after a pass on random inputs, and compares what it leaves.

That is its stores, the physical registers that it writes, and the implicit operands of
instructions such as its last, in the lanes that are on.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from isadef.mir.dialect import MirError
from isadef.mir.ir import MachineFunction, Reg
from isadef.mir.running import Endless, NotUniform, Observation, Run
from isadef.mir.stepping import joined
from isadef.support.diagnostics import Diagnostic, ExecutionError, Note

_TRIALS = 6
_LEAST_STEPS = 5_000
_EDGES = (0, 1, 2, 31, 32, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFF, 0x3F800000)


class _Inputs(NamedTuple):
    """One trial's random inputs. Some have small numbers, so that loops end; some, lanes off."""

    seed: int
    is_uniform: bool

    def fill(self, what: Hashable, lanes: int) -> list[int]:
        random = Random(f"{self.seed} {what}")
        numbers = [self._number(random) for _ in range(1 if self.is_uniform else lanes)]
        return numbers * (lanes // len(numbers))

    def _number(self, random: Random) -> int:
        if self.seed % 3 == 2:
            return random.randrange(6)
        return random.choice(_EDGES) if random.random() < 0.4 else random.getrandbits(32)

    def run(self, function: MachineFunction, steps: int) -> Run:
        run = Run(function, self.fill)
        if self.seed % 2 and (mask := function.dialect.lane_mask):
            lanes = run.wave.lanes
            on = Random(self.seed).getrandbits(lanes) | 1 << lanes // 2
            run.wave.write(Reg(mask), run.wave.constant(on, lanes))
        run.finish(steps)
        return run


def checked(
    function: MachineFunction, name: str, transform: Callable[[MachineFunction], None]
) -> list[Diagnostic]:
    """Run a pass, and compare what the function computes before and after it.

    A difference raises MirError. A note is returned if no trial could have shown one.
    """
    steps = _LEAST_STEPS + 4 * sum(1 for _ in function.instructions())
    trials, obstacle = [], ""
    for seed in range(_TRIALS):
        for inputs in _Inputs(seed, False), _Inputs(seed, True):
            try:
                run = inputs.run(function, steps)
                trials.append(
                    (inputs, run, run.observations + list(_registers_left(function, run, run)))
                )
            except ExecutionError as error:
                obstacle = error.diagnostics[0].message
                if isinstance(error, NotUniform):
                    continue
            break
    transform(function)
    for inputs, before, expected in trials:
        try:
            after = inputs.run(function, 64 * steps)
        except (Endless, NotUniform) as error:
            raise _difference(function, name, error.diagnostics[0].message, None) from None
        except ExecutionError as error:
            return [_unchecked(function, name, error.diagnostics[0].message)]
        found = after.observations + list(_registers_left(function, before, after))
        _compare(function, name, expected, found, after)
        if before.wave.memory.written != after.wave.memory.written:
            raise _difference(function, name, "it stores other values", None)
    if not any(expected or run.wave.memory.written for _, run, expected in trials):
        return [_unchecked(function, name, "it leaves nothing to compare" if trials else obstacle)]
    return []


def _registers_left(function: MachineFunction, before: Run, run: Run) -> Iterator[Observation]:
    """The final values of the physical registers that a pass must preserve.

    Those that were last written implicitly are left out, as a pass may clobber them.
    """
    for register, writer in before.written.items():
        if register not in writer.signature.implicit_defs and register.bits > 1:
            if register.is_vector or not function.registers:
                yield run.observe(writer, Reg(register))


def _compare(
    function: MachineFunction,
    name: str,
    expected: list[Observation],
    found: list[Observation],
    run: Run,
) -> None:
    if len(expected) != len(found):
        raise _difference(function, name, "it takes another path", None)
    width = function.dialect.registers.cell_bits
    for old, new in zip(expected, found, strict=True):
        if not np.array_equal(old.active, new.active):
            raise _difference(function, name, "other lanes are on", new)
        ours, theirs = (joined(each.cells, width) % (1 << old.bits) for each in (old, new))
        is_mask = not old.is_per_lane and not new.is_per_lane and old.bits == run.wave.lanes
        if old.is_boolean or (is_mask and not old.active.all()):
            ours, theirs = (
                x.cells[0] != 0 if x.is_boolean else run.wave.as_booleans(x.cells)
                for x in (old, new)
            )
        for lane in np.flatnonzero((ours != theirs) & old.active)[:1]:
            was, now = int(ours[lane]), int(theirs[lane])
            message = f"{old.name} was {was:#x} in lane {lane}, and {new.name} is {now:#x}"
            raise _difference(function, name, message, new)


def _difference(
    function: MachineFunction, name: str, message: str, at: Observation | None
) -> MirError:
    location = function.location(at.instruction.line if at else function.line)
    notes = (Note(message),)
    return MirError(
        Diagnostic(
            "error", "mir.check", f"{name} changes what {function.name} does", location, notes=notes
        )
    )


def _unchecked(function: MachineFunction, name: str, why: str) -> Diagnostic:
    message = f"{name} is not checked on {function.name}: {why}"
    return Diagnostic("note", "mir.not-checked", message, function.location(function.line))
