"""What DS instructions do."""

import numpy as np
import pytest

import isadef

ONES = 0xFFFFFFFF
LANES = np.arange(64, dtype=np.uint32)


def wave(cpu, features="", **registers):
    """A wave with M0 at its largest, and each lane's own 16 bytes of LDS in v0."""
    m = isadef.target(cpu, features=features).machine()
    m["m0"], m["v0"] = ONES, 16 * LANES[: len(m["v0"])]
    for name, value in registers.items():
        m[name] = value
    return m


def run(m, *lines):
    m.run("\n".join(f"{line}\ns_waitcnt 0" for line in lines))
    return m


def f32(number):
    return int(np.float32(number).view(np.uint32))


@pytest.mark.parametrize("cpu", ["gfx600", "gfx900", "gfx1100"])
@pytest.mark.parametrize(
    ("load", "expected"),
    [("u8", 0xB3), ("i8", 0xFFFFFFB3), ("u16", 0xC4B3), ("i16", 0xFFFFC4B3)],
)
def test_narrow_loads_extend(cpu, load, expected):
    m = run(wave(cpu, v1=0xC4B3A291), "ds_write_b32 v0, v1", f"ds_read_{load} v2, v0 offset:2")
    assert set(m["v2"]) == {expected}


@pytest.mark.parametrize(
    ("cpu", "load", "expected"),
    [
        ("gfx900", "u16_d16", 0x1111C4B3),
        ("gfx900", "i8_d16", 0x1111FFB3),
        ("gfx1030", "i8_d16_hi", 0xFFB32222),
        ("gfx1100", "u8_d16_hi", 0x00B32222),
        ("gfx90a:sramecc+", "u16_d16", 0x0000C4B3),
        ("gfx90a:sramecc-", "u16_d16", 0x1111C4B3),
    ],
)
def test_half_loads_keep_the_other_half(cpu, load, expected):
    m = wave(cpu, v1=0xC4B3A291, v2=0x11112222)
    run(m, "ds_write_b16_d16_hi v0, v1", f"ds_read_{load} v2, v0")
    assert set(m["v2"]) == {expected}


@pytest.mark.parametrize("cpu", ["gfx700", "gfx1030"])
def test_pairs_scale_their_offsets(cpu):
    m = wave(cpu, v1=1, v2=2, v3=3, v4=4)
    run(
        m,
        "ds_write2st64_b64 v0, v[1:2], v[3:4] offset0:4 offset1:2",
        "ds_read_b64 v[5:6], v0 offset:2048",
        "ds_write_b128 v0, v[1:4]",
        "ds_read2_b32 v[7:8], v0 offset0:3 offset1:1",
        "ds_read2st64_b32 v[0:1], v0 offset0:4 offset1:8",
    )
    assert [set(m[f"v{n}"]) for n in (5, 6, 7, 8, 0, 1)] == [{1}, {2}, {4}, {2}, {3}, {1}]


def test_m0_limits_lds_before_gfx9():
    lines = "ds_write_b32 v0, v1", "ds_read_b32 v2, v0", "s_mov_b32 m0, -1", "ds_read_b32 v3, v0"
    old = run(wave("gfx803", m0=32, v1=7, v2=9), *lines)
    assert list(old["v2"]) == list(old["v3"]) == [7, 7] + [0] * 62
    assert set(run(wave("gfx900", m0=32, v1=7), *lines)["v2"]) == {7}


@pytest.mark.parametrize(
    ("cpu", "name", "old", "data", "new"),
    [
        ("gfx600", "sub_rtn_u32", 5, [7], ONES - 1),
        ("gfx600", "rsub_rtn_u32", 5, [7], 2),
        ("gfx900", "inc_rtn_u32", 5, [7], 6),
        ("gfx900", "inc_rtn_u32", 7, [7], 0),
        ("gfx900", "dec_rtn_u32", 0, [7], 7),
        ("gfx900", "dec_rtn_u32", 9, [7], 7),
        ("gfx900", "dec_rtn_u32", 7, [7], 6),
        ("gfx900", "min_rtn_i32", 1, [ONES], ONES),
        ("gfx900", "min_rtn_u32", 1, [ONES], 1),
        ("gfx900", "mskor_rtn_b32", 0xFF, [0x0F, 0x100], 0x1F0),
        ("gfx900", "wrxchg_rtn_b32", 1, [2], 2),
        ("gfx900", "wrap_rtn_b32", 5, [3, 10], 2),
        ("gfx900", "wrap_rtn_b32", 2, [3, 10], 12),
        ("gfx1030", "cmpst_rtn_b32", 5, [5, 9], 9),
        ("gfx1030", "cmpst_rtn_b32", 5, [9, 5], 5),
        ("gfx1100", "cmpstore_rtn_b32", 5, [9, 5], 9),
        ("gfx900", "cmpst_rtn_f32", f32(-0.0), [0, f32(2)], f32(2)),
        ("gfx900", "max_rtn_f32", f32(-2), [f32(-1)], f32(-1)),
        ("gfx900", "max_rtn_f32", f32(np.nan), [f32(-1)], f32(-1)),
        ("gfx900", "min_rtn_f32", 0, [f32(-0.0)], f32(-0.0)),
        ("gfx900", "max_rtn_f32", f32(-0.0), [0], 0),
        ("gfx803", "add_rtn_f32", f32(1.5), [f32(2)], f32(3.5)),
        ("gfx942", "pk_add_rtn_f16", 0x40003C00, [0x3C003C00], 0x42004000),
        ("gfx942", "pk_add_rtn_bf16", 0x40003F80, [0x3F803F80], 0x40404000),
    ],
)
def test_atomics(cpu, name, old, data, new):
    m = wave(cpu, v1=old, v2=data[0], v3=data[-1])
    operands = ", ".join(["v2", "v3"][: len(data)])
    run(m, "ds_write_b32 v0, v1", f"ds_{name} v4, v0, {operands}", "ds_read_b32 v5, v0")
    assert (set(m["v4"]), set(m["v5"])) == ({old}, {new})


