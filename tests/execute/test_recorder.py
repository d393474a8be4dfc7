"""A tool sees each instruction and each access once, in whichever tier they run."""

import random
from collections import Counter
from functools import partial

import numpy as np
import pytest

import isadef
from isadef.execute import dispatch
from isadef.execute.recorder import Recorder
from tests.execute.samples import words
from tests.execute.test_native import kernel, launch, quick_to_optimize, random_kernel  # noqa: F401


class Counts:
    def __init__(self):
        self.runs, self.accesses = Counter(), []

    def executed(self, pc, lanes):
        self.runs.update(zip(pc.tolist(), lanes.tolist(), strict=True))

    def accessed(self, pc, kind, lanes, addresses):
        self.accesses += ((kind, *row) for row in zip(lanes.tolist(), addresses, strict=True))


def recorded(monkeypatch, *args, **options):
    counts, run = Counts(), dispatch.run
    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "run", lambda *x, **y: run(*x, **y | {"tool": Recorder(counts)}))
        return launch(*args, **options), counts


def test_lanes_and_addresses(monkeypatch):
    program = kernel("s_mov_b64 exec, 6\nglobal_store_dwordx2 v1, v[0:1], s[4:5] offset:16")
    _, counts = recorded(monkeypatch, program, 2, np.zeros(256, np.uint32))
    assert [(lanes, n) for (_, lanes), n in sorted(counts.runs.items())] == [
        *((1, 2), (2**64 - 1, 2), (2**64 - 1, 2), (1, 2), (1, 2), (6, 2), (1, 2))
    ]
    stores = [(x, y, (z[1:3] % 4096).tolist()) for x, y, z in counts.accesses if x.op == "store"]
    kind = ("store", "Global", 8, 0, True)
    assert stores == [(kind, 6, [20, 24]), (kind, 6, [276, 280])]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.usefixtures("quick_to_optimize")
def test_counts_are_those_of_a_trace(seed, monkeypatch):
    program, data = random_kernel(random.Random(seed)), words(np.random.default_rng(seed), 2048)
    result, counts = recorded(monkeypatch, program, 8, data.copy(), data)
    lines, run = [], partial(launch, program, 8, b=data)
    for group in range(8):
        run(data.copy(), trace=lines.append, trace_wave=(group, 0), groups=[group])
    ran = Counter()
    for (pc, _), count in counts.runs.items():
        ran[pc] += count
    assert ran == Counter(int(line.split()[0], 16) for line in lines)
    assert (result == run(data.copy())).all()


def test_a_tool_needs_the_native_back_end(monkeypatch):
    with pytest.raises(isadef.ExecutionError, match="take the native back end"):
        recorded(monkeypatch, kernel(""), 1, np.zeros(1, np.uint32), backend="numpy")
