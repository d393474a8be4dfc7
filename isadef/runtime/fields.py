"""An operand class in its place in a format."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.kind import OperandKind
from isadef.runtime.values import Value

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

Placed: TypeAlias = tuple[Value, int]
"""A value, and its bits in the instruction's word."""

_MEMO_LIMIT = 1 << 11  # room for every register; numbers seldom come again


class Bits:
    """A field of a format, whatever class is stored in it. It remembers which bits a code has."""

    def __init__(self, cpu: Processor, format_name: str, name: str) -> None:
        self._encode, fields = cpu.isa.tables.encoder.FORMATS[format_name]
        self._decode = cpu.isa.tables.decoder.FORMATS[format_name]
        self._name = name
        at = list(fields).index(name) if name in fields else 0
        self._before, self._after = (0,) * at, (0,) * (len(fields) - at - 1)
        self.mask: int
        self.stored: int
        """The bits of a code that have a place."""
        self.mask, self.stored = fields.get(name, (0, 0))
        self._placed: dict[int, int] = {}
        self._codes: dict[int, int] = {}

    def place(self, value: Value) -> int:
        if not self.mask:
            return 0
        if (bits := self._placed.get(value.code)) is None:
            bits = self._encode(*self._before, value.code, *self._after) & self.mask
            if len(self._placed) < _MEMO_LIMIT:
                self._placed[value.code] = bits
        return bits

    def code_in(self, word: int) -> int:
        bits = word & self.mask
        if (code := self._codes.get(bits)) is None:
            code = self._decode(bits)[self._name] if self.mask else 0
            if len(self._codes) < _MEMO_LIMIT:
                self._codes[bits] = code
        return code


class Field:
    """Takes text or a word to a value, and remembers the answers: most operands repeat."""

    def __init__(self, kind: OperandKind, bits: Bits) -> None:
        self.kind = kind
        self.mask = bits.mask
        self.place = bits.place
        self._bits = bits
        self._implied: int = kind.sample_code & ~bits.stored
        self.parsed: dict[str, Placed] = {}
        self.decoded: dict[int, Value] = {}
        self._literals: dict[int, tuple[int, int, dict[bytes, Value | None]]] = {}
        """For bits that claim a literal: their code, its size, and the values met so far."""

    def code_in(self, word: int) -> int:
        return self._bits.code_in(word) | self._implied

    def parse(self, text: str, evaluator: Evaluator) -> Placed:
        if text in self.parsed:
            return self.parsed[text]
        consulted, answers = evaluator.consulted, self.kind.answers
        if (value := answers.get(text)) is None:
            try:
                value = self.kind.parse(text, evaluator)
            except ParseError as mismatch:
                value = mismatch.copy()
            if consulted == evaluator.consulted and len(answers) < _MEMO_LIMIT:
                answers[text] = value
        if isinstance(value, ParseError):
            raise value.copy()
        placed = value, self.place(value)
        if consulted == evaluator.consulted and len(self.parsed) < _MEMO_LIMIT:
            self.parsed[text] = placed
        return placed

    def read(self, word: int, following: bytes, cells: int = 0) -> Value | None:
        """The operand in a word. `following` is the bytes after it, where a literal would be."""
        bits = word & self.mask
        if bits not in self._literals:
            if not cells and bits in self.decoded:
                return self.decoded[bits]
            code, meanings = self.code_in(word), self.kind.meanings
            if (value := meanings.get((code, cells))) is None:
                if size := self.kind.literal_bytes(code):
                    self._literals[bits] = code, size, {}
                    return self.read(word, following)
                if (value := self.kind.decode(code, cells=cells)) is None:
                    return None
                if len(meanings) < _MEMO_LIMIT:
                    meanings[code, cells] = value
            if not cells and len(self.decoded) < _MEMO_LIMIT:
                self.decoded[bits] = value
            return value
        code, size, known = self._literals[bits]
        literal = following[:size]
        if literal not in known:
            if len(known) >= _MEMO_LIMIT:
                known.clear()
            known[literal] = self.kind.decode(code, literal) if len(literal) == size else None
        return known[literal]
