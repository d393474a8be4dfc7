"""Finds where execution leaves the code, and kernels that use more than they are given."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from isadef.verify.cfg import ControlFlowGraph, falls_through
from isadef.verify.findings import Finding
from isadef.verify.records import ControlFlow, FlowRule
from isadef.verify.summaries import InstructionInfo

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor


class Breach(NamedTuple):
    """A launch rule that a kernel breaks, at the first instruction that `is_culprit` picks."""

    rule: FlowRule
    words: Mapping[str, object]
    is_culprit: Callable[[InstructionInfo], object] = lambda step: True
    registers: int = 0
    """Those among which to find the {register} for its message."""


class Launch(NamedTuple):
    """What a platform knows of a kernel."""

    name: str
    breaches: Callable[[Collection[InstructionInfo]], Iterable[Breach]]
    """Given the distinct instructions that the kernel can reach."""
    runs_off: FlowRule


def control_flow(cpu: Processor) -> ControlFlow:
    unset = {"exit": None, "may_stop": None, "filler": None, "anchor": None, "anchored": 0}
    return next(cpu.all_of(ControlFlow), None) or ControlFlow(cpu, "", True, **unset)


def kernel_findings(
    cpu: Processor, graph: ControlFlowGraph, kernels: Mapping[int, tuple[Launch, int]]
) -> Iterator[Finding]:
    """`kernels` has each one's first step, and the step after its last."""
    numbers = {block.start: number for number, block in enumerate(graph.blocks)}
    flow = control_flow(cpu)
    functions = {each.start for each in graph.functions}
    ends = {len(graph.steps), *kernels}
    for start, (launch, end) in kernels.items():
        if start not in numbers:
            continue
        stops = {numbers[x] for x in (*kernels, end) if x in numbers} - {numbers[start]}
        reached = graph.reachable([numbers[start]], stops) - stops
        blocks = [graph.blocks[number] for number in sorted(reached)]
        steps = {step for block in blocks for step in graph.steps[block.start : block.end]}
        for rule, words, is_culprit, registers in launch.breaches(steps):
            places = (at for block in blocks for at in range(block.start, block.end))
            at = next(each for each in places if is_culprit(graph.steps[each]))
            step = graph.steps[at]
            own = {"kernel": launch.name, "last": step.mnemonic}
            yield Finding(rule, at, words={**words, **own, "register": step.register_in(registers)})
        for block in blocks:
            last = graph.steps[block.end - 1]
            is_last = block.end == end or block.end in ends
            if (
                (is_last and falls_through(last) and not last.match(flow.may_stop))
                or (end not in functions and numbers.get(end) in block.successors and not is_last)
                or last.match(flow.filler)
            ):
                yield Finding(launch.runs_off, block.end - 1, words={"kernel": launch.name})
