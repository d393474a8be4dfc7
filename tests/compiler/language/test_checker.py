"""Each mistake in a body is reported, all in one run, at the line that makes it."""

import pytest

from isadef import DescriptionError
from isadef.compiler.codegen.package import compile_description
from tests.compiler.language.toy import PRELUDE, write_description

FUNCTIONS = """def : Functions<[{
  def twice(x): return x + x
  def nothing(x): pass
  def forever(x): return forever(x)  # forever
  def sometimes(x):  # sometimes
    if x > 0: return x
  def either(x):
    if x > 0: return x  # either
    return f32(x)
  def twice(x): return x  # again
  def clz(x): return x  # clz
  def lenient(x=1): return x  # lenient
  stray = 1  # stray
}]>;
def Meddles : Stage<"a.raw = 1">;
let After = [Meddles] in def LATE : Op<250, Of<u32>, Of<u32>, "d = a">;
def CALLS : Op<251, Of<u32>, Of<u32>, "forever(a); sometimes(a); either(a)">;
def Widens : Wrapper<"widen", 7> { let Semantics = "value = u64(value)"; }
def Wrapped : Of<u32> { let Wrappers = [Widens]; }
def WRAPS : Op<252, Of<u32>, Wrapped, "d = a">;
def ODD : ComputedRegister<"odd", 5, "x = 1">;
def SUMS : Op<253, Scalar, Of<u32>, "x = twice(a); d = x + 1">;
def TESTS : Op<254, Scalar, Bits, "if a: d = 1">;
def Nowhere : AddressSpace<"planet">;
"""
ELSEWHERE = {
    "# forever": "'forever' calls itself, and functions cannot recurse",
    "# sometimes": "'sometimes' does not return a value on every path",
    "# either": "the result is u32 on one path and f32 on another",
    "# again": "the function 'twice' is defined twice",
    "# clz": "the function 'clz' is built in",
    "# lenient": "a function has plain, distinct parameters",
    "# stray": "a Functions record holds only `def`s",
    "def Meddles": "'a' is an input, and cannot be assigned",
    "def Widens": "a wrapper must leave `value` u32, not u64",
    "def ODD": "a register's Value is one expression",
    "def SUMS": "d is one for the whole wave, and this differs from lane to lane",
    "def TESTS": "d is one for the whole wave, and this differs from lane to lane",
    "def Nowhere": "Scope must be one of device, group, wave, lane",
}
# The mistake is on each body's last line. All three operands are u32.
BODIES = {
    "d = a +": "invalid syntax",
    "d = a + u64(b)": "both sides of + must have one type, not u32 and u64",
    "d = a + 1.5": "both sides of + must have one type, not u32 and the number 1.5",
    "d = 0x100000000": "cannot assign the number 4294967296 to d, which is u32",
    "d = f32(a)": "cannot assign f32 to d, which is u32",
    "d = a / b": "u32 has no operator /",
    "x = bf16(a) + bf16(b)": "bf16 has no operator +",
    "x = ~f32(a)": "f32 has no operator ~",
    "d = a << f32(b)": "a shift's amount must be an integer, not f32",
    "d = 1 // 0": "the result of this // is no usable number",
    "d = 1 << 99999999": "the result of this << is no usable number",
    "d = a[32]": "u32 has no bit 32",
    "d = a[0:7]": "a bit range names its high bit first: x[15:8]",
    "d = [a, b][2]": "a vector of 2 has no element 2",
    "x, y, z = a, b": "cannot unpack a vector of 2 u32 into 3",
    "total = a\nd = totl": "'totl' is not defined; did you mean 'total'?",
    "d = twise(a)": "there is no function 'twise'; did you mean 'twice'?",
    "d = twice(a, b)": "twice takes 1 argument, not 2",
    "d = nothing(a)": "this gives no value",
    "x = sqrt(a)": "sqrt takes f16, f32 or f64, not u32",
    "x = as_f64(a)": "as_f64 takes 64 bits, not u32",
    "d = load(a, u32, b)": "load takes an AddressSpace first, not u32",
    "store(Ram, a, 1)": "store takes a value with a type, not the number 1",
    "d = atomic(Ram, u32, a, lambda old: f32(old))": "the update must give u32, not f32",
    "fail(a)": "fail takes a string, not u32",
    "a = b": "'a' is an input, and cannot be assigned",
    "lane = b": "'lane' is built in, and cannot be assigned",
    "d.old = b": ".old cannot be assigned",
    "d = a.size": "an operand has .raw, .old and .shift, and no .size",
    "x = a\nd = x.raw": ".raw needs an operand, not u32",
    "if f32(a): pass": "a condition must be a bool, not f32",
    "if a > b: x = a\nd = x": "'x' is not assigned on every path",
    "x = a\nif a > b: x = f32(a)\nd = x": "'x' is f32 on one path and u32 on another",
    "d = a if a > b else i32(b)": "both arms must have one type, not u32 and i32",
    "x = a\nfor i in range(2): x = u64(x)": "this loop changes 'x' from u32 to u64",
    "for i in range(a): pass": "a loop must have a constant length",
    "for i in range(10000000): d = a": (
        "with its loops and calls written out, this has over 2000000 operations"
    ),
    "d = " + "~" * 150 + "a": "this is nested more than 100 deep",
    "while a: pass": "the semantics language has no such statement",
    "import os": "the semantics language has no such statement",
    "d = a.__class__()": "the semantics language has no such expression",
    "return a": "only a function returns a value",
    "clz(a)": "this value is not used",
    "pc = like(pc, a)": "pc is one for the whole wave, and this differs from lane to lane",
    "a.shift = lane": "a.shift is one for the whole wave, and this differs from lane to lane",
    "d = MODE": "this reads MODE, which is not in the instruction's Uses",
    "d = a\nFLAG = True": "this writes FLAG, which is not in the instruction's Defs",
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """The messages by line, and the line that each case ends on."""
    text, ends = FUNCTIONS, {}
    for number, body in enumerate(BODIES):
        text += f"def I{number} : Op<{number}, Of<u32>, Of<u32>, [{{\n"
        text += "".join(f"  {line}\n" for line in body.split("\n"))
        ends[body] = (PRELUDE + text).count("\n")
        text += "}]>;\n"
    lines = (PRELUDE + text).split("\n")
    ends |= {mark: n for mark in ELSEWHERE for n, line in enumerate(lines, 1) if mark in line}
    with pytest.raises(DescriptionError) as raised:
        compile_description(write_description(tmp_path_factory.mktemp("checker"), text))
    return raised.value.diagnostics, ends


@pytest.mark.parametrize(("case", "message"), (BODIES | ELSEWHERE).items(), ids=lambda x: x[:30])
def test_mistake_is_reported_at_its_line(outcome, case, message):
    diagnostics, ends = outcome
    assert [each.message for each in diagnostics if each.line == ends[case]] == [message]


def test_nothing_else_is_reported(outcome):
    diagnostics, ends = outcome
    assert len(diagnostics) == len(ends)


def test_column_points_into_the_description(outcome):
    diagnostics, ends = outcome
    [found] = (each for each in diagnostics if each.line == ends["total = a\nd = totl"])
    assert found.location.text[found.location.column - 1 :] == "totl"
