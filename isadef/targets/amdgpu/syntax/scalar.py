"""Symbolic forms of the scalar unit's immediates."""

from __future__ import annotations

import re
from functools import cached_property

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.names import Symbol, some_of
from isadef.runtime.operands.numbers import Immediate
from isadef.runtime.operands.packed import Call, Composite
from isadef.runtime.operands.wrappers import inside_call
from isadef.runtime.syntax import split_pieces
from isadef.runtime.values import Value


class SilentDefault(Immediate):
    """A number that is not printed when it is the default."""

    def decode(self, code: int, literal: bytes = b"", cells: int = 0) -> Value | None:
        value = super().decode(code)
        return Value("", code, code) if code == self.default else value


class CallOrRecord(Call):
    """A call whose arguments may also be given by name: `{id: 1, size: 4}`."""

    def read(self, text: str, evaluator: Evaluator) -> int | None:
        if not (text.startswith("{") and text.endswith("}")):
            return super().read(text, evaluator)
        by_label = {each.label: each for each in self.subfields}
        codes = {x.label: x.default for x in self.subfields if x.default is not None}
        given: set[str] = set()
        for entry in split_pieces(text[1:-1]):
            label, _, value = (part.strip() for part in entry.partition(":"))
            if label not in by_label:
                raise ParseError(f"expected {some_of(by_label)}, not '{label}'", certain=True)
            if label in given:
                raise ParseError(f"{label} is given twice", certain=True)
            given.add(label)
            codes[label] = by_label[label].parse(value, evaluator)
        if missing := by_label.keys() - codes.keys():
            raise ParseError(f"expected {some_of(sorted(missing))} in '{text}'", certain=True)
        return sum(by_label[label].spread(code) for label, code in codes.items())


class FlagCall(Composite):
    """`function(A,C)`: each name sets the bit of its place in `flag_names`."""

    function: str
    flag_names: tuple[str, ...]

    def read(self, text: str, evaluator: Evaluator) -> int | None:
        if (inner := inside_call(text, self.function)) is None:
            return None
        names = [name.strip() for name in inner.split(",")] if inner else []
        for name in names:
            if name not in self.flag_names:
                raise ParseError(f"expected {some_of(self.flag_names)}, not '{name}'", certain=True)
            if names.count(name) > 1:
                raise ParseError(f"{name} is given twice", certain=True)
        return sum(1 << self.flag_names.index(name) for name in names)

    def spell(self, code: int) -> str | None:
        if code >> len(self.flag_names):
            return None
        names = (name for bit, name in enumerate(self.flag_names) if code >> bit & 1)
        return f"{self.function}({','.join(names)})"

    @property
    def expected(self) -> str:
        return f"{self.function}(...) or {self.raw.expected}"


class Version(Composite):
    """An expression that may name a version and the options that are ORed into it."""

    versions: tuple[Symbol, ...]
    options: tuple[Symbol, ...]
    version_bits: int

    def read(self, text: str, evaluator: Evaluator) -> int | None:
        numeric = re.sub(r"[\w.$]+", lambda word: self._numbers.get(word[0], word[0]), text)
        return None if numeric == text else self.raw.parse_known(numeric, evaluator).code

    def spell(self, code: int) -> str | None:
        options = [each for each in self.options if code & each.code]
        version = code - sum(each.code for each in options)
        if version >> self.version_bits:
            return None
        text = next((each.text for each in self.versions if each.code == version), str(version))
        for option in options:
            text = f"({text})|{option.text}" if "|" in text else f"{text}|{option.text}"
        return text

    @cached_property
    def _numbers(self) -> dict[str, str]:
        return {each.text: str(each.code) for each in (*self.versions, *self.options)}

    @property
    def expected(self) -> str:
        return f"a version such as {self.versions[0].text}, or {self.raw.expected}"
