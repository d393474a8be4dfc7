"""machine-scheduler: keeps the order, except that a condition is written right before its use."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush

from isadef.mir.ir import DEAD, DEF, KILLED, MachineBasicBlock, MachineFunction, MachineInstr, Reg

_REACH = 128
"""A condition further than this from its use stays where it is, so that time stays linear."""
_MEMORY = "memory"


def schedule(function: MachineFunction) -> None:
    for block in function.blocks:
        for region in _regions(block):
            order = _Region(region).order()
            if order != region:
                end = region[-1].next
                for each in order:
                    each.remove()
                    block.insert(each, end)
                    for operand in each.registers:
                        operand.flags &= ~KILLED
    for register in function.registers:
        register.clear_kills()
        if not register.is_read:
            for operand in register.defs:
                operand.flags |= DEAD


def _regions(block: MachineBasicBlock) -> Iterator[list[MachineInstr]]:
    """The scheduling regions: the runs of instructions between scheduling boundaries."""
    lanes = block.function.dialect.lane_mask
    region: list[MachineInstr] = []
    for each in block:
        is_fixed = not each.signature.is_known or each.signature.is_terminator or each.is_phi
        is_fixed |= each.bundled or bool(each.next and each.next.bundled)
        is_fixed |= "Calls" in each.traits or each.traits >= {"Meta", "HasSideEffects"}
        if is_fixed or any(x.flags & DEF and lanes and x.mask & lanes.mask for x in each.registers):
            yield region
            region = []
        else:
            region.append(each)
    yield region


class _Region:
    """A scheduling region's dependence graph. Its nodes are the instructions' indices."""

    def __init__(self, code: list[MachineInstr]) -> None:
        self._code = code
        self._needs: list[set[int]] = []
        self._follower: dict[int, int] = {}
        writer: dict[Hashable, int] = {}
        readers: dict[Hashable, list[int]] = {}
        for at, each in enumerate(code):
            reads, writes = _accesses(each)
            needs = {writer[key] for key in (*reads, *writes) if key in writer}
            needs.update(x for key in writes for x in readers.pop(key, ()))
            self._needs.append(needs)
            if (condition := _condition(each)) and (
                sources := {writer.get(x) for x in _keys(condition)}
            ):
                if (
                    len(sources) == 1
                    and (source := sources.pop()) is not None
                    and self._can_fuse(source, at)
                ):
                    self._follower[source] = at
            for key in reads - writes:
                readers.setdefault(key, []).append(at)
            writer.update(dict.fromkeys(writes, at))

    def _can_fuse(self, first: int, second: int) -> bool:
        """Whether two instructions can be made adjacent: no dependence passes between them."""
        if first in self._follower or second - first > _REACH:
            return False
        later = {first}
        for at in range(first + 1, second):
            if not later.isdisjoint(self._needs[at]):
                later.add(at)
        return later.isdisjoint(self._needs[second] - {first})

    def order(self) -> list[MachineInstr]:
        """List scheduling. A fused chain issues whole when ready, unless nothing else can."""
        chains, followers = {}, set(self._follower.values())
        for at in range(len(self._code)):
            if at not in followers:
                chain = [at]
                while chain[-1] in self._follower:
                    chain.append(self._follower[chain[-1]])
                chains.update(dict.fromkeys(chain, chain))
        waiting = dict.fromkeys((chain[-1] for chain in chains.values()), 0)
        dependents: dict[int, list[int]] = {}
        for at, needs in enumerate(self._needs):
            for need in needs:
                if chains[need] is not chains[at]:
                    waiting[chains[at][-1]] += 1
                    dependents.setdefault(need, []).append(chains[at][-1])
        ready = sorted(last for last, count in waiting.items() if not count)
        done: dict[int, None] = {}
        earliest = 0
        while len(done) < len(self._code):
            while earliest in done:
                earliest += 1
            for at in chains[heappop(ready)] if ready else [earliest]:
                if at in done:
                    continue
                for last in dependents.get(at, ()):
                    waiting[last] -= 1
                    if not waiting[last]:
                        heappush(ready, last)
                done[at] = None
        return [self._code[at] for at in done]


def _condition(instruction: MachineInstr) -> Reg | None:
    if "FusesCondition" in instruction.traits:
        for at in instruction.signature.sources:
            field, operand = (instruction.signature.fields or [])[at], instruction.operands[at]
            if field.kind.type.category == "mask" and isinstance(operand, Reg):
                return operand
    return None


def _keys(operand: Reg) -> Iterator[Hashable]:
    """What dependences are tracked by: a virtual register, or a physical one's units."""
    mask = operand.mask
    if not mask:
        yield operand.register
    while mask:
        yield mask.bit_length()
        mask ^= 1 << mask.bit_length() - 1


def _accesses(instruction: MachineInstr) -> tuple[set[Hashable], set[Hashable]]:
    reads: set[Hashable] = {_MEMORY} if "MayLoad" in instruction.traits else set()
    is_ordered = "MayStore" in instruction.traits or "HasSideEffects" in instruction.traits
    is_ordered |= any(
        word in instruction.memory for word in ("volatile", "acquire", "seq_cst", "monotonic")
    )
    writes: set[Hashable] = {_MEMORY} if is_ordered else set()
    for operand in instruction.registers:
        (writes if operand.flags & DEF else reads).update(_keys(operand))
    return reads, writes
