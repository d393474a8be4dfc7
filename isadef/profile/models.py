"""Which of a description's profiling records hold for an instruction."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from isadef.profile.records import BankModel, CacheLineModel, IssueUnit, MatrixWork
from isadef.verify.summaries import InstructionInfos

if TYPE_CHECKING:
    from isadef.runtime.instruction import Instruction
    from isadef.runtime.isa import Processor

OTHER_UNIT = "other"


class InstructionModel(NamedTuple):
    instruction: Instruction
    unit: str
    masked_lanes: int
    """The wave's lanes if it obeys the lane mask, or else 0."""
    multiply_adds: int
    caches: Mapping[str, CacheLineModel]
    """By address space, as `banks` is."""
    banks: Mapping[str, BankModel]


class Models:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        self._units = list(cpu.all_of(IssueUnit))
        self._matrix_work = list(cpu.all_of(MatrixWork))
        self._caches = list(cpu.all_of(CacheLineModel))
        self._banks = list(cpu.all_of(BankModel))

    def of(self, instruction: Instruction) -> InstructionModel:
        opcode = instruction.form.opcode
        summary = self._cpu.service(InstructionInfos).of(
            opcode, instruction.values, instruction.mnemonic
        )
        return InstructionModel(
            instruction,
            unit=next((x.label for x in self._units if summary.match(x.members)), OTHER_UNIT),
            masked_lanes=self._cpu.conventions.lanes if opcode.masked else 0,
            multiply_adds=sum(summary.measure(each) or 0 for each in self._matrix_work),
            caches={each.space: each for each in self._caches if summary.match(each.members)},
            banks={each.space: each for each in self._banks if summary.match(each.members)},
        )
