"""What flat, global, scratch and buffer instructions do."""

import numpy as np
import pytest

import isadef
from tests.amdgpu.test_memory_lds import LANES, ONES, f32, run, wave

SWIZZLED, ADDS_LANE, RAW = 1 << 31, 1 << 23, 3 << 28
HAS_FORMAT = 1 << 15


def with_array(cpu, array, **registers):
    """s[0:1] points to the array, v[2:3] to each lane's dword of it, and v1 is their distance."""
    m = wave(cpu, **registers)
    m["s[0:1]"] = base = m.map(array)
    distances = 4 * LANES[: len(m["v0"])]
    m["v1"], m["v[2:3]"] = distances, distances.astype(np.uint64) + np.uint64(base)
    return m


def with_buffer(cpu, array, records, stride=0, word1=0, word3=0, **registers):
    """s[0:3] describes the array."""
    m = with_array(
        cpu, array, s2=records, s3=word3 | HAS_FORMAT * (word3 != ADDS_LANE), **registers
    )
    m["s1"] |= stride << 16 | word1
    return m


def counting(count=1024):
    return np.arange(1, count + 1, dtype=np.uint32)


@pytest.mark.parametrize(
    ("cpu", "text", "first"),
    [
        ("gfx700", "flat_load_dword v4, v[2:3]", 1),
        ("gfx900", "flat_load_dword v4, v[2:3] offset:8", 3),
        ("gfx900", "global_load_dwordx3 v[4:6], v[2:3], off offset:4", 2),
        ("gfx1100", "global_load_b32 v4, v1, s[0:1] offset:12", 4),
        ("gfx1030", "global_load_dword_addtid v4, s[0:1] offset:4", 2),
        ("gfx600", "buffer_load_dwordx2 v[3:4], v[2:3], s[4:7], 4 addr64 offset:4", 4),
    ],
)
def test_global_addresses(cpu, text, first):
    loaded = run(with_array(cpu, counting(), s7=HAS_FORMAT), text)["v4"]
    assert list(loaded) == list(range(first, first + len(loaded)))


def test_an_offset_is_signed_and_a_vgpr_is_not():
    m = with_array("gfx900", counting())
    m["s[0:1]"] -= 0x80000000
    m["v1"] = 0x80000010
    assert set(run(m, "global_load_dword v4, v1, s[0:1] offset:-8")["v4"]) == {3}


def test_narrow_stores_touch_only_their_bytes_in_active_lanes():
    array = np.full(64, ONES, np.uint32)
    m = with_array("gfx900", array, v4=0x44332211, exec=0b10)
    run(m, "global_store_byte v[2:3], v4, off", "flat_store_short_d16_hi v[2:3], v4 offset:2")
    assert list(array[:3]) == [ONES, 0x4433FF11, ONES]


def test_each_lane_of_a_flat_access_finds_its_own_space():
    array = np.zeros(4, np.uint32)
    m = with_array("gfx900", array, v0=8, v4=LANES + 5, exec=0b111)
    m["v[2:3]"] = [m["s[0:1]"], 0x10000 << 32 | 8, 0x20000 << 32 | 8] + [0] * 61
    run(
        m,
        "flat_store_dword v[2:3], v4",
        "ds_read_b32 v5, v0",
        "scratch_load_dword v6, v0, off",
        "flat_load_dword v7, v[2:3]",
    )
    assert list(array) == [5, 0, 0, 0]
    assert [list(m[f"v{n}"][:3]) for n in (5, 6, 7)] == [[6, 6, 6], [0, 0, 7], [5, 6, 7]]


@pytest.mark.parametrize("address", ["v0, off offset:12", "off, s0 offset:8", "v0, s0 offset:4"])
def test_scratch_is_private_to_each_lane(address):
    m = wave("gfx942", v0=4, s0=8, v1=LANES)
    run(m, "scratch_store_dword off, v1, off offset:16", f"scratch_load_dword v2, {address}")
    assert list(m["v2"]) == list(LANES)