def test_colliding_atomics_all_count():
    m = wave("gfx900", v0=0, v2=ONES, v3=0)
    run(m, "ds_add_rtn_u64 v[4:5], v0, v[2:3]", "ds_read_b64 v[6:7], v0")
    assert list(m["v[4:5]"]) == [n * ONES for n in range(64)]
    assert set(m["v[6:7]"]) == {64 * ONES}


def test_conditional_exchange_stores_the_marked_dwords():
    m = wave("gfx900", v1=1, v2=2, v3=0x80000009, v4=8)
    exchange = "ds_condxchg32_rtn_b64 v[5:6], v0, v[3:4]"
    run(m, "ds_write_b64 v0, v[1:2]", exchange, "ds_read_b64 v[7:8], v0")
    assert [set(m[f"v{n}"]) for n in (5, 6, 7, 8)] == [{1}, {2}, {9}, {2}]


def test_src2_takes_its_operand_from_lds():
    m = wave("gfx803", v1=10, v2=3)
    run(m, "ds_write_b64 v0, v[1:2]", "ds_sub_src2_u32 v0 offset:1", "ds_read_b32 v3, v0")
    assert set(m["v3"]) == {7}


def test_addtid_gives_each_lane_a_dword():
    m = wave("gfx900", m0=256, v1=LANES + 1, v2=4 * LANES)
    run(
        m,
        "ds_write_addtid_b32 v1 offset:8",
        "ds_read_b32 v3, v2 offset:264",
        "ds_read_addtid_b32 v4 offset:8",
    )
    assert list(m["v3"]) == list(m["v4"]) == list(LANES + 1)


def test_counters_move_by_the_active_lanes():
    m = wave("gfx900", m0=0, exec=0b11100)
    run(m, "ds_append v1", "ds_append v2", "ds_consume v3", "ds_consume v4")
    assert [list(m[f"v{n}"][1:5]) for n in (2, 3, 4)] == [[0, 3, 3, 3], [0, 6, 6, 6], [0, 3, 3, 3]]


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("QUAD_PERM,3,2,1,0", LANES ^ 3),
        ("SWAP,16", LANES ^ 16),
        ("REVERSE,8", LANES ^ 7),
        ("BROADCAST,16,3", LANES // 16 * 16 + 3),
        ('BITMASK_PERM,"0pp1i"', (LANES & 0b101101 | 2) ^ 1),
        ("ROTATE,0,1", LANES // 32 * 32 + (LANES + 1) % 32),
        ("ROTATE,1,3", LANES // 32 * 32 + (LANES + 29) % 32),
        ("FFT,0", [n // 32 * 32 + int(f"{n % 32:05b}"[::-1], 2) for n in range(64)]),
    ],
)
def test_swizzles(pattern, source):
    m = run(wave("gfx900", v1=LANES), f"ds_swizzle_b32 v1, v1 offset:swizzle({pattern})")
    assert list(m["v1"]) == list(source)


def test_permutes_pull_and_push():
    m = wave("gfx803", v0=4 * LANES, v1=LANES + 100)
    run(m, "ds_bpermute_b32 v2, v0, v1 offset:4", "ds_permute_b32 v3, v0, v1 offset:4")
    assert list(m["v2"]) == list(np.roll(LANES, -1) + 100)
    assert list(m["v3"]) == list(np.roll(LANES, 1) + 100)


def test_permutes_get_zero_from_lanes_that_are_off():
    m = wave("gfx900", v0=8, v1=LANES + 100, v2=1, v3=1, v4=4, exec=0b1011)
    run(m, "ds_bpermute_b32 v2, v0, v1", "ds_permute_b32 v3, v4, v1")
    assert (list(m["v2"][:4]), list(m["v3"][:4])) == ([0, 0, 1, 0], [0, 103, 1, 0])


def test_a_wave64_permutes_in_halves_from_gfx10():
    m = run(wave("gfx1030", "+wavefrontsize64", v0=4, v1=LANES), "ds_bpermute_b32 v2, v0, v1")
    assert list(m["v2"]) == [1] * 32 + [33] * 32


@pytest.mark.parametrize(
    ("text", "message"),
    [("ds_read_b32 v1, v0 gds", "global data share"), ("ds_gws_sema_v gds", "global wave sync")],
)
def test_the_global_data_share_is_refused(text, message):
    with pytest.raises(isadef.Error, match=message):
        wave("gfx900").run(text)


def test_two_stores_at_one_offset_are_only_the_first():
    m = run(wave("gfx900", v1=1, v2=2), "ds_write2_b32 v0, v1, v2", "ds_read_b32 v3, v0")
    assert set(m["v3"]) == {1}


def test_float_maximum_passes_on_a_signalling_nan():
    m = wave("gfx900", v1=0x7F800001)
    assert set(run(m, "ds_max_f32 v0, v1", "ds_read_b32 v2, v0")["v2"]) == {0x7FC00001}
