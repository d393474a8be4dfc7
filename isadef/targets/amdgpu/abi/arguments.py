"""Holding the caller's values against a kernel's arguments, and turning them into bytes."""

from __future__ import annotations

import ctypes
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from isadef.execute.host_arrays import Array, as_array
from isadef.execute.mappings import Mappings
from isadef.support.diagnostics import ExecutionError, counted, listed, suggestion
from isadef.targets.amdgpu.abi.kernels import MAX_ARGUMENT_BYTES, Argument, Kernel

_TYPE_NAME = re.compile(
    r"(?:const )?(u|unsigned )?(char|short|int|long|half|float|double)(\d*) ?\*?"
)
_TYPES = {
    "char": "i1", "short": "i2", "int": "i4", "long": "i8", "half": "f2", "float": "f4",
    "double": "f8",
}  # fmt: skip
_ZERO = object()
"""Stands for padding that the caller left out."""
_VALUE_TYPE = re.compile(r"([iuf])(16|32|64)|[iu]8")
_PADDING = re.compile(r"_*(pad(ding)?|p(?=\d))_*\d*(_\d+)?", re.IGNORECASE)


class Arguments:
    """`local_bytes` starts as the kernel's own, and grows by each `local` pointer's share."""

    def __init__(self, kernel: Kernel, values: object, local_bytes: int, mapped: Mappings) -> None:
        self._kernel = kernel
        self.mapped = mapped
        self.local_bytes = local_bytes
        self.values: list[tuple[Argument, bytes]] = []
        self.arrays: dict[str, tuple[Argument, Array]] = {}
        """By the name that messages give each."""
        if isinstance(values, Mapping):
            values = self._in_order(values)
        if isinstance(values, list | tuple):
            self._add_each(values)
        else:
            self._add_packed(values)
        placed = (*kernel.args, *kernel.hidden_args, *(x for x, _ in self.values))
        self.size = _end([*placed, *(x for x, _ in self.arrays.values())])

    def _in_order(self, named: Mapping[Any, object]) -> list[object]:
        args, kernel = self._kernel.args, f"kernel '{self._kernel.name}'"
        if not self._kernel.has_metadata or not all(x.name for x in args):
            advice = "pass a list, or compile OpenCL with -cl-kernel-arg-info"
            raise ExecutionError(f"the arguments of {kernel} have no names; {advice}")
        counts = Counter(x.name for x in args)
        for name in named:
            if name not in counts:
                hint = suggestion(str(name), counts)
                raise ExecutionError(f"{kernel} has no argument {name!r}{hint}")
            if counts[name] > 1:
                raise ExecutionError(f"{kernel} has {counts[name]} arguments named {name!r}")
        if missing := [x for x in counts if x not in named and not _PADDING.fullmatch(x)]:
            raise ExecutionError(f"{kernel} also takes {listed(map(repr, missing))}")
        return [named.get(x.name, _ZERO) for x in args]

    def _add_packed(self, packed: object) -> None:
        kernel = f"kernel '{self._kernel.name}'"
        is_struct = isinstance(packed, np.void | np.ndarray) and packed.dtype.names is not None
        if isinstance(packed, np.void | np.ndarray) and is_struct and packed.size == 1:
            if packed.dtype.hasobject:
                raise ExecutionError(f"the arguments of {kernel} cannot hold Python objects")
            data = packed.tobytes()
        elif isinstance(packed, bytes | bytearray | memoryview | ctypes.Structure):
            data = bytes(packed)
        else:
            forms = "a list, a dict, bytes or one structured scalar"
            raise ExecutionError(f"the arguments of {kernel} must be in {forms}")
        # A struct may end in padding, though not so much that it covers the hidden arguments.
        least, stated = _end(self._kernel.args), self._kernel.descriptor["kernarg_size"]
        most = max(least + -least % 16, 0 if self._kernel.hidden_args else stated)
        if not self._kernel.has_metadata:
            least, most = max(stated - 15, 0), stated + -stated % 16 or MAX_ARGUMENT_BYTES
        if not least <= len(data) <= most:
            wanted = least if self._kernel.has_metadata else stated or f"at most {most}"
            raise ExecutionError(f"{kernel} takes {wanted} bytes of arguments, not {len(data)}")
        self.values.append((Argument("", "by_value", "", 0, len(data)), data))

    def _add_each(self, values: Sequence[object]) -> None:
        kernel = self._kernel
        args = kernel.args if kernel.has_metadata else self._inferred(values)
        if len(values) != len(args):
            shown = ", ".join(f"{x.type_name or x.kind} {x.name}".strip() for x in args)
            message = f"takes {counted(len(args), 'argument')} ({shown})"
            raise ExecutionError(f"kernel '{kernel.name}' {message}, not {len(values)}")
        for at, (argument, value) in enumerate(zip(args, values, strict=True)):
            name = f"argument {at}" + (f" '{argument.name}'" if argument.name else "")
            try:
                self._add(name, argument, value)
            except _WrongValueError as error:
                kind = f" ({argument.type_name})" if argument.type_name else ""
                raise ExecutionError(f"{name}{kind} of kernel '{kernel.name}' {error}") from None

    def _add(self, name: str, argument: Argument, value: object) -> None:
        if value is _ZERO:
            return
        if argument.kind == "global_buffer":
            if isinstance(value, int | np.integer) and self.mapped.holds(int(value)):
                self.values.append((argument, int(value).to_bytes(8, "little")))
            elif value is not None:
                self.arrays[name] = argument, _array(argument, value)
        elif argument.kind == "by_value":
            self.values.append((argument, _by_value(argument, value)))
        elif argument.kind == "dynamic_shared_pointer":
            if not isinstance(value, int | np.integer) or not 0 <= value < 2**31:
                raise _WrongValueError(
                    f"is local memory: give its size in bytes, not {_shown(value)}"
                )
            self.local_bytes += -self.local_bytes % (argument.pointee_align or 16)
            self.values.append((argument, (self.local_bytes % 2**32).to_bytes(4, "little")))
            self.local_bytes += int(value)
        else:
            raise _WrongValueError(f"is of the kind '{argument.kind}', which is not supported")

    def _inferred(self, values: Sequence[object]) -> tuple[Argument, ...]:
        """Without metadata, an array is a pointer, and each value is aligned as C aligns it."""
        args, offset = [], 0
        for value in values:
            kind, size, alignment = "global_buffer", 8, 8
            if isinstance(value, int) and self.mapped.holds(value):
                pass
            elif isinstance(value, np.generic):
                kind, size, alignment = "by_value", value.nbytes, value.dtype.alignment
            elif isinstance(value, bytes | int | float):
                kind, size, alignment = "by_value", len(value) if isinstance(value, bytes) else 4, 4
            offset += -offset % alignment
            args.append(Argument("", kind, "", offset, size))
            offset += size
        stated = self._kernel.descriptor["kernarg_size"]
        if stated and not offset <= stated <= offset + -offset % 16:
            message = f"takes {stated} bytes of arguments, and these {len(values)} make {offset}"
            raise ExecutionError(f"kernel '{self._kernel.name}' {message}")
        return tuple(args)


