"""Moves scalar instructions to the vector unit, and after each, those that need its results."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from isadef.mir.building import Given, InsertPoint, constrain, extra_operands
from isadef.mir.ir import (
    IMPLICIT,
    UNDEF,
    AnyRegister,
    MachineFunction,
    MachineInstr,
    Reg,
    VirtualRegister,
)
from isadef.mir.patterns import PatternRewriter, Request
from isadef.targets.amdgpu.mir import units
from isadef.targets.amdgpu.mir.conditions import SccUses
from isadef.targets.amdgpu.mir.legalize import legalize
from isadef.targets.amdgpu.mir.waterfall import loop_over_values

_WITH_DESCRIPTORS = ("MUBUF", "MTBUF", "MIMG", "Calls")


def move_to_vector_unit(function: MachineFunction, first: Iterable[MachineInstr]) -> None:
    _Mover(function).run(first)


class _Mover:
    def __init__(self, function: MachineFunction) -> None:
        self._function = function
        self._words = function.dialect.words
        self._rewriter = PatternRewriter(function, "ToVector")
        self._conditions = SccUses(function)
        self._masks: dict[MachineInstr, Reg] = {}
        """For a reader of SCC, the lane mask that has taken its place."""
        self._due: deque[MachineInstr] = deque()
        self._looped: dict[MachineInstr, list[Reg]] = {}
        """Operands that must be scalar, and may differ between lanes."""

    def run(self, first: Iterable[MachineInstr]) -> None:
        self._due += first
        while self._due:
            instruction = self._due.popleft()
            if instruction.is_removed:
                continue
            if units.only_gathers(instruction):
                self._move_gatherer(instruction)
            elif instruction.opcode in self._rewriter.rules:
                self._move_work(instruction)
            elif instruction in self._masks:
                raise self._refusal(instruction)
            else:
                legalize(instruction)
        loop_over_values(self._function, self._looped)

    # Copies, PHIs and tuples

    def _move_gatherer(self, instruction: MachineInstr) -> None:
        function, result = self._function, instruction.reg(0)
        if units.is_vector(result):
            return
        if not (old := result.virtual):
            source = instruction.reg(1)
            if instruction.opcode == "COPY" and units.is_vector(source):
                instruction.set_operand(
                    1, units.first_lane(InsertPoint.of(instruction), source).copy()
                )
            return
        of = units.class_on(function, "vgpr", old.of.bits if old.of else 0)
        source = instruction.reg(1) if instruction.opcode == "COPY" else result
        if (
            source.virtual
            and source.virtual.is_vector
            and not source.sub
            and constrain(function, source.virtual, of)
        ):
            instruction.remove()
            self._hand_over(old, source.virtual)
            source.virtual.clear_kills()
        else:
            self._hand_over(old, function.new_register(of))
            legalize(instruction)

    def _hand_over(self, old: VirtualRegister, new: VirtualRegister) -> None:
        """Replace a scalar register with a vector one, and queue the users that cannot read it."""
        uses = list(old.uses)
        old.replace_with(new)
        for use in uses:
            user, fields = use.parent, use.parent.signature.fields
            if use.flags & IMPLICIT or "Meta" in user.traits:
                continue
            if units.only_gathers(user):
                self._due.append(user)
                continue
            at = user.operands.index(use)
            if (
                fields
                and at < len(fields)
                and not ((of := fields[at].registers) and not of.has_vectors)
            ):
                continue
            if not user.traits.isdisjoint(_WITH_DESCRIPTORS):
                self._looped.setdefault(user, []).append(use)
            elif fields is None:
                # What is not described must get the sort of register that it had.
                user.set_operand(at, units.first_lane(InsertPoint.of(user), use).copy())
            else:
                self._due.append(user)

    # Arithmetic

    def _move_work(self, old: MachineInstr) -> None:
        function, conditions, count = self._function, self._conditions, old.signature.outputs
        inputs: list[Given] = list(old.explicit[count:])
        if conditions.read_by(old):
            writer = conditions.writer.get(old)
            if old not in self._masks and writer and self._passes_carry(writer, [old]):
                self._due.extendleft((old, writer))
                return
            inputs.append(self._masks.get(old) or self._mask_from_scc(old))
            if self._is_idle_select(old):
                self._replace_mask(old, self._masks[old])
                return
        if old in conditions.leaves_block:
            raise old.error(
                f"cannot move {old.opcode} to the vector unit: another block reads its SCC"
            )
        result = old.reg(0) if count else None
        outputs: list[Given] = list(old.explicit[:count])
        if result:
            if not result.virtual or result.sub:
                if old in self._masks:
                    raise self._refusal(old)
                legalize(old)
                return
            outputs[0] = function.new_register(
                units.class_on(function, "vgpr", function.bits_of(result))
            )
        readers = conditions.live_readers(old)
        mask: AnyRegister = conditions.vcc
        if self._passes_carry(old, readers) and self._request(old, [*outputs, mask], inputs):
            outputs.append(mask)
        elif readers or not (count or old.signature.is_terminator):
            outputs.append(mask := function.new_register(self._words["condition"]))
        extra = extra_operands(old)
        request = self._request(old, outputs, inputs)
        if not request or not (built := self._rewriter.replace(old, request)):
            raise self._refusal(old)
        built[-1].change([*built[-1].operands, *(each.copy() for each in extra)])
        if result and result.virtual and isinstance(outputs[0], VirtualRegister):
            self._hand_over(result.virtual, outputs[0])
        for each in built:
            legalize(each)
        for reader in readers:
            self._give_mask(reader, mask)

    def _request(
        self, old: MachineInstr, outputs: list[Given], inputs: list[Given]
    ) -> Request | None:
        is_taken = old in self._conditions.vcc_is_taken
        if is_taken and self._conditions.vcc in outputs:
            return None
        avoided = self._conditions.vcc.mask if is_taken else 0
        request = Request(old.opcode, outputs, inputs, avoided, not old.signature.is_available)
        return request if self._rewriter.opcodes_for(request) else None

    def _refusal(self, instruction: MachineInstr) -> Exception:
        return instruction.error(f"no pattern moves this {instruction.opcode} to the vector unit")

    # SCC

    def _passes_carry(self, writer: MachineInstr, readers: list[MachineInstr]) -> bool:
        """Whether this is an addition whose SCC is only the carry into later additions."""
        adds = all("TakesCarry" in each.traits for each in readers)
        is_movable = "GivesCarry" in writer.traits and bool(writer.reg(0).virtual)
        return bool(readers) and adds and is_movable and writer not in self._conditions.leaves_block

    def _mask_from_scc(self, reader: MachineInstr) -> Reg:
        """Turn the SCC that a reader sees into a lane mask, leaving its writer scalar."""
        function, conditions, place = self._function, self._conditions, InsertPoint.of(reader)
        mask, writer = (
            function.new_register(self._words["condition"]),
            conditions.writer.get(reader),
        )
        if writer and writer.opcode == "COPY" and (source := writer.reg(1)).virtual:
            if (
                units.is_scalar(source)
                and function.bits_of(source) == function.dialect.cpu.conventions.lanes
            ):
                source.virtual.clear_kills()
                place.build("COPY", [mask], [source])
                return Reg(mask)
        [spread] = PatternRewriter(function, "Moves").require(place, "FROM_SCC", [mask])
        old, new = conditions.read_by(reader), conditions.read_by(spread)
        if old and new:
            new.flags |= old.flags & UNDEF
        conditions.add_reader(spread, reader)
        return Reg(mask)

    def _give_mask(self, reader: MachineInstr, mask: AnyRegister) -> None:
        self._masks[reader] = Reg(mask)
        if reader.opcode == "COPY":
            self._replace_mask(reader, self._masks[reader])
        else:
            self._due.append(reader)

    def _is_idle_select(self, select: MachineInstr) -> bool:
        """Whether an `S_CSELECT -1, 0` only turns into a lane mask what is now one already."""
        is_whole = select.opcode == f"S_CSELECT_B{self._words['lanes']}"
        return is_whole and select in self._masks and select.explicit[1:] == [-1, 0]

    def _replace_mask(self, old: MachineInstr, mask: Reg) -> None:
        function, result = self._function, old.reg(0)
        of = function.class_of(result)
        if result.virtual and mask.virtual and of and constrain(function, mask.virtual, of):
            old.remove()
            result.virtual.replace_with(mask.virtual)
            if len(mask.virtual.uses) > 1:
                mask.virtual.clear_kills()
        elif function.bits_of(result) == function.bits_of(mask) and units.is_scalar(result):
            InsertPoint.of(old).build("COPY", [result], [mask])
            old.remove()
        else:
            raise old.error(f"{result} cannot hold the lane mask that takes the place of SCC")
