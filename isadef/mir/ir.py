"""Functions, blocks, instructions, and operands that their virtual registers keep track of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from isadef.mir.dialect import Dialect, MirError
from isadef.mir.registers import Class, PhysicalRegister, Registers
from isadef.support.diagnostics import Diagnostic, Location, Severity

if TYPE_CHECKING:
    from isadef.mir.signatures import Signature

DEF, IMPLICIT, INTERNAL, DEAD, KILLED, UNDEF, EARLY, RENAMABLE, DEBUG = (1 << n for n in range(9))
FLAG_WORDS = {
    "internal": INTERNAL, "dead": DEAD, "killed": KILLED, "undef": UNDEF, "early-clobber": EARLY,
    "renamable": RENAMABLE, "debug-use": DEBUG,
}  # fmt: skip


class VirtualRegister:
    """It has a type and perhaps a bank before instruction selection, and a class after it."""

    __slots__ = (
        "bank",
        "defs",
        "flags",
        "hint",
        "may_be_killed",
        "name",
        "number",
        "of",
        "type",
        "uses",
    )

    def __init__(self, number: int, of: Class | None = None) -> None:
        self.number = number
        self.of = of
        self.name = self.bank = self.type = self.flags = ""
        self.hint: VirtualRegister | PhysicalRegister | None = None
        self.may_be_killed = False
        self.defs: dict[Reg, None] = {}
        self.uses: dict[Reg, None] = {}

    @property
    def definition(self) -> Instruction | None:
        """The instruction that writes it, if there is just one."""
        return next(iter(self.defs)).parent if len(self.defs) == 1 else None

    @property
    def is_read(self) -> bool:
        return any("Debug" not in use.parent.traits for use in self.uses)

    @property
    def is_vector(self) -> bool:
        return bool(self.of and self.of.has_vectors)

    def replace_with(self, other: VirtualRegister | PhysicalRegister) -> None:
        for operand in [*self.defs, *self.uses]:
            operand.point_to(other)

    def clear_kills(self) -> None:
        if self.may_be_killed:
            for use in self.uses:
                use.flags &= ~KILLED
        self.may_be_killed = False

    def __repr__(self) -> str:
        return f"%{self.name or self.number}"


AnyRegister: TypeAlias = VirtualRegister | PhysicalRegister


class Reg:
    """A register as an operand of one instruction."""

    __slots__ = ("flags", "parent", "register", "shows_type", "sub", "tie")
    parent: Instruction

    def __init__(self, register: AnyRegister, flags: int = 0, sub: str = "") -> None:
        self.register = register
        self.flags = flags
        self.sub = sub
        self.tie = ""
        self.shows_type = False

    @property
    def virtual(self) -> VirtualRegister | None:
        return self.register if isinstance(self.register, VirtualRegister) else None

    @property
    def mask(self) -> int:
        """The register units that it covers, as a bit mask; 0 for a virtual register."""
        return 0 if isinstance(self.register, VirtualRegister) else self.register.mask

    def copy(self, without: int = 0) -> Reg:
        return Reg(self.register, self.flags & ~without, self.sub)

    def piece(self, names: Registers, index: str) -> Reg:
        """An operand for one of its sub-registers."""
        if index and isinstance(self.register, PhysicalRegister):
            return Reg(names.piece(self.register, index) or self.register, self.flags)
        return Reg(self.register, self.flags, names.composed(self.sub, index))

    def point_to(self, register: AnyRegister) -> None:
        self.unlink()
        self.register = register
        self.link()

    def link(self) -> None:
        if isinstance(register := self.register, VirtualRegister):
            (register.defs if self.flags & DEF else register.uses)[self] = None
            register.may_be_killed |= bool(self.flags & KILLED)

    def unlink(self) -> None:
        if isinstance(register := self.register, VirtualRegister):
            del (register.defs if self.flags & DEF else register.uses)[self]

    def __repr__(self) -> str:
        return f"{self.register}.{self.sub}" if self.sub else str(self.register)


Operand: TypeAlias = "Reg | int | str | Block"
"""A str is anything else, as it is written: `%subreg.sub0`, `@global`, `intpred(eq)`."""


class Instruction:
    """A MachineInstr. From `insert` until `remove`, it is in its block and its registers' lists."""

    __slots__ = (
        "block", "bundled", "flags", "line", "memory", "next", "notes", "operands", "previous",
        "signature",
    )  # fmt: skip
    block: Block

    def __init__(self, signature: Signature, operands: list[Operand], line: int = 0) -> None:
        self.signature = signature
        self.operands = operands
        self.line = line
        self.flags: tuple[str, ...] = ()
        self.notes: tuple[str, ...] = ()
        self.memory = ""
        self.bundled = False
        """It is in one bundle with the instruction before it."""
        self.previous: Instruction | None = None
        self.next: Instruction | None = None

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

    def incoming(self) -> list[tuple[Reg, Block]]:
        """A PHI's values, each with the block that it comes from."""
        both = zip(self.operands[1::2], self.operands[2::2], strict=False)
        return [(x, y) for x, y in both if isinstance(x, Reg) and isinstance(y, Block)]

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
        from isadef.mir.printer import instruction_text

        return instruction_text(self)


class Block:
    def __init__(self, function: Function, line: int = 0) -> None:
        self.function = function
        self.line = line
        self.number = len(function.blocks)
        self.kept_number: int | None = None
        """The number to print, if that is not its index in the function."""
        self.label = ""
        """What follows its number: a name, and attributes."""
        self.successors: dict[Block, int] = {}
        """Each successor, with its branch probability out of 1 << 31."""
        self.predecessors: list[Block] = []
        self.states_successors = False
        self.live_ins: list[tuple[PhysicalRegister, str]] = []
        self.first: Instruction | None = None
        self.last: Instruction | None = None

    def __iter__(self) -> Iterator[Instruction]:
        """Iterate over a snapshot of the instructions, skipping those removed meanwhile."""
        found, each = [], self.first
        while each:
            found.append(each)
            each = each.next
        return (each for each in found if not each.is_removed)

    def insert(self, new: Instruction, before: Instruction | None = None) -> Instruction:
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
    def first_terminator(self) -> Instruction | None:
        found, each = None, self.last
        while each and (each.signature.is_terminator or "Debug" in each.traits):
            if each.signature.is_terminator:
                found = each
            each = each.previous
        return found

    def __repr__(self) -> str:
        return f"%bb.{self.number if self.kept_number is None else self.kept_number}"


class Function:
    """A MachineFunction. `header` has the text of each YAML key but `registers` and `body`."""

    def __init__(self, dialect: Dialect, file: str = "", lines: Sequence[str] = ()) -> None:
        self.dialect = dialect
        self.name = ""
        self.line = 0
        self.header: dict[str, str] = {}
        self.ir_prefix: tuple[str, ...] = ()
        """The words before its name in the LLVM IR, such as its calling convention."""
        self.warnings: list[Diagnostic] = []
        """The warnings of the pass that is running."""
        self.blocks: list[Block] = []
        self.registers: list[VirtualRegister] = []
        self._file = file
        self._lines = lines

    def new_register(self, of: Class | str | None) -> VirtualRegister:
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

    def instructions(self) -> Iterator[Instruction]:
        return (each for block in list(self.blocks) for each in block)

    def states(self, key: str) -> bool:
        return self.header.get(key, "").strip() == "true"

    def class_of(self, operand: Reg) -> Class | None:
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
        from isadef.mir.printer import function_text

        return function_text(self)
