"""An object file in memory: what the assembler makes, the ELF reader reads, and the writers take.

Constants keep ELF's own names and numbers.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

ET_REL, ET_EXEC, ET_DYN = 1, 2, 3

SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_HASH, SHT_DYNAMIC, SHT_NOTE = range(1, 8)
SHT_NOBITS, SHT_REL, SHT_DYNSYM = 8, 9, 11
SHT_INIT_ARRAY, SHT_FINI_ARRAY, SHT_PREINIT_ARRAY, SHT_GROUP = range(14, 18)
SHT_RELR, SHT_CREL = 19, 0x40000014

SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 0x1, 0x2, 0x4
SHF_MERGE, SHF_STRINGS, SHF_INFO_LINK, SHF_LINK_ORDER = 0x10, 0x20, 0x40, 0x80
SHF_GROUP, SHF_TLS, SHF_GNU_RETAIN, SHF_EXCLUDE = 0x200, 0x400, 0x200000, 0x80000000
SHF_COMPRESSED = 0x800

SHN_UNDEF, SHN_ABS, SHN_COMMON = 0, 0xFFF1, 0xFFF2
STB_LOCAL, STB_GLOBAL, STB_WEAK = range(3)
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_COMMON, STT_TLS = range(7)
STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED = range(4)


class Identity(NamedTuple):
    """What an ELF header says about the machine."""

    bits: int
    big_endian: bool
    machine: int
    flags: int = 0
    os_abi: int = 0
    abi_version: int = 0
    has_addends: bool = True
    """Whether its relocations are written as RELA, and not as REL."""

    @property
    def byte_order(self) -> Literal["big", "little"]:
        return "big" if self.big_endian else "little"


class Relocation(NamedTuple):
    """A place that is still to be filled in. `offset` counts from the start of its section."""

    offset: int
    type: int
    symbol: Symbol | None
    addend: int


class Section:
    """A section with content. Symbol, string and relocation tables are not kept as sections."""

    def __init__(
        self,
        name: str,
        type: int = SHT_PROGBITS,
        flags: int = 0,
        *,
        data: bytes = b"",
        alignment: int = 1,
        address: int = 0,
        entry_size: int = 0,
        reserved: int = 0,
    ) -> None:
        self.name = name
        self.type = type
        self.flags = flags
        self.data = data
        self.alignment = alignment
        self.address = address
        self.entry_size = entry_size
        self.reserved = reserved
        """The size of a NOBITS section, which has no data."""
        self.relocations: list[Relocation] = []
        self.group: Symbol | None = None
        self.is_comdat = False
        self.linked: Section | None = None

    @property
    def size(self) -> int:
        return self.reserved if self.type == SHT_NOBITS else len(self.data)

    @property
    def is_code(self) -> bool:
        return bool(self.flags & SHF_EXECINSTR)

    @property
    def is_loaded(self) -> bool:
        return bool(self.flags & SHF_ALLOC)

    @property
    def is_debug(self) -> bool:
        return self.name.startswith(".debug_") and not self.is_loaded

    def __repr__(self) -> str:
        return f"<Section {self.name} of {self.size} bytes>"


class Symbol:
    """`value` counts from the start of `section`, in linked files too.

    Without a section, `index` says what it is: SHN_UNDEF, SHN_ABS, SHN_COMMON or a machine's own.
    """

    __slots__ = ("binding", "index", "name", "section", "size", "type", "value", "visibility")

    def __init__(
        self,
        name: str,
        section: Section | None = None,
        value: int = 0,
        *,
        size: int = 0,
        binding: int = STB_LOCAL,
        type: int = STT_NOTYPE,
        visibility: int = STV_DEFAULT,
        index: int = SHN_UNDEF,
    ) -> None:
        self.name = name
        self.section = section
        self.value = value
        self.size = size
        self.binding = binding
        self.type = type
        self.visibility = visibility
        self.index = index

    @property
    def address(self) -> int:
        return self.value + (self.section.address if self.section else 0)

    @property
    def is_defined(self) -> bool:
        return self.section is not None or self.index == SHN_ABS

    def __repr__(self) -> str:
        return f"<Symbol {self.name}>"


class ObjectFile:
    """In a linked file, sections have addresses, and the relocations left are the loader's."""

    def __init__(
        self,
        identity: Identity,
        sections: list[Section],
        symbols: list[Symbol],
        *,
        kind: int = ET_REL,
        entry: int = 0,
    ) -> None:
        self.identity = identity
        self.sections = sections
        self.symbols = symbols
        self.kind = kind
        self.entry = entry
        self.implicit: list[tuple[Section, int, int | None, Symbol | None]] = []
        """REL relocations that have been read, until `take_addends` finds their addends."""

    @property
    def is_linked(self) -> bool:
        return self.kind != ET_REL

    def section(self, name: str) -> Section | None:
        return next((each for each in self.sections if each.name == name), None)

    def symbol(self, name: str) -> Symbol | None:
        return next((each for each in self.symbols if each.name == name), None)
