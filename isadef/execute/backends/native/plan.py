"""Cuts a block into stages, each a scalar step and then a loop over chunks of lanes.

A loop has to end wherever something needs all lanes: a ballot, a read of another lane, or an access
to memory, which a helper makes for the whole wave. Registers are written in the last loop and after
it, when nothing can bail out any more.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from isadef.execute.ir.block import Block
from isadef.execute.ir.folding import evaluator
from isadef.execute.ir.graph import Value, constant, convert, node, reachable
from isadef.execute.ir.ops import EFFECTS, Op
from isadef.runtime.arithmetic.types import U32, U64
from isadef.runtime.registers import RegisterFile

# A loop that needs one of these makes it again, and does not fetch it from an earlier loop.
_REMATERIALIZED = frozenset({Op.REGISTER, Op.LANE, Op.LANE_BIT, Op.ELEMENT, Op.ATOMIC})


class WaveAccess(NamedTuple):
    """An access by lanes, as its helper takes it. The address is `base + (high << 32 | low)`."""

    base: Value
    low: Value
    high: Value
    data: tuple[Value, ...]

    @property
    def arrays(self) -> tuple[Value, ...]:
        return self.low, self.high, *self.data


@dataclass
class Stage:
    effects: list[Value] = field(default_factory=list)
    """They come before the loop."""
    ballots: list[Value] = field(default_factory=list)
    arrays: dict[object, Value] = field(default_factory=dict)
    """What the loop leaves in memory for later stages, by key."""
    nodes: list[Value] = field(default_factory=list)
    """What the loop computes, in order."""
    scalars: list[Value] = field(default_factory=list)
    """The uniform values that it needs."""


class Plan:
    def __init__(self, block: Block) -> None:
        self._graph = block.graph
        self.masks: dict[object, Value] = {}
        """By an effect's key: its lanes as a mask, or as a bool if the wave has it as a whole."""
        self.accesses: dict[object, WaveAccess] = {}
        self._patterns: dict[object, list[int] | None] = {}
        for effect in block.effects:
            self._prepare(effect)
        self._first_stage: dict[object, int] = {}
        self.stages = [Stage()]
        self._assign_stages(block)
        self.writes = {cell: x for cell, x in block.writes.items() if self._has_lanes(cell.file)}
        """Those of per-lane cells."""
        self._fill_loops()

    def pattern(self, value: Value) -> list[int] | None:
        """Each lane's bits, for a value that depends on the lane's number alone."""
        lanes, known = self._graph.lanes, self._patterns
        for each in reachable([value], lambda x: x.key in known):
            if each.key in known:
                continue
            args = [known[x.key] if x.graph else [x.detail] * lanes for x in each.args]
            columns = [column for column in args if column is not None]
            if each.op is Op.LANE:
                known[each.key] = list(range(lanes))
            elif not args or len(columns) < len(args) or each.op in (Op.AT, Op.BALLOT, *EFFECTS):
                known[each.key] = None
            elif each.op is Op.LANE_BIT:
                known[each.key] = [mask >> lane & 1 for lane, mask in enumerate(columns[0])]
            else:
                evaluate = evaluator(each.op, each.type, tuple(x.type for x in each.args))
                known[each.key] = [int(bits) for bits in map(evaluate, *columns)]
        return known.get(value.key)

    def inputs(self, value: Value) -> Sequence[Value]:
        """What a node needs to have in registers."""
        if value.op is Op.AT:
            return () if self.pattern(value.args[1]) else value.args[1:]
        return () if value.op in (Op.ELEMENT, Op.BALLOT, *EFFECTS) else value.args

    def _has_lanes(self, file: RegisterFile) -> bool:
        return file.per_lane and self._graph.lanes > 1

    def _prepare(self, effect: Value) -> None:
        lanes = effect.args[0]
        is_by_lane = lanes.varying if effect.op is Op.FAIL else effect.varying
        data = effect.args[2:]
        if effect.op is Op.HOOK:
            is_by_lane, data = effect.detail.is_by_lane, effect.args[3:]
        self.masks[effect.key] = self._graph.ballot(lanes) if is_by_lane else lanes
        if effect.varying:
            self.accesses[effect.key] = WaveAccess(*_address_parts(effect.args[1]), data)

    def _needs(self, value: Value) -> tuple[Sequence[Value], Sequence[Value]]:
        """The values that it takes as they come, and those that it needs for all lanes."""
        if value.op is Op.BALLOT:
            return (), value.args
        if value.op is Op.AT:
            return self.inputs(value), value.args[:1]
        if value.op not in EFFECTS:
            return value.args, ()
        if (access := self.accesses.get(value.key)) is None:
            return (self.masks[value.key], *value.args[1:]), ()
        arrays = [each for each in access.arrays if not is_in_memory(each)]
        number = value.args[2:3] if value.op is Op.HOOK else ()
        return (self.masks[value.key], access.base, *number), arrays

    def _assign_stages(self, block: Block) -> None:
        """Put each ballot, array and effect in the earliest stage that can have it."""
        earliest = 0
        for effect in block.effects:
            earliest = max(earliest, self._visit(effect))
            self._first_stage[effect.key] = earliest
            self._stage(earliest).effects.append(effect)
        for root in block.roots:
            stage = self._visit(root)
            if root.varying and root.op not in EFFECTS:
                self._stage(stage)

    def _visit(self, root: Value) -> int:
        """The first stage in which a value can be used."""
        first, waiting = self._first_stage, [root]
        while waiting:
            value = waiting[-1]
            if value.key in first:
                waiting.pop()
                continue
            singly, whole = self._needs(value)
            if unvisited := [each for each in (*singly, *whole) if each.key not in first]:
                waiting += unvisited
                continue
            after = (first[each.key] + 1 for each in whole)
            first[value.key] = max([0, *after, *(first[each.key] for each in singly)])
            for each in whole:
                stage = self._stage(first[each.key])
                if value.op is Op.BALLOT:
                    stage.ballots.append(value)
                else:
                    stage.arrays[each.key] = each
        return first[root.key]

    def _stage(self, index: int) -> Stage:
        self.stages += (Stage() for _ in range(index + 1 - len(self.stages)))
        return self.stages[index]

    def _fill_loops(self) -> None:
        """Compute each value in the first loop that needs it."""
        self._stage(max((self._first_stage[x.key] for x in self.writes.values()), default=0))
        home: dict[object, Stage] = {}
        for stage in self.stages:
            roots = [*stage.arrays.values(), *(each.args[0] for each in stage.ballots)]
            roots += self.writes.values() if stage is self.stages[-1] else ()
            self._fill_loop(stage, roots, home)

    def _fill_loop(self, stage: Stage, roots: Iterable[Value], home: dict[object, Stage]) -> None:
        seen, waiting = set(), list(roots)
        while waiting:
            value = waiting.pop()
            if value.key in seen:
                continue
            seen.add(value.key)
            if not value.varying:
                stage.scalars.append(value)
            elif value.key in home:
                home[value.key].arrays[value.key] = value
            else:
                stage.nodes.append(value)
                waiting += self.inputs(value)
        stage.nodes.sort(key=lambda each: each.key)
        home |= {each.key: stage for each in stage.nodes if each.op not in _REMATERIALIZED}


def is_in_memory(value: Value) -> bool:
    """Whether all its lanes can be had with no loop: it is a register, or a zero word."""
    return value.bits == 0 if value.type is U32 and not value.graph else _is_register(value)


def _is_register(value: Value) -> bool:
    return value.op is Op.REGISTER and value.varying


def _address_parts(address: Value) -> tuple[Value, Value, Value]:
    """A uniform base, and the low and high words of what each lane adds to it."""
    base, address = constant(U64, 0), convert(address, U64)
    while address.op is Op.ADD and not all(each.varying for each in address.args):
        uniform, rest = sorted(address.args, key=lambda each: each.varying)
        base, address = base + uniform, rest
    if not address.varying:
        base, address = base + address, constant(U64, 0)
    return base, convert(address, U32), node(Op.HIGH, U32, address)
