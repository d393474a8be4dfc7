"""What vector arithmetic computes."""

import math
from fractions import Fraction

import numpy as np
import pytest

import isadef

LANES = np.arange(64, dtype=np.uint32)
NAN, INF = 0x7FC00000, 0x7F800000
KEEP_DENORMALS = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15"
IEEE = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1"
SATURATE = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1"
INDEX = "s_set_gpr_idx_on 1, gpr_idx"


def single(number):
    return int(np.float32(number).view(np.uint32))


def run(cpu, source, **registers):
    machine = isadef.target(cpu).machine()
    for name, value in registers.items():
        machine[name] = single(value) if isinstance(value, float) else value
    machine.run(source.replace(" / ", "\n"), verify=False)
    return machine


# A processor, code, the values of v0 and up, and what v0 becomes.
RESULTS = [
    ("gfx900", "v_add_u32 v0, v1, v2 clamp", [0, 0xFFFFFFF0, 0x20], 0xFFFFFFFF),
    ("gfx900", "v_sub_i32 v0, v1, v2 clamp", [0, 0x80000001, 5], 0x80000000),
    ("gfx900", "v_sub_co_u32 v0, vcc, v1, v2 clamp", [9, 1, 2], 0),
    ("gfx900", "v_sub_co_u32 v0, vcc, 0, v1 / v_subb_co_u32 v0, vcc, 0, v0, vcc", [0, 1], 0),
    ("gfx900", "v_mul_i32_i24 v0, v1, v2", [0, 0x12FFFFFF, 3], 0xFFFFFFFD),
    ("gfx900", "v_mul_hi_u32_u24 v0, v1, v1", [0, 0xFFFFFFFF], 0xFFFF),
    ("gfx900", "v_mad_i64_i32 v[0:1], vcc, v1, v2, 1", [0, 0xFFFFFFFE, 3], 0xFFFFFFFB),
    ("gfx900", "v_mad_i64_i32 v[0:1], vcc, v1, v2, 9 clamp", [0, 0xFFFFFFFE, 3], 3),
    ("gfx900", "v_med3_i32 v0, v1, v2, v3", [0, 0xFFFFFFFF, 7, 3], 3),
    ("gfx900", "v_bfe_i32 v0, v1, 4, 4", [0, 0xF0], 0xFFFFFFFF),
    ("gfx900", "v_bfe_i32 v0, v1, 4, 0", [9, 0xF0], 0),
    ("gfx900", "v_alignbyte_b32 v0, v1, v2, 1", [0, 0x11, 0xAABBCCDD], 0x11AABBCC),
    ("gfx900", "v_perm_b32 v0, v1, v2, v3", [0, 0x80000000, 0x11, 0x0D0B0800], 0xFFFF0011),
    ("gfx900", "v_ffbh_i32 v0, v1", [0, 0xFFFF0000], 16),
    ("gfx900", "v_ffbl_b32 v0, 0", [0], 0xFFFFFFFF),
    ("gfx900", "v_sad_u8 v0, v1, v2, 1", [0, 0x01020304, 0x04030200], 10),
    ("gfx900", "v_msad_u8 v0, v1, v2, 1", [0, 0x01020304, 0x04030200], 6),
    ("gfx900", "v_lerp_u8 v0, v1, v2, 1", [0, 0xFF01, 0xFF02], 0xFF02),
    # Which 16-bit results keep the other half.
    ("gfx900", "v_add_u16 v0, v1, v1", [0xAAAA0000, 0x18001], 2),
    ("gfx900", "v_mad_u16 v0, v1, v1, 1", [0xAAAA0000, 3], 0xAAAA000A),
    ("gfx900", "v_mad_u16 v0, v1, v1, 1 op_sel:[1,0,0,1]", [0xBBBB, 0x20003], 0x7BBBB),
    ("gfx803", "v_mad_u16 v0, v1, v1, 1", [0xAAAA0000, 3], 10),
    ("gfx1030", "v_add_f16 v0, 1.0, v1", [0xAAAA0000, 0x3C00], 0xAAAA4000),
    ("gfx1100", "v_add_nc_u16 v0.h, v1.h, v1.l", [0xBBBB, 0x20003], 0x5BBBB),
    ("gfx1100", "v_swap_b16 v0.l, v0.h", [0x10002], 0x20001),
    # Modes.
    ("gfx900", "v_add_f32 v0, v1, v1", [9, 1], 0),
    ("gfx900", f"{KEEP_DENORMALS} / v_add_f32 v0, v1, v1", [9, 1], 2),
    ("gfx900", f"{KEEP_DENORMALS} / v_mad_f32 v0, v1, 1.0, v1", [9, 1], 0),
    ("gfx900", "v_add_f32 v0, v1, v1 mul:4", [0, 1.5], single(12)),
    ("gfx900", f"{IEEE} / v_add_f32 v0, v1, v1 mul:4", [0, 1.5], single(3)),
    ("gfx900", "v_add_f32 v0, v1, v1 clamp", [9, NAN], 0),
    ("gfx900", "v_add_f32 v0, -v1, |v2| clamp", [0, -0.25, -0.5], single(0.75)),
    ("gfx900", "v_min_f32 v0, v1, v2", [9, 0.0, -0.0], 0x80000000),
    ("gfx900", "v_max_f32 v0, v1, v2", [9, INF + 1, 2.0], single(2)),
    ("gfx900", f"{IEEE} / v_max_f32 v0, v1, v2", [9, INF + 1, 2.0], NAN + 1),
    ("gfx900", "v_med3_f32 v0, v1, v2, v3", [0, NAN, 5.0, 3.0], single(3)),
    ("gfx900", "v_fract_f32 v0, v1", [0, -1e-20], 0x3F7FFFFF),
    ("gfx900", "v_frexp_exp_i32_f32 v0, v1", [9, INF], 0),
    ("gfx900", "v_ldexp_f16 v0, 1.0, v1", [0, 0xFFFF], 0x3800),
    ("gfx600", "v_rcp_clamp_f32 v0, 0", [0], 0x7F7FFFFF),
    ("gfx900", "v_sin_f32 v0, v1", [0, 0.25], single(1)),
    ("gfx900", "v_cubeid_f32 v0, v1, v2, v3", [0, 1.0, -3.0, 2.0], single(3)),
    ("gfx803", "v_max_f32 v0, v1, v2", [9, 1, 2], 2),
    ("gfx600", "v_med3_f32 v0, v1, v2, v3", [9, 1, 3, 2], 2),
    ("gfx900", "v_max_f32 v0, v1, v2", [9, 1, 2], 0),
    ("gfx900", "v_min_f32 v0, v1, v2", [9, NAN + 1, NAN + 2], NAN + 2),
    ("gfx900", "v_mad_f16 v0, v1, 1.0, v1", [9, 1], 0),
    ("gfx900", "v_log_f32 v0, v1", [0, -1.0], 0xFFC00000),
    ("gfx900", "v_cos_f32 v0, v1", [0, INF], 0xFFC00000),
    ("gfx900", "v_log_f16 v0, v1", [0, 0xBC00], 0xFE00),
    ("gfx900", "v_div_fixup_f32 v0, 1.0, v1, v2", [9, 1e30, -1e-30], 0x80000000),
    ("gfx900", "s_mov_b64 vcc, -1 / v_div_fmas_f32 v0, 0, 0, 1.0", [0], single(2**-64)),
    ("gfx900", f"{SATURATE} / v_cvt_f16_f32 v0, v1", [0, -1e9], 0xFBFF),
    ("gfx900", f"{SATURATE} / v_pk_add_f16 v0, v1, v1", [0, 0x7C007BFF], 0x7C007BFF),
    ("gfx900", f"{SATURATE} / v_exp_f16 v0, v1", [0, 0x7000], 0x7BFF),
    ("gfx1030", "s_round_mode 3 / v_cvt_pk_u8_f32 v0, v1, 0, 0", [0, 1.75], 1),
    ("gfx1030", "s_round_mode 2 / v_sub_f32 v0, v1, v1", [0, 1.0], 0x80000000),
    ("gfx1030", "s_round_mode 2 / v_mul_f32 v0, 0, v1", [9, 1.0], 0),
    ("gfx1030", "s_round_mode 3 / v_cvt_f32_u32 v0, -1", [0], 0x4F7FFFFF),
    ("gfx1030", "s_round_mode 4 / v_cvt_f16_f32 v0, v1", [0, 1e-20], 1),
    ("gfx1030", "s_round_mode 3 / v_ldexp_f32 v0, 1.0, v1", [0, 200], 0x7F7FFFFF),
    ("gfx1150", "s_round_mode 1 / s_add_f32 s0, 1.0, 1e-20 / v_mov_b32 v0, s0", [0], 0x3F800001),
    ("gfx90a", "v_dot2c_f32_f16 v0, v1, v2", [0, 1, 0x3C00], 0),
    ("gfx1030", "v_dot2c_f32_f16 v0, v1, v2", [0, 1, 0x3C00], single(2**-24)),
    ("gfx1100", "v_dot2_bf16_bf16 v0.l, v1, v2, 0", [0, 0x40, 0x7F00], 0),
    ("gfx90a", "v_mfma_f32_4x4x4f16 v[0:3], v[0:1], v[2:3], 0", [1, 1, 0x3C00, 0x3C00], 0),
    # How a literal widens.
    ("gfx900", "v_fract_f64 v[2:3], 0x40040000 / v_mov_b32 v0, v3", [0], 0x3FE00000),
    ("gfx1030", "v_ashrrev_i64 v[0:1], 32, 0x80000000", [0], 0xFFFFFFFF),
    ("gfx1030", "v_lshrrev_b64 v[0:1], 32, 0x80000000", [9], 0),
    ("gfx1030", "v_lshrrev_b64 v[0:1], 32, -2", [9], 0xFFFFFFFF),
    # Conversions.
    ("gfx900", "v_cvt_pkrtz_f16_f32 v0, v1, v2", [0, 1e9, -1.0009], 0xBC007BFF),
    ("gfx900", "v_cvt_pknorm_i16_f32 v0, v1, v2", [0, -7.0, 0.5], 0x40008001),
    ("gfx900", "v_cvt_pk_u8_f32 v0, v1, 2, v2", [0, 300.0, 0x11223344], 0x11FF3344),
    ("gfx900", "v_cvt_rpi_i32_f32 v0, v1", [0, -2.5], 0xFFFFFFFE),
    ("gfx900", "v_cvt_off_f32_i4 v0, 8", [0], single(-0.5)),
    ("gfx900", "v_sat_pk_u8_i16 v0, v1", [0, 0xFFFF0123], 0x00FF),
    ("gfx942", "v_cvt_f32_fp8 v0, v1 src0_sel:BYTE_1", [0, 0x7F00], single(240)),
    ("gfx942", "v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1]", [7, 1.0, -240.0], 0xFF400007),
    ("gfx1100", "v_dot2_f16_f16 v0.l, v1, v1, 1.0", [0, 0x40003C00], 0x4600),
    # Parts of registers, and registers by index.
    ("gfx900", "v_mov_b32 v0, sext(v1) src0_sel:BYTE_1", [0, 0x8000], 0xFFFFFF80),
    ("gfx900", "v_mov_b32 v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", [1, 0x80], 0xFFFF8000),
    ("gfx803", "s_mov_b32 m0, 2 / v_movrels_b32 v0, v1", [0, 1, 2, 3], 3),
    ("gfx900", "s_set_gpr_idx_on 2, gpr_idx(SRC0) / v_mov_b32 v0, v1", [0, 1, 2, 3], 3),
    ("gfx1030", "s_mov_b32 m0, 1 / v_movrels_b32 v0, v1 src0_sel:BYTE_1", [0, 1, 0x700], 7),
    ("gfx1030", "s_mov_b32 m0, 1 / v_movrels_b32 v0, v1 row_mirror", [0, 1, 2], 2),
    ("gfx900", f"{INDEX}(SRC0) / v_readlane_b32 s0, v1, 0 / v_mov_b32 v0, s0", [0, 1, 2], 2),
    ("gfx900", f"{INDEX}(SRC1) / v_pk_add_u16 v0, v1, v1", [0, 1, 2], 3),
    ("gfx900", f"{INDEX}(SRC2) / v_madmk_f32 v0, 0, 3.0, v1", [0, 1.0, 2.0], single(2)),
    ("gfx900", f"{INDEX}(SRC2) / v_mac_f32 v0, 0, v1", [1.0, 2.0], single(1)),
    ("gfx900", "v_alignbit_b32 v0, 0, v1, v2 op_sel:[0,0,1,0]", [0, 0x100, 0x40008], 0x10),
]


