"""A register's value as the host sees it, put together from its cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from isadef.execute.cells import Layout
from isadef.runtime.arithmetic.arrays import DTYPES
from isadef.runtime.arithmetic.types import Scalar, holding
from isadef.runtime.isa import Processor
from isadef.runtime.registers import Register


def register_value(cpu: Processor, register: Register, read: Callable[[int], Any]) -> Any:
    """An unsigned int, or for a vector register an array with one for each lane.

    A vector tuple of over 64 bits is [register][lane]. `read` gives the lanes of a cell.
    """
    layout = cpu.service(Layout)
    cells = layout.cells(register)
    file, values = layout.files[cells[0]], [read(each) for each in cells]
    low, bits = bit_span(cpu, register)
    if not file.per_lane or layout.lanes == 1:
        number = sum(int(x[0]) << n * file.bits for n, x in enumerate(values))
        return number >> low & (1 << bits) - 1
    if not isinstance(of := holding(bits), Scalar):
        return np.array(values)
    whole: Any = sum(x.astype(np.uint64) << n * file.bits for n, x in enumerate(values))
    return (whole >> low & (1 << bits) - 1).astype(DTYPES[of])


def bit_span(cpu: Processor, register: Register) -> tuple[int, int]:
    """Where in its cells a register starts, and its width."""
    if register.part:
        return register.part.offset, register.part.bits
    return 0, cpu[register.file].bits * register.cells
