"""Every built-in processor's instructions survive the way from bytes to text and back."""

from random import Random

import pytest
from hypothesis import HealthCheck, given, settings

import isadef
from isadef import testing

SEEDED = settings(
    max_examples=150, derandomize=True, database=None, deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)  # fmt: skip
MODES = [(name, "") for name in isadef.processors()] + [("gfx1100", "+wavefrontsize64")]


@pytest.fixture(params=MODES, ids="".join)
def cpu(request):
    return isadef.target(request.param[0], features=request.param[1])


def test_valid_instructions(cpu):
    @SEEDED
    @given(testing.instructions(cpu))
    def check(instruction):
        testing.check_round_trip(cpu, instruction)

    check()


def test_any_bytes(cpu):
    random = Random(cpu.name)
    testing.check_disassembly(cpu, random.randbytes(1001))
