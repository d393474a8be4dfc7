"""A typed buffer instruction's format: `format:[NAME, ...]`, `format:n`, or `dfmt:n, nfmt:n`."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.modifiers import Modifier
from isadef.runtime.syntax import keyword_of, split_pieces
from isadef.runtime.values import Value
from isadef.support.diagnostics import suggestion

_CODES = 128
_LAYOUT, _NUMBER, _UNIFIED = "BUF_DATA_FORMAT_", "BUF_NUM_FORMAT_", "BUF_FMT_"


def _below(limit: int, piece: str, evaluator: Evaluator) -> int:
    number = evaluator.integer(piece.partition(":")[2].strip())
    if not 0 <= number < limit:
        message = f"{keyword_of(piece)}: expected an integer from 0 to {limit - 1}, not {number}"
        raise ParseError(message, certain=True)
    return number


class _Format(Modifier):
    def code_of(self, names: list[str]) -> int:
        """The code for the names between the brackets."""
        raise NotImplementedError

    def names_of(self, code: int) -> list[str]:
        """The reverse, or nothing for a code that has no name."""
        raise NotImplementedError

    @property
    def words(self) -> Collection[str]:
        return ("format",)

    def read(self, piece: str, evaluator: Evaluator) -> int:
        text = piece.partition(":")[2].strip()
        if text.startswith("[") and text.endswith("]"):
            return self.code_of(split_pieces(text[1:-1], at_spaces=False) or [""])
        return _below(_CODES, piece, evaluator)

    def spell(self, code: int) -> Value | None:
        names = self.names_of(code)
        return Value(f"format:[{','.join(names)}]" if names else f"format:{code}", code, code)

    @property
    def written_bits(self) -> int:
        return _CODES - 1


class SplitFormat(_Format):
    """A layout and a kind of number, either of which may be left at its default."""

    layouts: tuple[str, ...]
    numbers: tuple[str, ...]

    @property
    def words(self) -> Collection[str]:
        return ("format", "dfmt", "nfmt")

    @cached_property
    def parts(self) -> dict[str, tuple[str, int]]:
        """Which part each name gives, and its number there."""
        parts = {_LAYOUT + name: ("dfmt", n) for n, name in enumerate(self.layouts)}
        return parts | {_NUMBER + name: ("nfmt", n) for n, name in enumerate(self.numbers)}

    def read_all(self, pieces: list[str], evaluator: Evaluator) -> int:
        keywords = [keyword_of(piece) for piece in pieces]
        if "format" in keywords:
            return super().read_all(pieces, evaluator)
        limits = {"dfmt": len(self.layouts), "nfmt": len(self.numbers)}
        pairs = zip(keywords, pieces, strict=True)
        return self._join([(part, _below(limits[part], text, evaluator)) for part, text in pairs])

    def code_of(self, names: list[str]) -> int:
        for name in names:
            if name not in self.parts:
                message = f"{self.cpu.name} has no buffer format '{name}'"
                raise ParseError(message + suggestion(name, self.parts), certain=True)
        return self._join([self.parts[name] for name in names])

    def names_of(self, code: int) -> list[str]:
        pairs = zip((_LAYOUT, _NUMBER), self.split(code), self.split(self.default), strict=True)
        return [prefix + name for prefix, name, default in pairs if name != default]

    def split(self, code: int) -> tuple[str, str]:
        number, layout = divmod(code, len(self.layouts))
        return self.layouts[layout], self.numbers[number]

    def _join(self, given: list[tuple[str, int]]) -> int:
        if len(parts := dict(given)) < len(given):
            raise ParseError("a format has one data format and one number format", certain=True)
        number, layout = divmod(self.default, len(self.layouts))
        return parts.get("nfmt", number) * len(self.layouts) + parts.get("dfmt", layout)


class UnifiedFormat(_Format):
    """One name for both. The two older names are read too, where they make a pair that exists."""

    names: tuple[str, ...]
    split: SplitFormat

    def code_of(self, names: list[str]) -> int:
        if len(names) == 1 and names[0] not in self.split.parts:
            name = names[0]
        else:
            name = _UNIFIED + "_".join(self.split.split(self.split.code_of(names)))
            name = name.replace("INVALID_UNORM", "INVALID")
        known = [_UNIFIED + each for each in self.names]
        if name not in known:
            message = f"{self.cpu.name} has no buffer format '{name}'"
            raise ParseError(message + suggestion(name, known), certain=True)
        return known.index(name)

    def names_of(self, code: int) -> list[str]:
        return [_UNIFIED + self.names[code]] if code < len(self.names) else []
