"""`isadef run` for code with no kernel and no platform: one wave or hart, then its registers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from isadef._program import Program
from isadef.execute.cells import Layout
from isadef.execute.dispatch import MAX_STEPS, step_budget
from isadef.execute.machine import Machine
from isadef.execute.memory import Memory
from isadef.support.diagnostics import ExecutionError

_LANES_SHOWN = 8


def run_bare(program: Program, max_steps: int | None, is_traced: bool) -> None:
    def load(_: str, __: bool, memory: Memory) -> range:
        return program.loaded[0].map_text(memory)

    if not program.code:
        raise ExecutionError(f"{program.name} has no kernel, and no code in .text to run")
    machine, names = Machine(program.cpu, load), list(program.cpu.service(Layout).names())
    first = _snapshot(machine, names)
    machine.start("")
    if is_traced:
        _trace(machine, names, step_budget(max_steps, MAX_STEPS))
    else:
        machine.run(max_steps=max_steps)
    for change in _changes(first, _snapshot(machine, names)):
        print(change)


def _trace(machine: Machine, names: list[str], budget: int) -> None:
    before = _snapshot(machine, names)
    for _ in range(budget + 1):
        address, instruction = machine.pc, machine.step()
        if instruction is None:
            return
        after = _snapshot(machine, names)
        print(f"{address:#x}  {instruction!s:<48} {'; '.join(_changes(before, after))}".rstrip())
        before = after
    raise ExecutionError(f"the program has not ended after {budget} steps; --max-steps allows more")


def _snapshot(machine: Machine, names: list[str]) -> dict[str, list[int]]:
    return {name: np.atleast_1d(machine[name]).tolist() for name in names}


def _changes(before: dict[str, list[int]], after: dict[str, list[int]]) -> Iterator[str]:
    for name, lanes in after.items():
        if lanes != before[name]:
            shown = list(map(hex, lanes[:_LANES_SHOWN]))
            if len(lanes) > _LANES_SHOWN:
                shown.append("...")
            yield f"{name} = {shown[0] if len(set(lanes)) == 1 else '[' + ', '.join(shown) + ']'}"
