"""Kernels of matrix instructions on f16, beside NumPy on f32. Needs clang-22 and lld-22."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.kernels import compiled
from benchmarks.timing import Figure, speed

SOURCE = Path(__file__).with_suffix(".cl")
SIZE, KEYS = 512, 1024
TURNS = 8
"""Enough for the last to run with all that is hot compiled."""


def attention(q: Any, k: Any, v: Any) -> Any:
    scores = k @ q.T
    weights = np.exp2(scores - scores.max(axis=0))
    return v @ weights / weights.sum(axis=0)


def figures() -> Iterator[Figure]:
    def halves(*shape: int) -> tuple[Any, Any]:
        values = random.normal(0, 0.5, shape).astype(np.float16)
        return values, values.astype(np.float32)

    random = np.random.default_rng(0)
    (a, wide_a), (b, wide_b) = halves(SIZE, SIZE), halves(SIZE, SIZE)
    for cpu, kind, tile, lanes in (("gfx942", "MFMA", 32, 64), ("gfx1100", "WMMA", 16, 32)):
        c, grid = np.zeros((SIZE, SIZE), np.float32), (SIZE // tile * lanes, SIZE // tile)
        launch = partial(compiled(SOURCE, cpu).launch, "product", grid, (lanes, 1), threads=1)
        ratio = speed(lambda: wide_a @ wide_b.T, partial(launch, [c, a, b, SIZE]), TURNS)
        np.testing.assert_allclose(c, wide_a @ wide_b.T, atol=1e-3)
        yield f"{kind} product / NumPy", ratio

    narrow, wide = zip(halves(KEYS, 64), halves(KEYS, 64), halves(64, KEYS), strict=True)
    out = np.zeros((64, KEYS), np.float32)
    launch = partial(compiled(SOURCE, "gfx942").launch, "attention", 2 * KEYS, 64, threads=1)
    ratio = speed(partial(attention, *wide), partial(launch, [out, *narrow, KEYS]), 2 * TURNS)
    np.testing.assert_allclose(out, attention(*wide), atol=1e-3)
    yield "attention / NumPy", ratio
