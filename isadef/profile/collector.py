"""Turns what a launch records into counts for each instruction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isadef.execute.recorder import AccessKind, Recorder
from isadef.profile.accesses import Piece, Words, bank_conflicts, cache_lines
from isadef.profile.counts import Counts, Site
from isadef.profile.models import InstructionModel, Models
from isadef.profile.result import Profile
from isadef.support.diagnostics import counted

if TYPE_CHECKING:
    from isadef.execute.job import Job
    from isadef.execute.loader import LoadedObject
    from isadef.execute.tool import Instrumenter
    from isadef.runtime.instruction import Instruction
    from isadef.runtime.platform import Kernel

_MOST_QUEUED_ROWS = 1 << 15


class _Access(NamedTuple):
    pc: int
    space: str
    op: str
    shapes: tuple[tuple[int, int], ...]
    """The bytes and the lanes of each piece."""


class Profiler(Recorder):
    """The tool for one launch."""

    def __init__(self) -> None:
        self._collector = Collector(lambda pc: self.code.instruction_at(pc))
        super().__init__(self._collector)

    def begin(self, job: Job, instrumenter: Instrumenter, groups: int, waves_per_group: int) -> int:
        self._groups, self._waves_per_group = groups, waves_per_group
        self._space_sizes = job.space_sizes
        return super().begin(job, instrumenter, groups, waves_per_group)

    def result(self, loaded: LoadedObject, kernel: Kernel, name: str) -> Profile:
        cpu, waves = loaded.cpu, self._waves_per_group
        shape = f"{counted(self._groups, 'workgroup')} of {counted(waves, 'wave')}"
        occupancy = cpu.platform.describe_occupancy(cpu, kernel, waves, self._space_sizes)
        sites = self._collector.sites(loaded)
        return Profile(f"{name} on {cpu.name}: {shape}", occupancy, sites, loaded.source_lines)


class Collector:
    """A Recorder's observer."""

    def __init__(self, instruction_at: Callable[[int], Instruction | None]) -> None:
        self._instruction_at = instruction_at
        self._counts: defaultdict[int, Counts] = defaultdict(Counts)
        self._models: dict[int, InstructionModel] = {}
        self._pc = self._index = -1
        self._pieces: defaultdict[tuple[str, str], list[Piece]] = defaultdict(list)
        """The chunk's accesses so far of the instruction at `_pc`, by space and operation."""
        self._queued: defaultdict[_Access, list[list[Piece]]] = defaultdict(list)
        """A chunk has few rows of each access, and NumPy is quick only on many."""
        self._queued_rows = 0

    def executed(self, pc: Words, lanes: Words) -> None:
        self._queue_pieces()
        distinct, which, times = np.unique(pc, return_inverse=True, return_counts=True)
        active = np.bincount(which, np.bitwise_count(lanes)).astype(np.int64)
        for at, count, on in zip(distinct.tolist(), times.tolist(), active.tolist(), strict=True):
            counts = self._counts[at]
            counts.instructions += count
            counts.active_lanes += on

    def accessed(self, pc: int, kind: AccessKind, lanes: Words, addresses: Words) -> None:
        if pc != self._pc or kind.index <= self._index:
            self._queue_pieces()
        self._pc, self._index = pc, kind.index
        own = addresses if kind.per_lane else addresses[:, :1]
        self._pieces[kind.space, kind.op].append(Piece(kind.size, lanes.copy(), own.copy()))

    def sites(self, loaded: LoadedObject) -> Iterator[Site]:
        """Once the launch has ended: each instruction that ran, in the order of addresses."""
        self._queue_pieces()
        self._count_queued()
        for pc, counts in sorted(self._counts.items()):
            model = self._model_at(pc)
            counts.lanes = counts.instructions * model.masked_lanes
            counts.active_lanes = counts.active_lanes if model.masked_lanes else 0
            counts.multiply_adds = counts.instructions * model.multiply_adds
            where = loaded.location_at(pc), loaded.expansion_at(pc)
            yield Site(pc - loaded.base, model.instruction, model.unit, *where, counts)

    def _queue_pieces(self) -> None:
        for (space, op), pieces in self._pieces.items():
            shapes = tuple((each.size, each.addresses.shape[1]) for each in pieces)
            access = _Access(self._pc, space, op, shapes)
            if all(len(each.masks) == len(pieces[0].masks) for each in pieces):
                self._queued[access].append(pieces)
                self._queued_rows += len(pieces) * len(pieces[0].masks)
            else:  # which rows belong together is known only within a chunk
                self._count(access, pieces)
        self._pieces.clear()
        if self._queued_rows > _MOST_QUEUED_ROWS:
            self._count_queued()

    def _count_queued(self) -> None:
        for access, chunks in self._queued.items():
            self._count(access, [Piece.joined(parts) for parts in zip(*chunks, strict=True)])
        self._queued.clear()
        self._queued_rows = 0

    def _count(self, access: _Access, pieces: list[Piece]) -> None:
        counts, model = self._counts[access.pc], self._model_at(access.pc)
        counts.bytes[access.space, access.op] += sum(int(x.bytes_moved().sum()) for x in pieces)
        if cache := model.caches.get(access.space):
            touched, fewest = cache_lines(pieces, cache.line_bytes)
            counts.cache_lines += touched
            counts.fewest_cache_lines += fewest
        if banks := model.banks.get(access.space):
            for piece in pieces:
                phases, conflicts = bank_conflicts(piece, access.op, banks)
                counts.bank_phases += phases
                counts.bank_conflicts += conflicts

    def _model_at(self, pc: int) -> InstructionModel:
        if pc not in self._models:
            instruction = self._instruction_at(pc)
            assert instruction, "it has run"
            self._models[pc] = instruction.form.cpu.service(Models).of(instruction)
        return self._models[pc]