def test_the_scratch_resource_reaches_private_memory():
    m = wave("gfx900", s1=SWIZZLED, s2=ONES, s3=ADDS_LANE, s4=64 * 16, v0=4, v1=LANES, v2=9)
    store = "buffer_store_dwordx2 v[1:2], v0, s[0:3], s4 offen offset:8"
    run(m, store, "scratch_load_dwordx2 v[3:4], v0, off offset:24")
    assert (list(m["v3"]), set(m["v4"])) == (list(LANES), {9})


@pytest.mark.parametrize(
    ("cpu", "text"),
    [
        ("gfx900", "global_load_dword v1, s[0:1] offset:4 lds"),
        ("gfx942", "global_load_lds_dword v[2:3], off offset:4"),
        ("gfx900", "buffer_load_dword v1, s[0:3], 0 offen offset:4 lds"),
    ],
)
def test_loads_to_lds(cpu, text):
    m = run(with_buffer(cpu, counting(), 4096, m0=512), text, "ds_read_b32 v4, v1 offset:516")
    assert list(m["v4"]) == list(LANES + 2)


@pytest.mark.parametrize(("cpu", "word3"), [("gfx600", 0), ("gfx900", 0), ("gfx1100", RAW)])
def test_a_raw_buffer_checks_each_dword(cpu, word3):
    array = counting()
    m = with_buffer(cpu, array, 12, word3=word3, v4=9, v5=9, v6=77)
    load = "buffer_load_dwordx2 v[4:5], v1, s[0:3], 0 offen"
    run(m, load, "buffer_store_dword v6, v1, s[0:3], 0 offen")
    assert (list(m["v4"][:4]), list(m["v5"][:4])) == ([1, 2, 3, 0], [2, 3, 0, 0])
    assert list(array[:4]) == [77, 77, 77, 4]


@pytest.mark.parametrize(
    ("cpu", "records", "word3", "offset", "expected"),
    [
        ("gfx700", 2, 0, 4, [2, 4, 0]),
        ("gfx700", 2, 0, 8, [0, 0, 0]),
        ("gfx803", 16, 0, 4, [2, 4, 0]),
        ("gfx900", 2, 0, 8, [3, 5, 0]),
        ("gfx1030", 2, 0 << 28, 8, [0, 0, 0]),
        ("gfx1030", 2, 1 << 28, 8, [3, 5, 0]),
        ("gfx1030", 2, 2 << 28, 8, [3, 5, 7]),
    ],
)
def test_each_generation_checks_records_its_own_way(cpu, records, word3, offset, expected):
    m = with_buffer(cpu, counting(), records, stride=8, word3=word3, v6=offset)
    m["v5"] = m["v1"] // 4
    run(m, "buffer_load_dword v4, v[5:6], s[0:3], 0 idxen offen")
    assert list(m["v4"][:3]) == expected


def test_a_swizzled_buffer_interleaves_its_records():
    m = with_buffer("gfx900", counting(), 64, stride=8, word1=SWIZZLED, v6=LANES)
    run(m, "buffer_load_dwordx2 v[4:5], v6, s[0:3], 0 idxen")
    assert list(m["v4"][6:10]) == [7, 8, 17, 18]
    assert list(m["v5"][6:10]) == [15, 16, 25, 26]


def test_a_buffer_may_add_the_lane_to_the_index():
    m = with_buffer("gfx900", counting(), 64, stride=8, word3=ADDS_LANE)
    assert list(run(m, "buffer_load_dword v4, off, s[0:3], 4")["v4"]) == list(2 * LANES + 2)


def test_tfe_reports_no_fault():
    m = run(
        with_buffer("gfx900", counting(), 4, v5=9), "buffer_load_dword v[4:5], off, s[0:3], 0 tfe"
    )
    assert (set(m["v4"]), set(m["v5"])) == ({1}, {0})


