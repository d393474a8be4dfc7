"""Functions, blocks and instructions. Passes import the operands from here too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from isadef.mir.dialect import MirDialect, MirError
from isadef.mir.operands import (
    DEAD,
    DEBUG,
    DEF,
    EARLY,
    FLAG_WORDS,
    IMPLICIT,
    INTERNAL,
    KILLED,
    RENAMABLE,
    UNDEF,
    AnyRegister,
    Reg,
    VirtualRegister,
)
from isadef.mir.printer import function_text, instruction_text
from isadef.mir.registers import MirRegisterClass, PhysicalRegister
from isadef.support.diagnostics import Diagnostic, Location, Severity

if TYPE_CHECKING:
    from isadef.mir.signatures import Signature

__all__ = [
    "DEAD",
    "DEBUG",
    "DEF",
    "EARLY",
    "FLAG_WORDS",
    "IMPLICIT",
    "INTERNAL",
    "KILLED",
    "RENAMABLE",
    "UNDEF",
    "AnyRegister",
    "MachineBasicBlock",
    "MachineFunction",
    "MachineInstr",
    "Operand",
    "Reg",
    "VirtualRegister",
]

Operand: TypeAlias = "Reg | int | str | MachineBasicBlock"
"""A str is anything else, as it is written: `%subreg.sub0`, `@global`, `intpred(eq)`."""


class MachineInstr:
    """A MachineInstr. From `insert` until `remove`, it is in its block and its registers' lists."""

    __slots__ = (
        "block", "bundled", "flags", "line", "memory", "next", "notes", "operands", "previous",
        "signature",
    )  # fmt: skip
    block: MachineBasicBlock

    def __init__(self, signature: Signature, operands: list[Operand], line: int = 0) -> None:
        self.signature = signature
        self.operands = operands
        self.line = line
        self.flags: tuple[str, ...] = ()
        self.notes: tuple[str, ...] = ()
        self.memory = ""
        self.bundled = False
        """It is in one bundle with the instruction before it."""
        self.previous: MachineInstr | None = None
        self.next: MachineInstr | None = None

    @property
    def opcode(self) -> str:
        return self.signature.name

    @property
    def traits(self) -> frozenset[str]:
        return self.signature.traits

    @property
    def is_phi(self) -> bool:
        return self.signature.name in ("PHI", "G_PHI")

    @property
    def is_removed(self) -> bool:
        return self.previous is None and self.block.first is not self

    @property
    def registers(self) -> list[Reg]:
        return [each for each in self.operands if isinstance(each, Reg)]

    @property
    def explicit(self) -> list[Operand]:
        return [x for x in self.operands if not (isinstance(x, Reg) and x.flags & IMPLICIT)]

    @property
    def implicit(self) -> list[Reg]:
        return [x for x in self.operands if isinstance(x, Reg) and x.flags & IMPLICIT]

    def reg(self, at: int) -> Reg:
        operand = self.operands[at]
        if not isinstance(operand, Reg):
            raise self.error(f"operand {at} of {self.opcode} must be a register")
        return operand

    def named(self, name: str) -> Operand | None:
        at = self.signature.places.get(name)
        return None if at is None else self.operands[at]

    def incoming(self) -> list[tuple[Reg, MachineBasicBlock]]:
        """A PHI's values, each with the block that it comes from."""
        both = zip(self.operands[1::2], self.operands[2::2], strict=False)
        return [(x, y) for x, y in both if isinstance(x, Reg) and isinstance(y, MachineBasicBlock)]

    def change(self, operands: Iterable[Operand], signature: Signature | None = None) -> None:
        old = self.registers
        self.operands, self.signature = list(operands), signature or self.signature
        new = self.registers
        before, after = set(old), set(new)
        for operand in old:
            if operand not in after:
                operand.unlink()
        for operand in new:
            if operand not in before:
                operand.parent = self
                operand.link()

    def set_operand(self, at: int, operand: Operand) -> None:
        self.change([*self.operands[:at], operand, *self.operands[at + 1 :]])

    def remove(self) -> None:
        block, before, after = self.block, self.previous, self.next
        for operand in self.registers:
            operand.unlink()
        if after:
            after.previous, after.bundled = before, after.bundled and self.bundled
        else:
            block.last = before
        if before:
            before.next = after
        else:
            block.first = after
        self.previous = self.next = None

    def finding(self, rule: str, message: str, severity: Severity = "error") -> Diagnostic:
        return Diagnostic(severity, rule, message, self.block.function.location(self.line))

    def error(self, message: str, rule: str = "mir.pass") -> MirError:
        return MirError(self.finding(rule, message))

    def __str__(self) -> str:
        return instruction_text(self)