@pytest.mark.parametrize(("cpu", "source", "before", "after"), RESULTS)
def test_result(cpu, source, before, after):
    machine = run(cpu, source, **{f"v{n}": value for n, value in enumerate(before)})
    assert set(machine["v0"].tolist()) == {after}


@pytest.mark.parametrize(
    ("cpu", "source", "expected"),
    [
        ("gfx900", "v_mov_b32 v0, v1 row_shr:3", np.where(LANES % 16 < 3, 99, LANES - 3)),
        ("gfx900", "v_mov_b32 v0, v1 row_shl:1 bound_ctrl:1", (LANES % 16 < 15) * (LANES + 1)),
        ("gfx900", "v_mov_b32 v0, v1 wave_ror:1", np.roll(LANES, 1)),
        ("gfx900", "v_mov_b32 v0, v1 row_bcast:31", np.where(LANES < 32, 99, 31)),
        ("gfx900", "v_mov_b32 v0, v1 row_mirror row_mask:1", np.where(LANES < 16, LANES ^ 15, 99)),
        ("gfx900", "v_writelane_b32 v0, 7, 3", np.where(LANES == 3, 7, 99)),
        ("gfx1030", "v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0]", LANES[:32] ^ 7),
        ("gfx1030", "v_permlanex16_b32 v0, v1, 0, 0", (LANES[:32] ^ 16) & 16),
    ],
)
def test_lanes(cpu, source, expected):
    machine = run(cpu, source, v0=99, v1=LANES[: len(expected)])
    np.testing.assert_array_equal(machine["v0"], expected)