@pytest.mark.parametrize(
    ("cpu", "name", "old", "data", "new"),
    [
        ("gfx900", "swap", 1, 2, 2),
        ("gfx900", "sub", 1, 2, ONES),
        ("gfx900", "smax", ONES, 2, 2),
        ("gfx900", "umax", ONES, 2, ONES),
        ("gfx900", "xor", 6, 3, 5),
        ("gfx900", "inc", 2, 2, 0),
        ("gfx900", "dec", 0, 2, 2),
        ("gfx1030", "csub", 1, 2, 0),
        ("gfx1030", "csub", 5, 2, 3),
        ("gfx1010", "fmin", f32(1), f32(-2), f32(-2)),
        ("gfx1100", "add_f32", 1, 1, 2),
        ("gfx90a", "add_f32", 1, 1, 0),
        ("gfx90a", "add_f32", f32(1), f32(2), f32(3)),
    ],
)
@pytest.mark.parametrize(
    "form",
    ["global_atomic_{} v4, v[2:3], v4, off glc", "buffer_atomic_{} v4, v1, s[0:3], 0 offen glc"],
)
def test_atomics(form, cpu, name, old, data, new):
    array = np.full(64, old, np.uint32)
    m = run(with_buffer(cpu, array, 256, word3=RAW, v4=data), form.format(name))
    assert (set(m["v4"]), set(array[:32])) == ({old}, {new})


@pytest.mark.parametrize(
    "text",
    [
        "flat_atomic_cmpswap v4, v[2:3], v[4:5] glc",
        "buffer_atomic_cmpswap v[4:5], v1, s[0:3], 0 offen glc",
    ],
)
def test_compare_and_swap_takes_the_new_value_first(text):
    array = counting(64)
    m = run(with_buffer("gfx803", array, 256, v4=99, v5=2), text)
    assert (list(array[:3]), list(m["v4"][:3]), set(m["v5"])) == ([1, 99, 3], [1, 2, 3], {2})


def test_colliding_float_atomics_all_count():
    total = np.zeros(1)
    m = with_array("gfx90a", total)
    m["v[4:5]"] = 0.5
    run(m, "global_atomic_add_f64 v6, v[4:5], s[0:1]")
    assert total[0] == 32


