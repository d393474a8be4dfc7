"""Fetches instructions from memory."""

from __future__ import annotations

from isadef.execute.faults import Fault
from isadef.execute.language import Untranslatable
from isadef.execute.lift.instance import Peek
from isadef.execute.lift.lifter import Lifter
from isadef.execute.lift.template import Lifted
from isadef.execute.memory import Memory, Region
from isadef.runtime.decoder import Decoder
from isadef.runtime.instruction import Instruction
from isadef.runtime.isa import Processor


class Code:
    """The executable regions of a memory, as they are when this is made."""

    def __init__(self, cpu: Processor, memory: Memory) -> None:
        self.cpu = cpu
        self._memory = memory
        self._decoder, self._lifter = cpu.service(Decoder), cpu.service(Lifter)
        self._bytes = {each: each.data.tobytes() for each in memory.regions if each.executable}
        self.key = tuple((region.address, data) for region, data in self._bytes.items())
        """Equal for the same code at the same addresses, so that translations can be kept."""

    def region_at(self, pc: int) -> Region:
        """Raises Fault."""
        region = self._memory.find(pc)
        if region is None or region not in self._bytes:
            where = f"in {region.name}" if region else self._memory.explain(pc, 1)
            raise Fault(f"is reached, but is not code: it is {where}", pc)
        return region

    def lift(self, region: Region, pc: int, peek: Peek) -> Lifted:
        """Raises Fault."""
        data, offset = self._bytes[region], pc - region.address
        if (instruction := self._decoder.find(data, offset)) is None:
            shown = data[offset : offset + 4].hex(" ")
            raise Fault(f"holds no {self.cpu.name} instruction: it starts {shown}", pc)
        try:
            return self._lifter.lift(instruction, pc, peek)
        except Untranslatable as error:
            raise Fault(str(error), pc) from None

    def instruction_at(self, pc: int) -> Instruction | None:
        region = self._memory.find(pc)
        if region is None or region not in self._bytes:
            return None
        return self._decoder.find(self._bytes[region], pc - region.address)

    def describe(self, pc: int) -> str:
        """`'add r1, r2' at 0x104 (.text+0x4)`."""
        instruction, region = self.instruction_at(pc), self._memory.find(pc)
        text = f"'{instruction}' at {pc:#x}" if instruction else f"address {pc:#x}"
        if region and region.executable and region.address:
            return f"{text} ({region.name}+{pc - region.address:#x})"
        return text
