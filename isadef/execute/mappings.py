"""Arrays that keep their device address between launches, so that memory can point to them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from isadef.execute.host_arrays import Array, address_of, as_array
from isadef.execute.memory import Memory
from isadef.support.diagnostics import ExecutionError

# An array lies this far above its place in the host's memory, so two views of one array agree, and
# nothing that a launch places is in the way.
_DISPLACEMENT = 1 << 47


def device_address(array: Array) -> int:
    return address_of(array) | _DISPLACEMENT


class Pinned(NamedTuple):
    """Memory to map at its address in the host, so that the host's pointers hold on the device."""

    name: str
    array: Array


class PinnedMemory(Memory):
    """Device memory that starts with the pinned arrays, since they have no choice of address."""

    def __init__(self, address_bits: int, pinned: Mapping[int, Pinned]) -> None:
        super().__init__(address_bits)
        self.pinned = [self.map(x.name, x.array, address=at) for at, x in pinned.items()]
        self.landmarks += self.pinned

    def explain(self, address: int, size: int) -> str:
        nearest = super().explain(address, size)
        if not self.pinned or self.find(address):
            return nearest
        return f"which is in no live tensor that the arguments lead to: {nearest}"


class Mappings:
    def __init__(self) -> None:
        self.pinned: dict[int, Pinned] = {}
        """By address. They do not overlap."""
        self._arrays: dict[tuple[int, int], tuple[str, Array]] = {}
        self._count = 0

    @property
    def arrays(self) -> dict[str, Array]:
        """By the names that messages give them."""
        return dict(self._arrays.values())

    def add(self, value: object) -> int:
        if isinstance(value, Pinned):
            self.pinned[address_of(value.array)] = value
            return address_of(value.array)
        array = _contiguous(value)
        if _key(array) not in self._arrays:
            self._count += 1
            self._arrays[_key(array)] = f"mapped array {self._count}", array
        return device_address(array)

    def remove(self, value: object) -> None:
        if isinstance(value, Pinned):
            del self.pinned[address_of(value.array)]
        elif self._arrays.pop(_key(_contiguous(value)), None) is None:
            raise ExecutionError("the array is not mapped")

    def holds(self, address: int) -> bool:
        """Whether a pointer is into one of the arrays, or just past its end."""
        return any(start <= address <= start + size for start, size in self._arrays)


def _key(array: Array) -> tuple[int, int]:
    return device_address(array), array.nbytes


def _contiguous(value: object) -> Array:
    array = as_array(value)
    if array is None:
        raise ExecutionError(
            f"only an array of numbers can be mapped, not a {type(value).__name__}"
        )
    if not array.flags.c_contiguous:
        raise ExecutionError("only a contiguous array can be mapped; use np.ascontiguousarray()")
    return array
