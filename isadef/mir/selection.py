"""Instruction selection: generic opcodes become a processor's, by its description's patterns."""

from __future__ import annotations

from collections.abc import Callable

from isadef.mir import flow
from isadef.mir.building import Given, InsertPoint, constrain
from isadef.mir.dialect import MirError
from isadef.mir.ir import DEF, MachineFunction, MachineInstr, Reg, VirtualRegister
from isadef.mir.patterns import PatternRewriter
from isadef.mir.registers import MirRegisterClass

_RENAMED = {"G_PHI": "PHI", "G_IMPLICIT_DEF": "IMPLICIT_DEF"}
_JOINS = ("G_MERGE_VALUES", "G_BUILD_VECTOR", "G_CONCAT_VECTORS")
_KEPT = frozenset({"MayLoad", "MayStore", "HasSideEffects", "Calls", "Debug"})


class Unselectable(MirError):
    """No pattern fits an instruction."""


def select(function: MachineFunction, table: str, legalize: Callable[[MachineInstr], None]) -> None:
    """Select bottom-up, so that a user can fold its operands' definitions and constrain them."""
    if function.states("selected"):
        return
    selector, built = _Selector(function, table), []
    for block in flow.post_order(function.blocks, flow.successors):
        for instruction in reversed(list(block)):
            if _is_dead(instruction):
                instruction.remove()
            else:
                built += selector.select(instruction)
    for instruction in function.instructions():
        for operand in instruction.registers:
            selector.classify(operand)
    for instruction in built:
        legalize(instruction)
    for instruction in function.instructions():
        if instruction.opcode == "COPY":
            _drop_idle_copy(instruction)
    for register in function.registers:
        register.type = ""
        register.bank = "" if register.of else register.bank
    function.header["selected"] = "true"


class _Selector:
    def __init__(self, function: MachineFunction, table: str) -> None:
        self._function = function
        self._names = function.dialect.registers
        self._rewriter = PatternRewriter(function, table)

    def select(self, instruction: MachineInstr) -> list[MachineInstr]:
        """Select one instruction, and return the instructions that replace it."""
        built = self._rewriter.replace(instruction)
        if built is None and "Generic" in instruction.traits:
            built = self._select_structure(instruction)
            if built is None:
                raise self._failure(instruction, "no pattern fits it")
        for each in reversed([instruction] if built is None else built):
            self._constrain_operands(each)
        return built or []

    def classify(self, operand: Reg) -> None:
        if (register := operand.virtual) and not register.of:
            register.of = self._usual_class(register)
            if not register.of:
                raise self._failure(
                    operand.parent, f"{register} has no bank with a class of its size"
                )

    def _usual_class(self, register: VirtualRegister) -> MirRegisterClass | None:
        bank, bits = (
            self._names.banks.get(register.bank),
            self._function.dialect.bits_of(register.type),
        )
        return self._names.bank_class(bank, bits) if bank and bits else None

    def _constrain_operands(self, instruction: MachineInstr) -> None:
        fields = instruction.signature.fields
        for at, operand in enumerate(instruction.operands):
            if not isinstance(operand, Reg) or not (register := operand.virtual):
                continue
            if fields is None and instruction.signature.is_known:
                self.classify(operand)
            elif fields and at < len(fields) and (wanted := fields[at].registers):
                self.classify(operand)
                if not operand.sub:
                    constrain(self._function, register, wanted)

    def _select_structure(self, old: MachineInstr) -> list[MachineInstr] | None:
        """Select a generic copy, merge or unmerge, which needs no pattern. None for others."""
        place, operands = InsertPoint.of(old), old.registers
        if old.opcode in _RENAMED:
            built = [place.build(_RENAMED[old.opcode], operands[:1], old.operands[1:])]
        elif old.opcode in _JOINS and (indices := self._indices(operands[1:])):
            pieces: list[Given] = []
            for piece, index in zip(operands[1:], indices, strict=True):
                pieces += piece, f"%subreg.{index}"
            built = [place.build("REG_SEQUENCE", operands[:1], pieces)]
        elif old.opcode == "G_UNMERGE_VALUES" and (indices := self._indices(operands[:-1])):
            whole, both = operands[-1].register, zip(operands, indices, strict=False)
            built = [place.build("COPY", [piece], [Reg(whole, 0, index)]) for piece, index in both]
        else:
            return None
        old.remove()
        return built

    def _indices(self, pieces: list[Reg]) -> list[str]:
        dialect = self._function.dialect
        bits = dialect.bits_of(pieces[0].virtual.type) if pieces and pieces[0].virtual else 0
        cells, rest = divmod(bits, self._names.cell_bits)
        return (
            []
            if rest or not cells
            else [self._names.index(n * cells, cells) for n in range(len(pieces))]
        )

    def _failure(self, instruction: MachineInstr, why: str) -> Unselectable:
        message = f"cannot select {instruction.opcode} on {self._function.dialect.cpu.name}: {why}"
        return Unselectable(instruction.finding("mir.select", message))


def _is_dead(instruction: MachineInstr) -> bool:
    signature = instruction.signature
    outputs = [each for each in instruction.registers if each.flags & DEF]
    if not signature.is_known or signature.is_terminator or not _KEPT.isdisjoint(signature.traits):
        return False
    return bool(outputs) and all(x.virtual and not x.virtual.is_read for x in outputs)


def _drop_idle_copy(copy: MachineInstr) -> None:
    result, source = copy.reg(0), copy.reg(1)
    if result.virtual and source.virtual and not result.sub and not source.sub:
        if result.virtual.of is source.virtual.of:
            copy.remove()
            result.virtual.replace_with(source.virtual)
            source.virtual.clear_kills()
