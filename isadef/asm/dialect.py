"""What a platform adds to the assembler: directives, relocations and the ELF header."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from isadef.objects.object_file import Identity
from isadef.runtime.expressions import ParseError, Symbolic
from isadef.runtime.isa import Processor
from isadef.runtime.rewrites import Specifiers

if TYPE_CHECKING:
    from isadef.asm.reader import Reader
    from isadef.asm.symbols import Sum
    from isadef.runtime.instruction import Instruction

Directive: TypeAlias = Callable[["Reader", str], None]
"""Takes the text after its name. Raises ParseError, which becomes an error on its line."""


class Dialect:
    """A target's directives and conventions. One is made for each pass over a source."""

    data_sizes: Mapping[str, int] = {".word": 4, ".hword": 2, ".half": 2, ".dword": 8}
    align_is_power: bool = False
    """Whether `.align 3` means 8 bytes."""
    common_align_is_power: bool = False
    """Whether the alignment of `.comm` is a power of two's exponent, likewise."""
    relocates_by_name: bool = True
    """Whether a relocation names a local label, as linkers that relax need, or its section."""
    line_address_unit: int = 1
    """The number of bytes in one step of a line table's address."""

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
        """The bytes that fill a gap of this size in a code section."""
        return bytes(size)

    def specified(self, specifier: str, number: int) -> int:
        """The value of `%lo(5)` or `five@lo`."""
        if specifier not in self.cpu.service(Specifiers):
            raise ParseError(f"'{specifier}' is not known on {self.cpu.name}")
        return self.cpu.service(Specifiers)[specifier].of(number)

    def data_relocation(self, specifier: str, size: int) -> int:
        """The relocation type for data of this size with a specifier."""
        raise ParseError(f"'{specifier}' is not known on {self.cpu.name}")

    def operand_relocation(
        self, instruction: Instruction, operand: int, expression: Symbolic, value: Sum
    ) -> tuple[int, int]:
        """The relocation type for an operand, and its byte offset in the instruction."""
        raise ParseError(f"'{instruction.values[operand]}' must be a number here")

    def grow(self) -> bool:
        """Relax branches in `reader.branch_sizes`. Return True if another pass is needed."""
        return False

    def finish(self) -> None:
        """Called once the whole source has been read."""


def dialect_for(reader: Reader) -> Dialect:
    return reader.cpu.platform.dialect(reader) or Dialect(reader)
