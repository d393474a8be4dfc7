"""What each operator computes. A function gives NO_VALUE until it knows enough."""

from __future__ import annotations

import operator
import re
import string
from collections.abc import Callable, Iterable
from typing import Any

from isadef.compiler.tablegen import limits
from isadef.compiler.tablegen.applications import Site, truth
from isadef.compiler.tablegen.bindings import Bindings
from isadef.compiler.tablegen.conversions import convert, find_record
from isadef.compiler.tablegen.definitions import Definition
from isadef.compiler.tablegen.expressions import DAGS, LISTS, OpenBits, Variable
from isadef.compiler.tablegen.patterns import compile_pattern
from isadef.compiler.tablegen.printing import record_text
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.types import STRING, RecordType
from isadef.compiler.tablegen.values import (
    NO_VALUE,
    CodeValue,
    Expr,
    Value,
    as_int,
    known_list,
    text_of,
    type_of,
    wrapped,
)

Fold = Callable[..., Value]

# Numbers


def arithmetic(compute: Callable[[int, int], int]) -> Fold:
    def fold(site: Site, _: Bindings, left: Value, right: Value) -> Value:
        a = left if left.__class__ is int else as_int(left)
        b = right if right.__class__ is int else as_int(right)
        if a is None or b is None:
            return NO_VALUE
        try:
            result = compute(a, b)
        except ArithmeticError as error:
            raise site.fault(str(error)) from None
        return result if -(1 << 63) <= result < 1 << 63 else wrapped(result)

    return fold


def divide(a: int, b: int) -> int:
    if b == 0:
        raise ArithmeticError("division by zero")
    if (a, b) == (-(1 << 63), -1):
        raise ArithmeticError("the quotient does not fit in 64 bits")
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def shift(compute: Callable[[int, int], int]) -> Fold:
    def checked(a: int, b: int) -> int:
        if not 0 <= b < 64:
            raise ArithmeticError(f"cannot shift by {b}; the count must be from 0 to 63")
        return compute(a, b)

    return arithmetic(checked)


def negate(site: Site, _: Bindings, value: Value) -> Value:
    number = as_int(value)
    return NO_VALUE if number is None else int(not number)


def log_two(site: Site, _: Bindings, value: Value) -> Value:
    number = as_int(value)
    if number is not None and number <= 0:
        raise site.fault(f"{number} has no logarithm")
    return NO_VALUE if number is None else number.bit_length() - 1


def comparison(compare: Callable[[Any, Any], bool]) -> Fold:
    comparable = (int, str, Definition) if compare in (operator.eq, operator.ne) else (int, str)

    def fold(site: Site, _: Bindings, left: Value, right: Value) -> Value:
        if left.__class__ is right.__class__ and isinstance(left, comparable):
            return compare(left, right)
        if isinstance(left, str) and isinstance(right, str):
            return compare(left, right)
        a, b = as_int(left), as_int(right)
        return NO_VALUE if a is None or b is None else compare(a, b)

    return fold


# Choices


def choose(site: Site, _: Bindings, test: Value, then: Value, otherwise: Value) -> Value:
    holds = truth(test)
    if holds is None:
        return NO_VALUE
    return then if holds else otherwise


def first_case(site: Site, bindings: Bindings, *operands: Value) -> Value:
    for test, value in zip(operands[::2], operands[1::2], strict=True):
        holds = truth(test)
        if holds is None:
            return NO_VALUE
        if holds:
            # Bits that name an unset field never become a number, and are an encoding as they are.
            is_open = bindings.final and isinstance(value, OpenBits)
            return value if is_open else convert(value, site.type)
    raise site.fault("none of the conditions holds")


# Strings. Lengths and positions count bytes of UTF-8.


def _reserve(site: Site, bindings: Bindings, length: int) -> None:
    if length > limits.STRING_LENGTH:
        raise TableGenError(f"a string has more than {limits.STRING_LENGTH:,} characters", site.at)
    bindings.keeper.allocate(length, site.at)


def join_strings(site: Site, bindings: Bindings, left: Value, right: Value) -> Value:
    if not (isinstance(left, str) and isinstance(right, str)):
        return NO_VALUE
    _reserve(site, bindings, len(left) + len(right))
    if isinstance(left, CodeValue) or isinstance(right, CodeValue):
        return CodeValue(left + right)
    return left + right


def interleave(site: Site, bindings: Bindings, items: Value, separator: Value) -> Value:
    if not (isinstance(items, LISTS) and isinstance(separator, str)):
        return NO_VALUE
    texts = list(items)
    if type_of(items).element is not STRING:
        texts = [None if number is None else str(number) for number in map(as_int, items)]
    if not all(isinstance(text, str) for text in texts):
        return NO_VALUE
    _reserve(site, bindings, sum(map(len, texts)) + len(separator) * len(texts))
    text = separator.join(texts)
    return CodeValue(text) if any(isinstance(each, CodeValue) for each in texts[1:]) else str(text)


