"""Builds routines: one for a template, which takes any arguments, or one for a hot region of code.

Both pause only after a branch, so the order of waves does not depend on which of them runs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from isadef.execute.backends.native.emitter import Definition
from isadef.execute.backends.native.frame import Frame
from isadef.execute.backends.native.lowering import BlockLowering
from isadef.execute.backends.native.state import WORD, Exit, WaveLayout
from isadef.execute.ir.block import Block, CellRef, EventKind
from isadef.execute.ir.graph import Value
from isadef.execute.ir.ops import Op
from isadef.execute.lift.blocks import BlockBuilder
from isadef.execute.lift.instance import NEXT_PC, PC
from isadef.execute.lift.template import Lifted, Template
from isadef.execute.waves import Status

_LARGEST_INLINED = 200
"""In nodes. A region calls the routine of a larger template, such as a matrix product's."""
_MOST_NODES = 1000
"""In one graph. LLVM's time grows faster than a basic block does."""


def template_routine(
    template: Template, layout: WaveLayout, chunk: int, is_optimized: bool
) -> Definition:
    frame = Frame("template", layout, chunk, is_optimized)
    for each in filter(None, (template.shadow, template)):
        builder = BlockBuilder(layout.lanes)
        builder.add_open(each)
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


class _Piece(NamedTuple):
    """Part of a basic block: a graph, or else a call of the first instruction's routine."""

    first: Lifted
    builder: BlockBuilder | None


def _pieces(code: list[Lifted], lanes: int) -> list[_Piece]:
    """An instruction that may bail out starts a piece, where the registers are up to date."""
    pieces: list[_Piece] = []
    builder = None

    def new_piece(first: Lifted) -> BlockBuilder:
        pieces.append(_Piece(first, started := BlockBuilder(lanes)))
        return started

    for lifted in code:
        template = lifted.template
        if is_outlined(template):
            pieces.append(_Piece(lifted, builder := None))
            continue
        if builder is None or builder.graph.count > _MOST_NODES or not builder.can_add(lifted):
            builder = new_piece(lifted)
        if template.shadow:
            # A guard that failed after the shadow had run would make it run twice.
            if builder.length and not builder.has_guards_of(lifted):
                builder = new_piece(lifted)
            builder.add_shadow(lifted)
        if template.effects and (builder.length or template.shadow):
            builder = new_piece(lifted)
        builder.add(lifted)
    return pieces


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
        code = list(self._instructions(leader))
        last = code[-1].template
        pieces = _pieces(code, frame.layout.lanes)
        for lifted, builder in pieces:
            pc = lifted.arguments[PC]
            if builder is None:
                self._call(pc, lifted, steps)
                steps = 0
                continue
            block = builder.finish()
            _check_guards(frame, block.guards, pc, steps)
            lowering = BlockLowering(frame, block, pc, steps)
            lowering.lower()
            steps += block.length
            if builder is pieces[-1].builder and _ends_basic_block(last):
                _finish_steps(lowering, block, steps, last.is_branch)
                self._go_to(lowering, block.next_pc)
                return
        frame.steps.set(frame.steps.get() + steps)
        frame.function.jump(self._label_of(code[-1].arguments[NEXT_PC]))

    def _instructions(self, pc: int) -> Iterator[Lifted]:
        while True:
            yield (lifted := self._code[pc])
            pc = lifted.arguments[NEXT_PC]
            if _ends_basic_block(lifted.template) or pc in self.leaders or pc not in self._code:
                return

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
