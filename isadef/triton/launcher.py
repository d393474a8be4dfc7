"""Turns the arguments of `kernel[grid](...)` into a kernel's argument segment."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from triton.runtime import _allocation, driver

from isadef._program import Program
from isadef._target import Target
from isadef.runtime.instruction import Instruction
from isadef.support.diagnostics import ExecutionError
from isadef.triton.allocations import Allocations
from isadef.triton.runner import Launch
from isadef.triton.tensors import new_buffer

_FLOATS = {"fp16": "f2", "bf16": "f4", "fp32": "f4", "f32": "f4", "fp64": "f8"}
Hook = Callable[[object], object] | None


class _Parameter(NamedTuple):
    """One argument of the machine code. `type` is Triton's, such as `i32` or `*fp16`."""

    name: str
    type: str
    value: Any


class Launcher:
    """Triton makes one for each compiled kernel, and calls it for each launch."""

    def __init__(self, source: Any, metadata: Any) -> None:
        self._signature = source.signature
        self._metadata = metadata

    def __call__(
        self, x: int, y: int, z: int, stream: object, program: Program, packed_metadata: object,
        launch_metadata: object, enter_hook: Hook, exit_hook: Hook, *args: object,
    ) -> None:  # fmt: skip
        if enter_hook is not None:
            enter_hook(launch_metadata)
        grid = [operator.index(count) for count in (x, y, z)]
        if min(grid) < 0:
            raise ExecutionError(f"kernel '{self._metadata.name}' cannot have the grid {grid}")
        if all(grid):
            driver.active.runner.run(self._launch(program, grid, stream, args))
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _launch(
        self, program: Program, grid: Sequence[int], stream: object, args: Sequence[object]
    ) -> Launch:
        name = self._metadata.name
        if len(args) != len(self._signature):
            wanted = len(self._signature)
            raise ExecutionError(f"kernel '{name}' takes {wanted} arguments, not {len(args)}")
        parameters: list[_Parameter] = []
        for (label, kind), value in zip(self._signature.items(), args, strict=True):
            parameters += _flattened(f"argument '{label}'", kind, value)
        parameters += self._scratch_buffers(math.prod(grid), stream)

        slots = program.kernels[name].args
        if len(slots) != len(parameters):
            message = f"has {len(slots)} arguments, and its signature makes {len(parameters)}"
            raise ExecutionError(f"the code of kernel '{name}' {message}")
        segment, allocations = bytearray(), Allocations()
        for slot, parameter in zip(slots, parameters, strict=True):
            segment = segment.ljust(slot.offset, b"\0") + _encoded(
                parameter, slot.size, allocations
            )
        threads = self._metadata.num_warps * self._metadata.warp_size
        size = (grid[0] * threads, grid[1], grid[2])
        return Launch(
            program, name, size, (threads, 1, 1), bytes(segment), self._metadata.shared,
            allocations.pinned(_granule(program)),
        )  # fmt: skip

    def _scratch_buffers(self, programs: int, stream: object) -> Iterator[_Parameter]:
        """Every kernel ends with these two pointers."""
        allocators = {"global": _allocation._allocator, "profile": _allocation._profile_allocator}
        for kind, chosen in allocators.items():
            buffer = None
            if size := getattr(self._metadata, f"{kind}_scratch_size", 0):
                allocate = chosen.get()
                if kind == "profile" and isinstance(allocate, _allocation.NullAllocator):
                    allocate = new_buffer
                alignment = getattr(self._metadata, f"{kind}_scratch_align")
                buffer = allocate(programs * size, alignment, stream)
            yield _Parameter(f"the {kind} scratch buffer", "*i8", buffer)


@lru_cache(maxsize=64)
def _granule(program: Program) -> int:
    """An atomic on less than a word updates the whole word, which may reach past a tensor's end."""
    target = Target(program.cpu)
    opcodes = {x.opcode for x in target.disassemble(program.code) if isinstance(x, Instruction)}
    return 4 if any("Atomic" in target.instructions[x].traits for x in opcodes) else 1


def _flattened(name: str, kind: Any, value: Any) -> Iterator[_Parameter]:
    if isinstance(kind, tuple):
        for at, (inner, item) in enumerate(zip(kind, value, strict=True)):
            yield from _flattened(f"{name}[{at}]", inner, item)
    elif kind.startswith("tensordesc"):
        yield from _descriptor_fields(name, value)
    elif kind != "constexpr":
        yield _Parameter(name, kind, value)


def _descriptor_fields(name: str, descriptor: Any) -> Iterator[_Parameter]:
    """With no hardware for descriptors, Triton passes their fields, and then the layout again."""
    layout = [*descriptor.shape, *descriptor.strides]
    flags = [descriptor.padding == "nan"]
    if hasattr(descriptor, "round_f32_to_tf32"):
        flags.append(descriptor.round_f32_to_tf32)
    yield _Parameter(name, "*i8", descriptor.base)
    yield from (_Parameter(name, "int", number) for number in (*layout, *flags, *layout))


def _encoded(parameter: _Parameter, size: int, allocations: Allocations) -> bytes:
    name, kind, value = parameter
    if kind in _FLOATS:
        with np.errstate(over="ignore"):
            data = np.array(float(value), _FLOATS[kind]).tobytes()
        return data[-size:]  # Triton makes a bf16 by truncation.
    if value is None:
        number = 0
    elif kind.startswith("*") and not isinstance(value, int):
        number = allocations.add(name, value)
    else:
        number = operator.index(value)
        if size == 8:
            allocations.add_possible_pointer(name, number)
    return (number % (1 << 8 * size)).to_bytes(size, "little")