def test_inactive_lanes_keep_their_registers_and_give_no_carry():
    machine = run("gfx900", "v_add_co_u32 v0, s[0:1], -1, v1", exec=0b110, v0=9, v1=1)
    assert machine["v0"][:4].tolist() == [9, 0, 0, 9]
    assert machine["s[0:1]"] == 0b110


def test_cmpx_writes_exec_and_readfirstlane_follows_it():
    machine = run("gfx900", "v_cmpx_lt_u32 vcc, 60, v1 / v_readfirstlane_b32 s0, v1", v1=LANES)
    assert (machine["exec"], machine["vcc"], machine["s0"]) == (7 << 61, 7 << 61, 61)


def test_each_class_of_float():
    values = [INF + 1, NAN, *(x | 1 << 31 for x in (INF, 1 << 30, 1, 0)), 0, 1, 1 << 30, INF]
    for place in range(10):
        machine = run(
            "gfx900", "v_cmp_class_f32 vcc, v0, v1", v0=np.resize(values, 64), v1=1 << place
        )
        assert machine["vcc"] & 0x3FF == 1 << place


def test_cmpx_in_wave32_leaves_the_high_half_and_drops_lanes_with_no_source():
    machine = run("gfx1100", "v_cmpx_eq_u32 v0, v0 row_shr:1", exec=0x12345678_FFFFFFFF)
    assert machine["exec"] == 0x12345678_FFFEFFFE


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1", "skipping vector instructions"),
        (f"{INDEX}(SRC0) / v_swap_b32 v0, v1", "register indexing"),
    ],
)
def test_a_mode_that_is_not_modelled_is_named(source, named):
    with pytest.raises(isadef.ExecutionError, match=named):
        run("gfx900", source)


