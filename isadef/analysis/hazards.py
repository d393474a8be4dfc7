"""Finds hazards, by carrying each sequence that has begun forward until it expires or completes.

Where one completes, the engine goes on as if it were mended, so that no repair is larger than
the earlier ones leave it to be.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from isadef.analysis.findings import Allowed, Edit, Finding, counted, nothing_allowed
from isadef.analysis.flow import Block, Fact, Graph, Solution
from isadef.analysis.masks import union
from isadef.analysis.records import Event, Hazard, filled
from isadef.analysis.summaries import ANYTHING, Summaries, Summary
from isadef.runtime.expander import Expander

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class Limit(NamedTuple):
    """An Expiry, or a hazard's distance. Without an event it counts issue slots."""

    event: Event | None
    bit: int
    total: int
    earliest: int
    latest: int


class Pattern:
    """A hazard, with the bits that say quickly which instructions matter to it."""

    def __init__(self, hazard: Hazard, table: Summaries) -> None:
        self.hazard = hazard
        self.sequence = hazard.sequence
        self.bits = [table.bits_of([event]) for event in hazard.sequence]
        self.length = len(hazard.sequence)
        limits = [(x.by, x.count, x.earliest, x.latest) for x in hazard.expiries]
        distance = [(hazard.counts, hazard.distance, 1, self.length)] if hazard.distance else []
        self.limits = [Limit(x, table.bits_of([x]), *rest) for x, *rest in (*distance, *limits)]
        self.is_timed = bool(hazard.distance) and hazard.counts is None
        self.interest = union([*self.bits, *(limit.bit for limit in self.limits)])
        self.compares = bool(hazard.requires or hazard.needs)
        self.nothing_elapsed = (0,) * len(self.limits)


class Begun(NamedTuple):
    """A sequence of which `seen` events have happened."""

    pattern: Pattern
    seen: int
    held: tuple[tuple[int, int], ...]
    """Registers that the last event must touch, and those that nearer events have taken over."""
    elapsed: tuple[int, ...]
    """For each limit."""
    first: Summary | None


class Completed(NamedTuple):
    begun: Begun
    shared: int
    missing: int


State: TypeAlias = dict[Begun, Fact]


class HazardEngine:
    def __init__(self, cpu: Processor, graph: Graph, allowed: Allowed = nothing_allowed) -> None:
        self._cpu = cpu
        self._table = cpu.service(Summaries)
        self._steps = graph.steps
        self._allowed = allowed
        present = union({step.events for step in graph.steps})
        patterns = [Pattern(hazard, self._table) for hazard in cpu.all_of(Hazard)]
        self._patterns = [
            x
            for x in patterns
            if all(bit & present for bit in (x.bits[:-1] if x.hazard.eager else x.bits))
        ]
        self._first_bits = union(pattern.bits[0] for pattern in self._patterns)
        self._starts: dict[Summary, list[Begun]] = {}
        self.solution = Solution(graph, self._run)

    def _run(self, block: Block, state: State) -> tuple[State, list[Finding]]:
        found: list[Finding] = []
        first_bits = self._first_bits
        for at, step in enumerate(self._steps[block.start : block.end], block.start):
            if state:
                if completed := self._completed(state, step):
                    state = self._mend(state, completed, at, found)
                state = self._advance(state, step, at)
            if step.events & first_bits:
                for begun in self._begun_by(step):
                    if not begun.pattern.is_timed or self._may_complete(begun, at, block.end):
                        state[begun] = 0, (at,)
        if not block.successors:
            owed = [x for x in state if x.pattern.hazard.eager and x.seen == x.pattern.length - 1]
            self._mend(state, [Completed(x, ANYTHING, 0) for x in owed], block.end - 1, found)
        return state, found

    def _begun_by(self, step: Summary) -> list[Begun]:
        if step not in self._starts:
            self._starts[step] = [
                Begun(x, 1, ((mask, 0),), x.nothing_elapsed, step if x.compares else None)
                for x in self._patterns
                if step.events & x.bits[0] and (mask := step.match(x.sequence[0]))
            ]
        return self._starts[step]

    def _may_complete(self, begun: Begun, at: int, end: int) -> bool:
        """Most sequences expire unused within their block, and a look ahead costs less."""
        pattern, held = begun.pattern, begun.held[0][0]
        reach, bit, last = at + 1 + pattern.hazard.distance, pattern.bits[-1], pattern.sequence[-1]
        if reach > end or last.relation != "same":
            return True
        for step in self._steps[at + 1 : reach]:
            if step.events & bit and step.match(last) & held:
                return True
        return False

    def _completed(self, state: State, step: Summary) -> list[Completed]:
        completed = []
        for begun in state:
            pattern = begun.pattern
            if not step.events & pattern.bits[-1] or begun.seen < pattern.length - 1:
                continue
            hazard = pattern.hazard
            if not (shared := _shared(begun, step, pattern.sequence[-1])):
                continue
            if hazard.requires and not step.evaluate(hazard.requires, begun.first):
                continue
            needed = step.evaluate(hazard.needs, begun.first) if hazard.needs else hazard.distance
            if not hazard.distance:
                completed.append(Completed(begun, shared, 0))
            elif needed > begun.elapsed[0]:
                completed.append(Completed(begun, shared, needed - begun.elapsed[0]))
        return completed

    def _advance(self, state: State, step: Summary, at: int) -> State:
        """The state after an instruction, less the sequences that it begins."""
        after: State = {}
        for begun, fact in state.items():
            pattern = begun.pattern
            if not pattern.is_timed and not step.events & pattern.interest:
                after[begun] = fact
                continue
            if aged := _aged(begun, step, begun.seen):
                after[aged] = fact
            if begun.seen < pattern.length - 1 and (further := _further(begun, step)):
                after[further] = 0, (*fact[1], at)
        return after

    def _mend(
        self, state: State, completed: list[Completed], at: int, found: list[Finding]
    ) -> State:
        """Reports what completes at an instruction, and gives the state after the repairs."""
        trails = {each.begun: state[each.begun][1] for each in completed}
        due = []
        findings: dict[tuple[str, int], Finding] = {}
        for each in sorted(completed, key=lambda each: -each.missing):
            finding = self._finding(each, trails[each.begun], at)
            if self._allowed(finding.at, finding.rule):
                continue
            if not each.begun.pattern.hazard.eager:
                due.append(each)
            findings.setdefault((finding.rule.id, finding.at), finding)
        edit = self._repair(due, self._steps[at], at)
        found += (x if x.edit else x._replace(edit=edit) for x in findings.values())
        state = {begun: fact for begun, fact in state.items() if begun not in trails}
        for line in edit.before if edit else ():
            state = self._advance(state, summarize_line(self._cpu, line), at)
        return state

    def _repair(self, due: list[Completed], step: Summary, at: int) -> Edit | None:
        lines: dict[str, None] = {}
        settings: dict[int, int] = {}
        slots = 0
        for begun, _, missing in due:
            hazard = begun.pattern.hazard
            if hazard.insert:
                lines |= dict.fromkeys(_lines(hazard, step))
            elif (place := step.profile.places.get(hazard.sets)) is not None:
                distance = begun.elapsed[0] if hazard.distance and not hazard.sets_zero else 0
                settings[place] = min(distance, settings.get(place, distance))
            elif hazard.counts is None:
                slots = max(slots, missing)
        nops = self._table.nop.lines(slots - len(lines)) if self._table.nop else []
        operands = []
        for place, number in settings.items():
            kind = self._cpu[step.profile.opcode.operands[place].operand_class]
            operands.append((place, kind.decode(number).text))
        edit = Edit(at, (*lines, *nops), operands=tuple(operands))
        return edit if edit.before or operands else None

    def _finding(self, completed: Completed, trail: tuple[int, ...], at: int) -> Finding:
        begun, shared, missing = completed
        hazard, edit = begun.pattern.hazard, None
        if hazard.eager:
            trail, at = trail[:-1], trail[-1]
            edit = Edit(at, after=_lines(hazard, self._steps[at]))
        first, last = self._steps[trail[0] if trail else at], self._steps[at]
        register = last.register_in(shared) or first.register_in(shared)
        words = {"first": first.mnemonic, "last": last.mnemonic, "register": register}
        lacking = ""
        if missing and not (hazard.insert or hazard.sets):
            nop = self._table.nop
            unit = nop.unit if nop and not hazard.counts else "instruction"
            needed = counted(missing + begun.elapsed[0], unit)
            lacking = f"{missing} of {needed} {'is' if missing == 1 else 'are'} missing"
        return Finding(hazard, at, trail, words, lacking, edit)


