"""What each construct of the language computes, on both back ends."""

import numpy as np
import pytest

import isadef
from tests.compiler.language.toy import write_description

NAN, INF = float("nan"), float("inf")
FUNCTIONS = """def : Functions<[{
  def sign(x):
    if x < 0: return -1
    if x == 0: return 0
    return 1
  def lowest_set(x):
    for i in range(width(x)):
      if x[i]: return i
    return 99
  def nested(x, y):
    if x > 0:
      if y > 0: return x + y
      x = x * 2
    return x
  def ordered(x, y):
    return (x, y) if x < y else (y, x)
  def magnitude(x):
    if is_float(x): return u32(abs(x))
    return x
  def high_half(operand): return operand.raw[63:32]
  def fetch(space, type, address): return load(space, type, address)
}]>;
"""
# The types of the result and of the sources, the body, and then (a, b, d) for each lane.
CASES = [
    ("u32", "u32", "d = a + b", [(1, 2, 3), (0xFFFFFFFF, 2, 1)]),
    ("u32", "u32", "d = a << b", [(1, 4, 16), (1, 33, 2)]),
    ("i32", "i32", "d = a >> b", [(-8, 1, -4), (-8, 32, -8)]),
    ("i32", "i32", "d = a // b", [(-7, 2, -3), (7, 0, -1), (-(2**31), -1, -(2**31))]),
    ("i32", "i32", "d = a % b", [(-7, 2, -1), (7, 0, 7), (-(2**31), -1, 0)]),
    ("i64", "i64", "d = mulhi(a, b)", [(-1, 5, -1), (2**62, 8, 2), (-(2**63), -2, 1)]),
    ("u32", "u64", "d = a[47:16] + u32(b[63])", [(0x123456789ABC, 2**63, 0x12345679)]),
    ("u32", "u32", "d = a\nd[15:8] = b\nd[0] = False", [(0x11111111, 0xABC, 0x1111BC10)]),
    ("i32", "u32", "d = sign_extend(a, b)", [(0xF0, 8, -16), (0x70, 8, 0x70), (5, 0, 0)]),
    ("u32", "u32", "d = clz(a) * 100 + ctz(b)", [(1, 8, 3103), (0, 0, 3232)]),
    ("u32", "u32", "t = u64(a) - u64(b)\nd = t[32]", [(1, 2, 1), (2, 2, 0)]),
    ("u32", "u32", "d = (u64(a) + u64(b) + u64(a[0]))[32]", [(0xFFFFFFFF, 0, 1), (2, 3, 0)]),
    ("i32", "f32", "d = i32(a)", [(-2.9, 0, -2), (1e20, 0, 2**31 - 1), (NAN, 0, 0)]),
    ("u64", "f64", "d = u64(a)", [(-1, 0, 0), (2.0**64, 0, 2**64 - 1), (2.0**63, 0, 2**63)]),
    ("f32", "f32", "d = min(a, b)", [(NAN, 2, 2), (2, NAN, 2), (0.0, -0.0, -0.0)]),
    ("f32", "f32", "d = fma(a, a, b)", [(1 + 2**-12, 2**-60, 1 + 2**-11 + 2**-23)]),
    ("f32", "f32", "d = f32(bf16(a)) / b", [(1 + 2**-8, 1, 1), (1, 0, INF)]),
    ("f16", "f16", "d = a * 0.5 - b", [(3, 1, 0.5)]),
    ("i32", "i32", "d = sign(a) * b", [(-5, 3, -3), (0, 3, 0), (9, 3, 3)]),
    ("u32", "u32", "d = lowest_set(a)", [(12, 0, 2), (0, 0, 99), (1, 0, 0)]),
    ("i32", "i32", "d = nested(a, b)", [(1, 2, 3), (4, 0, 8), (-1, 5, -1)]),
    ("u32", "u32", "x, y = ordered(a, b)\nd = y - x", [(1, 5, 4), (7, 4, 3)]),
    ("u32", "f32", "d = magnitude(a) + magnitude(bits(b))", [(-3, 0, 3)]),
    ("u32", "u64", "d = high_half(a)", [(5 << 32, 0, 5)]),
    (
        "u32",
        "u32",
        "x = 1\nif a == 0: x = 2\nelif a == 1: x = b\nelse: x += 4\nd = x",
        [(0, 9, 2), (1, 9, 9), (2, 9, 5)],
    ),
    ("u32", "u32", "x = a\nif a > b: x = b\nelse: d = x\nif a > b: d = 7", [(1, 2, 1), (3, 2, 7)]),
    (
        "u32",
        "u32",
        "n = 0\nfor i in range(8):\n  if a[i]: n += 1\nd = n",
        [(0x1F3, 0, 6), (0, 0, 0)],
    ),
    ("u32", "u32", "d = a\nif b > 0: return\nd += 1", [(1, 1, 1), (1, 0, 2)]),
    ("u32", "u32", "d = [10, 20, 30][a] + [i * b for i in range(3)][2]", [(0, 1, 12), (2, 4, 38)]),
    ("u32", "u32", "d = 1 < a <= b or a in (8, 9)", [(2, 2, 1), (3, 2, 0), (9, 0, 1)]),
    ("u32", "u32", "m, v, select, float = a, b, a, b\nd = m + v + select + float", [(1, 2, 6)]),
    ("u32", "Pair", "d = bits([a[1], b[0] + len(a)])", [(0x11112222, 0x33334444, 0x44461111)]),
    ("Pair", "u16", "d[0], d[1] = b, a", [(1, 2, 0x10002)]),
    (
        "u32",
        "u32",
        "store(Own, 3, a)\nd = u32(fetch(Own, u8, 4))",
        [(0x123400, 0, 0x12), (0xFF0000, 0, 255)],
    ),
]
OTHERS = """
def ROTATE : Op<200, Of<u32>, Of<u32>, "d = a.at(lane + 1)">;
def LESS : Op<201, Bits, Of<u32>, "d = a < b">;
def PICK : Op<202, Of<u32>, Bits, "enabled = a; d = lanes">;
def KEEP : Op<203, Of<u16>, Of<u16>, "if a > 0: d = a">;
def MOVED : Op<204, Of<u32>, Of<u32>, "a.shift = MODE; d = a"> { let Ambient = [MODE]; }
def Anywhere : RegisterClass<[u32], (add V, (recode S, 8))>;
def WRONG : Op<205, Scalar, RegisterOperand<Anywhere>, "d = u32(a)">;
def FIRST : Op<216, Scalar, Of<u32>, [{
  x, y = a, u32(ballot(a > b))
  d = x.at(0) + y + steady(MODE)
}]> { let Ambient = [MODE]; }
def GET : Op<206, Scalar, Scalar, [{
  if a == 1: fail("one is \\"odd\\"")
  d = a
}]>;
def EMPTY : Op<207, Scalar, Scalar, "">;
def DRAW : Op<208, Scalar, Scalar, ""> { let OutOfScope = "image"; }
def CALL : Op<209, Scalar, Scalar, [{ environment("reboot") }]>;
def TIME : Op<210, Scalar, Scalar, "d = u32(clock())">;
def LOAD : Op<211, Of<Pair>, Of<u32>, "d = load(Ram, d, a)">;
def BUMP : Op<212, Of<u32>, Of<u32>, "d = atomic(Ram, u32, a, lambda old: old + b)">;
def PEEK : Op<215, Of<u32>, Of<u32>, "d = load(Own, u32, a)">;
def Doubles : Stage<"a.raw = a.raw * 2"> { let When = Wide; }
def Marks : Stage<"d.raw |= d.old & 0xf00">;
let Before = [Doubles], After = [Marks] in def STAGED : Op<213, Of<u32>, Of<u32>, "d = a + 1">;
def Flip : Wrapper<"flip", 7> { let Semantics = "value = ~value"; }
def Flippable : Of<u8> { let Wrappers = [Flip]; }
def FLIPS : Op<214, Of<u8>, Flippable, "d = a + b">;
"""


