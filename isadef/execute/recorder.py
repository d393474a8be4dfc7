"""A tool that reports each instruction that a wave runs, and each access that it makes."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isadef.execute.backends.native.accesses import lane_address
from isadef.execute.backends.native.emitter import Definition, Function, Record
from isadef.execute.backends.native.log import Log, LogHeader, new_row
from isadef.execute.backends.native.state import WORD, Context
from isadef.execute.job import Job
from isadef.execute.lift.code import Code
from isadef.execute.lift.instance import PC
from isadef.execute.lift.template import Lifted, Template
from isadef.execute.tool import HOOK_PARAMETERS, Hook, Instrumenter, ShadowBuilder, Tool
from isadef.runtime.instruction import Instruction

_HEAD = 2
"""Each row starts with a number and a mask of lanes."""


class AccessKind(NamedTuple):
    op: str
    """ "load", "store" or "atomic"."""
    space: str
    size: int
    """In bytes, for each lane."""
    index: int  # type: ignore[assignment]
    """Which of the instruction's accesses it is."""
    per_lane: bool


class Observer(Protocol):
    def executed(self, pc: NDArray[np.uint64], lanes: NDArray[np.uint64]) -> None:
        """Instructions that waves ran, with the active lanes; 1 for one that is not per lane."""

    def accessed(
        self, pc: int, kind: AccessKind, lanes: NDArray[np.uint64], addresses: NDArray[np.uint64]
    ) -> None:
        """Each time that waves made one access. `addresses` is [row][lane]."""


@cache
def _log_hook(log: int, lanes: int) -> Definition:
    """Logs the number and the mask, and then that many lanes' addresses."""
    f = Function("record", "i1", HOOK_PARAMETERS)
    context, mask, number = Record(f.parameters[0], Context), f.parameters[5], f.parameters[7]
    row = new_row(context, context.follow("tool") + log * ctypes.sizeof(LogHeader), _HEAD + lanes)
    row.store(number)
    (row + WORD).store(mask)
    if lanes:
        with f.each_bit(mask) as lane:
            (row + (lane + _HEAD) * WORD).store(lane_address(f, lane))
    f.ret(1)
    return f.finish(True)


class _Sites(Instrumenter):
    def __init__(self, lanes: int) -> None:
        self.accesses: list[tuple[int, AccessKind]] = []
        self._lanes = lanes
        self._shadowed: dict[Template, tuple[Template, list[AccessKind]]] = {}

    def instrument(self, instruction: Instruction, lifted: Lifted) -> Lifted:
        if lifted.template not in self._shadowed:
            self._shadowed[lifted.template] = self._with_shadow(lifted)
        template, kinds = self._shadowed[lifted.template]
        first = len(self.accesses)
        self.accesses += ((lifted.arguments[PC], kind) for kind in kinds)
        return Lifted(template, [*lifted.arguments, first])

    def _with_shadow(self, lifted: Lifted) -> tuple[Template, list[AccessKind]]:
        shadow, kinds = ShadowBuilder(lifted.template, self._lanes, len(lifted.arguments)), []
        executed = Hook(_log_hook(0, 0), is_unconditional=True)
        shadow.call(executed, shadow.copy(lifted.template.active), shadow.argument(PC))
        for index, access in enumerate(shadow.accesses):
            lanes, address = map(shadow.copy, access.args[:2])
            hook = Hook(_log_hook(1, self._lanes))
            shadow.call(hook, lanes, shadow.site + index, address, is_by_lane=access.varying)
            space, size = access.detail.space, access.detail.size
            kinds.append(AccessKind(str(access.op), space, size, index, access.varying))
        return shadow.finish(), kinds


class Recorder(Tool):
    code: Code
    """Set once the launch has begun."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    @classmethod
    def new_instrumenter(cls, code: Code) -> Instrumenter:
        return _Sites(code.cpu.conventions.lanes)

    def begin(self, job: Job, instrumenter: Instrumenter, groups: int, waves_per_group: int) -> int:
        assert isinstance(instrumenter, _Sites)
        self.code, self._sites = job.code, instrumenter
        self._headers = (LogHeader * 2)()
        self._executed = Log(self._headers[0], _HEAD)
        self._accessed = Log(self._headers[1], _HEAD + job.code.cpu.conventions.lanes)
        return ctypes.addressof(self._headers)

    def drain(self) -> None:
        if len(rows := self._executed.take()):
            self._observer.executed(rows[:, 0].copy(), rows[:, 1].copy())
        rows = self._accessed.take()
        for site in np.unique(rows[:, 0]).tolist():
            own = rows[rows[:, 0] == site]
            pc, kind = self._sites.accesses[site]
            self._observer.accessed(pc, kind, own[:, 1], own[:, _HEAD:])
