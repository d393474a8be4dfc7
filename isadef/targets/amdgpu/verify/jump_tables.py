"""Where `s_setpc_b64` may go when its address is picked from several, or from a table.

The low half of the address is evaluated backward through its reaching definitions, as a list of the
values that it may have. An index about which nothing is known is 0, 1, 2 and so on, and the table
then ends at the first entry that cannot be one.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from isadef.objects.object_file import ObjectFile, Relocation, Section
from isadef.runtime.isa import Processor
from isadef.runtime.values import Value
from isadef.targets.amdgpu.objects.relocations import KINDS
from isadef.verify.cfg import ControlFlowGraph
from isadef.verify.masks import RegisterMasks
from isadef.verify.summaries import InstructionInfo

_MOST_ENTRIES = 256
_DEEPEST = 12
_WORD = 2**32
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "S_ADD_U32": operator.add,
    "S_ADD_I32": operator.add,
    "S_SUB_U32": operator.sub,
    "S_SUB_I32": operator.sub,
    "S_MUL_I32": operator.mul,
    "S_LSHL_B32": lambda a, b: a << b % 32,
    "S_LSHL1_ADD_U32": lambda a, b: 2 * a + b,
    "S_LSHL2_ADD_U32": lambda a, b: 4 * a + b,
    "S_LSHL3_ADD_U32": lambda a, b: 8 * a + b,
    "S_LSHL4_ADD_U32": lambda a, b: 16 * a + b,
}
_BOUNDS: dict[str, Callable[[int, int], int]] = {"S_AND_B32": operator.and_, "S_MIN_U32": min}


class _Values(NamedTuple):
    numbers: Sequence[int]
    is_open: bool = False
    """Whether they come from an index with no bound, so that only the first few are real."""


_UNKNOWN = _Values(range(_MOST_ENTRIES), is_open=True)


class JumpTables:
    """`offsets` has each step's place in `section`. `graph` has the jumps that are known so far."""

    def __init__(
        self,
        cpu: Processor,
        object_file: ObjectFile,
        section: Section,
        offsets: Sequence[int],
        graph: ControlFlowGraph,
    ) -> None:
        self._masks = cpu.service(RegisterMasks)
        self._cpu = cpu
        self._section = section
        self._offsets = offsets
        self._graph = graph
        self._predecessors = graph.predecessors()
        self._entries = {each.start for each in graph.functions}
        self._budget = 20 * len(graph.steps) + 10_000
        sections = [each for each in object_file.sections if each.is_loaded]
        # Sections that are not linked yet are taken to lie one after another.
        unlinked = accumulate((x.size + -x.size % 256 + 256 for x in sections), initial=1 << 20)
        starts = (x.address for x in sections) if object_file.is_linked else unlinked
        self._starts = dict(zip(sections, starts, strict=False))

    def targets(self, at: int) -> list[int]:
        """The steps that the jump at `at` may go to; none if that is not known."""
        if self._section not in self._starts or not self._graph.steps[at].named("S_SETPC_B64"):
            return []
        addresses, is_open = self._operand(at, self._graph.steps[at].operand("src0"), 0)
        found = list(takewhile(lambda x: x is not None, map(self._steps_by_address.get, addresses)))
        places = [each for each in found if each is not None]
        if not is_open:
            return places if len(places) == len(addresses) else []
        is_computed = len({b - a for a, b in pairwise(addresses)}) == 1
        if is_computed and len(addresses) == _MOST_ENTRIES:
            places = list(self._until_reached(places))
        return places if len(places) > 1 else []

    def _until_reached(self, places: list[int]) -> Iterator[int]:
        """Cases at equal distances end where the code is reached in another way."""
        graph = self._graph
        entries = [n for n, block in enumerate(graph.blocks) if block.start in self._entries]
        reached = graph.reachable(entries)
        for count, place in enumerate(places):
            number = graph.block_of(place)
            if (count and number in reached) or graph.steps[place].named("S_CODE_END"):
                return
            reached |= graph.reachable([number], reached)
            yield place

    @cached_property
    def _steps_by_address(self) -> dict[int, int]:
        start = self._starts[self._section]
        return {(start + offset) % _WORD: at for at, offset in enumerate(self._offsets[:-1])}

    def _operand(self, at: int, value: Value, depth: int) -> _Values:
        if value.literal:
            return _Values([self._word(self._section, self._offsets[at + 1] - 4)])
        if value.register is None:
            return _Values([value.number % _WORD])
        if value.register.family not in ("SGPR", "TTMP") or depth > _DEEPEST:
            return _UNKNOWN
        low = self._masks.of(self._cpu[value.register.family].at(value.register.number))
        found = [self._result(x, low, depth + 1) for x in self._definitions(at, low)]
        return _either(found)

    def _definitions(self, at: int, register: int) -> list[int]:
        """The steps whose value of a register can reach `at`; none if a caller's can."""
        graph, found, seen = self._graph, [], set()
        due = [(graph.block_of(at), at)]
        while due:
            number, end = due.pop()
            start = graph.blocks[number].start
            self._budget -= end - start + 1
            writers = (x for x in reversed(range(start, end)) if graph.steps[x].writes & register)
            if self._budget < 0:
                return []
            if (writer := next(writers, None)) is not None:
                found.append(writer)
            elif start in self._entries:
                return []
            else:
                due += (
                    (x, graph.blocks[x].end) for x in self._predecessors[number] if x not in seen
                )
                seen.update(self._predecessors[number])
        return found

    def _result(self, at: int, register: int, depth: int) -> _Values:
        step = self._graph.steps[at]
        name, written = step.profile.opcode.name, self._masks.of_values(step.values[:1])
        if not written & -written & register:  # it is not the result's low word
            return _UNKNOWN
        if name == "S_GETPC_B64":
            return _Values([(self._starts[self._section] + self._offsets[at + 1]) % _WORD])
        if name in ("S_MOV_B32", "S_MOV_B64"):
            return self._operand(at, step.operand("src0"), depth)
        if step.named("S_LOAD_DWORD*"):
            return self._loaded(at, step, depth)
        if name not in _OPERATIONS | _BOUNDS and not step.named("S_CSELECT_B*"):
            return _UNKNOWN
        a, b = (self._operand(at, step.operand(each), depth) for each in ("src0", "src1"))
        if name in _OPERATIONS:
            return _combined(_OPERATIONS[name], a, b)
        if name not in _BOUNDS:
            return _either([a, b])
        limit = min((max(x.numbers) for x in (a, b) if not x.is_open), default=_MOST_ENTRIES)
        if limit >= _MOST_ENTRIES:
            return _UNKNOWN
        return _Values(sorted({_BOUNDS[name](index, limit) for index in range(limit + 1)}))

    def _loaded(self, at: int, step: InstructionInfo, depth: int) -> _Values:
        addresses = self._operand(at, step.operand("sbase"), depth)
        for name in ("soffset", "offset"):
            offset = self._operand(at, step.operand(name), depth)
            if name == "offset" and not self._cpu.has("GFX8"):
                offset = _combined(operator.mul, offset, _Values([4]))
            addresses = _combined(operator.add, addresses, offset)
        for section, start in self._starts.items():
            inside = range(start % _WORD, start % _WORD + len(section.data) - 3)
            places = list(takewhile(inside.__contains__, addresses.numbers))
            if places and (addresses.is_open or len(places) == len(addresses.numbers)):
                words = [self._word(section, each - inside.start) for each in places]
                return _Values(words, addresses.is_open)
        return _UNKNOWN

    def _word(self, section: Section, offset: int) -> int:
        """As it is once the file is linked and loaded."""
        relocation = self._relocations.get((section, offset))
        if relocation is None or relocation.type not in KINDS:
            return int.from_bytes(section.data[offset : offset + 4], "little")
        value, symbol = relocation.addend, relocation.symbol
        if symbol and symbol.section in self._starts:
            value += self._starts[symbol.section] + symbol.value
        if KINDS[relocation.type].pc_relative:
            value -= self._starts[section] + offset
        return value % _WORD

    @cached_property
    def _relocations(self) -> dict[tuple[Section, int], Relocation]:
        return {(section, x.offset): x for section in self._starts for x in section.relocations}


def _either(choices: list[_Values]) -> _Values:
    if len(choices) == 1:
        return choices[0]
    numbers = sorted({number for each in choices for number in each.numbers})
    is_known = choices and not any(each.is_open for each in choices)
    return _Values(numbers) if is_known and len(numbers) <= _MOST_ENTRIES else _UNKNOWN


def _combined(operation: Callable[[int, int], int], a: _Values, b: _Values) -> _Values:
    if len(a.numbers) * len(b.numbers) > _MOST_ENTRIES:
        return _UNKNOWN
    numbers = [operation(x, y) % _WORD for x in a.numbers for y in b.numbers]
    return _Values(numbers, a.is_open or b.is_open)
