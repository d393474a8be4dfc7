"""All that one processor's description says about MIR."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from isadef.mir.records import Conventions, Relation, pairs
from isadef.mir.registers import MirRegisters, PhysicalRegister, WithEveryRegister
from isadef.mir.signatures import Signatures
from isadef.support.diagnostics import Error, TargetError

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

MAX_TYPE_BITS = 1 << 16
_TYPE = re.compile(r"(?:<(\d{1,5}) x )?([sp])(\d{1,8})(?(1)>)")


class MirError(Error):
    """MIR is wrong, or a pass cannot do its work on it."""


class MirDialect:
    """MIR's opcodes, registers and types on one processor: `cpu.service(Dialect)`."""

    def __init__(self, cpu: Processor) -> None:
        self.cpu = cpu
        self.everything = WithEveryRegister(cpu)
        conventions = next(self.everything.all_of(Conventions), None)
        if conventions is None:
            raise TargetError(f"the description of {cpu.name} has no MirDialect")
        self.conventions = conventions
        self.registers = MirRegisters(self.everything, conventions)
        self.signatures = Signatures(self)
        self.words = pairs(conventions.words)
        self._narrowed = pairs(conventions.narrowed_registers)

    @cached_property
    def lane_mask(self) -> PhysicalRegister | None:
        mask = self.cpu.conventions.lane_mask
        return self.registers.of(mask.register) if mask else None

    def narrowed(self, register: PhysicalRegister) -> PhysicalRegister:
        """The register that an implicit operand means, such as `$vcc_lo` for `$vcc` in wave32."""
        return self.registers[self._narrowed.get(register.name, register.name)]

    def related(self, relation: str, opcode: str) -> str | None:
        """The opcode that a Relation gives for another, if the processor has it."""
        record = self.cpu.get(relation, Relation)
        found = record.of(opcode)
        if found is None:
            return None
        ours, theirs = self.signatures[opcode], self.signatures[found]
        is_usable = theirs.fields is not None and (theirs.is_available or not ours.is_available)
        return found if is_usable else None

    def shape_of(self, type_name: str) -> tuple[int, int] | None:
        """How many elements a type has, and the bits of one; None if it is no type."""
        if not (match := _TYPE.fullmatch(type_name)):
            return None
        bits, sizes = int(match[3]), self.conventions.pointer_bits
        if match[2] == "p":
            bits = sizes[bits if bits < len(sizes) else 0]
        count = int(match[1] or 1)
        return (count, bits) if 0 < count * bits <= MAX_TYPE_BITS else None

    def bits_of(self, type_name: str) -> int:
        count, bits = self.shape_of(type_name) or (0, 0)
        return count * bits