def recase(old: str, new: str) -> Fold:
    table = str.maketrans(old, new)
    return lambda site, _, text: text.translate(table) if isinstance(text, str) else NO_VALUE


lower = recase(string.ascii_uppercase, string.ascii_lowercase)
upper = recase(string.ascii_lowercase, string.ascii_uppercase)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _from(site: Site, text: str, start: int) -> bytes:
    data = _bytes(text)
    if not 0 <= start <= len(data):
        raise site.fault(f"the start {start} is outside 0...{len(data)}")
    return data[start:]


def substring(site: Site, _: Bindings, text: Value, start: Value, length: Value) -> Value:
    if not (isinstance(text, str) and isinstance(start, int) and isinstance(length, int)):
        return NO_VALUE
    if length < 0:
        raise site.fault(f"the length {length} is negative")
    part = _from(site, text, start)[:length].decode(errors="surrogateescape")
    return CodeValue(part) if isinstance(text, CodeValue) else part


def find(site: Site, _: Bindings, text: Value, wanted: Value, start: Value) -> Value:
    if not (isinstance(text, str) and isinstance(wanted, str) and isinstance(start, int)):
        return NO_VALUE
    index = _from(site, text, start).find(_bytes(wanted))
    return index if index < 0 else start + index


def substitute(site: Site, bindings: Bindings, old: Value, new: Value, within: Value) -> Value:
    if isinstance(old, str) and isinstance(new, str) and isinstance(within, str):
        if not old:
            raise site.fault("the text to replace is empty")
        _reserve(site, bindings, len(within) + within.count(old) * (len(new) - len(old)))
        return str(within.replace(old, new))
    if (
        isinstance(old, Definition)
        and isinstance(new, Definition)
        and isinstance(within, Definition)
    ):
        return new if within is old else within
    if old.__class__ is new.__class__ is within.__class__ is Variable:
        return new if within.name == old.name else within
    return NO_VALUE


def _pattern(site: Site, text: str) -> Callable[[str], bool]:
    try:
        return compile_pattern(text)
    except re.error as error:
        raise site.fault(f"'{text}' is not a regular expression: {error}") from None


def match(site: Site, _: Bindings, text: Value, pattern: Value) -> Value:
    if not (isinstance(text, str) and isinstance(pattern, str)):
        return NO_VALUE
    return _pattern(site, pattern)(text)


def represent(site: Site, bindings: Bindings, value: Value) -> Value:
    if isinstance(value, Expr):
        return NO_VALUE
    text = record_text(value) if isinstance(value, Definition) else text_of(value)
    _reserve(site, bindings, len(text))
    return text


# Any value


def size(site: Site, _: Bindings, value: Value) -> Value:
    if isinstance(value, DAGS):
        return len(value.args)
    if isinstance(value, str):
        return len(_bytes(value))
    return len(value) if isinstance(value, LISTS) else NO_VALUE


def is_empty(site: Site, bindings: Bindings, value: Value) -> Value:
    count = size(site, bindings, value)
    return count if count is NO_VALUE else int(not count)


def is_initialized(site: Site, _: Bindings, value: Value) -> Value:
    return NO_VALUE if isinstance(value, Expr) else int(value is not None)


def is_a(site: Site, _: Bindings, value: Value) -> Value:
    if value is None:
        return NO_VALUE
    if type_of(value).converts_to(site.detail):
        return 1
    may_narrow = isinstance(site.detail, RecordType) and isinstance(value, Expr)
    return NO_VALUE if may_narrow else 0


# Records


def read_field(site: Site, bindings: Bindings, record: Value) -> Value:
    if record.__class__ is not Definition:
        return NO_VALUE
    if record is bindings.record:
        message = f"'{record.name}' cannot read its own field '{site.detail}' through its name"
        raise TableGenError(message, site.at)
    value = record.values.get(site.detail, NO_VALUE)
    return NO_VALUE if isinstance(value, Expr) else value


def exists(site: Site, bindings: Bindings, name: Value) -> Value:
    if not isinstance(name, str):
        return NO_VALUE
    if record := find_record(name, bindings):
        return int(record.type.is_a(site.detail))
    return 0 if bindings.final else NO_VALUE


def instances(site: Site, bindings: Bindings, pattern: Value) -> Value:
    bindings.keeper.doubts += 1
    if not isinstance(pattern, str) or (bindings.record and not bindings.final):
        return NO_VALUE
    search = _pattern(site, pattern)
    records: Iterable[Definition] = bindings.keeper.derived_from(site.detail.classes[0].name)
    found = {record.name: record for record in records if search(record.name)}
    return known_list([found[name] for name in sorted(found, key=_numerically)], site.detail)


def _numerically(name: str) -> list[tuple[int, str]]:
    """Orders `r2` before `r10`."""
    return [(len(run) if run.isdigit() else 0, run) for run in re.split("([0-9]+)", name)]
