"""gfx12's WMMA and SWMMAC against NumPy's matrix product.

The layouts here go from an element to its lane, as AMD's emulator has them.
"""

import numpy as np
import pytest

import isadef
from tests.amdgpu.test_packed_matrices import get, put, small, stored
from tests.amdgpu.test_transposes import packed

SIZES = {"f16": 16, "bf16": 16, "fp8": 8, "bf8": 8, "iu8": 8, "iu4": 4}
BYTE_FLOATS = [f"{a}_{b}" for a in ("fp8", "bf8") for b in ("fp8", "bf8")]
SHARED = [("f32", x) for x in ("f16", "bf16", *BYTE_FLOATS)]
SHARED += [("f16", "f16"), ("bf16", "bf16"), ("i32", "iu8"), ("i32", "iu4")]


def patterns(matrix, kind):
    if kind.startswith("iu"):
        return matrix % (1 << SIZES[kind])
    elements = stored(matrix, kind if "16" in kind else f"o{kind}")
    return elements.view(f"u{elements.itemsize}").astype(int)


def spread(matrix, size, lanes, run, order):
    """Runs of each row go in turn to the groups of 16 lanes in `order`. Others hold ones."""
    runs = matrix.reshape(16, -1, len(order), run)
    groups = [np.full((16, matrix.shape[1] // len(order)), (1 << size) - 1)] * (lanes // 16)
    for turn, group in enumerate(order):
        groups[group] = runs[:, :, turn].reshape(16, -1)
    return np.concatenate(groups)


def dealt(matrix, kind, lanes):
    runs = matrix.reshape(lanes // 16, -1, 16).swapaxes(1, 2)
    return stored(np.concatenate(runs[[0, 1] if lanes == 32 else [0, 2, 1, 3]]), kind)


def check(line, lanes, result, sources, c, expected):
    machine = isadef.target("gfx1200", features=f"+wavefrontsize{lanes}").machine()
    total = put(machine, "v0", dealt(c, result, lanes))
    names = [put(machine, f"v{16 * n}", each) for n, each in enumerate(sources, 1)]
    machine.run(line.format(total, *names))
    wanted = dealt(expected, result, lanes)
    np.testing.assert_array_equal(get(machine, "v0", wanted), wanted)


def check_dense(lanes, result, factors, depth, modifiers, a, b, c, expected):
    kinds = (factors.split("_") * 2)[:2]
    size = SIZES[kinds[0]]
    order = [0, 1] if lanes == 32 or depth * size == 64 else [0, 2, 1, 3]
    sources = [
        packed(spread(patterns(x, kind), size, lanes, depth // len(order), order), size)
        for x, kind in zip((a, b.T), kinds, strict=True)
    ]
    line = f"v_wmma_{result}_16x16x{depth}_{factors} {{0}}, {{1}}, {{2}}, {{0}} {modifiers}"
    check(line, lanes, result, sources, c, expected)


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize(
    ("result", "factors", "depth"), [*((*x, 16) for x in SHARED), ("i32", "iu4", 32)]
)
def test_dense(lanes, result, factors, depth):
    a, b, c = small(16, depth, seed=1) // 2, small(depth, 16, seed=2) // 2, small(16, 16, seed=3)
    signs = "neg_lo:[1,1,0]" if result == "i32" else ""
    check_dense(lanes, result, factors, depth, signs, a, b, c, a @ b + c)


def test_negation():
    a, b, c = small(3, 16, 16, seed=1)
    expected = a * np.tile([-1, 1], 8) @ b - abs(c)
    check_dense(32, "f32", "f16", 16, "neg_lo:[1,0,1] neg_hi:[0,0,1]", a, b, c, expected)


def test_an_unsigned_factor_and_saturation():
    a, b, c = small(3, 16, 16, seed=1)
    c += 2**31 - 8
    expected = np.minimum(a @ (b & 255) + c, 2**31 - 1)
    check_dense(32, "i32", "iu8", 16, "neg_lo:[1,0,0] clamp", a, b, c, expected)


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize(
    ("result", "factors", "depth"), [*((*x, 32) for x in SHARED), ("i32", "iu4", 64)]
)
def test_sparse(lanes, result, factors, depth):
    kinds = (factors.split("_") * 2)[:2]
    size, held = SIZES[kinds[0]], depth // 2
    a, b, c = small(16, held, seed=1) // 2, small(depth, 16, seed=2) // 2, small(16, 16, seed=3)
    draws = np.random.default_rng(4).random((16, depth // 4, 4))
    places = np.sort(draws.argsort()[..., :2]).reshape(16, held)
    whole = np.zeros((16, depth), int)
    np.put_along_axis(whole, np.arange(held) // 2 * 4 + places, a, axis=1)

    order = [0, 1] if lanes == 32 else [0, 1, 2, 3] if size == 16 else [0, 2, 1, 3]
    run = 8 if size == 16 else 16 if lanes == 32 or depth == 64 else 8
    of_a = (8, [0, 1]) if size == 4 and depth == 32 else (run // 2, order)
    index = spread(places, 2, lanes, *of_a)
    sets = 16 // index.shape[1]
    sources = [
        packed(spread(patterns(a, kinds[0]), size, lanes, *of_a), size),
        packed(spread(patterns(b.T, kinds[1]), size, lanes, run, order), size),
        packed(np.hstack([3 - index] * (sets - 1) + [index]), 2),
    ]
    line = f"v_swmmac_{result}_16x16x{depth}_{factors} {{}}, {{}}, {{}}, {{}}"
    line += f" index_key:{sets - 1}" * (sets > 1) + " neg_lo:[1,1,0]" * (result == "i32")
    check(line, lanes, result, sources, c, whole @ b + c)
