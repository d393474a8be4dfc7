"""Runs a program that has no platform to start it, on one wave or hart, with no system calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from isadef.execute import dispatch, process
from isadef.execute.memory import Memory
from isadef.execute.process import Process
from isadef.support.diagnostics import ExecutionError

if TYPE_CHECKING:
    from isadef._program import Program

RAM_BYTES = 1 << 24
_LANES_SHOWN = 8


def run(
    program: Program,
    args: Sequence[str] = (),
    *,
    max_steps: int | None = None,
    trace: Callable[[str], object] | None = None,
    backend: str | None = None,
) -> int:
    """To a halt or the end of `.text`; then print the registers that have changed."""
    conventions = program.cpu.conventions
    if args:
        raise ExecutionError(f"{program.processor} has no way to pass arguments to a program")
    core = Process(program.loaded[0], Memory(conventions.address_bits))
    if conventions.lanes == 1:
        core.pc, end = _load_into_ram(program, core.memory)
    elif text := program.loaded[0].map_text(core.memory):
        core.pc, end = text.start, text.stop
    else:
        raise ExecutionError(f"{program.name} has no kernel, and no code in .text to run")
    default = process.MAX_STEPS if conventions.lanes == 1 else dispatch.MAX_STEPS
    core.finish(end, dispatch.step_budget(max_steps, default), trace, backend)
    layout = core.waves.layout
    for cell, reset in enumerate(layout.reset):
        if (lanes := core.cell(cell).tolist()) != [reset] * len(lanes):
            print(f"{layout.name_of(cell)} = {_shown(lanes)}")
    return 0


def _shown(lanes: list[int]) -> str:
    if len(set(lanes)) == 1:
        return hex(lanes[0])
    more = ["..."] if len(lanes) > _LANES_SHOWN else []
    return f"[{', '.join([*map(hex, lanes[:_LANES_SHOWN]), *more])}]"


def _load_into_ram(program: Program, memory: Memory) -> tuple[int, int | None]:
    """Memory starts at address 0. Returns the entry, and the end of `.text`."""
    linked = program.loaded[0].linked
    sections = sorted(
        (x for x in linked.sections if x.is_loaded and x.size), key=lambda x: x.address
    )
    code = [each for each in sections if each.is_code]
    if not code:
        raise ExecutionError(f"{program.name} has no code to run")
    free = 0
    for each in code:
        _map_ram(memory, free, each.address)
        name = f"section {each.name}"
        memory.map(name, each.data, address=each.address, writable=False, executable=True)
        free = each.address + each.size
    top = min(RAM_BYTES, 1 << memory.address_bits)
    _map_ram(memory, free, max(top, *(each.address + each.size for each in sections)))
    for each in sections:
        memory.write(each.address, each.data)
    text = linked.section(".text")
    return linked.entry, text.address + text.size if text and text.size else None


def _map_ram(memory: Memory, start: int, end: int) -> None:
    if end - start > 32 * RAM_BYTES:
        raise ExecutionError(f"the sections lie over {32 * RAM_BYTES >> 20} MiB apart")
    if end > start:
        memory.map("the memory", bytearray(end - start), address=start)
