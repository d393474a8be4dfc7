"""Runs Triton kernels on the executor. Importing this neither imports Triton nor changes it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from isadef.api import target
from isadef.support.diagnostics import Error, listed

__all__ = ["device"]

_TESTED_VERSIONS = ("3.6", "3.7", "3.8", "3.9")


@contextmanager
def device(
    cpu: str,
    *,
    sanitize: bool = False,
    profile: bool = False,
    allow: Iterable[str] = (),
    **launch_options: Any,
) -> Iterator[None]:
    """In this block Triton compiles for an AMD GPU, and its kernels run on arrays of the host.

    With `sanitize`, a finding raises `isadef.Error`, unless `allow` has its rule or family. With
    `profile`, each kernel's report goes to standard error as the block ends. `launch_options`,
    such as `max_steps`, are those of `Program.launch`.
    """
    processor = target(cpu).cpu
    _check_triton()
    from isadef.triton.driver import Driver
    from isadef.triton.patches import activated
    from isadef.triton.runner import Runner

    runner = Runner(sanitize, profile, allow, launch_options)
    try:
        with activated(Driver(processor, runner)):
            yield
    finally:
        for report in runner.reports():
            print(report, file=sys.stderr)


def _check_triton() -> None:
    advice = "install isadef with its extra, isadef[triton]"
    try:
        import triton
    except ImportError as error:
        raise Error(f"Triton cannot be imported ({error}); {advice}") from None
    if ".".join(triton.__version__.split(".")[:2]) not in _TESTED_VERSIONS:
        tested = listed(_TESTED_VERSIONS)
        raise Error(f"isadef works with Triton {tested}, not {triton.__version__}; {advice}")
    if triton.knobs.runtime.interpret:
        raise Error("with TRITON_INTERPRET set, Triton compiles nothing to run; unset it")
