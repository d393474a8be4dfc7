"""Pausing Python's search for garbage, where nearly all that is made stays alive."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected(*, for_good: bool = False) -> Iterator[None]:
    """`for_good` is for a command that is about to end: what it made is never searched."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if for_good:
            gc.freeze()
        if was_collecting:
            gc.enable()