@pytest.fixture(scope="module")
def description(tmp_path_factory):
    rows = (
        f"def I{number} : Op<{number}, Of<{result}>, Of<{source}>, [{{\n{body}\n}}]>;\n"
        for number, (result, source, body, _) in enumerate(CASES)
    )
    text = FUNCTIONS + OTHERS + "".join(rows)
    return write_description(tmp_path_factory.mktemp("language"), text, big_endian=True)


@pytest.fixture
def wide(description):
    return isadef.target("wide", defs=description).machine()


@pytest.fixture(params=["wide", "narrow"])
def either(description, request):
    return isadef.target(request.param, defs=description).machine()


def bits(values, type_name):
    kind, size = (type_name[0], int(type_name[1:]) // 8) if type_name != "Pair" else ("u", 4)
    return np.array(values, f"{kind}{size}").view(f"u{size}").tolist()


@pytest.mark.parametrize("number", range(len(CASES)), ids=lambda n: CASES[n][2][:40])
def test_body_computes(description, wide, number):
    result, source, _, rows = CASES[number]
    columns = zip(*(rows * 4)[:4], strict=True)
    a, b, d = map(bits, columns, (source, source, result))
    wide["v1"], wide["v2"] = a, b
    wide.run(f"i{number} v0, v1, v2")
    assert wide["v0"].tolist() == d
    narrow = isadef.target("narrow", defs=description).machine()
    for narrow["v1"], narrow["v2"], wanted in zip(a, b, d, strict=True):
        narrow.run(f"i{number} v0, v1, v2")
        assert narrow["v0"] == wanted


def test_inactive_lanes_keep_their_values_and_can_be_read(wide):
    wide["v1"], wide["v2"], wide["mask"] = [10, 20, 30, 40], 1, 0b1001
    wide.run("i0 v1, v1, v2\nrotate v0, v1, v1")
    assert (wide["v1"].tolist(), wide["v0"].tolist()) == ([11, 20, 30, 41], [20, 0, 0, 11])


def test_lane_masks(wide):
    wide["v1"], wide["v2"], wide["mask"], wide["s0"] = [0, 9, 0, 0], 1, 0b0111, 0xFF
    wide.run("less s0, v1, v2\npick v0, s0, s0")
    assert (wide["s0"], wide["v0"].tolist()) == (0b0101, [4, 0, 4, 0])


def test_output_that_is_not_assigned_keeps_all_its_bits(wide):
    wide["v0"], wide["v1"] = 0x70007, [0, 1, 0, 2]
    wide.run("keep v0, v1, v1")
    assert wide["v0"].tolist() == [0x70007, 1, 0x70007, 2]


def test_shift_follows_the_register_that_gives_it(either):
    either["v4"], either["v5"] = 44, 55
    for either["mode"], wanted in ((3, 44), (4, 55)):
        either.run("moved v0, v1, v1")
        assert np.all(either["v0"] == wanted)
    with pytest.raises(isadef.ExecutionError, match="a register 4 on from v7: there is none"):
        either.run("moved v0, v7, v7")


def test_stages_run_where_their_predicate_holds(either):
    either["v0"], either["v1"] = 0xABC, 5
    either.run("staged v0, v1, v1")
    assert np.all(either["v0"] == (0xA0B if np.ndim(either["v0"]) else 0xA06))


def test_wrapper_and_computed_register(either):
    either["v1"] = 0x0F
    either.run("flips v0, flip(v1), v0\nget s0, twice, s0\ntime s1, s0, s0")
    assert np.all(either["v0"] == 0xF0)
    assert (either["s0"], either["twice"], either["s1"]) == (6, 6, 2)


def test_memory_has_the_descriptions_byte_order(either):
    data = np.array([0, 1, 2, 3, 4], np.uint8)
    either["v1"], either["v2"] = either.map(data) + 1, 1
    either.run("load v0, v1, v1\nbump v3, v1, v2")
    assert np.all(either["v0"] == 0x03040102)
    assert data.tolist() == [0, 1, 2, 3, 4 + np.size(either["v0"])]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("get s0, s1, s1", r"""'get s0, s1, s1' at 0x0 fails: one is "odd\""""),
        ("get s0, void, s1", "reads void, which the executor does not model"),
        ("empty s0, s0, s0", "'empty s0, s0, s0' at 0x0 cannot be run: EMPTY has no Semantics"),
        ("draw s0, s0, s0", r"'draw s0, s0, s0' at 0x0 is outside the executor's scope \(image\)"),
        ("call s0, s0, s0", "calls 'reboot', which nothing here provides"),
        (".long 0xffffffff", "holds no .* instruction: it starts ff ff ff ff"),
        ("bump v0, v1, v1", r"updates 4 bytes at 0x0, in section \.text, which is read-only"),
    ],
)
def test_what_cannot_run_is_named(either, line, message):
    either["s1"] = 1
    with pytest.raises(isadef.ExecutionError, match=message):
        either.run(line)


