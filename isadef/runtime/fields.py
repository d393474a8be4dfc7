"""An operand class in its place in a format."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from isadef.runtime.expressions import Evaluator, Mismatch
from isadef.runtime.operands.kind import OperandKind
from isadef.runtime.values import Value

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

Placed: TypeAlias = tuple[Value, int]
"""A value, and its bits in the instruction's word."""

_MEMO_LIMIT = 1 << 16


class Field:
    """Takes text or a word to a value, and remembers the answers: most operands repeat."""

    def __init__(self, cpu: Processor, kind: OperandKind, format_name: str, name: str) -> None:
        self.kind = kind
        self._encode, fields = cpu.isa.table("encoder").FORMATS[format_name]
        self._decode = cpu.isa.table("decoder").FORMATS[format_name]
        self._name = name
        self._is_own = [each == name for each in fields]
        self.mask: int
        self.mask, self._stored = fields.get(name, (0, 0))
        self._implied: int = kind.sample_code & ~self._stored
        self.parsed: dict[str, Placed] = {}
        self.decoded: dict[int, Value] = {}
        self._literals: dict[int, tuple[int, int, dict[bytes, Value | None]]] = {}
        """For bits that claim a literal: their code, its size, and the values met so far."""
        self._refused: dict[str, Mismatch] = {}

    def place(self, value: Value) -> int:
        bits: int = self._encode(*(value.code * x for x in self._is_own)) if self.mask else 0
        return bits & self.mask

    def code_in(self, word: int) -> int:
        code: int = self._decode(word)[self._name] if self.mask else 0
        return code | self._implied

    def parse(self, text: str, evaluator: Evaluator) -> Placed:
        if text in self.parsed:
            return self.parsed[text]
        if text in self._refused:
            raise self._refused[text].with_traceback(None)
        consulted = evaluator.consulted
        try:
            value = self.kind.parse(text, evaluator)
        except Mismatch as mismatch:
            if consulted == evaluator.consulted and len(self._refused) < _MEMO_LIMIT:
                self._refused[text] = mismatch
            raise
        placed = value, self.place(value)
        if consulted == evaluator.consulted and len(self.parsed) < _MEMO_LIMIT:
            self.parsed[text] = placed
        return placed

    def read(self, word: int, following: bytes, cells: int = 0) -> Value | None:
        """The operand in a word. `following` is the bytes after it, where a literal would be."""
        bits = word & self.mask
        if bits not in self._literals:
            code = self.code_in(word)
            if not (size := self.kind.literal_bytes(code)):
                value = self.kind.decode(code, cells=cells)
                if value is not None and not cells and len(self.decoded) < _MEMO_LIMIT:
                    self.decoded[bits] = value
                return value
            self._literals[bits] = code, size, {}
        code, size, known = self._literals[bits]
        literal = following[:size]
        if literal not in known:
            if len(known) >= _MEMO_LIMIT:
                known.clear()
            known[literal] = self.kind.decode(code, literal) if len(literal) == size else None
        return known[literal]
