"""The assembler's fast path: encodes a usual line with a few look-ups, when only bytes are wanted.

Operands that no rule can tell apart, short of comparing them with each other, share a class ID.
Each operand's text maps to one integer: its bits in the instruction, above its class ID. OR-ing
those of a line gives its encoding and a key of class IDs. Lines with one key keep the same rules,
so the rules' result is cached by it. Whatever is in doubt is left to the Encoder.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Sized
from functools import cache, partial, reduce
from operator import attrgetter, or_
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from isadef.runtime.constraints import Condition
from isadef.runtime.declarations import Resolved
from isadef.runtime.encoder import MANY_FORMS, Encoder
from isadef.runtime.expressions import Evaluator, Integer, ParseError
from isadef.runtime.fields import Field
from isadef.runtime.forms import Encoding
from isadef.runtime.isa import Processor
from isadef.runtime.register_sets import RegisterClass
from isadef.runtime.registers import Register, RegisterRange
from isadef.runtime.shapes import MatchError, OperandLayout
from isadef.runtime.syntax import is_one_piece
from isadef.runtime.values import ABSENT, Value

K = TypeVar("K")
Pieces: TypeAlias = tuple[str, ...]

_ID_BITS, _MOST_OPERANDS, _MOST_FORMS = 10, 10, 32
_KEY_BITS = _ID_BITS * (_MOST_OPERANDS + 1)
_KEY_MASK = (1 << _KEY_BITS) - 1
_REFUSED, _DOUBTFUL, _FIRST_ID = 1, 2, 3
_NEXT_FORM, _GIVE_UP, _CHECK_EACH = 0, -1, -2
_KEPT_BY_OVERLAYS = {"is_register", "is_literal", "registers", "literals", "literal_values"}
_ANSWERED_BY_FACTS = {"is_constant", "has", *_KEPT_BY_OVERLAYS}
_breaks = attrgetter("breaks")


class _Unknown(Exception):
    """Text names something other than a variable that holds a number."""


class _Numbers(Evaluator):
    def __init__(self, numbers: Mapping[str, int]) -> None:
        super().__init__()
        self._numbers = numbers
        self.volatile: list[tuple[_Table[Any], Hashable]] = []
        """The table entries that depend on a variable, to drop when one changes."""

    def symbol(self, name: str) -> Integer:
        self.consulted += 1
        if name not in self._numbers:
            raise _Unknown
        return self._numbers[name]

    def call(self, name: str, args: list[Integer]) -> NoReturn:
        raise _Unknown


class _OperandFacts(NamedTuple):
    """What the rules can tell about a value, short of which register or number it is."""

    is_absent: bool = False
    breaks: bool = False
    wrappers: tuple[str, ...] = ()
    literal_size: int = 0
    registers: tuple[tuple[Register | None, frozenset[str]], ...] = ()
    """Each register, or None for one of a range, with the register classes that hold it."""


class _Table(dict[K, int]):
    def __init__(self, compute: Callable[[K], int], evaluator: _Numbers) -> None:
        self._compute = compute
        self._evaluator = evaluator

    def __missing__(self, key: K) -> int:
        consulted = self._evaluator.consulted
        entry = self[key] = self._compute(key)
        if consulted != self._evaluator.consulted:
            self._evaluator.volatile.append((self, key))
        return entry


_Plan: TypeAlias = "tuple[int, list[_Table[str]], _Table[Pieces] | None, dict[int, int], Encoding]"
"""How to try one encoding. It is a plain tuple, which unpacks faster than a named one:

- its fixed bits
- a table for each positional operand
- a table for the modifiers, if the line has any
- the cached result by key: the instruction's size, _NEXT_FORM, _GIVE_UP or _CHECK_EACH
- the encoding
"""


class _Plans(list[_Plan]):
    """A mnemonic's plans, each made when the last has failed: most lines fit the first."""

    def __init__(self, unmade: Iterator[_Plan]) -> None:
        self.unmade = unmade


