"""What `isadef run --arg` takes: .npy files, new arrays and numbers."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isadef.cli.options import UsageError
from isadef.support.files import file_error, reading, refuse_if_input, writing

MAX_NEW_BYTES = 1 << 30
_TYPE = r"(?P<type>[a-z]+\d+)"
_NEW_ARRAY = re.compile(_TYPE + r"\[(?P<shape>\d{1,12}(?:, ?\d{1,12}){0,7})\](?::(?P<out>.+))?")
_FILE = re.compile(r"(?P<path>.+?\.npy)(?::(?P<out>.+))?", re.IGNORECASE)
_NUMBERS = re.compile(f"(?:{_TYPE}:)?(?P<numbers>.*)", re.DOTALL)


class _Output(NamedTuple):
    path: str
    array: NDArray[Any]
    digest: bytes | None
    """The digest of a file that is updated in place, which is written only if it changes."""


class KernelArguments:
    """Arguments with the same input and the same result are one buffer, and all others differ."""

    def __init__(self, texts: list[str]) -> None:
        self._arrays: dict[tuple[object, object], NDArray[Any]] = {}
        self._outputs: dict[object, _Output] = {}
        self.values = [self._value(text) for text in texts]
        for output in self._outputs.values():
            if output.digest is None:
                refuse_if_input(output.path)

    def save(self) -> list[str]:
        """Write the results, and give their paths."""
        changed = [
            x for x in self._outputs.values() if not x.digest or x.digest != _digest(x.array)
        ]
        with ExitStack() as drafts:  # none replaces its file until all are whole
            for path, array, digest in changed:
                file = drafts.enter_context(writing(path, in_place=digest is not None))
                np.lib.format.write_array(file, array)
        return [each.path for each in changed]

    def _value(self, text: str) -> object:
        source: tuple[object, ...]
        if match := _NEW_ARRAY.fullmatch(text):
            if not match["out"]:
                return _zeros(match["shape"], _dtype(match["type"]))
            source, path = (match["type"], match["shape"]), match["out"]
            make = partial(_zeros, match["shape"], _dtype(match["type"]))
        elif match := _FILE.fullmatch(text):
            source, path = _identity(match["path"]), match["out"] or match["path"]
            make = partial(_load, match["path"])
        else:
            return None if text == "null" else _numbers(text)
        result = _identity(path)
        if (source, result) not in self._arrays:
            if result in self._outputs:
                raise UsageError(f"two different arguments would be written to {path}")
            array = self._arrays[source, result] = make()
            self._outputs[result] = _Output(
                path, array, _digest(array) if source == result else None
            )
        return self._arrays[source, result]


def _identity(path: str) -> tuple[object, ...]:
    """A key that is the same for every path to one file."""
    if not os.path.exists(path):
        return (os.path.realpath(path),)
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _digest(array: NDArray[Any]) -> bytes:
    return hashlib.sha256(array.ravel("K").view(np.uint8).data).digest()


def _load(path: str) -> NDArray[Any]:
    with reading(path) as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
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
    """Parse `7`, `1,2` or `f32:2.5`. Without a type, the kernel's metadata decides later."""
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
