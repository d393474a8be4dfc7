"""The host memory that a launch may touch: its arguments', and whatever those point to.

A kernel sees each allocation whole and at its address in the host, as it would see a GPU's. So
views need no copy, and `data_ptr()` is a device pointer.
"""

from __future__ import annotations

import gc
import sys
import traceback
import weakref
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray
from triton.runtime.jit import TensorWrapper

from isadef.execute.host_arrays import address_of, host_bytes
from isadef.execute.mappings import Pinned
from isadef.support.diagnostics import ExecutionError, listed

Addresses = NDArray[np.uint64]
_LOWEST_POINTER, _POINTER_LIMIT = 1 << 22, 1 << 48

_pointed_to: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
"""The tensors that tables have led to. They are tried first, since a search takes a while."""


class _Allocation(NamedTuple):
    start: int
    end: int
    is_writable: bool
    tensor: Any
    """Keeps the memory alive."""


class Allocations:
    def __init__(self) -> None:
        self._named: list[tuple[str, _Allocation]] = []
        self._unfollowed: list[tuple[str, Addresses]] = []

    def add(self, name: str, tensor: Any) -> int:
        """Return the address of the tensor's first element."""
        while isinstance(tensor, TensorWrapper):
            tensor = tensor.base
        if (allocation := _allocation_of(tensor)) is None:
            if not hasattr(tensor, "data_ptr") or isinstance(tensor, _tensor_types()):
                raise ExecutionError(f"{name} must be a NumPy array or a dense tensor on the CPU")
            # Somebody's own wrapper: its memory is that of a tensor which is alive.
            self.add_possible_pointer(name, tensor.data_ptr())
            return int(tensor.data_ptr())
        self._add(name, allocation)
        return _first_address(tensor)

    def add_possible_pointer(self, name: str, number: int) -> None:
        if _LOWEST_POINTER <= number < _POINTER_LIMIT:
            self._unfollowed.append((name, np.array([number], np.uint64)))

    def pinned(self, granule: int) -> list[Pinned]:
        """One for each run of allocations that overlap, once they are rounded out to granules."""
        while self._unfollowed:
            self._follow(*self._unfollowed.pop())
        runs: list[list[tuple[str, _Allocation]]] = []
        end = 0
        for name, allocation in sorted(self._named, key=lambda each: each[1].start):
            start, stop = allocation.start, allocation.end
            rounded = allocation._replace(start=start - start % granule, end=stop + -stop % granule)
            if rounded.start >= end:
                runs.append([])
            runs[-1].append((name, rounded))
            end = max(end, rounded.end)
        return [_merged(run) for run in runs]

    def _add(self, name: str, allocation: _Allocation) -> None:
        if allocation.start == allocation.end:
            return
        self._named.append((name, allocation))
        if str(allocation.tensor.dtype).endswith("int64"):
            words = _words(allocation.tensor)
            self._unfollowed.append(
                (name, words[(words >= _LOWEST_POINTER) & (words < _POINTER_LIMIT)])
            )

    def _follow(self, name: str, addresses: Addresses) -> None:
        """Add the live tensors that any of these numbers point into."""
        if not addresses.size:
            return
        addresses = np.sort(addresses[_are_in_process(addresses)])
        for _, allocation in self._named:
            addresses = _outside(addresses, allocation)
        for search in (_pointed_to.values, _tracked_tensors, _untracked_tensors):
            if not addresses.size:
                break
            for tensor in list(search()):
                found = _allocation_of(tensor)
                if found and len(rest := _outside(addresses, found)) < len(addresses):
                    addresses, _pointed_to[id(tensor)] = rest, tensor
                    self._add(f"the tensor at {found.start:#x} that {name} points to", found)


def _merged(run: list[tuple[str, _Allocation]]) -> Pinned:
    names, parts = zip(*run, strict=True)
    start, end = parts[0].start, max(each.end for each in parts)
    data = host_bytes(start, end - start, any(each.is_writable for each in parts), owner=parts)
    return Pinned(listed(dict.fromkeys(names)), data)


def _tensor_types() -> tuple[type[Any], ...]:
    """A program that has not imported PyTorch has none of its tensors."""
    torch = sys.modules.get("torch")
    return (np.ndarray, torch.Tensor) if torch else (np.ndarray,)


def _first_address(tensor: Any) -> int:
    return address_of(tensor) if isinstance(tensor, np.ndarray) else int(tensor.data_ptr())


def _allocation_of(tensor: Any) -> _Allocation | None:
    """None unless it is a tensor of numbers in the host's memory."""
    if isinstance(tensor, np.ndarray):
        whole, base = tensor, tensor.base
        while base is not None:
            whole = base if isinstance(base, np.ndarray) else whole
            base = getattr(base, "base", None)
        if whole.dtype.hasobject:
            return None
        return _Allocation(*byte_bounds(whole), tensor.flags.writeable, tensor)
    if not isinstance(tensor, _tensor_types()):
        return None
    try:
        storage = tensor.untyped_storage()
        start = storage.data_ptr() if storage.device.type == "cpu" else None
    except RuntimeError:  # Sparse and traced tensors have no storage.
        return None
    if start is None or (storage.nbytes() and not start):
        return None
    return _Allocation(start, start + storage.nbytes(), True, tensor)


def _words(tensor: Any) -> Addresses:
    """The elements of a tensor of 64-bit integers."""
    array = np.asarray(tensor) if isinstance(tensor, np.ndarray) else tensor.numpy()
    return array.view(np.uint64)


def _outside(addresses: Addresses, allocation: _Allocation) -> Addresses:
    """`addresses` are sorted."""
    first, stop = addresses.searchsorted(np.array(allocation[:2], np.uint64))
    return np.delete(addresses, slice(first, stop)) if first < stop else addresses


def _are_in_process(addresses: Addresses) -> NDArray[np.bool_]:
    """Tells pointers from most large integers, which then cost no search."""
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    edges = [int(edge, 16) for line in lines for edge in line.partition(b" ")[0].split(b"-")]
    return np.asarray(np.array(edges, np.uint64).searchsorted(addresses, "right") % 2 == 1)


def _tracked_tensors() -> Iterable[Any]:
    """PyTorch's, which the garbage collector lists."""
    return _tensors_among(gc.get_objects())


def _untracked_tensors() -> Iterable[Any]:
    """NumPy's. The collector lists no array, container of only arrays, or running frame."""
    held = gc.get_referents(*gc.get_objects())
    for innermost in sys._current_frames().values():
        for frame, _ in traceback.walk_stack(innermost):
            if frame.f_globals is not globals():
                held += frame.f_locals.values()
    while held := list(filterfalse(gc.is_tracked, held)):
        yield from _tensors_among(held)
        held = gc.get_referents(*{id(x): x for x in held if type(x) in (tuple, dict)}.values())


def _tensors_among(objects: list[Any]) -> Iterable[Any]:
    # Not `isinstance`, which wakes lazy proxies.
    kinds = {kind for kind in set(map(type, objects)) if issubclass(kind, _tensor_types())}
    return {id(each): each for each in objects if type(each) in kinds}.values()
