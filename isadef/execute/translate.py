"""Fetches instructions from memory, and keeps their translations from one run to the next."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Literal

from isadef.execute.backends import ArrayBackend, Backend
from isadef.execute.blocks import Block, BlockBuilder
from isadef.execute.language import Untranslatable
from isadef.execute.memory import Memory, Region
from isadef.runtime.decoder import Decoder
from isadef.runtime.instruction import Instruction
from isadef.runtime.isa import Processor

Grain = Literal["block", "effect", "instruction"]
"""What starts a new block: a jump, also each access to memory, or every instruction."""

MOST_INSTRUCTIONS = 256
_MOST_NODES = 4000
_LONGEST_DETOUR = 8
_REMEMBERED_PROGRAMS = 16


class Fault(Exception):
    """An instruction went wrong. `row` is the wave's place among those that ran it."""

    def __init__(self, message: str, pc: int, row: int = 0, lane: int | None = None) -> None:
        self.message = message
        self.pc = pc
        self.row = row
        self.lane = lane
        self.space = ""
        """The address space, for an access that is refused."""


class _Translations:
    """The blocks of the code regions that a processor ran last."""

    def __init__(self, cpu: Processor) -> None:
        self._known: dict[Hashable, dict[int, list[Block]]] = {}

    def of(self, key: Hashable) -> dict[int, list[Block]]:
        blocks = self._known[key] = self._known.pop(key, {})
        if len(self._known) > _REMEMBERED_PROGRAMS:
            del self._known[next(iter(self._known))]
        return blocks


class Code:
    """The executable regions of a memory, as they are when each is first run."""

    def __init__(self, cpu: Processor, memory: Memory, backend: Backend, grain: Grain) -> None:
        self._cpu = cpu
        self._memory = memory
        self._backend = backend
        self._grain = grain
        self._regions: dict[Region, tuple[bytes, dict[int, list[Block]]]] = {}
        self._blocks: dict[int, list[Block]] = {}

    def blocks_at(self, pc: int) -> list[Block]:
        """The translations so far, which differ in their guards."""
        if pc not in self._blocks:
            self._blocks[pc] = self._content(self._region(pc))[1].setdefault(pc, [])
        return self._blocks[pc]

    def translate(self, pc: int, peek: Callable[[int], int]) -> Block:
        builder, region = BlockBuilder(self._cpu, peek), self._region(pc)
        seen: set[int] = set()

        def add(address: int) -> int | None:
            """Returns the address after the instruction, or None if it is for another block."""
            if address in seen or not region.address <= address < region.end:
                return None
            seen.add(address)
            try:
                instruction = self._decoded(region, address)
                is_added = builder.add(instruction, address, is_precise=self._grain == "effect")
            except Untranslatable as error:
                # It is a fault only once a wave gets there.
                if builder.length:
                    return None
                raise Fault(str(error), pc) from None
            return address + instruction.size if is_added else None

        def follow(address: int | None, target: int) -> bool:
            for _ in range(_LONGEST_DETOUR):
                if address is None or address == target or add(address) is None:
                    break
                address = builder.successor
            return address == target

        is_free = self._grain == "block"
        merges_waves = is_free and isinstance(self._backend, ArrayBackend)
        following = add(pc)
        while following is not None and self._grain != "instruction":
            if builder.length >= MOST_INSTRUCTIONS or builder.graph.count > _MOST_NODES:
                break
            if builder.successor is None and merges_waves:
                builder.absorb_detour(following, follow)
            if builder.successor is None or (builder.successor != following and not is_free):
                break
            following = add(builder.successor)
        block = builder.finish(self._backend)
        self.blocks_at(pc).append(block)
        return block

    def instruction_at(self, pc: int) -> Instruction | None:
        region = self._memory.find(pc)
        if region is None or not region.executable:
            return None
        return self._cpu.service(Decoder).find(self._content(region)[0], pc - region.address)

    def describe(self, pc: int) -> str:
        """`'add r1, r2' at 0x104 (.text+0x4)`."""
        instruction, region = self.instruction_at(pc), self._memory.find(pc)
        text = f"'{instruction}' at {pc:#x}" if instruction else f"address {pc:#x}"
        if region and region.executable and region.address:
            return f"{text} ({region.name}+{pc - region.address:#x})"
        return text

    def _decoded(self, region: Region, address: int) -> Instruction:
        if (instruction := self.instruction_at(address)) is None:
            shown = region.data[address - region.address :][:4].tobytes().hex(" ")
            raise Untranslatable(f"holds no {self._cpu.name} instruction: it starts {shown}")
        return instruction

    def _region(self, pc: int) -> Region:
        region = self._memory.find(pc)
        if region is None or not region.executable:
            where = f"in {region.name}" if region else self._memory.explain(pc, 1)
            raise Fault(f"is reached, but is not code: it is {where}", pc)
        return region

    def _content(self, region: Region) -> tuple[bytes, dict[int, list[Block]]]:
        if region not in self._regions:
            data = region.data.tobytes()
            key = region.address, data, repr(self._backend), self._grain
            self._regions[region] = data, self._cpu.service(_Translations).of(key)
        return self._regions[region]
