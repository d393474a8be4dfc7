"""Register operands, and the virtual registers that keep lists of their defs and uses."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from isadef.mir.registers import MirRegisterClass, MirRegisters, PhysicalRegister

if TYPE_CHECKING:
    from isadef.mir.ir import MachineInstr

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

    def __init__(self, number: int, of: MirRegisterClass | None = None) -> None:
        self.number = number
        self.of = of
        self.name = self.bank = self.type = self.flags = ""
        self.hint: VirtualRegister | PhysicalRegister | None = None
        self.may_be_killed = False
        self.defs: dict[Reg, None] = {}
        self.uses: dict[Reg, None] = {}

    @property
    def definition(self) -> MachineInstr | None:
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
    parent: MachineInstr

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

    def piece(self, names: MirRegisters, index: str) -> Reg:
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