def summarize_line(cpu: Processor, line: str) -> Summary:
    instruction = cpu.service(Expander).expand(line, verify=False)[0]
    opcode = instruction.form.opcode
    return cpu.service(Summaries).of(opcode, instruction.values, instruction.mnemonic)


def _lines(hazard: Hazard, step: Summary) -> tuple[str, ...]:
    """An operand's registers stand for it, without what is written around them."""
    operands = zip(step.profile.places, step.values, strict=True)
    words = {name: value.register or value for name, value in operands}
    return tuple(filled(line, words) for line in hazard.insert)


def _shared(begun: Begun, step: Summary, event: Event) -> int:
    """The registers by which an instruction continues a sequence, or 0 if it does not."""
    if not (touched := step.match(event)):
        return 0
    if event.relation != "same":
        return begun.held[0][0]
    for held, hidden in reversed(begun.held):
        if hidden and touched & held:
            shared = held & union(x for x in step.operand_masks(event) if not x & hidden)
        else:
            shared = held & touched
        if not shared:
            break
    return shared


def _further(begun: Begun, step: Summary) -> Begun | None:
    """The sequence one event on, if the instruction is that event."""
    event = begun.pattern.sequence[begun.seen]
    if not _shared(begun, step, event) or not (aged := _aged(begun, step, begun.seen + 1)):
        return None
    if event.relation == "also":
        return aged._replace(held=(*aged.held, (step.match(event), 0)))
    return aged


def _aged(begun: Begun, step: Summary, seen: int) -> Begun | None:
    """The sequence after an instruction that brings it to `seen` events; None if it expires."""
    pattern, seen_before, held, elapsed, first = begun
    events = step.events
    for at, (event, bit, total, earliest, latest) in enumerate(pattern.limits):
        if (event and not events & bit) or seen_before < earliest or seen > latest:
            continue
        mask = step.match(event) if event else ANYTHING
        if mask == ANYTHING:
            count = elapsed[at] + (1 if event else step.slots)
            if count >= total:
                return None
            elapsed = (*elapsed[:at], count, *elapsed[at + 1 :])
        elif mask:
            held = tuple((registers & ~mask, hidden) for registers, hidden in held)
    if pattern.hazard.nearest and (nearer := step.match(pattern.sequence[0])):
        held = tuple((registers, hidden | nearer) for registers, hidden in held)
    if held is not begun.held and not all(registers & ~hidden for registers, hidden in held):
        return None
    return Begun(pattern, seen, held, elapsed, first)
