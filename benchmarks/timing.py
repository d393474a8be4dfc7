"""CPU time, of this process and of the commands that it runs."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable

Action = Callable[[], object]
Figure = tuple[str, float]
ISADEF = (sys.executable, "-m", "isadef")


def output(*args: object) -> str:
    return subprocess.run([*map(str, args)], check=True, capture_output=True, text=True).stdout


def command(*args: object) -> Action:
    """An installed package has its bytecode, so a checkout may write its own."""
    env = {name: x for name, x in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    quiet = subprocess.DEVNULL
    return lambda: subprocess.run(
        [*map(str, args)], check=True, stdout=quiet, stderr=quiet, env=env
    )


def speed(peer: Action, ours: Action, turns: int = 3) -> float:
    """The peer's best time over ours, so above 1 is ahead."""
    peer_times, our_times = zip(
        *((cpu_time(peer), cpu_time(ours)) for _ in range(turns)), strict=True
    )
    return min(peer_times) / min(our_times)


def cpu_time(action: Action) -> float:
    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    action()
    return now() - start
