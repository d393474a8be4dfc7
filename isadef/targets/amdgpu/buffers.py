"""The caller's arrays in device memory. A kernel works on copies, so a failure changes nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from isadef.execute.memory import Memory
from isadef.runtime.diagnostics import ExecutionError, listed

Array = NDArray[Any]


class Buffers:
    """Arrays by the names that messages give them. Those that overlap do so on the device too."""

    def __init__(self, memory: Memory, arrays: Mapping[str, Array]) -> None:
        self.addresses: dict[str, int] = {}
        self._copies: list[tuple[Array, Array]] = []
        for names in _sharing(arrays):
            self._map(memory, {name: arrays[name] for name in names})

    def copy_back(self) -> None:
        for array, copy in self._copies:
            if array.flags.writeable:
                array[...] = copy

    def _map(self, memory: Memory, arrays: dict[str, Array]) -> None:
        start = min(byte_bounds(each)[0] for each in arrays.values())
        offsets = {name: byte_bounds(each)[0] - start for name, each in arrays.items()}
        data = np.zeros(max(offsets[name] + x.nbytes for name, x in arrays.items()), np.uint8)
        is_writable = any(each.flags.writeable for each in arrays.values())
        region = memory.map(listed(arrays), data, writable=is_writable)
        memory.landmarks.append(region)
        for name, array in arrays.items():
            copy: Array = np.ndarray(array.shape, array.dtype, data, offsets[name])
            copy[...] = array
            self._copies.append((array, copy))
            self.addresses[name] = region.address + offsets[name]


def _sharing(arrays: Mapping[str, Array]) -> list[list[str]]:
    """The names, in groups whose arrays overlap."""
    groups: list[list[str]] = []
    for name in arrays:
        joined = [x for x in groups if any(_overlap(arrays, other, name) for other in x)]
        groups = [x for x in groups if x not in joined]
        groups.append([other for group in joined for other in group] + [name])
    return groups


def _overlap(arrays: Mapping[str, Array], one: str, other: str) -> bool:
    a, b = arrays[one], arrays[other]
    if not np.shares_memory(a, b):
        return False
    is_same = (byte_bounds(a), a.shape, a.strides) == (byte_bounds(b), b.shape, b.strides)
    if is_same or (a.flags.c_contiguous and b.flags.c_contiguous):
        return True
    raise ExecutionError(f"{one} and {other} overlap, and one is not contiguous; pass a copy")