@pytest.mark.parametrize("direction", [1, 2, 3])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "exactly"),
    [("add", lambda a, b: a + b), ("mul", lambda a, b: a * b), ("fma", lambda a, b, c: a * b + c)],
)
def test_directed_rounding_gives_the_neighbour_on_that_side(name, exactly, dtype, direction):
    size, count = np.dtype(dtype).itemsize, exactly.__code__.co_argcount
    patterns = np.random.default_rng(size).bytes(count * 64 * size)
    sources = np.nan_to_num(np.frombuffer(patterns, dtype).reshape(count, 64))
    registers = [f"v[{n}:{n + 1}]" if size == 8 else f"v{n}" for n in range(0, 2 * count + 2, 2)]
    machine = run(
        "gfx900",
        f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), {0xF0 | direction * 5}"
        f" / v_{name}_f{8 * size} {', '.join(registers)}",
        **dict(zip(registers[1:], sources.view(f"u{size}"), strict=True)),
    )
    results = machine[registers[0]].astype(f"u{size}").view(dtype)
    for result, *terms in zip(results, *sources.tolist(), strict=True):
        exact = exactly(*map(Fraction, terms))
        is_up = direction == 1 or (direction == 3 and exact < 0)
        with np.errstate(over="ignore"):
            other = float(np.nextafter(result, dtype(-np.inf if is_up else np.inf)))
        assert other < exact <= float(result) if is_up else float(result) <= exact < other


