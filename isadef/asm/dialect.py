"""What a platform adds to the assembler and the linker.

A Platform package may have a module `assembly` with a subclass `Dialect`, and a module
`relocations` with a `LINKAGE`, and a `LINKAGE_32` if 32-bit processors differ. Without them, the
assembler itself places the sections from address 0 and resolves every symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from isadef.asm.objects import ET_DYN, Identity
from isadef.runtime.expressions import Mismatch, Symbolic
from isadef.runtime.isa import Processor
from isadef.runtime.rewrites import Specifiers

if TYPE_CHECKING:
    from isadef.asm.reader import Reader
    from isadef.asm.symbols import Sum
    from isadef.runtime.instruction import Instruction

Directive: TypeAlias = Callable[["Reader", str], None]
"""Takes the text after its name. Raises Mismatch, which becomes an error on its line."""


class RelocationKind(NamedTuple):
    """Stores `symbol + addend` in `size` bytes: less the place, if it is `pc_relative`."""

    name: str
    size: int
    pc_relative: bool = False
    via_got: bool = False
    """The symbol stands for a table entry that holds its address."""
    encode: Callable[[int, int], int] | None = None
    """From the value and the old bits to the new bits; may raise Mismatch. Else it must fit."""
    folds: bool = False
    """The assembler fills it in for a local label of the section, even with a specifier."""
    is_paired: bool = False
    """Its symbol marks a relative relocation, whose value it stores too."""
    addend_unit: tuple[int, int] | None = None
    """With `encode`, the scale and the bias by which its place can hold an addend, for REL."""
    reach: range | None = None
    """The values that it can store, where addresses have 64 bits and so do not wrap."""
    is_thread_relative: bool = False
    """The symbol stands for its offset in a thread's storage."""
    is_leb128: bool = False
    """Its place is a LEB128 number, which keeps its length."""
    padding: Callable[[int], bytes] | None = None
    """It marks `addend` bytes of nops, of which a linker keeps enough to align what follows."""


class Linkage(NamedTuple):
    kinds: Mapping[int, RelocationKind]
    pointer: int
    """The kind that stores a whole address."""
    rebased: int = 0
    """The kind that a loader applies to add where it put the file, if the file is ET_DYN."""
    file_kind: int = ET_DYN
    first_address: int = 0x1000

    def find(self, size: int, *, pc_relative: bool) -> int | None:
        """The kind for plain data."""
        wanted = size, pc_relative, False, None
        return next((number for number, x in self.kinds.items() if x[1:5] == wanted), None)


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


def check_fits(number: int, size: int, *, signed: bool = False) -> int:
    """A number's bits, if `size` bytes can hold it."""
    bits = 8 * size
    if not -(1 << bits - 1) <= number < 1 << bits - signed:
        raise Mismatch(f"{number} does not fit in {bits} bits")
    return number % (1 << bits)
