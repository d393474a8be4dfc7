"""Runs a program of an ISA that has no platform: memory from address 0, and no system calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from isadef.execute.cells import Layout
from isadef.execute.dispatch import step_budget
from isadef.execute.memory import Memory
from isadef.execute.process import MAX_STEPS, Process
from isadef.support.diagnostics import ExecutionError

if TYPE_CHECKING:
    from isadef._program import Program

RAM_BYTES = 1 << 24


def run(
    program: Program,
    args: Sequence[str] = (),
    *,
    max_steps: int | None = None,
    trace: Callable[[str], object] | None = None,
) -> int:
    """To a halt or the end of `.text`; then print the registers that have changed."""
    if args:
        raise ExecutionError(f"{program.processor} has no way to pass arguments to a program")
    linked, memory = program.loaded[0].linked, Memory(program.cpu.conventions.address_bits)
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

    hart, text = Process(program.cpu, memory), linked.section(".text")
    hart.pc = linked.entry
    end = text.address + text.size if text and text.size else None
    hart.finish(end, step_budget(max_steps, MAX_STEPS), trace)
    layout = program.cpu.service(Layout)
    for cell, (old, new) in enumerate(zip(layout.reset, hart.registers, strict=True)):
        if new != old:
            print(f"{layout.name_of(cell)} = {new:#x}")
    return 0


def _map_ram(memory: Memory, start: int, end: int) -> None:
    if end - start > 32 * RAM_BYTES:
        raise ExecutionError(f"the sections lie over {32 * RAM_BYTES >> 20} MiB apart")
    if end > start:
        memory.map("the memory", bytearray(end - start), address=start)
