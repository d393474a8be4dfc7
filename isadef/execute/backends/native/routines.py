"""Builds routines: one for a template, which takes any arguments, or one for a hot region of code.

Both pause only after a branch, so the order of waves does not depend on which of them runs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache

from isadef.execute.backends.native.emitter import Definition
from isadef.execute.backends.native.frame import Frame
from isadef.execute.backends.native.lowering import BlockLowering
from isadef.execute.backends.native.state import WORD, Exit, WaveLayout
from isadef.execute.ir.block import Block, CellRef, EventKind
from isadef.execute.ir.graph import Value
from isadef.execute.ir.ops import Op
from isadef.execute.lift.blocks import BlockBuilder
from isadef.execute.lift.instance import NEXT_PC
from isadef.execute.lift.template import Lifted, Template
from isadef.execute.waves import Status

_LARGEST_INLINED = 200
"""In nodes. A region calls the routine of a larger template, such as a matrix product's."""
_MOST_NODES = 1000
"""In one graph. LLVM's time grows faster than a basic block does."""


def template_routine(
    template: Template, layout: WaveLayout, chunk: int, is_optimized: bool
) -> Definition:
    frame, builder = Frame("template", layout, chunk, is_optimized), BlockBuilder(layout.lanes)
    builder.add_open(template)
    block = builder.finish()
    _check_guards(frame, block.guards, None, 0)
    lowering = BlockLowering(frame, block, None, 0)
    lowering.lower()
    _finish_steps(lowering, block, 1, template.is_branch)
    frame.leave(Exit.CONTINUE, lowering.scalar(block.next_pc).resized(64))
    return frame.finish()


def _check_guards(frame: Frame, guards: Mapping[CellRef, int], pc: int | None, steps: int) -> None:
    for cell, bits in guards.items():
        held = frame.read(cell)
        expected = frame.function.constant(held.type, bits)
        if held.name != expected.name:
            frame.function.leave_if(held.ne(bits), frame.exit_label(Exit.MISMATCH, pc, steps))
            frame.known[cell] = expected


def _finish_steps(lowering: BlockLowering, block: Block, steps: int, is_branch: bool) -> None:
    """Count the steps, act on the events, and return if the wave is to pause."""
    frame, f = lowering.frame, lowering.frame.function
    frame.steps.set(total := frame.steps.get() + steps)
    pauses = total >= frame.context["pause_at"] if is_branch else None
    for kind, condition, _ in sorted(block.events, key=lambda x: x.kind is EventKind.HALT):
        happens = lowering.scalar(condition)
        if kind is EventKind.ARRIVE:
            frame.wave["arrivals"] += happens.resized(64)
            continue
        status = f.constant("i64", Status.ENDED if kind is EventKind.HALT else Status.WAITING)
        frame.wave["status"] = f.select(happens, status, frame.wave["status"])
        pauses = happens if pauses is None else pauses | happens
    if pauses is not None:
        with f.when(pauses, is_rare=True):
            frame.leave(Exit.PAUSED, lowering.scalar(block.next_pc).resized(64))


class RegionBuilder:
    """`code` has the region's instructions by address. It can be entered at each of `leaders`."""

    def __init__(self, code: Mapping[int, Lifted], layout: WaveLayout, chunk: int) -> None:
        self._code = code
        self._frame = Frame("region", layout, chunk, True)
        self.leaders = {next(iter(code))}
        for lifted in code.values():
            if _ends_basic_block(lifted.template):
                following = (*lifted.successors(), lifted.arguments[NEXT_PC])
                self.leaders |= {each for each in following if each is not None and each in code}
        self._labels = {pc: self._frame.function.new_label() for pc in sorted(self.leaders)}

    def build(self) -> Definition:
        frame, f = self._frame, self._frame.function
        cases = " ".join(f"i64 {pc}, label %{label}" for pc, label in self._labels.items())
        elsewhere = frame.exit_label(Exit.MISMATCH, None)
        f.terminate(f"switch {frame.wave['pc']}, label %{elsewhere} [{cases}]")
        for pc, label in self._labels.items():
            f.begin(label)
            frame.known.clear()
            self._basic_block(pc)
        return frame.finish()

    def _basic_block(self, leader: int) -> None:
        frame, steps = self._frame, 0
        for pc, lifted, builder in self._pieces(leader):
            if builder is None:
                self._call(pc, lifted, steps)
                steps = 0
                continue
            block = builder.finish()
            _check_guards(frame, block.guards, pc, steps)
            lowering = BlockLowering(frame, block, pc, steps)
            lowering.lower()
            steps += block.length
            if _ends_basic_block(lifted.template):
                _finish_steps(lowering, block, steps, lifted.template.is_branch)
                self._go_to(lowering, block.next_pc)
                return
        frame.steps.set(frame.steps.get() + steps)
        frame.function.jump(self._label_of(lifted.arguments[NEXT_PC]))

    def _pieces(self, pc: int) -> Iterator[tuple[int, Lifted, BlockBuilder | None]]:
        """A basic block's pieces: the address, the last instruction, and the graph if any."""
        lanes, start, builder = self._frame.layout.lanes, pc, None
        last = self._code[pc]
        while True:
            lifted = self._code[pc]
            template = lifted.template
            is_called = is_outlined(template)
            must_start = is_called or template.effects
            if builder and (
                must_start or builder.graph.count > _MOST_NODES or not builder.can_add(lifted)
            ):
                yield start, last, builder
                builder = None
            if is_called:
                yield pc, lifted, None
            else:
                if builder is None:
                    start, builder = pc, BlockBuilder(lanes)
                builder.add(lifted)
            last, pc = lifted, lifted.arguments[NEXT_PC]
            if _ends_basic_block(template) or pc in self.leaders or pc not in self._code:
                break
        if builder:
            yield start, last, builder

    def _call(self, pc: int, lifted: Lifted, steps: int) -> None:
        frame, f = self._frame, self._frame.function
        arguments = f.allocate(f"[{len(lifted.arguments)} x i64]")
        for n, number in enumerate(lifted.arguments):
            (arguments + n * WORD).store(f.constant("i64", number))
        frame.wave["pc"], frame.wave["steps"] = pc, frame.steps.get() + steps
        routine = optimized_routine(lifted.template, frame.layout, frame.chunk)
        result = f.call(routine, frame.wave.pointer, frame.context.pointer, arguments)
        with f.when(result.ne(Exit.CONTINUE), is_rare=True):
            f.ret(result)
        frame.steps.set(frame.wave["steps"])
        frame.known.clear()

    def _go_to(self, lowering: BlockLowering, target: Value) -> None:
        f = self._frame.function
        arms = [each.bits for each in target.args[1:]] if target.op is Op.SELECT else [None]
        if target.bits is not None:
            f.jump(self._label_of(target.bits))
        elif None not in arms:
            labels = (self._label_of(each.detail) for each in target.args[1:])
            f.branch(lowering.scalar(target.args[0]), *labels)
        else:
            self._frame.leave(Exit.CONTINUE, lowering.scalar(target).resized(64))

    def _label_of(self, pc: int) -> str:
        return self._labels.get(pc) or self._frame.exit_label(Exit.CONTINUE, pc)


@lru_cache(maxsize=256)
def optimized_routine(template: Template, layout: WaveLayout, chunk: int) -> Definition:
    return template_routine(template, layout, chunk, True)


def is_outlined(template: Template) -> bool:
    return len(template.nodes) > _LARGEST_INLINED and not _ends_basic_block(template)


def _ends_basic_block(template: Template) -> bool:
    return template.is_branch or bool(template.events)
