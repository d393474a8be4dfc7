"""Typed buffer accesses, against NumPy's conversions."""

import numpy as np
import pytest

import isadef
from tests.amdgpu.test_memory_addressing import RAW, with_array
from tests.amdgpu.test_memory_lds import f32, run

XYZW = 0xFAC
FORMAT_8_8_8_8_UNORM = {"gfx900": 10 << 15, "gfx1030": 56 << 12, "gfx1100": 42 << 12}
WIDTHS = {
    "8": [8], "16": [16], "8_8": [8, 8], "32": [32], "16_16": [16, 16], "8_8_8_8": [8] * 4,
    "2_10_10_10": [10, 10, 10, 2], "10_10_10_2": [2, 10, 10, 10], "32_32": [32] * 2,
    "16_16_16_16": [16] * 4, "32_32_32": [32] * 3, "32_32_32_32": [32] * 4,
}  # fmt: skip
FORMATS = [
    *((x, kind) for x, widths in WIDTHS.items() if 32 not in widths for kind in ("UNORM", "SNORM")),
    *((x, kind) for x in WIDTHS for kind in ("UINT", "SINT")),
    *((x, kind) for x in ("8_8", "2_10_10_10") for kind in ("USCALED", "SSCALED")),
    *((x, "FLOAT") for x, widths in WIDTHS.items() if widths[0] >= 16),
]


def buffer(cpu, array, word3=1 << 15, **registers):
    """Each lane has 16 bytes of the array, at v0."""
    return with_array(cpu, array, s2=array.nbytes, s3=word3 | RAW, **registers)


def spelled(cpu, layout, kind):
    if cpu in ("gfx1030", "gfx1100"):
        return f"format:[BUF_FMT_{layout}_{kind}]"
    return f"format:[BUF_DATA_FORMAT_{layout},BUF_NUM_FORMAT_{kind}]"


def converted(field, width, kind):
    signed = field - (field >> width - 1 << width)
    if kind in ("UINT", "SINT") or width == 32:
        return (signed if kind == "SINT" else field) % 2**32
    return f32({
        "UNORM": lambda: field / (2**width - 1),
        "SNORM": lambda: max(signed / (2 ** (width - 1) - 1), -1),
        "USCALED": lambda: field,
        "SSCALED": lambda: signed,
        "FLOAT": lambda: np.uint16(field).view(np.float16),
    }[kind]())  # fmt: skip


@pytest.mark.parametrize("cpu", ["gfx700", "gfx1030", "gfx1100"])
@pytest.mark.parametrize(("layout", "kind"), FORMATS)
def test_each_format_loads_and_stores_back(cpu, layout, kind):
    widths, chooser = WIDTHS[layout], np.random.default_rng(1)
    fields = [[int(chooser.integers(2**width)) for width in widths] for _ in range(32)]
    if kind in ("SNORM", "FLOAT"):  # no second code for -1, and no NaN
        mask = ~(1 << widths[0] - 2) if kind == "FLOAT" else -1
        fields = [[x & mask | 1 for x in row] for row in fields]
    starts = np.cumsum([0, *widths[:-1]]).tolist()
    elements = [sum(x << at for x, at in zip(row, starts, strict=True)) for row in fields]
    array = np.frombuffer(bytearray().join(x.to_bytes(16, "little") for x in elements), np.uint8)
    original, m = array.copy(), buffer(cpu, array, exec=2**32 - 1)
    place = f"v[4:7], v0, s[0:3], 0 {spelled(cpu, layout, kind)} offen"
    run(m, f"tbuffer_load_format_xyzw {place}")
    expected = [[converted(x, w, kind) for x, w in zip(row, widths, strict=True)] for row in fields]
    assert m["v[4:7]"].T[:32].tolist() == [row + [0] * (4 - len(widths)) for row in expected]
    array[:] = 0
    run(m, f"tbuffer_store_format_xyzw {place}")
    assert array.tolist() == original.tolist()


