"""Modifiers: operands that are written by name, in any order, after the others."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.kind import OperandKind
from isadef.runtime.operands.names import Symbol, some_of
from isadef.runtime.syntax import keyword_of, split_pieces
from isadef.runtime.values import Value


class Modifier(OperandKind):
    """A subclass gives `words`, `read`, `spell` and `written_bits`."""

    default: int
    required: bool
    always_print: bool
    never_print: bool

    @property
    def words(self) -> Collection[str]:
        """What its pieces start with."""
        raise NotImplementedError

    def read(self, piece: str, evaluator: Evaluator) -> int:
        """The code for one piece."""
        raise NotImplementedError

    def spell(self, code: int) -> Value | None:
        """The value for a code, even the default."""
        raise NotImplementedError

    @property
    def written_codes(self) -> Collection[int] | None:
        """The codes that it can spell, or None if that is nearly any mix of `written_bits`."""
        return None

    @property
    def written_bits(self) -> int:
        return 0

    def read_all(self, pieces: list[str], evaluator: Evaluator) -> int:
        if len(pieces) > 1:
            raise ParseError(f"'{pieces[0]}' and '{pieces[1]}' cannot both be given", certain=True)
        return self.read(pieces[0], evaluator)

    def parse(self, text: str, evaluator: Evaluator) -> Value:
        if not text:
            raise ParseError(f"expected {self.expected}")
        if (value := self.decode(self.read_all(split_pieces(text), evaluator))) is None:
            raise self.mismatch(text)
        return value

    def decode(self, code: int, literal: bytes = b"", cells: int = 0) -> Value | None:
        if not self.available:
            return Value("", code, code) if code == self.default else None
        value = self.spell(code)
        if code == self.default and not self.required and not self.always_print:
            return Value("", code, code if value is None else value.number)
        return value._replace(text="") if self.never_print and value is not None else value

    @cached_property
    def keywords(self) -> Collection[str]:
        return self.words if self.available else ()

    @cached_property
    def omitted(self) -> Value | None:
        return None if self.required and self.available else self.decode(self.default)

    @cached_property
    def codes(self) -> Collection[int] | None:
        written = self.written_codes if self.available else ()
        if written is None:
            return None
        return sorted({*written} if self.omitted is None else {*written, self.default})

    @cached_property
    def varying_bits(self) -> int:
        return self.written_bits if self.codes is None else super().varying_bits

    @cached_property
    def sample_code(self) -> int:
        return self.default if self.codes is None else super().sample_code

    @property
    def expected(self) -> str:
        return self.doc or some_of(self.words)


class Flags(Modifier):
    symbols: tuple[Symbol, ...]
    forced: int
    never_set: tuple[Symbol, ...]

    @cached_property
    def words(self) -> dict[str, int]:
        setting = {symbol.text: symbol.code for symbol in self.symbols}
        return setting | {f"no{symbol.text}": 0 for symbol in (*self.symbols, *self.never_set)}

    @cached_property
    def keywords(self) -> Collection[str]:
        """A flag that is never set is among them, so that it is not taken for a symbol."""
        return [*self.words, *(each.text for each in self.never_set)] if self.available else ()

    def read_all(self, pieces: list[str], evaluator: Evaluator) -> int:
        code, seen = 0, set()
        for piece in pieces:
            if keyword_of(piece) not in self.words:
                raise ParseError(f"unexpected modifier '{piece}'")
            if piece not in self.words:
                raise ParseError(f"'{keyword_of(piece)}' takes no value", certain=True)
            if (name := piece if self.words[piece] else piece[2:]) in seen:
                raise ParseError(f"'{name}' is given twice", certain=True)
            seen.add(name)
            code |= self.words[piece]
        return code

    def spell(self, code: int) -> Value | None:
        texts, left = [], code
        for symbol in self.symbols:
            if left & symbol.code == symbol.code:
                texts.append(symbol.text)
                left &= ~symbol.code
        is_whole = not left and code & self.forced == self.forced
        return Value(" ".join(texts), code, code) if is_whole else None

    @cached_property
    def written_codes(self) -> Collection[int]:
        codes = {self.forced}
        for symbol in self.symbols:
            codes |= {code | symbol.code for code in codes}
        return codes

    @property
    def expected(self) -> str:
        needed = [each.text for each in self.symbols if each.code & self.forced]
        return self.doc or " ".join(needed) or some_of(each.text for each in self.symbols)


class Named(Modifier):
    label: str
    aliases: tuple[str, ...]
    value: OperandKind
    base: int

    @property
    def words(self) -> Collection[str]:
        return (self.label, *self.aliases)

    def read(self, piece: str, evaluator: Evaluator) -> int:
        try:
            text = piece.partition(":")[2].strip()
            return self.base + self.value.parse_known(text, evaluator).code
        except ParseError as mismatch:
            raise ParseError(f"{self.label}: {mismatch.message}", certain=True) from None

    def spell(self, code: int) -> Value | None:
        value = self.value.decode(code - self.base) if code >= self.base else None
        return (
            None
            if value is None
            else Value(f"{self.label}:{value}", code, value.number + self.base)
        )

    @cached_property
    def written_codes(self) -> Collection[int] | None:
        codes = self.value.codes
        if codes is None and (self.base or self.value.varying_bits < 1 << 8):
            every = range(1 << (self.value.varying_bits | self.value.sample_code).bit_length())
            codes = [code for code in every if self.value.decode(code) is not None]
        return None if codes is None else [self.base + code for code in codes]

    @property
    def written_bits(self) -> int:
        return self.value.varying_bits

    @property
    def expected(self) -> str:
        return self.doc or f"{self.label}:"


class OneOf(Modifier):
    symbols: tuple[Symbol, ...]
    choices: tuple[Modifier, ...]

    @cached_property
    def words(self) -> Collection[str]:
        fixed = [keyword_of(symbol.text) for symbol in self.symbols]
        return dict.fromkeys([*(word for each in self.choices for word in each.words), *fixed])

    def read(self, piece: str, evaluator: Evaluator) -> int:
        keyword, colon, rest = piece.partition(":")
        keyword = keyword.rstrip()
        for choice in self.choices:
            if keyword in choice.words:
                return choice.read(piece, evaluator)
        codes = {x.text: x.code for x in self.symbols if keyword_of(x.text) == keyword}
        text = piece if piece in codes or not colon else f"{keyword}:{evaluator.integer(rest)}"
        if text not in codes:
            raise ParseError(f"expected {some_of(codes)}, not '{piece}'", certain=True)
        return codes[text]

    def spell(self, code: int) -> Value | None:
        for symbol in self.symbols:
            if symbol.code == code:
                return Value(symbol.text, code, code)
        values = (choice.spell(code) for choice in self.choices)
        return next((value for value in values if value is not None), None)

    @cached_property
    def written_codes(self) -> Collection[int] | None:
        codes = {symbol.code for symbol in self.symbols}
        for choice in self.choices:
            if choice.written_codes is None:
                return None
            codes.update(choice.written_codes)
        return codes

    @property
    def written_bits(self) -> int:
        bits = 0
        for part in (*(x.code for x in self.symbols), *(x.varying_bits for x in self.choices)):
            bits |= part
        return bits
