"""si-i1-copies: a boolean in each lane becomes a bit of a scalar lane mask.

A scalar write changes the bits of inactive lanes too. So wherever lanes that ran at different
times meet again, after a branch or a loop, each write must merge its lanes into what was there.
"""

from __future__ import annotations

from collections.abc import Collection

from isadef.mir import flow
from isadef.mir.building import InsertPoint, constant_in, constrain
from isadef.mir.ir import (
    DEF,
    KILLED,
    UNDEF,
    AnyRegister,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Reg,
    VirtualRegister,
)
from isadef.mir.patterns import PatternRewriter
from isadef.mir.ssa import values_on_entry
from isadef.mir.verifier import require_ssa
from isadef.targets.amdgpu.mir.units import is_boolean, is_scalar

_LONGEST_CHAIN = 64


def lower_booleans(function: MachineFunction) -> None:
    if not function.states("selected") and any(x.of and not x.of.spans for x in function.registers):
        require_ssa(function)
        _Lowering(function).run()


class _Lowering:
    def __init__(self, function: MachineFunction) -> None:
        self._function = function
        self._patterns = PatternRewriter(function, "LaneMasks")
        names, words = function.dialect.registers, function.dialect.words
        self._mask, self._condition = (names.class_named(words[x]) for x in ("mask", "condition"))
        self._scc = names["scc"]
        self._loops: dict[MachineBasicBlock, set[MachineBasicBlock]] = {}
        self._scc_is_live: dict[MachineBasicBlock, set[MachineInstr | None]] = {}
        self._cycles = flow.cycles(function)
        self._dominators = flow.Dominators.of(function)
        self._post_dominators = flow.Dominators.post(function)

    def run(self) -> None:
        for each in self._function.instructions():
            if each.is_phi and is_boolean(each.operands[0]):
                self._copy_for_leavers(each)
        code, conditions = list(self._function.instructions()), []
        for each in code:
            if (
                each.opcode == "COPY"
                and is_boolean(each.operands[1])
                and not self._holds_mask(each.reg(0))
            ):
                conditions.append(each.reg(1).virtual)
                self._patterns.require(
                    InsertPoint.of(each), "FROM_BOOL", [each.reg(0)], each.reg(1)
                )
                each.remove()
        for phi in [each for each in code if each.is_phi and is_boolean(each.operands[0])]:
            self._lower_phi(phi)
        for each in code:
            if (
                each.opcode in ("COPY", "IMPLICIT_DEF")
                and not each.is_removed
                and is_boolean(each.operands[0])
            ):
                self._lower_write(each)
        for register in filter(None, conditions):
            constrain(self._function, register, self._condition)

    def _copy_for_leavers(self, phi: MachineInstr) -> None:
        """Give a PHI's uses outside a divergent loop a copy of it, made at the loop's header.

        A lane that leaves the loop has already written its bit of the PHI for the next iteration.
        """
        result, loop = phi.reg(0).virtual, self._divergent_loop(phi.block)
        if result and loop and (outside := [x for x in result.uses if x.parent.block not in loop]):
            assert result.of
            copy = InsertPoint(phi.block, _after_phis(phi.block)).define(result.of, "COPY", result)
            for use in outside:
                use.point_to(copy)

    def _divergent_loop(self, top: MachineBasicBlock) -> set[MachineBasicBlock]:
        """The loop that a block heads, if lanes can leave it at different times."""
        if top not in self._loops:
            latches = [x for x in top.predecessors if self._dominators.dominates(top, x)]
            loop = {top, *flow.post_order(latches, flow.predecessors, {top})}
            exits = (x for x in loop if latches and not loop.issuperset(x.successors))
            self._loops[top] = loop if any(map(_splits_lanes, exits)) else set()
        return self._loops[top]

    def _holds_mask(self, operand: Reg) -> bool:
        return is_boolean(operand) or (
            is_scalar(operand) and self._function.bits_of(operand) == self._mask.bits
        )

    def _lower_write(self, write: MachineInstr) -> None:
        result, place = write.reg(0).virtual, InsertPoint.of(write)
        assert result
        if not result.uses:
            write.remove()
            return
        result.of = self._mask
        if write.opcode != "COPY":
            return
        source = write.reg(1)
        source.flags &= ~KILLED
        if not self._holds_mask(source):
            self._patterns.require(
                place, "TO_BOOL", [mask := self._function.new_register(self._mask)], source
            )
            write.set_operand(1, source := Reg(mask))
        if loop := self._loop_left_by(_readers(result), write.block):
            known = self._undefined_before(loop, [write.block]) | {write.block: result}
            old = values_on_entry([write.block], known, self._mask)[write.block]
            self._merge(place, result, old, source)
            write.remove()

    def _lower_phi(self, phi: MachineInstr) -> None:
        result, block = phi.reg(0).virtual, phi.block
        assert result
        result.of = self._mask
        incoming = {
            source: value
            for operand, source in phi.incoming()
            if (value := self._written_value(operand, source))
        }
        if loop := self._loop_left_by(_readers(result), block):
            known, first = self._undefined_before(loop, incoming), set[MachineBasicBlock]()
        else:
            known, first = self._first_arrivals(block, incoming)
        merged = sorted(incoming.keys() - first, key=lambda x: self._dominators.position.get(x, -1))
        known |= {source: self._as_register(source, incoming[source]) for source in first}
        known |= {source: self._function.new_register(self._mask) for source in merged}
        phi.remove()
        if not block.predecessors:
            InsertPoint(block, _after_phis(block)).build("IMPLICIT_DEF", [result], [])
            return
        olds = values_on_entry([block, *merged], known, self._mask)
        for source in merged:
            self._merge(InsertPoint.leaving(source), known[source], olds[source], incoming[source])
        definition = olds[block].definition
        if (
            definition
            and definition.block is block
            and definition.is_phi
            and olds[block] not in known.values()
        ):
            olds[block].replace_with(result)
        else:
            InsertPoint(block, _after_phis(block)).build("COPY", [result], [olds[block]])

    def _written_value(self, operand: Reg, block: MachineBasicBlock) -> Reg | None:
        """The mask that was copied to a PHI's operand; None if it is undefined."""
        definition = operand.virtual.definition if operand.virtual else None
        if definition is None or definition.opcode == "IMPLICIT_DEF":
            return None
        if (
            definition.opcode == "COPY"
            and (source := definition.reg(1)).virtual
            and self._holds_mask(source)
        ):
            if not self._loop_left_by([block], definition.block):
                source.virtual.clear_kills()
                return source.copy()
        return operand.copy(KILLED)

    def _as_register(self, block: MachineBasicBlock, value: Reg) -> VirtualRegister:
        if value.virtual and not value.sub:
            return value.virtual
        return InsertPoint.leaving(block).define(self._mask, "COPY", value)

    # Control flow

    def _loop_left_by(
        self, readers: list[MachineBasicBlock], home: MachineBasicBlock
    ) -> set[MachineBasicBlock]:
        """The loop through which a wave can return to `home` before all readers have run."""
        post, cycle = self._post_dominators, self._cycles.get(home)
        if not cycle or (last := post.nearest([home, *readers])) is home:
            return set()
        within = cycle - {last} if last in cycle else cycle
        ahead = set(flow.post_order([home], lambda x: within.intersection(x.successors)))
        latches = ahead.intersection(home.predecessors)
        loop = set(flow.post_order(latches, lambda x: ahead.intersection(x.predecessors)))
        bound: MachineBasicBlock | None = home
        while bound in loop:
            bound = post.parent[bound]
        ends = {bound} if bound else set()
        return {*flow.post_order([home], flow.successors, set(ends)), *ends} if loop else set()

    def _undefined_before(
        self, loop: set[MachineBasicBlock], writers: Collection[MachineBasicBlock]
    ) -> dict[MachineBasicBlock, VirtualRegister]:
        """An undefined initial mask for each block from which the loop or a writer is entered."""
        inside = loop.union(writers)
        top = self._dominators.nearest(inside)
        if top is None:
            return {}
        entries = top.predecessors if top in inside else [top]
        return {block: self._undefined(block) for block in entries if block not in inside}

    def _first_arrivals(
        self, join: MachineBasicBlock, sources: Collection[MachineBasicBlock]
    ) -> tuple[dict[MachineBasicBlock, VirtualRegister], set[MachineBasicBlock]]:
        """For a PHI in `join`: undefined initial masks, and the sources that need no merge.

        A source needs none if the wave can have run no other source before it.
        """
        reached = {join, *sources}
        seen = {join}
        for source in sources:
            splits = _splits_lanes(source)
            if source is not join and splits and self._post_dominators.dominates(join, source):
                reached.update(flow.post_order(source.successors, flow.successors, seen))
        first: set[MachineBasicBlock] = set()
        starts: dict[MachineBasicBlock, None] = {}
        for block in sorted(reached - {join}, key=lambda each: each.number):
            if reached.isdisjoint(block.predecessors):
                first.add(block)
            else:
                starts |= dict.fromkeys(x for x in block.predecessors if x not in reached)
        first |= {join}
        return {block: self._undefined(block) for block in starts}, first.intersection(sources)

    # Building

    def _undefined(self, block: MachineBasicBlock) -> VirtualRegister:
        return InsertPoint.leaving(block).define(self._mask, "IMPLICIT_DEF")

    def _merge(
        self, place: InsertPoint, result: VirtualRegister, old: VirtualRegister, new: Reg
    ) -> None:
        """Merge the active lanes of `new` into `old`.

        That clobbers SCC. If SCC is live, the merge goes before its definition, or else saves it.
        """
        values = old, _known_value(Reg(old)), new, _known_value(new)
        saved = None
        if self._is_scc_live(place):
            writer = place.before.previous if place.before else place.block.last
            while (
                writer
                and not self._touches_scc(writer, DEF)
                and new.register not in _results(writer)
            ):
                writer = writer.previous
            if (
                writer
                and new.register not in _results(writer)
                and not self._is_scc_live(InsertPoint.of(writer))
            ):
                place = InsertPoint.of(writer)
            else:
                self._patterns.require(
                    place, "SAVE_SCC", [saved := self._function.new_register(None)]
                )
        self._patterns.require(place, "MERGE", [result], *values)
        if saved:
            self._patterns.require(place, "RESTORE_SCC", [], saved)

    def _is_scc_live(self, place: InsertPoint) -> bool:
        if (block := place.block) not in self._scc_is_live:
            is_live = any(x is self._scc for each in block.successors for x, _ in each.live_ins)
            found = self._scc_is_live[block] = {None} if is_live else set()
            for each in reversed(list(block)):
                is_live = self._touches_scc(each, 0) or (
                    is_live and not self._touches_scc(each, DEF)
                )
                if is_live:
                    found.add(each)
        return place.before in self._scc_is_live[block]

    def _touches_scc(self, instruction: MachineInstr, role: int) -> bool:
        return any(
            x.register is self._scc and x.flags & (DEF | UNDEF) == role
            for x in instruction.registers
        )


def _readers(register: VirtualRegister) -> list[MachineBasicBlock]:
    return [use.parent.block for use in register.uses]


def _after_phis(block: MachineBasicBlock) -> MachineInstr | None:
    each = block.first
    while each and each.is_phi:
        each = each.next
    return each


def _results(instruction: MachineInstr) -> list[AnyRegister]:
    return [each.register for each in instruction.registers if each.flags & DEF]


def _splits_lanes(block: MachineBasicBlock) -> bool:
    each = block.first_terminator
    while each and "SplitsLanes" not in each.traits:
        each = each.next
    return each is not None


def _known_value(operand: Reg) -> int | str:
    """0 or -1 if a mask is that constant, or else "unknown". An undefined one counts as 0."""
    for _ in range(_LONGEST_CHAIN):
        definition = operand.virtual.definition if operand.virtual and not operand.sub else None
        if definition and definition.opcode == "IMPLICIT_DEF":
            return 0
        if not definition or definition.opcode != "COPY":
            break
        operand = definition.reg(1)
    number = constant_in(operand) if is_scalar(operand) else None
    return number if number in (0, -1) else "unknown"