def test_the_division_steps_round_correctly_at_every_exponent():
    steps = f"""{KEEP_DENORMALS}
        v_div_scale_f32 v2, s[0:1], v1, v1, v0
        v_div_scale_f32 v3, vcc, v0, v1, v0
        v_rcp_f32 v4, v2
        v_fma_f32 v5, -v2, v4, 1.0
        v_fma_f32 v4, v5, v4, v4
        v_mul_f32 v5, v3, v4
        v_fma_f32 v6, -v2, v5, v3
        v_fma_f32 v5, v6, v4, v5
        v_fma_f32 v2, -v2, v5, v3
        v_div_fmas_f32 v2, v2, v4, v5
        v_div_fixup_f32 v2, v2, v1, v0"""
    random = np.random.default_rng(1)
    for _ in range(60):
        a, b = random.integers(0, 2**32, (2, 64), np.uint32)
        a[:8] &= 0x807FFFFF
        b[4:12] &= 0x807FFFFF
        a[12:16], b[14:18] = (0, INF, 0, INF), (0, INF, 0, INF)
        with np.errstate(all="ignore"):
            expected = a.view(np.float32) / b.view(np.float32)
        np.testing.assert_array_equal(
            run("gfx900", steps, v0=a, v1=b)["v2"].view(np.float32), expected
        )


def test_trig_preop_gives_the_digits_of_two_over_pi():
    machine = run("gfx900", "v_trig_preop_f64 v[0:1], 1.0, v2", v2=LANES)
    parts = (machine["v1"].astype(np.uint64) << 32 | machine["v0"]).view(np.float64)
    pi = Fraction(math.pi) + Fraction(math.sin(math.pi))
    assert abs(sum(map(Fraction, parts[:3])) * pi - 2) < 1e-31
