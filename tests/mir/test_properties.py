"""Each pass on random functions: they still verify, and still do what they did."""

import re

import pytest

import isadef
from isadef import mir
from tests.mir.helpers import code, llc
from tests.mir.random_functions import MAKERS
from tests.tools import needs

CPUS = ["gfx600", "gfx90a", "gfx1030"]
SAME_AS_LLC = ["si-i1-copies", "finalize-isel", "si-shrink-instructions", "post-RA-hazard-rec"]


def functions(name, cpu, seeds):
    return "".join(MAKERS[name](seed, isadef.target(cpu), 15) for seed in seeds)


def bodies(text):
    """Up to liveness flags and the numbers of registers."""
    for function in re.sub(r"\b(killed|dead|undef|renamable) ", "", text).split("\n---\n")[1:]:
        numbers = {}
        yield re.sub(
            r"%\d+",
            lambda x, n=numbers: n.setdefault(x[0], f"%{len(n)}"),
            "\n".join(code(function)),
        )


@pytest.mark.parametrize("name", MAKERS)
def test_a_pass_keeps_what_functions_do(name):
    changed = 0
    for at, cpu in enumerate(CPUS):
        parsed = mir.parse(functions(name, cpu, range(2 * at, 2 * at + 2)), isadef.target(cpu))
        before = str(parsed)
        assert parsed.run_passes(name, verify=True, check=True) == []
        changed += str(parsed) != before
    assert changed >= 2


def test_booleans_that_leave_several_loops_at_once_keep_their_values():
    gpu = isadef.target("gfx900")
    parsed = mir.parse(MAKERS["si-i1-copies"](19, gpu, 18), gpu)
    assert parsed.run_passes("si-i1-copies", verify=True, check=True) == []


@needs("llc")
@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("cpu", CPUS)
def test_llc_verifies_what_a_pass_leaves(name, cpu):
    text = functions(name, cpu, range(10, 34, 2) if name == "si-i1-copies" else range(10, 22))
    parsed = mir.parse(text, isadef.target(cpu))
    parsed.run_passes(name, verify=True)
    ours = list(bodies(llc(str(parsed), cpu, "-run-pass=none")))
    assert len(ours) == 12
    if name in SAME_AS_LLC:
        assert ours == list(bodies(llc(text, cpu, f"-run-pass={name}")))
