"""The caller's arrays as NumPy arrays over the same memory."""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isadef.support.diagnostics import ExecutionError

Array = NDArray[Any]

_HOST_DEVICES = (1, 3, 11)  # DLPack's CPU, and the pinned host memory of CUDA and of ROCm
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


def as_array(value: object) -> Array | None:
    """None if it is no array of numbers."""
    if isinstance(value, bytes | bytearray | memoryview):
        return np.asarray(memoryview(value))
    if isinstance(value, np.ndarray):
        return None if value.dtype.hasobject else np.asarray(value)
    return np.asarray(_Exported(value)) if hasattr(value, "__dlpack__") else None


def address_of(array: Array) -> int:
    return int(array.ctypes.data)


def host_bytes(address: int, size: int, is_writable: bool, owner: object) -> Array:
    """The memory at an address. The array keeps `owner` alive, which must keep the memory so."""
    layout = {"version": 3, "data": (address, not is_writable), "typestr": "u1", "shape": (size,)}
    return np.asarray(SimpleNamespace(__array_interface__=layout, owner=owner))


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Exported:
    """A DLPack tensor. `np.from_dlpack` refuses bf16 and fp8, which here are unsigned integers."""

    def __init__(self, owner: Any) -> None:
        name = type(owner).__name__
        try:
            self._capsule = owner.__dlpack__()  # the memory lasts as long as this does
        except (BufferError, RuntimeError) as error:
            raise ExecutionError(f"the {name} does not share its memory: {error}") from None
        tensor = _DLTensor.from_address(_capsule_pointer(self._capsule, b"dltensor"))
        size, spare_bits = divmod(tensor.bits * tensor.lanes, 8)
        if tensor.device_type not in _HOST_DEVICES:
            raise ExecutionError(f"the {name} is not in the host's memory; copy it to the CPU")
        if spare_bits:
            raise ExecutionError(f"the {name} has elements that are not whole bytes")
        kind = _KINDS.get(tensor.code, "u") if tensor.lanes == 1 else "V"
        strides = tensor.strides[: tensor.ndim] if tensor.strides else None
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data + tensor.byte_offset, False),
            "typestr": f"={kind}{size}",
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "strides": None if strides is None else tuple(size * each for each in strides),
        }
