"""NumPy arrays, dressed as the tensors that Triton expects."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from triton._utils import type_canonicalisation_dict
from triton.runtime.jit import TensorWrapper

from isadef.execute.host_arrays import Array, address_of
from isadef.support.diagnostics import ExecutionError


class ArrayTensor(np.ndarray[Any, Any]):
    """A view with the methods of PyTorch's tensors that Triton and its autotuner call."""

    def data_ptr(self) -> int:
        return address_of(self)

    def ptr_range(self) -> int:
        """The bytes that offsets must reach. Up to 2 GiB, Triton uses buffer instructions."""
        if any(step < 0 for step in self.strides):
            return 1 << 63  # Their offsets are unsigned.
        start, end = byte_bounds(self)
        return end - start

    def element_size(self) -> int:
        return self.itemsize

    def stride(self, axis: int | None = None) -> tuple[int, ...] | int:
        strides = tuple(step // self.itemsize for step in self.strides)
        return strides if axis is None else strides[axis]

    def clone(self) -> ArrayTensor:
        return self.copy()

    def copy_(self, source: Array) -> None:
        self[...] = source

    def zero_(self) -> None:
        self[...] = 0


def as_argument(value: Any) -> Any:
    """The value, with all that is NumPy's in it made into something that Triton takes."""
    if isinstance(value, np.ndarray):
        if str(value.dtype) not in type_canonicalisation_dict:
            raise ExecutionError(f"Triton has no type for an array of {value.dtype}")
        return value.view(ArrayTensor)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, TensorWrapper) and isinstance(value.base, np.ndarray):
        return TensorWrapper(value.base.view(ArrayTensor), value.dtype)
    if isinstance(value, tuple):
        items = [as_argument(each) for each in value]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    return value


def new_buffer(size: int, alignment: int, stream: object) -> Array:
    """An allocator, as `triton.set_allocator` takes."""
    room = np.zeros(size + alignment, np.uint8)
    return room[-address_of(room) % alignment :][:size]
