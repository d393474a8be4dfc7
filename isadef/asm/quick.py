"""Encoding a usual line with a few look-ups, when only its bytes are wanted.

Each operand's text maps to one integer: its bits in the instruction, and below them a mark for
all that the operand rules could ask about it. Lines with the same marks keep the same rules, so
the rules are run once for each set of marks. Whatever is in doubt is left to the Encoder.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from isadef.runtime.encoder import Encoder
from isadef.runtime.expressions import Evaluator, Integer, Mismatch
from isadef.runtime.fields import Field
from isadef.runtime.forms import Form
from isadef.runtime.isa import Processor
from isadef.runtime.registers import Register, RegisterRange
from isadef.runtime.shapes import Misfit, Shape
from isadef.runtime.syntax import is_one_piece
from isadef.runtime.values import ABSENT, Value

K = TypeVar("K")
Pieces: TypeAlias = tuple[str, ...]

_MARK_BITS, _MOST_OPERANDS = 10, 8
_ALL_MARK_BITS = _MARK_BITS * (_MOST_OPERANDS + 1)
_MARKS = (1 << _ALL_MARK_BITS) - 1
_REFUSED, _DOUBTFUL, _FIRST_MARK = 1, 2, 3
_NEXT_FORM, _GIVE_UP, _CHECK_EACH = 0, -1, -2
_ANSWERED_BY_MARKS = {"is_register", "is_literal", "is_constant", "has", "registers", "literals"}


class _Unknown(Exception):
    """Text names something other than a variable that holds a number."""


class _Numbers(Evaluator):
    def __init__(self, numbers: Mapping[str, int]) -> None:
        super().__init__()
        self._numbers = numbers

    def symbol(self, name: str) -> Integer:
        self.consulted += 1
        if name not in self._numbers:
            raise _Unknown
        return self._numbers[name]

    def call(self, name: str, args: list[Integer]) -> NoReturn:
        raise _Unknown


class _Mark(NamedTuple):
    """What the rules can tell about a value, short of which register or number it is."""

    is_absent: bool = False
    breaks: bool = False
    wrappers: tuple[str, ...] = ()
    literal_size: int = 0
    registers: tuple[tuple[Register | None, frozenset[str]], ...] = ()
    """For each: itself, unless it is one of a range; and the classes that hold it."""


class _Table(dict[K, int]):
    def __init__(self, compute: Callable[[_Table[K], K], int]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> int:
        entry = self[key] = self._compute(self, key)
        return entry


_Plan: TypeAlias = "tuple[int, list[_Table[str]], _Table[Pieces] | None, dict[int, int], Form]"
"""A form's own bits; a table for each operand; one for the modifiers, if the line has any; and
the verdicts by marks: the instruction's size, _NEXT_FORM, _GIVE_UP or _CHECK_EACH."""