def test_scalar_register_refuses_a_value_for_each_lane(wide):
    with pytest.raises(isadef.ExecutionError, match="writes s0 with a value that differs from"):
        wide.run("wrong s0, v0, v0")


def test_scalar_register_takes_what_is_gathered_from_the_lanes(wide):
    wide["v1"], wide["v2"] = [100, 0, 9, 0], 1
    wide.run("first s0, v1, v2")
    assert wide["s0"] == 100 + 0b0101 + 3


def test_space_of_a_lanes_own_has_an_end(either):
    either["v1"] = 0xFFFE
    with pytest.raises(isadef.ExecutionError, match=r"4 bytes at 0xfffe, .*Own.*65536 bytes"):
        either.run("peek v0, v1, v1")


@pytest.mark.parametrize("name", ["wide", "narrow"])
def test_platform_answers_a_call(description, name, monkeypatch):
    def call(machine, what):
        machine["s0"] += len(what)
        return machine["s0"] < 12

    target = isadef.target(name, defs=description)
    monkeypatch.setattr(target.cpu.platform, "environment", lambda: call)
    m = target.machine()
    m.run("call s0, s0, s0\nget s1, s0, s0\ncall s0, s0, s0\nget s1, s0, s0")
    assert (m["s0"], m["s1"]) == (12, 6)
