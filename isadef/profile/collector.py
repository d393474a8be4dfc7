"""Turns what a launch records into counts for each instruction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from isadef.execute.recorder import AccessKind, Recorder
from isadef.profile.accesses import Piece, Words, bank_conflicts, cache_lines
from isadef.profile.counts import Counts, Site
from isadef.profile.records import BankModel, CacheLineModel, IssueUnit, MatrixWork
from isadef.verify.summaries import Summaries, Summary

if TYPE_CHECKING:
    from isadef.execute.job import Job
    from isadef.execute.loader import LoadedObject
    from isadef.execute.tool import Instrumenter
    from isadef.runtime.instruction import Instruction

OTHER_UNIT = "other"


class Profiler(Recorder):
    """The tool for one launch. It also notes the launch's shape."""

    def __init__(self) -> None:
        self.collector = Collector(lambda pc: self.code.instruction_at(pc))
        super().__init__(self.collector)
        self.waves_per_group = 0
        self.groups = 0
        self.space_sizes: Mapping[str, int] = {}

    def begin(self, job: Job, instrumenter: Instrumenter, groups: int, waves_per_group: int) -> int:
        self.groups, self.waves_per_group = groups, waves_per_group
        self.space_sizes = job.space_sizes
        return super().begin(job, instrumenter, groups, waves_per_group)


class _Models:
    """What the description says of one instruction."""

    def __init__(self, instruction: Instruction) -> None:
        form = instruction.form
        self.instruction = instruction
        self._cpu = form.cpu
        self._summary: Summary = form.cpu.service(Summaries).of(
            form.opcode, instruction.values, form.mnemonic
        )

    def unit(self) -> str:
        units = self._cpu.all_of(IssueUnit)
        return next((x.label for x in units if self._summary.match(x.members)), OTHER_UNIT)

    def multiply_adds(self) -> int:
        return sum(self._summary.measure(x) or 0 for x in self._cpu.all_of(MatrixWork))

    def cache(self, space: str) -> CacheLineModel | None:
        models = self._cpu.all_of(CacheLineModel)
        return next(
            (x for x in models if x.space == space and self._summary.match(x.members)), None
        )

    def banks(self, space: str) -> BankModel | None:
        models = self._cpu.all_of(BankModel)
        return next(
            (x for x in models if x.space == space and self._summary.match(x.members)), None
        )


class Collector:
    """A Recorder's observer."""

    def __init__(self, instruction_at: Callable[[int], Instruction | None]) -> None:
        self._instruction_at = instruction_at
        self._counts: defaultdict[int, Counts] = defaultdict(Counts)
        self._models: dict[int, _Models] = {}
        self._pc = self._index = -1
        self._pieces: defaultdict[tuple[str, str], list[Piece]] = defaultdict(list)
        """The chunk's accesses so far of the instruction at `_pc`, by space and operation."""

    def executed(self, pc: Words, lanes: Words) -> None:
        self._count_pieces()
        distinct, which, times = np.unique(pc, return_inverse=True, return_counts=True)
        active = np.bincount(which, np.bitwise_count(lanes)).astype(np.int64)
        for at, count, on in zip(distinct.tolist(), times.tolist(), active.tolist(), strict=True):
            counts = self._counts[at]
            counts.instructions += count
            counts.active_lanes += on

    def accessed(self, pc: int, kind: AccessKind, lanes: Words, addresses: Words) -> None:
        if pc != self._pc or kind.index <= self._index:
            self._count_pieces()
        self._pc, self._index = pc, kind.index
        own = addresses if kind.per_lane else addresses[:, :1]
        self._pieces[kind.space, kind.op].append(Piece(kind.size, lanes.copy(), own.copy()))

    def sites(self, loaded: LoadedObject) -> Iterator[Site]:
        """Once the launch has ended: each instruction that ran, in the order of addresses."""
        self._count_pieces()
        for pc, counts in sorted(self._counts.items()):
            models = self._models_at(pc)
            form = models.instruction.form
            if form.opcode.masked:
                counts.lanes = counts.instructions * form.cpu.conventions.lanes
            else:
                counts.active_lanes = 0
            counts.multiply_adds = counts.instructions * models.multiply_adds()
            where = loaded.location_at(pc), loaded.expansion_at(pc)
            yield Site(pc - loaded.base, models.instruction, models.unit(), *where, counts)

    def _count_pieces(self) -> None:
        for (space, op), pieces in self._pieces.items():
            counts, models = self._counts[self._pc], self._models_at(self._pc)
            counts.bytes[space, op] += sum(int(each.bytes_moved().sum()) for each in pieces)
            if cache := models.cache(space):
                touched, fewest = cache_lines(pieces, cache.line_bytes)
                counts.cache_lines += touched
                counts.fewest_cache_lines += fewest
            if banks := models.banks(space):
                for piece in pieces:
                    phases, conflicts = bank_conflicts(piece, op, banks)
                    counts.bank_phases += phases
                    counts.bank_conflicts += conflicts
        self._pieces.clear()

    def _models_at(self, pc: int) -> _Models:
        if pc not in self._models:
            instruction = self._instruction_at(pc)
            assert instruction, "it has run"
            self._models[pc] = _Models(instruction)
        return self._models[pc]
