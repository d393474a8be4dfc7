"""One lane on plain integers: the `w` of the integer back end's code, and the loop that runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from isadef.execute.backends import IntegerBackend
from isadef.execute.blocks import Block
from isadef.execute.cells import Layout
from isadef.execute.emit import Access, Failure
from isadef.execute.memory import Memory, Region
from isadef.execute.spaces import VERBS
from isadef.execute.steps import Steps
from isadef.execute.translate import Code, Fault
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import counted

_MOST_VIEWS = 64


class Hart:
    def __init__(self, cpu: Processor, memory: Memory, space_sizes: Mapping[str, int]) -> None:
        self.registers = cpu.service(Layout).reset.copy()
        self.backend = IntegerBackend()
        self.pc = 0
        self.steps = 0
        self.on_environment: Callable[[str], bool] | None = None
        """Returns whether the program goes on."""
        self._byte_order = cpu.conventions.byte_order
        self._memories = dict.fromkeys(cpu.service(Steps).spaces, memory)
        for space, size in space_sizes.items():
            self._memories[space] = Memory(memory.address_bits)
            self._memories[space].map(space, bytearray(size), address=0)
        self._views: dict[Region, memoryview] = {}

    def read(self, cell: int) -> Any:
        return [self.registers[cell]]

    def write(self, cell: int, lanes: Sequence[int]) -> None:
        [self.registers[cell]] = lanes

    def run(self, code: Code, end: int | None, max_steps: int, blocks: int = -1) -> bool:
        """Run to the end, or that many blocks. Return False once it has ended. Raises Fault."""
        registers, limit = self.registers, self.steps + max_steps
        unguarded: dict[int, Block] = {}
        if len(self._views) > _MOST_VIEWS:  # some are of regions that have been unmapped
            self._views.clear()
        while blocks and self.pc != end:
            if (block := unguarded.get(self.pc)) is None:
                block = self._find_block(code)
                if not block.guards:
                    unguarded[self.pc] = block
            if self.steps + block.length > limit:
                advice = "if that is no endless loop, raise max_steps"
                raise Fault(
                    f"is reached with the budget of {max_steps:,} steps spent; {advice}", self.pc
                )
            outcome = block.run(registers, self)
            self.steps += block.length
            blocks -= 1
            if not block.events:
                self.pc = outcome
            elif not self._after_events(block, *outcome):
                return False
        return self.pc != end

    def _find_block(self, code: Code) -> Block:
        for block in code.blocks_at(self.pc):
            if all(self.registers[cell] == wanted for cell, wanted in block.guards):
                return block
        return code.translate(self.pc, lambda cell: int(self.registers[cell]))

    def _after_events(self, block: Block, target: int, *happen: bool) -> bool:
        events = dict(event for event, each in zip(block.events, happen, strict=True) if each)
        if "environment" in events and self.on_environment is None:
            name = events["environment"]
            raise Fault(f"calls '{name}', which nothing here provides", block.last)
        self.pc = target
        if "environment" in events and self.on_environment:
            return self.on_environment(events["environment"]) and "halt" not in events
        return "halt" not in events

    def clock(self) -> int:
        return self.steps

    def fail(self, failure: Failure, is_on: bool) -> None:
        if is_on:
            raise Fault(f"fails: {failure.message}", failure.pc)

    def load(self, access: Access, is_on: bool, address: int) -> list[int]:
        if not is_on:
            return [0] * access.length
        data, size = self._bytes_at("load", access, address), access.element.bits // 8
        if access.length == 1:
            return [int.from_bytes(data, self._byte_order)]
        return [
            int.from_bytes(data[x : x + size], self._byte_order) for x in range(0, len(data), size)
        ]

    def store(self, access: Access, is_on: bool, address: int, *values: int) -> None:
        if is_on:
            size = access.element.bits // 8
            data = b"".join([each.to_bytes(size, self._byte_order) for each in values])
            self._bytes_at("store", access, address)[:] = data

    def atomic(self, access: Access, is_on: bool, address: int, *inputs: int) -> int:
        if not is_on:
            return 0
        assert access.update
        data = self._bytes_at("atomic", access, address)
        old = int.from_bytes(data, self._byte_order)
        data[:] = access.update(old, *inputs).to_bytes(len(data), self._byte_order)
        return old

    def _bytes_at(self, op: str, access: Access, address: int) -> memoryview:
        memory, size = self._memories[access.space], access.element.bits // 8 * access.length
        region = memory.find(address, size)
        if region is None or not (region.writable or op == "load"):
            why = memory.explain(address, size)
            raise Fault(f"{VERBS[op]} {counted(size, 'byte')} at {address:#x}, {why}", access.pc)
        if region not in self._views:
            self._views[region] = region.data.data
        offset = address - region.address
        return self._views[region][offset : offset + size]
