"""The Open Compute Project's floats against ml_dtypes, and where op_sel puts them."""

import ml_dtypes
import numpy as np
import pytest

import isadef

BYTES = {"fp8": ml_dtypes.float8_e4m3fn, "bf8": ml_dtypes.float8_e5m2}
ONE, TWO, OLD = 0x3F800000, 0x40000000, 0x12345678
FP16_OVERFLOW = 1 << 23


def results(line, *sources, mode=0, cpu="gfx950"):
    machine = isadef.target(cpu).machine()
    machine["mode"], machine["v0"] = 0xF0 | mode, OLD
    for n, source in enumerate(sources, 1):
        machine[f"v{n}"] = source
    machine.run(line, verify=False)
    return machine["v0"]


@pytest.mark.parametrize("name", BYTES)
def test_every_byte_widens(name):
    for codes in np.arange(256, dtype=np.uint8).reshape(4, 64):
        found = results(f"v_cvt_f32_{name} v0, v1", np.uint32(codes)).view(np.float32)
        np.testing.assert_array_equal(found, codes.view(BYTES[name]).astype(np.float32))


@pytest.mark.parametrize("name", BYTES)
def test_ties_and_overflow_narrow(name):
    exact = np.arange(128, dtype=np.uint8).view(BYTES[name]).astype(np.float32)
    exact = exact[np.isfinite(exact)]
    edges = [exact[-1] * x for x in (1.03, 1.04, 1.08, 9)] + [np.inf, -0.0]
    values = np.resize(np.float32([*edges, *(exact[1:] + exact[:-1]) / -2]), (3, 64))
    for row in values:
        found = results(f"v_cvt_pk_{name}_f32 v0, v1, v1", row.view(np.uint32))
        np.testing.assert_array_equal(np.uint8(found), row.astype(BYTES[name]).view(np.uint8))


@pytest.mark.parametrize(("name", "largest"), [("fp8", 0xFE), ("bf8", 0xFB)])
def test_mode_makes_overflow_saturate(name, largest):
    huge = np.float32(-1e9).view(np.uint32)
    assert results(f"v_cvt_pk_{name}_f32 v0, v1, v1", huge, mode=FP16_OVERFLOW)[0] & 255 == largest


@pytest.mark.parametrize(
    ("line", "sources", "expected"),
    [
        ("v_cvt_scalef32_f32_fp8 v0, v1, v2 op_sel:[0,1,0]", (0x380000, TWO), TWO),
        ("v_cvt_scalef32_f16_fp8 v0, v1, v2 op_sel:[1,0,1]", (0x3800, ONE), 0x3C005678),
        ("v_cvt_scalef32_pk_f16_fp8 v0, v1, v2 op_sel:[1,0,0]", (0x40380000, ONE), 0x40003C00),
        ("v_cvt_scalef32_pk_f16_fp4 v0, v1, v2 op_sel:[1,1,0]", (0x42000000, ONE), 0x40003C00),
        ("v_cvt_scalef32_pk_fp8_f32 v0, v1, -v2, v2 op_sel:[0,0,0,1]", (ONE, TWO), 0xB8305678),
        ("v_cvt_scalef32_pk_fp4_f16 v0, -v1, v2 op_sel:[0,0,1,0]", (0x40003C00, ONE), 0x1234CA78),
        ("v_cvt_scalef32_sr_fp8_f32 v0, v1, 0, v1 op_sel:[0,0,0,1]", (ONE,), 0x12385678),
        ("v_cvt_sr_bf16_f32 v0, v1, -1 op_sel:[0,0,1]", (ONE + 1,), 0x3F815678),
    ],
)
def test_op_sel_picks_and_places(line, sources, expected):
    assert results(line, *sources)[0] == expected


def test_the_largest_scale_is_nan():
    found = results("v_cvt_scalef32_f32_fp8 v0, v1, v2", 0x38, 0x7F800000)
    assert np.isnan(found.view(np.float32)).all()
