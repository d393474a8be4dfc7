"""Rows of words that a tool's hooks append, and Python takes."""

from __future__ import annotations

import ctypes
import mmap

import numpy as np

from isadef.execute.backends.native.emitter import Record, Ssa
from isadef.execute.backends.native.state import WORD, words
from isadef.execute.host_arrays import address_of
from isadef.runtime.arithmetic.arrays import Array
from isadef.support.diagnostics import ExecutionError

_DRAINED_AT = 1 << 20
_CAPACITY = 1 << 28
"""In bytes. A wave pauses only at a branch, so it may log far more than makes Python drain it."""


def untouched_zeros(size: int) -> Array:
    """Bytes that take memory only page by page, as they are written."""
    try:
        return np.frombuffer(mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY), np.uint8)
    except OSError as error:
        raise ExecutionError(
            f"cannot reserve {size:,} bytes for a tool: {error.strerror}"
        ) from None


class LogHeader(ctypes.Structure):
    _fields_ = words("start used has_overflowed")


class Log:
    def __init__(self, header: LogHeader, row_words: int) -> None:
        self._header = header
        self._row_words = row_words
        self._bytes = untouched_zeros(_CAPACITY + row_words * WORD)
        header.start = address_of(self._bytes)

    def take(self) -> Array:
        """The rows so far. They are overwritten when native code runs again."""
        if self._header.has_overflowed:
            raise ExecutionError("a wave runs too far without a branch for a tool to follow it")
        used, self._header.used = self._header.used, 0
        return self._bytes[:used].view(np.uint64).reshape(-1, self._row_words)


def new_row(context: Record, header: Ssa, row_words: int) -> Ssa:
    """Emits code that appends a row, and gives its address."""
    f, log = header.function, Record(header, LogHeader)
    used = log["used"]
    with f.when(used >= _DRAINED_AT, is_rare=True):
        context["fuel"] = -1
        log["has_overflowed"] |= (used >= _CAPACITY - row_words * WORD).resized(64)
    log["used"] = f.select(used < _CAPACITY - row_words * WORD, used + row_words * WORD, used)
    return log.follow("start") + used
