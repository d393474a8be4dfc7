"""What packed, mixed, dot and dual-issue instructions compute."""

import itertools

import numpy as np
import pytest

import isadef

ONE, TWO, THREE = 0x3F800000, 0x40000000, 0x40400000


def run(cpu, text, **registers):
    machine = isadef.target(cpu).machine()
    for name, value in registers.items():
        machine[name] = value
    machine.run(text)
    return machine


# Each row has the instruction, v1, v2 and v3, and then v0, which starts as 0xaaaabbbb.
RESULTS = {
    "gfx900": [
        ("v_pk_add_u16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1]", 0x20001, 0x200010, 0, 0x210012),
        ("v_pk_add_u16 v0, v1, v2", 0xFFFF0001, 0x2FFFF, 0, 0x10000),
        ("v_pk_add_u16 v0, v1, v2 clamp", 0xFFFF0001, 0x20002, 0, 0xFFFF0003),
        ("v_pk_add_u16 v0, v1, 1", 0x50005, 0, 0, 0x50006),
        ("v_pk_add_u16 v0, v1, 1 op_sel_hi:[1,0]", 0x50005, 0, 0, 0x60006),
        ("v_pk_add_i16 v0, v1, v2 clamp", 0x7FFF8000, 0x1FFFF, 0, 0x7FFF8000),
        ("v_pk_sub_u16 v0, v1, v2 clamp", 0x10005, 0x20002, 0, 3),
        ("v_pk_sub_i16 v0, v1, v2", 0x10005, 0x20002, 0, 0xFFFF0003),
        ("v_pk_mad_u16 v0, v1, v2, v3 clamp", 0xFFFF0002, 0xFFFF0003, 4, 0xFFFF000A),
        ("v_pk_mad_i16 v0, v1, v2, v3 op_sel:[0,0,1]", 0xFFFF0002, 0x20003, 0x10000, 0xFFFF0007),
        ("v_pk_mul_lo_u16 v0, v1, v2", 0x1000003, 0x1010005, 0, 0x100000F),
        ("v_pk_max_i16 v0, v1, v2", 0xFFFF0001, 0x10002, 0, 0x10002),
        ("v_pk_min_i16 v0, v1, v2", 0xFFFF0001, 0x10002, 0, 0xFFFF0001),
        ("v_pk_max_u16 v0, v1, v2", 0xFFFF0001, 0x10002, 0, 0xFFFF0002),
        ("v_pk_min_u16 v0, v1, v2", 0xFFFF0001, 0x10002, 0, 0x10001),
        ("v_pk_lshlrev_b16 v0, v1, v2", 0x110004, 0x80010001, 0, 0x20010),
        ("v_pk_lshrrev_b16 v0, v1, v2", 0x10004, 0x80008000, 0, 0x40000800),
        ("v_pk_ashrrev_i16 v0, v1, v2", 0x10004, 0x80004000, 0, 0xC0000400),
        ("v_pk_add_f16 v0, v1, v2 neg_hi:[0,1]", 0x40003C00, 0x3C003C00, 0, 0x3C004000),
        ("v_pk_add_f16 v0, v1, 1.0", 0x40004000, 0, 0, 0x40004200),
        ("v_pk_mul_f16 v0, v1, v2 clamp", 0x4000BC00, 0x40003C00, 0, 0x3C000000),
        ("v_pk_fma_f16 v0, v1, v1, v3 neg_lo:[0,0,1]", 0x3C01, 0, 0x3C02, 0x10),
        ("v_pk_min_f16 v0, v1, v2", 0x7E000000, 0x3C008000, 0, 0x3C008000),
        ("v_pk_max_f16 v0, v1, v2", 0x7E000000, 0x3C008000, 0, 0x3C000000),
        ("v_mad_mix_f32 v0, v1, v1, -v3", 0x3F800001, 0, 0x3F800002, 0),
        ("v_mad_mixhi_f16 v0, v1, v2, v3 op_sel_hi:[1,0,0]", 0x4000, ONE, ONE, 0x4200BBBB),
    ],
    "gfx1030": [
        ("v_fma_mix_f32 v0, v1, v1, -v3", 0x3F800001, 0, 0x3F800002, 0x28800000),
        ("v_fma_mix_f32 v0, |v1|, v2, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 3 << 30, ONE, 0, TWO),
        ("v_fma_mix_f32 v0, 2.0, v2, 1.0 op_sel_hi:[1,0,0]", 0, ONE, 0, THREE),
        ("v_fma_mix_f32 v0, 0x4200, v2, 0 op_sel_hi:[1,0,0]", 0, ONE, 0, THREE),
        ("v_fma_mix_f32 v0, lit(0x40400000), v2, 0", 0, ONE, 0, THREE),
        ("v_fma_mix_f32 v0, lit(0x42003c00), v2, 0 op_sel_hi:[1,0,0]", 0, TWO, 0, TWO),
        ("v_fma_mixlo_f16 v0, v1, v2, v3 clamp", TWO, TWO, ONE, 0xAAAA3C00),
        ("v_dot2_f32_f16 v0, v1, v2, v3", 0x40003C00, 0x42004000, ONE, 0x41100000),
        ("v_dot2_f32_f16 v0, v1, v2, v3 neg_lo:[1,0,1]", 0x40003C00, 0x42004000, ONE, THREE),
        ("v_dot2_i32_i16 v0, v1, v2, v3", 0xFFFF0002, 0x30004, 10, 15),
        ("v_dot2_u32_u16 v0, v1, v1, v3 clamp", 0xFFFFFFFF, 0, 0, 0xFFFFFFFF),
        ("v_dot4_i32_i8 v0, v1, v2, v3", 0xFF020304, 0x05010101, 100, 104),
        ("v_dot4_i32_i8 v0, v1, v1, v3 clamp", 0x80, 0, 0x7FFFFFF0, 0x7FFFFFFF),
        ("v_dot4_u32_u8 v0, v1, v2, v3", 0xFF020304, 0x05010101, 100, 1384),
        ("v_dot8_i32_i4 v0, v1, v2, v3", 0xF0000021, 0x20000033, 1, 8),
        ("v_dot8_u32_u4 v0, v1, v2, v3", 0xF0000021, 0x20000033, 1, 40),
    ],
    "gfx1100": [
        ("v_dot2_f32_bf16 v0, v1, v2, v3", 0x40003F80, 0x40404000, ONE, 0x41100000),
        ("v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[1,0,0]", 0xFF, 0xFE, 300, 46),
        ("v_dot8_i32_iu4 v0, v1, v2, v3 neg_lo:[0,1,0]", 0xF, 0xE, 40, 10),
    ],
}


@pytest.mark.parametrize(
    ("cpu", "row"), [pytest.param(cpu, x, id=x[0]) for cpu, rows in RESULTS.items() for x in rows]
)
def test_result(cpu, row):
    text, v1, v2, v3, expected = row
    machine = run(cpu, text, v0=0xAAAABBBB, v1=v1, v2=v2, v3=v3)
    assert {hex(x) for x in machine["v0"]} == {hex(expected)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v_pk_add_f32 v[0:1], v[2:3], v[4:5] neg_hi:[1,0]", [7, 4]),
        ("v_pk_mul_f32 v[0:1], v[2:3], 4.0 op_sel_hi:[1,0]", [8, 12]),
        ("v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[2:3] op_sel:[0,1,0]", [16, 24]),
        ("v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", [3, 5]),
        ("v_accvgpr_write_b32 a9, v4\nv_accvgpr_read_b32 v1, a9", [0, 5]),
    ],
)
def test_register_pairs(text, expected):
    words = np.float32([2, 3, 5, 7]).view(np.uint32)
    machine = run("gfx90a", text, **{f"v{n}": int(x) for n, x in enumerate(words, 2)})
    assert [machine[name].view(np.float32)[63] for name in ("v0", "v1")] == expected


