"""The register operands of image and export instructions."""

from __future__ import annotations

from functools import cached_property

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.kind import OperandKind
from isadef.runtime.operands.names import Enum
from isadef.runtime.operands.sources import RegisterOperand
from isadef.runtime.syntax import split_pieces
from isadef.runtime.values import Value


def _cells(value: Value) -> int:
    return sum(register.cells for register in value.registers)


class RoomyTuple(RegisterOperand):
    """A tuple that may be longer than the instruction needs."""

    any_size: bool
    rounded_up: tuple[int, ...]
    """Sizes for which the last of them may be written."""

    def has_size(self, value: Value, cells: int) -> bool:
        is_rounded_up = cells in self.rounded_up and _cells(value) == self.rounded_up[-1]
        return self.any_size or is_rounded_up or _cells(value) == cells


class RegisterList(OperandKind):
    """`[v4, v9, v[2:3]]`. Its code has the low bits of each entry's, the first one's lowest."""

    entry: RegisterOperand
    groups: tuple[int, ...]
    fewest_entries: int
    most_registers: int
    entry_bits: int

    def parse(self, text: str, evaluator: Evaluator) -> Value:
        if text.startswith("[") and text.endswith("]"):
            pieces = split_pieces(text[1:-1], at_spaces=False)
        elif self.fewest_entries == 1:
            pieces = [text]
        else:
            raise self.mismatch(text)
        entries = [self.entry.parse(piece, evaluator) for piece in pieces]
        sizes = [_cells(entry) for entry in entries]
        if sizes != self._entry_sizes(sum(sizes)):
            raise ParseError(f"the {sum(sizes)} addresses in {text} cannot be listed in this way")
        return self._value(entries)

    def decode(self, code: int, literal: bytes = b"", cells: int = 0) -> Value | None:
        entries = []
        base = self.entry.sample_code & ~self._entry_mask
        for at, size in enumerate(self._entry_sizes(cells) or ()):
            number = code >> at * self.entry_bits & self._entry_mask
            if (entry := self.entry.decode(base | number, cells=size)) is None:
                return None
            entries.append(entry)
        return self._value(entries) if entries else None

    def has_size(self, value: Value, cells: int) -> bool:
        """Where every entry stands for one register, the last may be a longer tuple."""
        is_one_each = cells == len(value.registers) == len(self.groups) and self.groups[0] == 1
        return is_one_each or cells == _cells(value)

    @cached_property
    def varying_bits(self) -> int:
        return (1 << self.entry_bits * len(self.groups)) - 1

    @property
    def expected(self) -> str:
        return "a list of registers, such as [v4, v9]"

    @cached_property
    def _entry_mask(self) -> int:
        return (1 << self.entry_bits) - 1

    def _entry_sizes(self, cells: int) -> list[int] | None:
        """How so many registers are shared out, or None if this encoding is not the one for it."""
        sizes, left = [], cells
        for group in self.groups:
            if left:
                sizes.append(min(group, left))
                left -= sizes[-1]
        fits = not left and len(sizes) >= self.fewest_entries and cells <= self.most_registers
        return sizes if fits else None

    def _value(self, entries: list[Value]) -> Value:
        codes = (entry.code & self._entry_mask for entry in entries)
        text = ", ".join(entry.text for entry in entries)
        return Value(
            f"[{text}]" if len(entries) > 1 else text,
            sum(code << at * self.entry_bits for at, code in enumerate(codes)),
            registers=tuple(register for entry in entries for register in entry.registers),
        )


class SwitchedRegister(Enum):
    """A register, or a name for none. The register's number means nothing while it is off."""

    enable_bit: int

    def decode(self, code: int, literal: bytes = b"", cells: int = 0) -> Value | None:
        return super().decode(code if code >> self.enable_bit & 1 else 0)
