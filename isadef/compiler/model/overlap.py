"""Finds pairs of encodings that one word could match, and such a word."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from isadef.compiler.model.isa import Encoding, FormatField, InstructionSet
from isadef.compiler.model.report import Report
from isadef.runtime.declarations import Configuration
from isadef.runtime.decoder import first_byte_lowest
from isadef.runtime.operands.kind import OperandKind
from isadef.support.diagnostics import Note


class _Demand(NamedTuple):
    """The word's bits under `mask` must be one of `choices`. The first byte is the lowest."""

    mask: int
    choices: frozenset[int]


class _Pattern(NamedTuple):
    mask: int
    match: int
    encoding: Encoding


def _pattern(encoding: Encoding, is_big_endian: bool) -> _Pattern:
    size = encoding.shape.format.size
    mask = first_byte_lowest(encoding.shape.mask, size, is_big_endian)
    return _Pattern(mask, first_byte_lowest(encoding.match, size, is_big_endian) & mask, encoding)


def check_overlap(isa: InstructionSet, report: Report) -> None:
    is_big_endian = bool(isa.record["BigEndian"])
    patterns = [_pattern(x, is_big_endian) for x in isa.encodings if not x.shape.assemble_only]
    reported: set[tuple[Encoding, Encoding]] = set()
    for at in isa.distinct_configurations:
        cpu = isa.configuration(at)
        disjoint: set[object] = set()
        for a, b in _compatible([x for x in patterns if x.encoding.where >> at & 1], 0):
            first, second = a.encoding, b.encoding
            key = _likeness(a, b), _likeness(b, a)
            if (
                first.shape.priority != second.shape.priority
                or key in disjoint
                or (first, second) in reported
            ):
                continue
            word = _common_word(a, b, cpu)
            if word is None:
                disjoint.add(key)
                continue
            reported.add((first, second))
            size = max(first.shape.format.size, second.shape.format.size)
            shown = f"{first_byte_lowest(word, size, is_big_endian):#0{2 * size + 2}x}"
            names = f"{second.opcode.name} overlaps {first.opcode.name}"
            report.error(
                "encoding.overlap",
                f"{names} on {cpu.name}: {shown} matches both",
                second.location,
                Note(f"{first.opcode.name} is defined here", first.location),
                Note("if that is meant, give the one to decode a higher Priority"),
            )


def _compatible(patterns: list[_Pattern], tested: int) -> Iterator[tuple[_Pattern, _Pattern]]:
    """The pairs whose identifying bits agree wherever both have one."""
    common = ~tested
    for pattern in patterns:
        common &= pattern.mask
    if common and len(patterns) > 2:
        groups: dict[int, list[_Pattern]] = {}
        for pattern in patterns:
            groups.setdefault(pattern.match & common, []).append(pattern)
        for group in groups.values():
            if len(group) > 1:
                yield from _compatible(group, tested | common)
    else:
        pairs = combinations(patterns, 2)
        yield from ((a, b) for a, b in pairs if not (a.match ^ b.match) & a.mask & b.mask)


def _likeness(own: _Pattern, other: _Pattern) -> object:
    """All that decides whether operands keep two encodings apart."""
    return own.encoding.shape, own.encoding.opcode.operands, own.match & ~other.mask


def _common_word(a: _Pattern, b: _Pattern, cpu: Configuration) -> int | None:
    known, word = a.mask | b.mask, a.match | b.match
    operands = [*_operands(a.encoding, cpu), *_operands(b.encoding, cpu)]
    demands = []
    # An operand that lies under the other's identifying bits most often settles it.
    for kind, field, size in sorted(operands, key=lambda each: not each[1].mask & known):
        mask, choices = _demand(kind, field, size)
        fitting = _fitting(choices, mask & known, word & mask & known)
        if not fitting:
            return None
        demands.append(_Demand(mask, fitting))
    # From the lowest bit up, few of the bits chosen so far matter to the demands still to come.
    demands.sort(key=lambda demand: demand.mask & -demand.mask)

    rest = _solution(tuple(demands))
    return None if rest is None else word | rest


@cache
def _fitting(choices: frozenset[int], mask: int, match: int) -> frozenset[int]:
    return frozenset(x for x in choices if x & mask == match)


@cache
def _solution(demands: tuple[_Demand, ...]) -> int | None:
    """Sibling processors pose the same problems."""
    return _solve(list(demands))


def _solve(demands: list[_Demand]) -> int | None:
    """A word that meets them all. Narrowing before each guess keeps the search from exploding."""
    if not _narrow(demands):
        return None
    for at, (mask, choices) in enumerate(demands):
        if len(choices) > 1:
            for choice in sorted(choices):
                guess = _Demand(mask, frozenset([choice]))
                if (word := _solve([*demands[:at], guess, *demands[at + 1 :]])) is not None:
                    return word
            return None
    return reduce(or_, (min(each.choices) for each in demands), 0)


def _narrow(demands: list[_Demand]) -> bool:
    """Drops each choice that some other demand rules out, and says whether all have one left."""
    changed = set(range(len(demands)))
    while changed:
        source = demands[changed.pop()]
        for at, (mask, choices) in enumerate(demands):
            if shared := mask & source.mask:
                allowed = {choice & shared for choice in source.choices}
                left = frozenset(choice for choice in choices if choice & shared in allowed)
                if not left:
                    return False
                if len(left) < len(choices):
                    demands[at] = _Demand(mask, left)
                    changed.add(at)
    return True


def _operands(
    encoding: Encoding, cpu: Configuration
) -> Iterator[tuple[OperandKind, FormatField, int]]:
    layout = encoding.shape.format
    for name, operand_class in encoding.operand_classes.items():
        field, kind = layout.fields.get(name), cpu[operand_class]
        if field and kind is not None and field.mask & ~encoding.shape.mask:
            yield kind, field, layout.size


def _demand(kind: OperandKind, field: FormatField, size: int) -> _Demand:
    codes = kind.decodable_codes
    free = kind.varying_bits if codes is None else kind.free_bits
    listed = frozenset([kind.sample_code] if codes is None else codes)
    return _placed(listed, free, field, size, kind.cpu.conventions.big_endian)


@cache
def _placed(
    codes: frozenset[int], free: int, field: FormatField, size: int, is_big_endian: bool
) -> _Demand:
    mask = field.mask & ~(field.place(free) ^ field.place(0))
    words = (first_byte_lowest(field.place(code) & mask, size, is_big_endian) for code in codes)
    return _Demand(first_byte_lowest(mask, size, is_big_endian), frozenset(words))