class FastEncoder:
    def __init__(self, cpu: Processor, numbers: Mapping[str, int], comments: Sequence[str]) -> None:
        self._cpu = cpu
        self._byte_order = cpu.conventions.byte_order
        self._is_plain = cache(partial(_is_plain, comments))
        self._register_facts = cache(self._facts_of_register)
        self._encoder = cpu.service(Encoder)
        self._evaluator = _Numbers(numbers)
        self.volatile: Sized = self._evaluator.volatile
        """Not empty if some cached encoding depends on a variable."""
        self._questions = cpu.isa.tables.verifier.QUESTIONS
        names = {x for _, classes in self._questions.values() for x in classes}
        self._classes = {name: cpu.get(name, RegisterClass) for name in names}
        self._plans: dict[int, dict[str, _Plans]] = defaultdict(dict)
        self._plans_by_forms: dict[tuple[int, Sequence[Encoding]], _Plans] = {}
        self._open_rules: dict[tuple[OperandLayout, int], list[Condition]] = {}
        """The rules to run on each line, for a key whose cached result is _CHECK_EACH."""
        self._operands: dict[tuple[Field | str, int, int], _Table[str]] = {}
        self._tails: dict[OperandLayout, _Table[Pieces]] = {}
        self._cached_results: dict[OperandLayout, dict[int, int]] = {}
        self._class_ids: dict[tuple[_OperandFacts, ...], int] = {}
        self._facts_by_id: list[tuple[_OperandFacts, ...]] = [()] * _FIRST_ID
        self._ids_by_value: dict[Hashable, int] = {}

    def variables_changed(self) -> None:
        while self._evaluator.volatile:
            table, key = self._evaluator.volatile.pop()
            del table[key]

    def encode(self, mnemonic: str, pieces: list[str]) -> bytes | None:
        """The bytes of an instruction that keeps every rule, or None if the Encoder must judge."""
        count = len(pieces)
        plans = self._plans[count].get(mnemonic) or self._plans_for(mnemonic, pieces)
        for total, tables, tail, results, form in plans:
            if tail is None and 2 <= count <= 4:
                total |= tables[0][pieces[0]] | tables[1][pieces[1]]
                if count > 2:
                    total |= tables[2][pieces[2]]
                if count > 3:
                    total |= tables[3][pieces[3]]
            else:
                for at, table in enumerate(tables):
                    total |= table[pieces[at]]
                if tail is not None:
                    total |= tail[tuple(pieces[len(tables) :])]
            try:
                size = results[total & _KEY_MASK]
            except KeyError:
                size = results[total & _KEY_MASK] = self._result_for(
                    form, total & _KEY_MASK, pieces
                )
            if size > 0:
                return (total >> _KEY_BITS).to_bytes(size, "little")
            if size == _CHECK_EACH:
                return self._checked(form, pieces, self._open_rules[form.shape, total & _KEY_MASK])
            if size == _GIVE_UP:
                return None
        if (plan := next(plans.unmade, None)) is None:
            return None
        plans.append(plan)
        return self.encode(mnemonic, pieces)

    def _plans_for(self, mnemonic: str, pieces: list[str]) -> _Plans:
        count, forms = len(pieces), self._encoder.forms(mnemonic)
        has_many = len(forms) > MANY_FORMS
        order = self._encoder.likeliest_first(mnemonic, pieces) if has_many else tuple(forms)
        if (plans := self._plans_by_forms.get((count, order))) is None:
            plans = self._plans_by_forms[count, order] = _Plans(self._plan(order, count))
        if not has_many:
            self._plans[count][mnemonic] = plans
        return plans

    def _plan(self, forms: Sequence[Encoding], count: int) -> Iterator[_Plan]:
        """A plan for each encoding in turn, up to one that only the Encoder can try."""
        for form in forms[:_MOST_FORMS]:
            shape, positional = form.shape, form.shape.syntax.positional
            if count < len(positional) and _is_strict(shape):
                continue
            if count < len(positional) or len(positional) > _MOST_OPERANDS or not shape.is_plain:
                return
            operands = [
                self._operand(shape.fields[x.operands[0]] if x.operands else x.words[0], shape, at)
                for at, x in enumerate(positional)
            ]
            if shape not in self._tails:
                self._tails[shape] = _Table(partial(self._tail, shape), self._evaluator)
            base, tail = self._in_place(form.match, shape.size), self._tails[shape]
            results = self._cached_results.setdefault(shape, {})
            if count == len(positional):
                yield base | tail[()], operands, None, results, form
            else:
                yield base, operands, tail, results, form

    def _operand(self, field: Field | str, shape: OperandLayout, at: int) -> _Table[str]:
        if (key := (field, shape.size, at)) not in self._operands:
            entry = partial(self._entry, field, shape.size, _ID_BITS * at)
            self._operands[key] = _Table(entry, self._evaluator)
        return self._operands[key]

    def _entry(self, field: Field | str, size: int, shift: int, text: str) -> int:
        if not self._is_plain(text):
            return _DOUBTFUL << shift
        if isinstance(field, str):
            if text == field:
                return 0
            return (_DOUBTFUL if text.lower() == field else _REFUSED) << shift
        consulted = self._evaluator.consulted
        try:
            value, bits = field.parse(text, self._evaluator)
        except ParseError:
            return _REFUSED << shift
        except _Unknown:
            self._evaluator.consulted = consulted
            return _DOUBTFUL << shift
        if value.pending:
            return _DOUBTFUL << shift
        key = value.registers, value.wrappers, len(value.literal), value.breaks
        if (class_id := self._ids_by_value.get(key)) is None:
            class_id = self._ids_by_value[key] = self._class_id((self._facts_of(value),))
        return self._in_place(bits, size, value.literal) | class_id << shift

    def _tail(self, shape: OperandLayout, pieces: tuple[str, ...]) -> int:
        consulted, class_id = self._evaluator.consulted, _DOUBTFUL
        shift = _ID_BITS * len(shape.syntax.positional)
        try:
            if all(map(self._is_plain, pieces)):
                values = shape.parse_modifiers(list(pieces), self._evaluator)
                placed = [(at, x) for at, x in enumerate(values) if x is not ABSENT]
                if not any(value.literal or value.pending for _, value in placed):
                    bits = reduce(or_, (shape.fields[at].place(x) for at, x in placed), 0)
                    class_id = self._class_id(tuple(map(self._facts_of, values)))
                    return self._in_place(bits, shape.size) | class_id << shift
        except MatchError:
            class_id = _REFUSED
        except _Unknown:
            self._evaluator.consulted = consulted
        return class_id << shift

    def _in_place(self, bits: int, size: int, literal: bytes = b"") -> int:
        """The bytes as a little-endian number, in which a literal needs no room made for it."""
        if literal or self._byte_order == "big":
            bits = int.from_bytes(bits.to_bytes(size, self._byte_order) + literal, "little")
        return bits << _KEY_BITS

    def _facts_of(self, value: Value) -> _OperandFacts:
        registers = tuple(map(self._register_facts, value.registers))
        return _OperandFacts(
            value is ABSENT, bool(value.breaks), value.wrappers, len(value.literal), registers
        )

    def _facts_of_register(self, register: Register) -> tuple[Register | None, frozenset[str]]:
        is_ranged = isinstance(self._cpu.get(register.family, Resolved), RegisterRange)
        classes = frozenset(name for name, each in self._classes.items() if each.holds(register))
        return None if is_ranged else register, classes

    def _class_id(self, facts: tuple[_OperandFacts, ...]) -> int:
        if facts not in self._class_ids:
            if len(self._facts_by_id) >> _ID_BITS:
                return _DOUBTFUL
            self._class_ids[facts] = len(self._facts_by_id)
            self._facts_by_id.append(facts)
        return self._class_ids[facts]

    def _result_for(self, form: Encoding, key: int, pieces: list[str]) -> int:
        shape = form.shape
        class_ids = [key >> at & (1 << _ID_BITS) - 1 for at in range(0, key.bit_length(), _ID_BITS)]
        if _DOUBTFUL in class_ids:
            return _GIVE_UP
        if _REFUSED in class_ids:
            return _NEXT_FORM if _is_strict(shape) else _GIVE_UP
        facts = [x for class_id in class_ids for x in self._facts_by_id[class_id]]
        settled, unsettled = self._split_rules(form, facts)
        data = self._checked(form, pieces, settled)
        has_one_literal = sum(bool(each.literal_size) for each in facts) < 2
        if shape.has_independent_operands and has_one_literal and not unsettled:
            return len(data) if data else _GIVE_UP
        self._open_rules[shape, key] = unsettled if data else settled + unsettled
        return _CHECK_EACH

    def _checked(self, form: Encoding, pieces: list[str], rules: list[Condition]) -> bytes | None:
        try:
            instruction = form.parse(pieces, self._evaluator)
        except (MatchError, _Unknown):
            return None
        values = instruction.values
        for holds in rules:
            if not holds(values):
                return None
        return None if any(map(_breaks, values)) else instruction.data

    def _split_rules(
        self, form: Encoding, facts: list[_OperandFacts]
    ) -> tuple[list[Condition], list[Condition]]:
        """The rules that hold or fail alike for all operands with these facts, and the rest."""
        implicit = self._facts_of(Value("", 0, 0, tuple(form.implicit_uses)))
        ranged = [x for each in (*facts, implicit) for named, x in each.registers if named is None]
        answered = _ANSWERED_BY_FACTS if form.shape.has_independent_operands else _KEPT_BY_OVERLAYS
        # To count registers or literals, a rule must know whether two of them are the same.
        if sum(bool(each.literal_size) for each in facts) > 1:
            answered = answered - {"literals", "literal_values"}
        settled, unsettled = list[Condition](), list[Condition]()
        for rule, holds in form.shape.rules.constraints:
            questions, classes = self._questions[rule.name]
            is_settled = answered.issuperset(questions) and (
                "registers" not in questions or sum(not x.isdisjoint(classes) for x in ranged) < 2
            )
            (settled if is_settled else unsettled).append(holds)
        return settled, unsettled


def _is_plain(comments: Sequence[str], text: str) -> bool:
    return text.isalnum() or (is_one_piece(text) and not any(x in text for x in comments))


def _is_strict(shape: OperandLayout) -> bool:
    """Whether each operand is always the same piece of a line."""
    kinds = [shape.kinds[at] for piece in shape.syntax.positional for at in piece.operands]
    return not any(kind.takes_rest or kind.omitted is not None for kind in kinds)