def test_negating_integers_is_an_error():
    with pytest.raises(isadef.Error, match="only for floats"):
        run("gfx900", "v_pk_add_u16 v0, v1, v2 neg_lo:[1,0]")


@pytest.mark.parametrize(
    ("text", "flip"),
    [
        ("v_fma_mix_f32 v0, v1, v2, 0 op_sel_hi:[1,1,0] row_xmask:5", 5),
        ("v_dot2_f32_f16 v0, v1, v2, 0 dpp8:[7,6,5,4,3,2,1,0]", 7),
    ],
)
def test_dpp_reads_another_lane(text, flip):
    lanes = np.arange(32)
    halves = lanes.astype(np.float16).view(np.uint16).astype(np.uint32)
    machine = run("gfx1100", text, v1=halves, v2=0x3C00)
    assert (machine["v0"].view(np.float32) == lanes ^ flip).all()


def test_a_pair_reads_before_it_writes():
    machine = run("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0", v0=1, v1=2)
    assert (machine["v0"][0], machine["v1"][0]) == (2, 1)


def _floats(function):
    return lambda *words: np.float32(function(*(x.view(np.float32) for x in words))).view(np.uint32)


def _pairs(widen):
    def dot(a, b, d):
        products = (widen(a) * widen(b)).reshape(-1, 2).sum(axis=1)
        return np.float32(products + d.view(np.float32)).view(np.uint32)

    return dot


