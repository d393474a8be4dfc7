"""A whole program on one hart, run to its end as fast as plain integers allow."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Literal

from isadef.execute.cells import Layout
from isadef.execute.emit import Access
from isadef.execute.hart import Hart
from isadef.execute.hot_paths import MOST_STEPS, PAGE, HotPaths, Piece, join_paths
from isadef.execute.machine import SPACE_BYTES
from isadef.execute.memory import Memory
from isadef.execute.steps import Steps
from isadef.execute.translate import Code, Fault
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import ExecutionError

MAX_STEPS = 1_000_000_000

_HOT = 200
"""How often a block runs before the paths from it are joined."""
_WATCH_EVERY = 1 << 21
"""Steps between two looks for an endless loop."""
_LONGEST_CYCLE = 50
_VIEWS: Mapping[int, Literal["B", "H", "I", "Q"]] = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Process(Hart):
    """Its memory's regions must stay as they are once it runs."""

    def __init__(self, cpu: Processor, memory: Memory) -> None:
        if cpu.conventions.lanes != 1:
            raise ExecutionError(f"{cpu.name} has several lanes, and a program runs on one")
        spaces = cpu.service(Steps).spaces.items()
        super().__init__(cpu, memory, {x: SPACE_BYTES for x, scope in spaces if scope != "device"})
        self.cpu = cpu
        self.memory = memory
        self.pages: defaultdict[tuple[str, int, bool], dict[int, memoryview]] = defaultdict(dict)
        """By space, size of access and whether it stores: the pages met so far."""
        self._code = Code(cpu, memory, self.backend, "block")
        self._joined: dict[int, HotPaths] = {}
        self._pieces: dict[int, Piece | None] = {}
        self._taken: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self._visits: Counter[int] = Counter()
        self._has_read_clock = False

    def __getitem__(self, name: str) -> int:
        """A register of one cell."""
        [cell] = self.cpu.service(Layout).cells(self.cpu.registers[name])
        return self.registers[cell]

    def __setitem__(self, name: str, number: int) -> None:
        for cell, bits in self.cpu.service(Layout).split(self.cpu.registers[name], number):
            self.registers[cell] = bits

    def finish(
        self, end: int | None, max_steps: int, trace: Callable[[str], object] | None = None
    ) -> None:
        """Run until it halts, or reaches an address."""
        if trace:
            self._code = Code(self.cpu, self.memory, self.backend, "instruction")
        try:
            while self._advance(end, max_steps, trace) and self._goes_somewhere(
                end, max_steps, trace
            ):
                pass
        except Fault as fault:
            raise ExecutionError(f"{self._code.describe(fault.pc)} {fault.message}") from None

    def clock(self) -> int:
        self._has_read_clock = True
        return super().clock()

    def load_anew(self, access: Access, address: int) -> int:
        self._remember_page(access, address, False)
        return self.load(access, True, address)[0]

    def store_anew(self, access: Access, address: int, value: int) -> None:
        self._remember_page(access, address, True)
        self.store(access, True, address, value)

    def _remember_page(self, access: Access, address: int, stores: bool) -> None:
        start, size = address - address % PAGE, access.element.bits // 8
        region = self._memories[access.space].find(start, PAGE)
        if region and (region.writable or not stores):
            page = region.data[start - region.address :][:PAGE].data
            self.pages[access.space, size, stores][start] = page.cast(_VIEWS[size])

    def _advance(
        self, end: int | None, max_steps: int, trace: Callable[[str], object] | None
    ) -> bool:
        """Run a slice of the program. Return False once it has exited."""
        registers, find = self.registers, self._joined.get
        pause = self.steps + _WATCH_EVERY
        safe = min(pause, max_steps - MOST_STEPS)
        while self.steps < pause:
            pc, left = self.pc, safe - self.steps
            while left > 0 and (joined := find(pc)):
                pc, steps = joined(registers, self, left)
                left -= steps
            self.pc, self.steps = pc, safe - left
            if not self._one_block(end, max_steps, trace):
                return False
            if not trace:
                self._taken[pc][self.pc] += 1
                self._visits[pc] += 1
                if self._visits[pc] == _HOT and self._piece_at(pc):
                    self._joined[pc] = join_paths(pc, self._piece_at, self._taken)
        return True

    def _one_block(
        self, end: int | None, max_steps: int, trace: Callable[[str], object] | None
    ) -> bool:
        if self.pc == end:
            return False
        pc, block = self.pc, self._find_block(self._code)
        if self.steps + block.length > max_steps:
            advice = "if that is no endless loop, raise --max-steps"
            raise Fault(f"is reached with the budget of {max_steps:,} steps spent; {advice}", pc)
        before = self.registers.copy() if trace else []
        try:
            return self.run(self._code, end, block.length, 1)
        finally:
            if trace:
                name_of, now = self.cpu.service(Layout).name_of, self.registers
                changes = [
                    f"{name_of(x)} = {now[x]:#x}" for x in block.writes if now[x] != before[x]
                ]
                text = str(self._code.instruction_at(pc))
                trace(f"{pc:#x}  {text:<32} {'; '.join(changes)}".rstrip())

    def _goes_somewhere(
        self, end: int | None, max_steps: int, trace: Callable[[str], object] | None
    ) -> bool:
        """As `_advance`, but a fault if a short way leads back to the very same state."""
        start, stored = (self.pc, self.registers.copy()), None
        self._has_read_clock = False
        for _ in range(2 * _LONGEST_CYCLE):
            if not self._one_block(end, max_steps, trace):
                return False
            if (self.pc, self.registers) == start and not self._has_read_clock:
                regions = (x for each in set(self._memories.values()) for x in each.regions)
                now = [each.data.tobytes() for each in regions if each.writable]
                if now == stored:
                    raise Fault("is in an endless loop: nothing changes as it goes round", self.pc)
                if stored is not None:
                    break
                stored = now
        return True

    def _piece_at(self, pc: int) -> Piece | None:
        """For a block that has run, and that asks nothing of the loop around it."""
        if pc not in self._visits:
            return None
        if pc not in self._pieces:
            [block, *others] = self._code.blocks_at(pc)
            is_plain = not (others or block.guards or block.events)
            piece = Piece(self.cpu, self._code, pc, block.length) if is_plain else None
            self._pieces[pc] = None if piece and piece.reads_clock else piece
        return self._pieces[pc]