class _WrongValueError(Exception):
    """Its text follows the argument's name."""


def _end(args: Iterable[Argument]) -> int:
    return max((x.offset + x.size for x in args), default=0)


def _array(argument: Argument, given: object) -> Array:
    if (value := as_array(given)) is None:
        raise _WrongValueError(f"is a buffer: give a NumPy array of numbers, not {_shown(given)}")
    if value.dtype.byteorder == ">":
        raise _WrongValueError("is given a big-endian array")
    element, _ = _element(argument)
    # Arrays are often reinterpreted on purpose; NumPy's 64-bit defaults seldom are.
    is_default = value.dtype in (np.float64, np.int64)
    if element is not None and element.itemsize != value.itemsize:
        are_floats = element.kind == value.dtype.kind == "f"
        if are_floats or (is_default and value.dtype.kind == "i"):
            advice = f"use .astype(np.{element}), or .view(np.{element}) if that is meant"
            raise _WrongValueError(f"is given {_shown(value)}; {advice}")
    return value


def _by_value(argument: Argument, value: object) -> bytes:
    element, count = _element(argument)
    if isinstance(value, int | float | list | tuple) and not isinstance(value, np.generic):
        stated = _value_type(argument, value) if element is None else element
        value = _converted(value, stated, argument.size)
    if isinstance(value, bytes | bytearray):
        data = bytes(value)
    elif isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufcV":
        is_number = value.dtype.kind in "iuf"
        if is_number and element is not None and not _is_like(value.dtype, element):
            raise _WrongValueError(f"takes np.{element}, not {_shown(value)}")
        if value.dtype.hasobject or value.dtype.byteorder == ">":
            raise _WrongValueError(f"cannot take {_shown(value)}")
        data = value.tobytes()
    else:
        raise _WrongValueError(f"is passed by value, and cannot take {_shown(value)}")
    is_short_vector = count == 3 and 4 * len(data) == 3 * argument.size
    if len(data) != argument.size and not is_short_vector:
        raise _WrongValueError(f"takes {argument.size} bytes, and {_shown(value)} has {len(data)}")
    return data


def _converted(value: Any, element: np.dtype[Any] | None, size: int) -> Array:
    """Python's numbers have no size, so the argument's type must be known."""
    if element is None:
        raise _WrongValueError(
            f"has {size} bytes of a type that is not known here: "
            f"give a NumPy value such as np.int32(1) or np.float32(1), not {_shown(value)}"
        )
    numbers = value if isinstance(value, list | tuple) else [value]
    allowed = int | np.integer | (float | np.floating if element.kind == "f" else bool)
    try:
        if all(isinstance(each, allowed) for each in numbers):
            with np.errstate(over="raise"):
                return np.array(value, element)
    except (OverflowError, FloatingPointError):
        pass
    raise _WrongValueError(f"cannot hold {_shown(value)}")


def _element(argument: Argument) -> tuple[np.dtype[Any] | None, int]:
    """The type of its elements if it is one of C's, and how many a vector has."""
    match = _TYPE_NAME.fullmatch(argument.type_name)
    if not match:
        return None, 1
    code = _TYPES[match[2]]
    return np.dtype(code.replace("i", "u") if match[1] else code), int(match[3][:2] or 1)


def _value_type(argument: Argument, value: object) -> np.dtype[Any] | None:
    """Hand-written metadata is loose about signs, and calls floats i32."""
    match = _VALUE_TYPE.fullmatch(argument.value_type)
    if not match or (isinstance(value, float) and match[1] != "f"):
        return None
    if match[1] == "f":
        return np.dtype(f"f{int(match[2]) // 8}")
    kind = "i" if isinstance(value, int) and value < 0 else "u"
    return np.dtype(f"{kind}{argument.size}") if argument.size in (1, 2, 4, 8) else None


def _is_like(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    return given.itemsize == wanted.itemsize and (given.kind == "f") == (wanted.kind == "f")


def _shown(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.size} {value.dtype}"
    is_short = isinstance(value, np.generic | float) or (
        isinstance(value, int) and abs(value) < 2**80
    )
    return repr(value) if is_short else f"a {type(value).__name__}"