EITHER_SIDE = {
    "fmac_f32 {d}, {a}, {b}": _floats(lambda a, b, d: a * b + d),
    "fmaak_f32 {d}, {a}, {b}, 3.0": _floats(lambda a, b, d: a * b + 3),
    "fmamk_f32 {d}, {a}, 3.0, {b}": _floats(lambda a, b, d: a * 3 + b),
    "mul_f32 {d}, {a}, {b}": _floats(lambda a, b, d: a * b),
    "add_f32 {d}, {a}, {b}": _floats(lambda a, b, d: a + b),
    "sub_f32 {d}, {a}, {b}": _floats(lambda a, b, d: a - b),
    "subrev_f32 {d}, {a}, {b}": _floats(lambda a, b, d: b - a),
    "mul_dx9_zero_f32 {d}, {a}, {b}": _floats(lambda a, b, d: np.where(a * b == 0, 0, a * b)),
    "max_f32 {d}, {a}, {b}": _floats(lambda a, b, d: np.maximum(a, b)),
    "min_f32 {d}, {a}, {b}": _floats(lambda a, b, d: np.minimum(a, b)),
    "mov_b32 {d}, {a}": lambda a, b, d: a,
    "cndmask_b32 {d}, {a}, {b}": lambda a, b, d: np.where(np.arange(32) < 8, b, a),
    "dot2acc_f32_f16 {d}, {a}, {b}": _pairs(lambda x: np.float64(x.view(np.float16))),
    "dot2acc_f32_bf16 {d}, {a}, {b}": _pairs(
        lambda x: (np.uint32(x.view(np.uint16)) << 16).view(np.float32)
    ),
}
SECOND_SIDE = EITHER_SIDE | {
    "add_nc_u32 {d}, {a}, {b}": lambda a, b, d: a + b,
    "lshlrev_b32 {d}, 3, {b}": lambda a, b, d: b << 3,
    "and_b32 {d}, {a}, {b}": lambda a, b, d: a & b,
}


@pytest.mark.parametrize(("x", "y"), list(zip(itertools.cycle(EITHER_SIDE), reversed(SECOND_SIDE))))
def test_each_operation_on_each_side(x, y):
    words = np.random.default_rng(0).integers(-9, 9, (6, 32)).astype(np.float32).view(np.uint32)
    first, second = x.format(d="v0", a="v2", b="v4"), y.format(d="v1", a="v3", b="v5")
    registers = {f"v{n}": each for n, each in enumerate(words)}
    machine = run("gfx1100", f"v_dual_{first} :: v_dual_{second}", vcc_lo=0xFF, **registers)
    assert (machine["v0"] == EITHER_SIDE[x](*words[[2, 4, 0]])).all()
    assert (machine["v1"] == SECOND_SIDE[y](*words[[3, 5, 1]])).all()


@pytest.mark.parametrize(
    ("text", "ones", "expected"),
    [
        ("v_dot2_f16_f16 v0.l, 2.0, v1, 0", 0x3C003C00, 0x4400),
        ("v_dot2_f16_f16 v0.l, lit(0x4000), v1, 0", 0x3C003C00, 0x4000),
        ("v_dot2_bf16_bf16 v0.l, v1, 2.0, 0", 0x3F803F80, 0x4080),
    ],
)
def test_a_short_dot_product_has_an_inline_constant_in_both_halves(text, ones, expected):
    m = isadef.target("gfx1100").machine()
    m["v1"] = ones
    m.run(text)
    assert set(m["v0"]) == {expected}
