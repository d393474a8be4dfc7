"""Running kernels beside PoCL on one thread. Needs clang-22, lld-22, PoCL and pyopencl."""

import os
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import isadef
from benchmarks.timing import Figure, output, speed

SOURCE = Path(__file__).with_suffix(".cl")
ITEMS, GROUP = 1 << 18, 128


def compiled(source: Path, cpu: str) -> isadef.Program:
    with tempfile.TemporaryDirectory() as folder:
        target = "-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib"
        output("clang-22", *target, "-O2", source, "-o", Path(folder) / "kernels.hsaco")
        return isadef.load(Path(folder) / "kernels.hsaco")


def figures() -> Iterator[Figure]:
    os.environ["POCL_MAX_PTHREAD_COUNT"] = "1"
    import pyopencl as cl

    [platform] = (each for each in cl.get_platforms() if "Portable" in each.name)
    context = cl.Context(platform.get_devices())
    queue, built = cl.CommandQueue(context), cl.Program(context, SOURCE.read_text()).build()

    def on_pocl(name: str, data: Any) -> None:
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
        cl.Kernel(built, name)(queue, (ITEMS,), (GROUP,), buffer)
        cl.enqueue_copy(queue, data, buffer)

    program = compiled(SOURCE, "gfx900")
    for name in program.kernels:
        words = 32 * ITEMS if name == "streaming" else ITEMS
        theirs = np.random.default_rng(0).integers(0, 2**32, words, np.uint32)
        ours = theirs.copy()
        launch = partial(program.launch, name, ITEMS, GROUP, [ours], threads=1)
        ratio = speed(partial(on_pocl, name, theirs), launch, 5)
        np.testing.assert_array_equal(ours, theirs)
        yield f"{name} kernel / PoCL", ratio

    for name in ("barriers", "streaming"):
        args = name, ITEMS // 8, GROUP, [ours]
        plain, sanitized = (
            partial(program.launch, *args, threads=1),
            partial(program.sanitize, *args),
        )
        yield f"sanitizing {name} / a plain launch", speed(plain, sanitized)

    def seconds(threads: int) -> float:
        launch = partial(program.launch, "divergent", ITEMS, GROUP, threads=threads)
        return min(timeit.repeat(lambda: launch([ours[:ITEMS].copy()]), number=1, repeat=9))

    yield "two threads / one, by the clock", seconds(1) / seconds(2)
