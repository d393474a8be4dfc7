"""What `isadef run --arg` takes: .npy files, new arrays and numbers."""

from __future__ import annotations

import io
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isadef.cli.options import UsageError
from isadef.runtime.files import file_error, read_bytes, write_bytes

MAX_NEW_BYTES = 1 << 30
_TYPE = r"(?P<type>[a-z]+\d+)"
_NEW_ARRAY = re.compile(_TYPE + r"\[(?P<shape>\d{1,12}(?:, ?\d{1,12}){0,7})\](?::(?P<out>.+))?")
_FILE = re.compile(r"(?P<path>.+?\.npy)(?::(?P<out>.+))?", re.IGNORECASE)
_NUMBERS = re.compile(f"(?:{_TYPE}:)?(?P<numbers>.*)", re.DOTALL)


class _Output(NamedTuple):
    path: str
    array: NDArray[Any]
    before: NDArray[Any] | None
    """For a file that is written only if the kernel changes it."""


class KernelArguments:
    def __init__(self, texts: list[str]) -> None:
        self._files: dict[str, NDArray[Any]] = {}
        self._outputs: dict[str, _Output] = {}
        self.values = [self._value(text) for text in texts]

    def save(self) -> list[str]:
        """Write the results, and give their paths."""
        written = []
        for path, array, before in self._outputs.values():
            if before is None or before.tobytes() != array.tobytes():
                content = io.BytesIO()
                np.save(content, array)
                write_bytes(path, content.getvalue(), in_place=before is not None)
                written.append(path)
        return written

    def _value(self, text: str) -> object:
        if match := _NEW_ARRAY.fullmatch(text):
            array = _zeros(match["shape"], _dtype(match["type"]))
        elif match := _FILE.fullmatch(text):
            path = match["path"]
            if path not in self._files:
                self._files[path] = _load(path)
            array = self._files[path]
            if not match["out"]:
                self._outputs[path] = _Output(path, array, array.copy())
        else:
            return None if text == "null" else _numbers(text)
        if match["out"]:
            self._outputs[match["out"]] = _Output(match["out"], array, None)
        return array


def _load(path: str) -> NDArray[Any]:
    data = read_bytes(path)
    try:
        return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy passes on whatever parsing the header raises
        raise file_error(path, f"it is not a .npy file of numbers: {error}") from None


def _zeros(shape: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    sizes = [int(size) for size in shape.split(",")]
    if np.prod(np.maximum(sizes, 1), dtype=float) * dtype.itemsize > MAX_NEW_BYTES:
        raise UsageError(f"an array of {dtype}[{shape}] is over {MAX_NEW_BYTES >> 30} GiB")
    return np.zeros(sizes, dtype)


def _dtype(name: str) -> np.dtype[Any]:
    known = {
        spelling: f"{kind}{bits}"
        for kind in ("int", "uint", "float")
        for bits in (8, 16, 32, 64)[kind == "float" :]
        for spelling in (f"{kind}{bits}", f"{kind[0]}{bits}")
    }
    if name not in known:
        raise UsageError(f"unknown type '{name}': use i8 to i64, u8 to u64, or f16 to f64")
    return np.dtype(known[name])


def _numbers(text: str) -> object:
    """Without a type they stay Python's, and the kernel's metadata decides."""
    match = _NUMBERS.fullmatch(text)
    assert match
    try:
        numbers = [_number(each) for each in match["numbers"].split(",")]
        value = numbers[0] if len(numbers) == 1 else numbers
        if not match["type"]:
            return value
        dtype = _dtype(match["type"])
        if dtype.kind == "f" or all(isinstance(each, int) for each in numbers):
            with np.errstate(over="raise"):
                return np.array(value, dtype)[()]
    except (OverflowError, FloatingPointError):
        pass
    except ValueError:
        forms = "FILE.npy, IN.npy:OUT.npy, f32[1024]:OUT.npy, f32:2.5 or 7"
        raise UsageError(f"--arg '{text}' is none of the forms {forms}") from None
    raise UsageError(f"--arg '{text}': {match['type']} cannot hold it")


def _number(text: str) -> int | float:
    try:
        return int(text, 0)
    except ValueError:
        return float(text)
