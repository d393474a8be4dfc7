"""What a platform adds to the assembler: directives, relocations and the ELF header."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from isadef.objects.object_file import Identity
from isadef.runtime.expressions import Mismatch, Symbolic
from isadef.runtime.isa import Processor
from isadef.runtime.rewrites import Specifiers

if TYPE_CHECKING:
    from isadef.asm.reader import Reader
    from isadef.asm.symbols import Sum
    from isadef.runtime.instruction import Instruction

Directive: TypeAlias = Callable[["Reader", str], None]
"""Takes the text after its name. Raises Mismatch, which becomes an error on its line."""


class Dialect:
    """One is made for each reading of a source, and may give `reader.symbols` its own."""

    data_sizes: Mapping[str, int] = {".word": 4, ".hword": 2, ".half": 2, ".dword": 8}
    align_is_power: bool = False
    """Whether `.align 3` means 8 bytes."""
    common_align_is_power: bool = False
    """The same for the alignment of `.comm`."""
    relocates_by_name: bool = True
    """Whether a relocation names a local label, as linkers that relax need, or its section."""
    line_address_unit: int = 1
    """What addresses in a line table count in."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.cpu = reader.cpu
        self.directives: dict[str, Directive] = {}
        self.wanted_cpu: Processor | None = None
        """If the source turns a feature on, the processor with which to read it again."""

    def identity(self) -> Identity:
        conventions = self.cpu.conventions
        bits = 64 if conventions.address_bits > 32 else 32
        flags = self.cpu.isa.processors[self.cpu.name].elf_flags
        return Identity(bits, conventions.big_endian, conventions.elf_machine, flags)

    def padding(self, size: int) -> bytes:
        """What aligns code."""
        return bytes(size)

    def specified(self, specifier: str, number: int) -> int:
        """The value of `%lo(5)` or `five@lo`."""
        if specifier not in self.cpu.service(Specifiers):
            raise Mismatch(f"'{specifier}' is not known on {self.cpu.name}")
        return self.cpu.service(Specifiers)[specifier].of(number)

    def data_relocation(self, specifier: str, size: int) -> int:
        """The kind for data with a specifier."""
        raise Mismatch(f"'{specifier}' is not known on {self.cpu.name}")

    def operand_relocation(
        self, instruction: Instruction, operand: int, expression: Symbolic, value: Sum
    ) -> tuple[int, int]:
        """The kind that fills in an operand, and where in the instruction it applies."""
        raise Mismatch(f"'{instruction.values[operand]}' must be a number here")

    def grow(self) -> bool:
        """Whether it has added to `reader.branch_sizes`, so that the source must be read again."""
        return False

    def finish(self) -> None:
        """The source has been read."""


def dialect_for(reader: Reader) -> Dialect:
    return reader.cpu.platform.dialect(reader) or Dialect(reader)
