"""Runs launches plainly, or under the sanitizer or the profiler, as a `device` block asks."""

from __future__ import annotations

import inspect
import io
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any, NamedTuple

from isadef._program import Program
from isadef.execute.mappings import Pinned
from isadef.support.diagnostics import Diagnostic, ExecutionError, suggestion
from isadef.triton.clock import Clock

_OPTIONS = inspect.signature(Program.launch).parameters
_one_stream = threading.RLock()
"""Threads share programs and their mappings, so they launch in turn."""


class Launch(NamedTuple):
    program: Program
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    arguments: bytes
    lds_bytes: int
    memory: list[Pinned]


class Runner:
    def __init__(
        self, sanitize: bool, profile: bool, allow: Iterable[str], options: Mapping[str, Any]
    ) -> None:
        known = [x.name for x in _OPTIONS.values() if x.kind is x.KEYWORD_ONLY]
        known.remove("local_bytes")
        for name in options:
            if name not in known:
                hint = suggestion(name, [*known, "sanitize", "profile", "allow"])
                raise TypeError(f"device() has no option {name!r}{hint}")
        self.clock = Clock()
        self._sanitizes = sanitize
        self._profiles = profile
        self._allow = [allow] if isinstance(allow, str) else list(allow)
        # A program that keeps PyTorch to one thread, as beside other workers, means kernels too.
        threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else None
        self._options = {"threads": threads, **options}
        self._launches: Counter[str] = Counter()
        self._longest: dict[str, Any] = {}
        """By kernel, the profile of its launch with the most instructions."""

    def run(self, launch: Launch) -> None:
        with _one_stream, _mapped(launch):
            if self.clock.is_running:
                self.clock.instructions += self._call(launch.program.profile, launch).instructions
            elif self._sanitizes:
                if self._profiles:
                    with _rehearsal(launch):
                        self._profile(launch)
                self._sanitize(launch)
            elif self._profiles:
                self._profile(launch)
            else:
                self._call(launch.program.launch, launch)

    def reports(self) -> Iterator[str]:
        for kernel, profile in self._longest.items():
            count = self._launches[kernel]
            which = "its one launch" if count == 1 else f"the longest of its {count} launches"
            yield f"Profile of kernel '{kernel}', in {which}:\n{profile}"

    def _sanitize(self, launch: Launch) -> None:
        findings = self._call(partial(launch.program.sanitize, allow=self._allow), launch)
        if any(each.severity != "note" for each in findings):
            raise ExecutionError(*_one_for_each_line(findings))

    def _profile(self, launch: Launch) -> None:
        profile = self._call(launch.program.profile, launch)
        self._launches[launch.kernel] += 1
        longest = self._longest.setdefault(launch.kernel, profile)
        if profile.instructions > longest.instructions:
            self._longest[launch.kernel] = profile

    def _call(self, method: Any, launch: Launch) -> Any:
        # Tests often have one workgroup, and count on its waves starting together as a GPU's do.
        # That is slower, so larger grids go without.
        is_alone = launch.global_size == launch.local_size
        options = {"schedule": "lockstep" if is_alone else None, **self._options}
        return method(
            launch.kernel, launch.global_size, launch.local_size, launch.arguments,
            local_bytes=launch.lds_bytes, **options,
        )  # fmt: skip


def _one_for_each_line(findings: Iterable[Diagnostic]) -> Iterable[Diagnostic]:
    """A line of Triton is many instructions, and each of them has the same finding."""
    first: dict[object, Diagnostic] = {}
    for each in findings:
        places = (each.location or each.address, *(x.location for x in each.notes if x.location))
        first.setdefault((each.rule, places), each)
    return first.values()


@contextmanager
def _mapped(launch: Launch) -> Iterator[None]:
    with ExitStack() as stack:
        for each in launch.memory:
            launch.program.map(each)
            stack.callback(launch.program.unmap, each)
        yield


@contextmanager
def _rehearsal(launch: Launch) -> Iterator[None]:
    """A launch in this block prints nothing and leaves no trace. The real one meets its faults."""
    saved = [(x.array, x.array.copy()) for x in launch.memory if x.array.flags.writeable]
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    except ExecutionError:
        pass
    finally:
        for array, original in saved:
            array[...] = original
