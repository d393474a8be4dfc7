"""Room for deep recursion, on every version of Python."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")
_LEVELS_PER_THREAD = 20


def descend(level: int, work: Callable[[], Result]) -> Result:
    """Do one level of a recursion, moving to a fresh thread every so many.

    Python 3.12 allows a thread only a few hundred calls through C, whatever the recursion limit.
    """
    if level % _LEVELS_PER_THREAD:
        return work()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()
