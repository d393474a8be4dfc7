"""Pseudo-instructions, shorter forms and specifiers, as a description declares them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from isadef.runtime.declarations import Configuration, Resolved
from isadef.runtime.expressions import Evaluator, Integer, Mismatch, Symbolic, wrapped
from isadef.runtime.registers import RegisterNames
from isadef.runtime.syntax import Syntax, placeholders, usage_of
from isadef.support.diagnostics import suggestion

_HOLE = re.compile(r"\$(?:\{([^{}]*)\}|(\w+))")
_NAME = re.compile(r"(?<![\w%])[A-Za-z_]\w*+(?!\s*\()")


def _sign_extend(number: int, bits: int) -> int:
    sign = 1 << (bits - 1) % 64
    return (number + sign) % (2 * sign) - sign


def _not_a_register(number: int) -> int:
    raise Mismatch(f"expected a register, not {number}")


_FUNCTIONS: dict[str, tuple[int, Callable[..., int]]] = {
    "sign_extend": (2, _sign_extend),
    "fits": (2, lambda number, bits: int(_sign_extend(number, bits) == number)),
    "ashr": (2, lambda number, places: number >> places % 64),
    "clz": (1, lambda number: 64 - (number % 2**64).bit_length()),
    "ctz": (1, lambda number: (number & -number or 2**64).bit_length() - 1),
    "known": (1, lambda number: 1),
    "code": (1, _not_a_register),
}


class Specifier(Resolved):
    spelling: str
    value: str

    def of(self, number: int) -> int:
        return Formulas({}, {"value": number}.get).integer(self.value)

    def check(self) -> None:
        """Raises Mismatch if it can never work."""
        if not re.fullmatch(r"%[a-z_][a-z0-9_]*", self.spelling):
            raise Mismatch("a specifier's name is a % and a word in lower case")
        _check_formula(self.value, ["value"], {})


class Specifiers(dict[str, Specifier]):
    def __init__(self, cpu: Configuration) -> None:
        super().__init__({each.spelling: each for each in cpu.all_of(Specifier)})


class Formulas(Evaluator):
    """Evaluates a description's own expressions."""

    def __init__(
        self, specifiers: Mapping[str, Specifier], lookup: Callable[[str], Integer | None]
    ) -> None:
        super().__init__(lookup)
        self._specifiers = specifiers

    def call(self, name: str, args: list[Integer]) -> Integer:
        known = _FUNCTIONS | {x: (1, y.of) for x, y in self._specifiers.items()}
        if name not in known:
            raise Mismatch(f"'{name}' is not a known function{suggestion(name, known)}")
        count, function = known[name]
        if count != len(args):
            raise Mismatch(f"{name}() takes {count} arguments, not {len(args)}")
        if len(numbers := [each for each in args if isinstance(each, int)]) == count:
            return wrapped(function(*numbers))
        unknown = next(each for each in args if isinstance(each, Symbolic))
        if name == "code" and unknown.operator == "register":
            return int(str(unknown.args[0]))
        return 0 if name == "known" else unknown


class Rewrite(Resolved):
    written: str
    lines: tuple[str, ...]
    holds: str

    @cached_property
    def mnemonic(self) -> str:
        return self.written.strip().partition(" ")[0].lower()

    @property
    def usage(self) -> str:
        return usage_of(self.written)

    def match(self, pieces: Sequence[str]) -> dict[str, str] | None:
        """The text of each of its names, if a line with these operands has its shape."""
        if len(pieces) != len(self._syntax.pieces):
            return None
        texts: dict[str, str] = {}
        for piece, text in zip(self._syntax.pieces, pieces, strict=True):
            try:
                parts = piece.read(text)
            except Mismatch:
                return None
            for at, part in zip(piece.operands, parts, strict=True):
                if texts.setdefault(self._names[at], part) != part:
                    return None
        return texts

    def replacement(self, texts: Mapping[str, str], evaluator: Evaluator) -> list[str] | None:
        """Its lines for these operands, unless its condition fails. Raises Mismatch."""

        def operand(name: str) -> Integer:
            found = self.cpu.service(RegisterNames).meanings(texts[name], evaluator)
            return (
                Symbolic("register", (found[0].code,))
                if found
                else evaluator.expression(texts[name])
            )

        def number(formula: str) -> int:
            value = Formulas(self.cpu.service(Specifiers), operand).expression(formula)
            if not isinstance(value, int):
                text = next(texts[x] for x in _NAME.findall(formula) if not _is_known(operand(x)))
                raise Mismatch(f"'{text}' must be a number that is known here", certain=True)
            return value

        def filled(hole: re.Match[str]) -> str:
            name = hole[1] or hole[2]
            return texts[name] if name in texts else str(number(name))

        if self.holds and not number(self.holds):
            return None
        return [_HOLE.sub(filled, line) for line in self.lines]

    def check(self) -> None:
        """Raises Mismatch if it can never work."""
        if not self.mnemonic or not self.lines or not all(map(str.strip, self.lines)):
            raise Mismatch("it needs a pattern, and a line to replace it with")
        holes = [x or y for line in self.lines for x, y in _HOLE.findall(line)]
        for formula in (*holes, *filter(None, [self.holds])):
            _check_formula(formula, self._names, self.cpu.service(Specifiers))

    @cached_property
    def _names(self) -> list[str]:
        return placeholders(self.written)

    @cached_property
    def _syntax(self) -> Syntax:
        return Syntax(self.written.strip().partition(" ")[2], self._names, ())


class Pseudo(Rewrite):
    exact: bool
    if_fewer: bool


class Shorter(Rewrite):
    pass


class Longer(Rewrite):
    pass


def _is_known(value: Integer) -> bool:
    return isinstance(value, int)


def _check_formula(text: str, names: Sequence[str], specifiers: Mapping[str, Specifier]) -> None:
    def unknown_yet(name: str) -> None:
        if name not in names:
            raise Mismatch(f"'{name}' is not one of its operands{suggestion(name, names)}")

    Formulas(specifiers, unknown_yet).expression(text)