def test_floats_of_eleven_and_ten_bits():
    array = np.array([15 << 6 | (16 << 6 | 32) << 11 | 14 << 27] + [0] * 3, np.uint32)
    m = buffer("gfx1100", array, exec=1)
    place = "v[4:6], off, s[0:3], 0 format:[BUF_FMT_10_11_11_FLOAT]"
    run(m, f"tbuffer_load_format_xyz {place}", f"tbuffer_store_format_xyz {place} offset:4")
    assert m["v[4:6]"][:, 0].tolist() == [f32(1), f32(3), f32(0.5)]
    assert array[1] == array[0]


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [("UNORM", f32(7), 255), ("UNORM", f32(-1), 0), ("SNORM", f32(-9), 0x81), ("UINT", 300, 255),
     ("SINT", 2**32 - 200, 0x80), ("UNORM", f32(0.5), 128)],
)  # fmt: skip
def test_a_store_saturates(kind, given, stored):
    m = buffer("gfx900", array := np.zeros(1, np.uint8), exec=1, v4=given)
    run(m, f"tbuffer_store_format_x v4, off, s[0:3], 0 {spelled('gfx900', '8', kind)}")
    assert array[0] == stored


@pytest.mark.parametrize("cpu", FORMAT_8_8_8_8_UNORM)
def test_the_resource_gives_the_format_and_picks_the_components(cpu):
    z_x_zero_one = 6 | 4 << 3 | 0 << 6 | 1 << 9
    m = buffer(cpu, np.array([255, 0, 51, 0], np.uint8), FORMAT_8_8_8_8_UNORM[cpu] | z_x_zero_one)
    run(m, "buffer_load_format_xyzw v[4:7], v1, s[0:3], 0 offen")
    assert m["v[4:7]"][:, 0].tolist() == [f32(0.2), f32(1), 0, f32(1)]
    assert m["v[4:7]"][:, 1].tolist() == [0, 0, 0, f32(1)]


@pytest.mark.parametrize(
    ("cpu", "data", "expected"),
    [("gfx803", "v[4:6]", [0x3C00, 0, 0x3C00]), ("gfx900", "v[4:5]", [0x3C00, 0x77773C00, 9])],
)
def test_d16_components(cpu, data, expected):
    array = np.array([255, 0, 255, 0, 0, 0, 0, 0], np.uint8)
    m = buffer(cpu, array, 10 << 15 | XYZW, exec=1, v5=0x77777777, v6=9)
    run(m, f"buffer_load_format_d16_xyz {data}, off, s[0:3], 0")
    assert m["v[4:6]"][:, 0].tolist() == expected
    m["s3"] = 3 << 15 | XYZW
    run(m, f"buffer_store_format_d16_xy {'v[4:5]' if cpu == 'gfx803' else 'v4'}, off, s[0:3], 4")
    assert array[4:].tolist() == [255, 0, 0, 0]


def test_the_high_half_the_status_and_lds():
    array = np.array([255, 0], np.uint8)
    m = buffer("gfx900", array, 1 << 15 | XYZW, exec=1, m0=0, v4=0x1234, v7=9)
    run(
        m,
        "buffer_load_format_d16_hi_x v4, off, s[0:3], 0",
        "buffer_store_format_d16_hi_x v4, off, s[0:3], 1",
        "buffer_load_format_x v[6:7], off, s[0:3], 0 tfe",
        "buffer_load_format_x off, s[0:3], 0 lds",
        "ds_read_b32 v8, v0",
    )
    assert [m[x][0] for x in ("v4", "v6", "v7", "v8")] == [0x3C001234, f32(1), 0, f32(1)]
    assert array[1] == 255


def test_an_element_is_in_range_only_as_a_whole():
    m = buffer("gfx900", np.ones(3, np.uint32), 11 << 15 | 4 << 12 | XYZW, exec=1, v4=9)
    run(m, "buffer_load_format_xy v[4:5], off, s[0:3], 0 offset:8")
    assert m["v[4:5]"][0] == 0


def test_a_store_of_part_of_an_element_stops():
    m = buffer("gfx900", np.zeros(4, np.uint8), 10 << 15 | XYZW, exec=1)
    with pytest.raises(isadef.ExecutionError, match="only a part of an element"):
        run(m, "buffer_store_format_x v4, off, s[0:3], 0")
