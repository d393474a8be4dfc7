"""How Linux starts a static program: its pages, its stack and its first address."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from isadef.asm.objects import ET_EXEC, SHF_TLS, SHF_WRITE, ObjectFile, Section
from isadef.execute.dispatch import step_budget
from isadef.execute.memory import Memory
from isadef.execute.process import MAX_STEPS, Process
from isadef.runtime.files import file_error
from isadef.targets.riscv.environment import call

if TYPE_CHECKING:
    from isadef.facade.program import Program

STACK_BYTES = 8 << 20
_PAGE = 4096
_PIE_BASE = 0x10000
# Python is quickest with numbers below 2**30.
_STACK_START = (1 << 30) - 2 * STACK_BYTES


def run(
    program: Program,
    args: Sequence[str] = (),
    *,
    max_steps: int | None = None,
    trace: Callable[[str], object] | None = None,
) -> int:
    """Gives the exit status. Without `_start`, `main` is called, and its result is the status."""
    linked = program.loaded[0].linked
    if linked.section(".interp"):
        raise file_error(program.name, "it needs a dynamic loader; link it with -static")
    if not any(each.is_code and each.size for each in linked.sections):
        raise file_error(program.name, "it has no section with code")
    base = 0 if linked.kind == ET_EXEC else _PIE_BASE
    memory = Memory(program.cpu.conventions.address_bits)
    _map_pages(memory, linked, base)
    hart = Process(program.cpu, memory)
    hart.on_environment = partial(call, hart)
    hart.pc, end = base + linked.entry, None
    hart["sp"] = _new_stack(memory, [program.name, *args])
    if (main := linked.symbol("main")) and main.is_defined and not linked.symbol("_start"):
        hart.pc, end = base + main.address, hart["sp"]
        hart["ra"], hart["a0"], hart["a1"] = end, 1 + len(args), end + memory.address_bits // 8
    hart.finish(end, step_budget(max_steps, MAX_STEPS), trace)
    return hart["a0"] & 0xFF


def _map_pages(memory: Memory, linked: ObjectFile, base: int) -> None:
    """Sections that share a page share a region, and so do neighbours with the same rights."""
    sections = [x for x in linked.sections if x.is_loaded and x.size and not x.flags & SHF_TLS]
    runs: list[tuple[int, int, list[Section]]] = []
    for section in sorted(sections, key=lambda each: each.address):
        start = section.address - section.address % _PAGE
        end = section.address + section.size + -(section.address + section.size) % _PAGE
        if runs and (
            start < runs[-1][1] or (start == runs[-1][1] and runs[-1][2][-1].flags == section.flags)
        ):
            first, last, members = runs.pop()
            runs.append((first, max(end, last), [*members, section]))
        else:
            runs.append((start, end, [section]))
    for start, end, members in runs:
        is_code = any(each.is_code for each in members)
        is_writable = any(each.flags & SHF_WRITE for each in members)
        name = f"segment {members[0].name}"
        memory.map(
            name,
            bytearray(end - start),
            address=base + start,
            writable=is_writable,
            executable=is_code,
        )
        for each in members:
            memory.write(base + each.address, each.data)


def _new_stack(memory: Memory, args: list[str]) -> int:
    """Gives where it has argc, then argv, an empty environment and an empty auxiliary vector."""
    is_free = all(x.end < _STACK_START or x.address > 1 << 30 for x in memory.regions)
    stack = memory.map(
        "the stack", bytearray(STACK_BYTES), address=_STACK_START if is_free else None
    )
    top, words = stack.end, [len(args)]
    for each in args:
        text = os.fsencode(each) + b"\0"
        top -= len(text)
        memory.write(top, text)
        words.append(top)
    data = b"".join(x.to_bytes(memory.address_bits // 8, "little") for x in [*words, 0, 0, 0, 0])
    top = (top - len(data)) // 16 * 16
    memory.write(top, data)
    return top
