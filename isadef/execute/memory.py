"""Device memory: named regions, with gaps between them so that a stray access is caught."""

from __future__ import annotations

import threading
from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isadef.support.diagnostics import ExecutionError

Buffer = bytes | bytearray | memoryview | NDArray[Any]
_CLOSE = 1 << 20
_FIRST_WRITE = threading.Lock()


class Region:
    """`data` is its bytes. `name` stands in messages as it is: "argument 'y'"."""

    def __init__(
        self, name: str, address: int, data: NDArray[np.uint8], writable: bool, executable: bool
    ) -> None:
        self.name = name
        self.address = address
        self.data = data
        self.size = len(data)
        self.end = address + self.size
        self.writable = writable
        self.executable = executable
        self._is_guarded = False
        self._original: NDArray[np.uint8] | None = None

    def guard(self) -> None:
        """Keep what `roll_back` needs. The bytes are copied only before the first store."""
        self._is_guarded = True

    @property
    def is_open(self) -> bool:
        """A program may store to it without more ado."""
        return self.writable and not self._is_guarded

    def prepare_write(self) -> None:
        with _FIRST_WRITE:
            if self._is_guarded:
                self._original, self._is_guarded = self.data.copy(), False

    def roll_back(self) -> None:
        if self._original is not None:
            self.data[:] = self._original

    def __repr__(self) -> str:
        return f"<Region {self.name} of {self.size} bytes at {self.address:#x}>"


class Memory:
    def __init__(self, address_bits: int = 64) -> None:
        self.address_bits = address_bits
        self.regions: list[Region] = []
        """In order of address."""
        self._starts: list[int] = []
        self.landmarks: list[Region] = []
        """Those by which to place an access that is close to no region."""

    def next_address(self, size: int = 0) -> int:
        """Where `map` would put that many bytes: well aligned, and far from every region."""
        gap = 1 << self.address_bits // 2
        address = 1 << min(self.address_bits - 2, 32)
        for region in self.regions:
            if address + size + gap <= region.address:
                break
            address = max(address, (region.end + 2 * gap - 1) // gap * gap)
        return address

    def map(
        self,
        name: str,
        data: Buffer,
        *,
        address: int | None = None,
        writable: bool = True,
        executable: bool = False,
    ) -> Region:
        """An array or a bytearray is shared, so stores reach it; bytes are copied."""
        content = _as_bytes(name, data)
        if address is None:
            address = self.next_address(len(content))
        region = Region(name, address, content, writable and content.flags.writeable, executable)
        if address < 0 or region.end > 1 << self.address_bits:
            raise ExecutionError(f"{name} does not fit in {self.address_bits}-bit addresses")
        at = bisect_right(self.regions, (address, region.size), key=lambda x: (x.address, x.size))
        for other in self.regions[max(at - 1, 0) : at + 1]:
            if other.address < region.end and address < other.end:
                raise ExecutionError(f"{name} at {address:#x} overlaps {other.name}")
        self.regions.insert(at, region)
        self._starts.insert(at, address)
        return region

    def unmap(self, region: Region) -> None:
        del self._starts[self.regions.index(region)]
        self.regions.remove(region)

    def find(self, address: int, size: int = 1) -> Region | None:
        """The region that holds all of these bytes."""
        at = bisect_right(self._starts, address) - 1
        return self.regions[at] if at >= 0 and address + size <= self.regions[at].end else None

    def read(self, address: int, size: int) -> bytes:
        return self._bytes_at(int(address), int(size), "read").tobytes()

    def write(self, address: int, data: Buffer) -> None:
        """The host may write a region that programs may not."""
        content = np.frombuffer(data.tobytes() if hasattr(data, "tobytes") else data, np.uint8)
        place = self._bytes_at(int(address), len(content), "write")
        if not place.flags.writeable:
            raise ExecutionError(f"cannot write at {address:#x}: the array there is read-only")
        place[:] = content

    def explain(self, address: int, size: int) -> str:
        """Why an access there fails, in terms of the nearest region."""
        if region := self.find(address, size):
            return f"in {region.name}, which is read-only"
        if not self.regions:
            return "and no memory is mapped"

        def distance(region: Region) -> int:
            return max(region.address - address, address - region.end)

        near = min(self.regions, key=distance)
        if distance(near) > _CLOSE:
            near = min(self.landmarks, key=distance, default=near)
        if not near.size and 0 <= address - near.address <= _CLOSE:
            return f"in {near.name}, which has no bytes"
        which = f"{near.name} ({near.size} bytes at {near.address:#x})"
        if address < near.address:
            return f"{near.address - address} bytes before {which}"
        if address < near.end:
            return f"across the end of {which}"
        return f"{address - near.end} bytes past the end of {which}"

    def _bytes_at(self, address: int, size: int, verb: str) -> NDArray[np.uint8]:
        if size < 0:
            raise ExecutionError(f"cannot {verb} {size} bytes")
        if (region := self.find(address, size)) is None:
            why = self.explain(address, size)
            raise ExecutionError(f"cannot {verb} {size} bytes at {address:#x}, {why}")
        return region.data[address - region.address :][:size]


def _as_bytes(name: str, data: Buffer) -> NDArray[np.uint8]:
    if isinstance(data, bytes | bytearray | memoryview):
        return np.frombuffer(data if isinstance(data, bytearray) else bytearray(data), np.uint8)
    if not isinstance(data, np.ndarray) or data.dtype.hasobject:
        raise ExecutionError(f"{name} must be bytes or a NumPy array of numbers")
    if not data.flags.c_contiguous:
        raise ExecutionError(f"{name} is not contiguous; map numpy.ascontiguousarray() of it")
    return np.asarray(data).reshape(-1).view(np.uint8)