class MachineBasicBlock:
    def __init__(self, function: MachineFunction, line: int = 0) -> None:
        self.function = function
        self.line = line
        self.number = len(function.blocks)
        self.kept_number: int | None = None
        """The number to print, if that is not its index in the function."""
        self.label = ""
        """What follows its number: a name, and attributes."""
        self.successors: dict[MachineBasicBlock, int] = {}
        """Each successor, with its branch probability out of 1 << 31."""
        self.predecessors: list[MachineBasicBlock] = []
        self.states_successors = False
        self.live_ins: list[tuple[PhysicalRegister, str]] = []
        self.first: MachineInstr | None = None
        self.last: MachineInstr | None = None

    def __iter__(self) -> Iterator[MachineInstr]:
        """Iterate over a snapshot of the instructions, skipping those removed meanwhile."""
        found, each = [], self.first
        while each:
            found.append(each)
            each = each.next
        return (each for each in found if not each.is_removed)

    def insert(self, new: MachineInstr, before: MachineInstr | None = None) -> MachineInstr:
        """Insert an instruction before another, or at the end of the block."""
        new.block, new.next, new.previous = self, before, before.previous if before else self.last
        if before:
            before.previous, new.bundled = new, before.bundled
        else:
            self.last = new
        if new.previous:
            new.previous.next = new
        else:
            self.first = new
        for operand in new.registers:
            operand.parent = new
            operand.link()
        return new

    @property
    def first_terminator(self) -> MachineInstr | None:
        found, each = None, self.last
        while each and (each.signature.is_terminator or "Debug" in each.traits):
            if each.signature.is_terminator:
                found = each
            each = each.previous
        return found

    def __repr__(self) -> str:
        return f"%bb.{self.number if self.kept_number is None else self.kept_number}"


class MachineFunction:
    """A MachineFunction. `header` has the text of each YAML key but `registers` and `body`."""

    def __init__(self, dialect: MirDialect, file: str = "", lines: Sequence[str] = ()) -> None:
        self.dialect = dialect
        self.name = ""
        self.line = 0
        self.header: dict[str, str] = {}
        self.ir_prefix: tuple[str, ...] = ()
        """The words before its name in the LLVM IR, such as its calling convention."""
        self.warnings: list[Diagnostic] = []
        """The warnings of the pass that is running."""
        self.blocks: list[MachineBasicBlock] = []
        self.registers: list[VirtualRegister] = []
        self._file = file
        self._lines = lines

    def new_register(self, of: MirRegisterClass | str | None) -> VirtualRegister:
        if isinstance(of, str):
            name, of = of, self.dialect.registers.find_class(of)
            if of is None:
                raise MirError(f"there is no register class '{name}'")
        if "noVRegs" in self.header:
            self.header["noVRegs"] = "false"
        self.registers.append(VirtualRegister(len(self.registers), of))
        return self.registers[-1]

    def find_register(self, name: str) -> AnyRegister:
        """The register that prints as `name`. Raises MirError."""
        found: AnyRegister | None = None
        if name[:1] == "$":
            found = self.dialect.registers.physical(name[1:])
        elif name[:1] == "%" and name[1:].isdecimal() and int(name[1:10]) < len(self.registers):
            found = self.registers[int(name[1:10])]
        else:
            found = next((each for each in self.registers if str(each) == name), None)
        if found is None:
            raise MirError(f"{self.name} has no register '{name}'")
        return found

    def instructions(self) -> Iterator[MachineInstr]:
        return (each for block in list(self.blocks) for each in block)

    def states(self, key: str) -> bool:
        return self.header.get(key, "").strip() == "true"

    def class_of(self, operand: Reg) -> MirRegisterClass | None:
        """The class of a virtual register operand, or of the sub-register that it names."""
        whole = operand.virtual.of if operand.virtual else None
        return self.dialect.registers.sub_class(whole, operand.sub) if whole else None

    def bits_of(self, operand: Reg) -> int:
        """An operand's width in bits, or 0 if that is not known."""
        register = operand.register
        if isinstance(register, PhysicalRegister):
            return register.bits
        of = self.class_of(operand)
        return of.bits if of else self.dialect.bits_of(register.type)

    def location(self, line: int) -> Location:
        text = self._lines[line - 1] if 0 < line <= len(self._lines) else ""
        indent = len(text) - len(text.lstrip())
        return Location(self._file, line, indent + 1 if text else 0, text, len(text.strip()))

    def __str__(self) -> str:
        return function_text(self)
