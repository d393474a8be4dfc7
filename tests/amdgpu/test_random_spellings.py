"""Constants under every modifier, in random places: what both assemblers take has equal bytes."""

import re
from contextlib import suppress
from random import Random

import pytest

import isadef
from isadef import testing
from tests.oracles.record_encodings import REFUSED, answers
from tests.tools import needs

COUNT = 4000
NUMBERS = [
    "0", "1", "2", "-1", "-16", "-17", "64", "65", "0x3c00", "0xffff", "0x3f800000", "0x80000000",
    "0xffffffff", "0.5", "1.0", "-1.0", "1.5", "-4.0", "0.15915494", "-0.0", "100.0",
]  # fmt: skip
SHAPES = [
    "{}", "{}", "lit({})", "neg({})", "abs({})", "|{}|", "-|{}|", "neg(abs({}))", "sext({})",
    "|lit({})|", "lit(|{}|)", "abs(lit({}))", "neg(lit({}))", "-lit({})", "sext(lit({}))",
]  # fmt: skip
# llvm-mc has no room for a literal in this form, and encodes s0 in its place without a word.
LLVM_DROPS_THE_LITERAL = re.compile(r"v_cmpx?_class_f16_sdwa")


def spellings(target, random, count):
    lines = [str(each) for each in testing.samples(target, seed=1)]
    lines = [x for x in lines if x[:2] in ("v_", "s_") and ", " in x and "::" not in x]
    for line in random.choices(lines, k=count):
        first, *sources = line.split(", ")
        at = random.randrange(len(sources))
        _, space, modifiers = sources[at].partition(" ")
        sources[at] = random.choice(SHAPES).format(random.choice(NUMBERS)) + space + modifiers
        yield ", ".join([first, *sources])


@needs("llvm-mc")
@pytest.mark.parametrize("name", ["gfx600", "gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100"])
def test_equal_bytes(name):
    target, ours = isadef.target(name), {}
    for line in spellings(target, Random(name), COUNT):
        with suppress(isadef.AssemblyError):
            ours[line] = target.encode(line, verify=False)
    theirs = {x: bytes.fromhex(data) for x, data, _ in answers(name, list(ours)) if data != REFUSED}
    different = {x: (ours[x].hex(), data.hex()) for x, data in theirs.items() if data != ours[x]}
    assert {x: both for x, both in different.items() if not LLVM_DROPS_THE_LITERAL.match(x)} == {}
    assert len(theirs) > COUNT // 10
