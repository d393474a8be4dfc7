"""Which back end a run gets."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from isadef.support.diagnostics import ExecutionError

BACKENDS = ("native", "numpy")
_LONG_RUN_SECONDS = 3.0


@contextmanager
def chosen_backend(name: object) -> Iterator[str]:
    """Gives one of BACKENDS for the length of a run. None asks for the best that the host has."""
    if name is not None and not (isinstance(name, str) and name in BACKENDS):
        raise ExecutionError(f"backend must be 'native' or 'numpy', not {name!r}")
    if name == "numpy":
        yield "numpy"
    elif not (obstacle := _obstacle()):
        yield "native"
    elif name == "native":
        raise ExecutionError(f"there is no native back end here: {obstacle}")
    else:
        notice = threading.Timer(_LONG_RUN_SECONDS, _say_once, [obstacle])
        notice.start()
        try:
            yield "numpy"
        finally:
            notice.cancel()


@cache
def _obstacle() -> str:
    """Why the native back end cannot run on this host, if it cannot."""
    try:
        from isadef.execute.backends.native.host import host
    except (ImportError, OSError) as error:
        return f"llvmlite cannot be loaded ({error})"
    return host().obstacle


@cache
def _say_once(obstacle: str) -> None:
    warnings.warn(f"isadef runs on its slower NumPy back end: {obstacle}", stacklevel=1)