class QuickEncoder:
    def __init__(self, cpu: Processor, numbers: Mapping[str, int], comments: Sequence[str]) -> None:
        self.used_variables = False
        """Once it has, a line's bytes may change when a variable does."""
        self._cpu = cpu
        self._byte_order = cpu.conventions.byte_order
        self._comments = comments
        self._evaluator = _Numbers(numbers)
        self._questions = cpu.isa.table("verifier").QUESTIONS
        names = {x for _, classes in self._questions.values() for x in classes}
        self._classes = {name: cpu[name] for name in names}
        self._plans: dict[int, dict[str, list[_Plan | None]]] = {}
        self._operands: dict[tuple[Field | str, int, int], _Table[str]] = {}
        self._tails: dict[Shape, _Table[Pieces]] = {}
        self._verdicts: dict[Shape, dict[int, int]] = {}
        self._numbers: dict[tuple[_Mark, ...], int] = {}
        self._marks: list[tuple[_Mark, ...]] = [()] * _FIRST_MARK
        self._value_marks: dict[Hashable, int] = {}
        self._volatile: list[tuple[_Table[Any], Hashable]] = []

    def variables_changed(self) -> None:
        while self._volatile:
            table, key = self._volatile.pop()
            del table[key]

    def encode(self, mnemonic: str, pieces: list[str]) -> bytes | None:
        """The bytes of an instruction that keeps every rule, or None if the Encoder must judge."""
        count = len(pieces)
        try:
            plans = self._plans[count][mnemonic]
        except KeyError:
            plans = self._plans.setdefault(count, {})[mnemonic] = self._plans_for(mnemonic, count)
        for plan in plans:
            if plan is None:
                return None
            total, tables, tail, verdicts, form = plan
            if tail is None and count == 3:
                total |= tables[0][pieces[0]] | tables[1][pieces[1]] | tables[2][pieces[2]]
            elif tail is None and count == 2:
                total |= tables[0][pieces[0]] | tables[1][pieces[1]]
            else:
                for at, table in enumerate(tables):
                    total |= table[pieces[at]]
                if tail is not None:
                    total |= tail[tuple(pieces[len(tables) :])]
            try:
                size = verdicts[total & _MARKS]
            except KeyError:
                size = verdicts[total & _MARKS] = self._judge(form, total & _MARKS, pieces)
            if size > 0:
                return (total >> _ALL_MARK_BITS).to_bytes(size, "little")
            if size != _NEXT_FORM:
                return self._checked(form, pieces) if size == _CHECK_EACH else None
        return None

    def _plans_for(self, mnemonic: str, count: int) -> list[_Plan | None]:
        plans: list[_Plan | None] = []
        for form in self._cpu.service(Encoder).forms(mnemonic):
            shape, positional = form.shape, form.shape.syntax.positional
            if count < len(positional) and _is_strict(shape):
                continue
            if (
                count < len(positional)
                or len(positional) > _MOST_OPERANDS
                or not shape.has_independent_operands
            ):
                return [*plans, None]
            operands = [
                self._operand(shape.fields[x.operands[0]] if x.operands else x.words[0], shape, at)
                for at, x in enumerate(positional)
            ]
            if shape not in self._tails:
                self._tails[shape] = _Table(partial(self._remember, partial(self._tail, shape)))
            base, tail = self._in_place(form.match, shape.size), self._tails[shape]
            verdicts = self._verdicts.setdefault(shape, {})
            if count == len(positional):
                plans.append((base | tail[()], operands, None, verdicts, form))
            else:
                plans.append((base, operands, tail, verdicts, form))
        return plans

    def _operand(self, field: Field | str, shape: Shape, at: int) -> _Table[str]:
        if (key := (field, shape.size, at)) not in self._operands:
            entry = partial(self._entry, field, shape.size, _MARK_BITS * (at + 1))
            self._operands[key] = _Table(partial(self._remember, entry))
        return self._operands[key]

    def _remember(self, compute: Callable[[K], int], table: _Table[K], key: K) -> int:
        consulted = self._evaluator.consulted
        entry = compute(key)
        if consulted != self._evaluator.consulted:
            self._volatile.append((table, key))
            self.used_variables = True
        return entry

    def _entry(self, field: Field | str, size: int, shift: int, text: str) -> int:
        if not self._is_plain(text):
            return _DOUBTFUL << shift
        if isinstance(field, str):
            return (
                0 if text == field else _DOUBTFUL if text.lower() == field else _REFUSED
            ) << shift
        consulted = self._evaluator.consulted
        try:
            value, bits = field.parse(text, self._evaluator)
        except Mismatch:
            return _REFUSED << shift
        except _Unknown:
            self._evaluator.consulted = consulted
            return _DOUBTFUL << shift
        if value.pending:
            return _DOUBTFUL << shift
        key = value.registers, value.wrappers, len(value.literal), value.breaks
        if (mark := self._value_marks.get(key)) is None:
            mark = self._value_marks[key] = self._number((self._mark(value),))
        return self._in_place(bits, size, value.literal) | mark << shift

    def _tail(self, shape: Shape, pieces: tuple[str, ...]) -> int:
        consulted, mark = self._evaluator.consulted, _DOUBTFUL
        try:
            if all(map(self._is_plain, pieces)):
                values = shape.parse_modifiers(list(pieces), self._evaluator)
                placed = [(at, x) for at, x in enumerate(values) if x is not ABSENT]
                if not any(value.literal or value.pending for _, value in placed):
                    bits = sum(shape.fields[at].place(value) for at, value in placed)
                    mark = self._number(tuple(map(self._mark, values)))
                    return self._in_place(bits, shape.size) | mark
        except Misfit:
            mark = _REFUSED
        except _Unknown:
            self._evaluator.consulted = consulted
        return mark

    def _is_plain(self, text: str) -> bool:
        return text.isalnum() or (is_one_piece(text) and not any(x in text for x in self._comments))

    def _in_place(self, bits: int, size: int, literal: bytes = b"") -> int:
        """The bytes as a little-endian number, in which a literal needs no room made for it."""
        return (
            int.from_bytes(bits.to_bytes(size, self._byte_order) + literal, "little")
            << _ALL_MARK_BITS
        )

    def _mark(self, value: Value) -> _Mark:
        registers = tuple(
            (
                None if isinstance(self._cpu[each.family], RegisterRange) else each,
                frozenset(name for name, members in self._classes.items() if each in members),
            )
            for each in value.registers
        )
        return _Mark(
            value is ABSENT, bool(value.breaks), value.wrappers, len(value.literal), registers
        )

    def _number(self, marks: tuple[_Mark, ...]) -> int:
        if marks not in self._numbers:
            if len(self._marks) >> _MARK_BITS:
                return _DOUBTFUL
            self._numbers[marks] = len(self._marks)
            self._marks.append(marks)
        return self._numbers[marks]

    def _judge(self, form: Form, key: int, pieces: list[str]) -> int:
        shape = form.shape
        numbers = [
            key >> at & (1 << _MARK_BITS) - 1 for at in range(0, key.bit_length(), _MARK_BITS)
        ]
        if _DOUBTFUL in numbers:
            return _GIVE_UP
        if _REFUSED in numbers:
            return _NEXT_FORM if _is_strict(shape) else _GIVE_UP
        if not self._marks_suffice(form, [x for number in numbers for x in self._marks[number]]):
            return _CHECK_EACH
        return len(data) if (data := self._checked(form, pieces)) else _GIVE_UP

    def _checked(self, form: Form, pieces: list[str]) -> bytes | None:
        try:
            instruction = form.parse(pieces, self._evaluator)
        except (Misfit, _Unknown):
            return None
        return instruction.data if form.shape.rules.hold(instruction.values) else None

    def _marks_suffice(self, form: Form, marks: list[_Mark]) -> bool:
        """To count registers or literals, a rule must know whether two of them are the same."""
        ranged = [x for mark in marks for named, x in mark.registers if named is None]
        ranged += [
            x
            for named, x in self._mark(Value("", 0, 0, tuple(form.implicit_uses))).registers
            if named is None
        ]
        for name in form.opcode.constraints:
            questions, classes = self._questions[name]
            if self._cpu[name].available:
                if not _ANSWERED_BY_MARKS.issuperset(questions):
                    return False
                if "registers" in questions and sum(not x.isdisjoint(classes) for x in ranged) > 1:
                    return False
        return sum(bool(mark.literal_size) for mark in marks) < 2


def _is_strict(shape: Shape) -> bool:
    """Whether each operand is always the same piece of a line."""
    kinds = [shape.kinds[at] for piece in shape.syntax.positional for at in piece.operands]
    return not any(kind.takes_rest or kind.omitted is not None for kind in kinds)
