"""Gives a Machine its assembler."""

from __future__ import annotations

from isadef.execute.machine import Machine
from isadef.execute.memory import Memory
from isadef.facade.program import Program
from isadef.runtime.isa import Processor


def new_machine(cpu: Processor) -> Machine:
    def load(source: str, verify: bool, memory: Memory) -> range:
        [loaded] = Program.from_source(cpu, source, verify=verify).loaded
        return loaded.map_text(memory)

    return Machine(cpu, load)