@pytest.mark.parametrize("cpu", ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100"])
def test_soffset_counts_in_a_raw_range(cpu):
    array = counting()
    m = with_buffer(cpu, array, 24, word3=RAW, s4=12, v5=77)
    load = "buffer_load_dword v4, v1, s[0:3], s4 offen offset:4"
    run(m, load, "buffer_store_dword v5, v1, s[0:3], s4 offen")
    assert list(m["v4"][:4]) == [5, 6, 0, 0]
    assert list(array[2:8]) == [3, 77, 77, 77, 7, 8]


def test_soffset_does_not_wrap_into_range():
    m = with_buffer("gfx942", counting(), 256, s4=2**32 - 4, v4=9)
    assert set(run(m, "buffer_load_dword v4, v1, s[0:3], s4 offen offset:4")["v4"]) == {0}


def test_soffset_does_not_count_against_records():
    m = with_buffer("gfx942", counting(), 2, stride=4, s4=400, v5=LANES)
    assert list(run(m, "buffer_load_dword v4, v5, s[0:3], s4 idxen")["v4"][:3]) == [101, 102, 0]


@pytest.mark.parametrize("cpu", ["gfx600", "gfx803", "gfx942", "gfx1030", "gfx1100"])
def test_a_resource_without_a_format_is_unbound(cpu):
    array = counting()
    m = with_array(cpu, array, s2=4096, s3=RAW, v4=9, v5=9, v6=9)
    place = "v1, s[0:3], 0 offen"
    run(m, f"buffer_load_dword v4, {place}", f"buffer_store_dword v5, {place}")
    run(m, f"buffer_atomic_add v6, {place} {'sc0' if cpu == 'gfx942' else 'glc'}")
    assert (set(m["v4"]), set(m["v6"]), list(array)) == ({0}, {0}, list(counting()))


@pytest.mark.parametrize(
    ("cpu", "text"),
    [
        ("gfx600", "buffer_load_dword v4, off, s[0:3], 0 offset:2"),
        ("gfx803", "ds_read_b64 v[4:5], v0 offset:4"),
        ("gfx803", "ds_write_b16 v0, v4 offset:1"),
        ("gfx1010", "ds_read_b64 v[4:5], v0 offset:2"),
        ("gfx942", "global_atomic_add_x2 v[2:3], v[4:5], off"),
        ("gfx1100", "ds_add_u32 v0, v4 offset:2"),
    ],
)
def test_a_misaligned_access_stops_where_the_hardware_cannot_make_it(cpu, text):
    with pytest.raises(isadef.ExecutionError, match="not aligned"):
        run(with_buffer(cpu, counting(), 4096), text)


def test_a_misaligned_access_reads_its_bytes_where_the_hardware_can():
    m = run(with_array("gfx700", counting()), "s_mov_b32 s2, 0")
    m["v[2:3]"] += 2
    assert run(m, "flat_load_dword v4, v[2:3]")["v4"][0] == 2 << 16


def test_gfx1010_ignores_the_offset_of_a_flat_access_to_global_memory():
    m = with_array("gfx1010", counting())
    m.run("flat_load_dword v4, v[2:3] offset:8", verify=False)
    assert m["v4"][0] == 1


def test_flat_scratch_is_the_base_of_private_memory():
    m = wave("gfx900", s0=0, v1=LANES)
    run(m, "scratch_store_dword off, v1, s0 offset:16", "s_mov_b32 flat_scratch_lo, 64 * 12")
    assert list(run(m, "scratch_load_dword v2, off, s0 offset:4")["v2"]) == list(LANES)


@pytest.mark.parametrize(("mode", "expected"), [(0x3F0, 2), (0x3C0, 1)])
@pytest.mark.parametrize(
    "lines",
    [
        ["global_atomic_fmax v[2:3], v4, off", "global_load_dword v5, v[2:3], off"],
        ["ds_write_b32 v0, v5", "ds_max_f32 v0, v4", "ds_read_b32 v5, v0"],
    ],
)
def test_atomic_comparisons_flush_denormals_as_the_mode_says(lines, mode, expected):
    m = with_array("gfx1030", np.ones(64, np.uint32), mode=mode, v4=2, v5=1)
    assert set(run(m, *lines)["v5"]) == {expected}


@pytest.mark.parametrize(("mode", "expected"), [(0x3F0, 0x00020002), (0x330, 0)])
@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_packed_lds_sums_flush_denormals_as_the_mode_says(element, mode, expected):
    m = wave("gfx942", mode=mode, v4=0x00010001)
    run(m, "ds_write_b32 v0, v4", f"ds_pk_add_{element} v0, v4", "ds_read_b32 v5, v0")
    assert set(m["v5"]) == {expected}


def test_gfx8_has_the_rotating_swizzle():
    m = run(wave("gfx803", v1=LANES), "ds_swizzle_b32 v2, v1 offset:0xc020")
    assert list(m["v2"][30:34]) == [31, 0, 33, 34]


def test_an_aligned_dword_load_may_end_past_its_buffer():
    m = with_array("gfx900", np.arange(1, 7, dtype=np.uint8), exec=0b11)
    run(m, "global_load_dword v4, v[2:3], off", "s_load_dwordx2 s[4:5], s[0:1], 0")
    assert (list(m["v4"][:2]), m["s5"]) == ([0x04030201, 0x0605], 0x0605)


@pytest.mark.parametrize(
    "text",
    [
        "global_load_dword v4, v[2:3], off offset:3",
        "global_load_dword v4, v[2:3], off offset:8",
        "global_load_dwordx2 v[4:5], v[2:3], off offset:4",
        "global_store_dword v[2:3], v4, off offset:4",
    ],
)
def test_nothing_else_may_end_past_its_buffer(text):
    with pytest.raises(isadef.ExecutionError, match="the end of mapped array 1"):
        run(with_array("gfx900", np.zeros(6, np.uint8), exec=1), text)
