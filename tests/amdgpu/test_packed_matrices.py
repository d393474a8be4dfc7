"""MFMA, SMFMAC and WMMA against NumPy's matrix product.

The layouts here go from an element to its lane, the other way from the descriptions'.
"""

import re

import numpy as np
import pytest

import isadef
from tests.amdgpu.test_transposes import packed
from tests.oracles.numbers import OCP_FLOATS

NUMPY_TYPES = {"f64": "f8", "f32": "f4", "xf32": "f4", "f16": "f2", "i32": "i4", "i8": "i1"}


def stored(values, kind):
    """Small integers, as elements of this kind."""
    if kind in OCP_FLOATS:
        return np.float32(values).astype(OCP_FLOATS[kind]).view(np.uint8)
    if kind == "bf16":
        return np.uint16(np.float32(values).view(np.uint32) >> 16)
    if kind in ("fp8", "bf8"):
        fraction_bits, bias = (3, 8) if kind == "fp8" else (2, 16)
        fraction, exponent = np.frexp(abs(values))
        codes = (exponent + bias - 2 + 2 * fraction) * 2**fraction_bits
        return np.uint8(np.where(values == 0, 0, codes + 128 * (values < 0)))
    return values.astype(NUMPY_TYPES[kind])


def kinds_on(cpu, kinds):
    is_ocp = isadef.target(cpu).cpu.has("HasOcpFloats")
    return [f"o{each}" if is_ocp and each in ("fp8", "bf8") else each for each in kinds]


def put(machine, first, elements):
    """Fills registers from an array of [lane, element], and gives their name."""
    words = np.ascontiguousarray(elements).view(np.uint32)
    prefix, start = first[0], int(first[1:])
    for n in range(words.shape[1]):
        machine[f"{prefix}{start + n}"] = words[:, n]
    return f"{prefix}[{start}:{start + words.shape[1] - 1}]"


def get(machine, first, like):
    count = like[0].nbytes // 4
    words = [machine[f"{first[0]}{int(first[1:]) + n}"] for n in range(count)]
    return np.stack(words, axis=1).view(like.dtype)


def small(*shape, seed):
    return np.random.default_rng(seed).integers(-7, 8, shape)


def factor_lanes(matrices):
    """From [block, row of A or column of B, k] to [lane, element]."""
    blocks, size, _ = matrices.shape
    return matrices.reshape(blocks * size, 64 // (blocks * size), -1).swapaxes(0, 1).reshape(64, -1)


def in_runs(matrices):
    """The same, but where a lane has 32 bytes, each half of k is laid out by itself."""
    halves = np.split(matrices, 2 if matrices.nbytes == 64 * 32 else 1, axis=2)
    return np.hstack([factor_lanes(each) for each in halves])


def result_lanes(matrices, kind):
    """From [block, row, column] to [lane, element]."""
    block, i, j = np.indices(matrices.shape)
    match kind == "f64", matrices.shape[1]:
        case True, 4:
            lane, item = 16 * i + 4 * block + j, 0 * i
        case True, 16:
            lane, item = 16 * (i % 4) + j, i // 4
        case False, 4:
            lane, item = 4 * block + j, i
        case False, 16:
            lane, item = 16 * (i // 4) + j, 4 * block + i % 4
        case False, 32:
            lane, item = 32 * (i // 4 % 2) + j, 16 * block + 4 * (i // 8) + i % 4
    spread = np.zeros((64, matrices.size // 64), matrices.dtype)
    spread[lane, item] = matrices
    return stored(spread, kind)


class Product:
    """A machine with random A, B and C in place for a dense instruction."""

    def __init__(self, cpu, mnemonic, blocks, file="a"):
        found = re.fullmatch(r"v_mfma_(\w+)_(\d+)x\d+x(\d+)_?(?:\d+b_)?(\w+?)(?:_1k)?", mnemonic)
        self.kind, size, depth, kinds = found[1], int(found[2]), int(found[3]), found[4].split("_")
        kinds = kinds_on(cpu, kinds)
        self.a, self.b = small(blocks, size, depth, seed=1), small(blocks, depth, size, seed=2)
        self.c = small(blocks, size, size, seed=3)
        self.machine, self.file = isadef.target(cpu).machine(), file
        a = put(self.machine, "v0", stored(factor_lanes(self.a), kinds[0]))
        b = put(self.machine, "a4", stored(factor_lanes(self.b.swapaxes(1, 2)), kinds[-1]))
        c = put(self.machine, f"{file}64", result_lanes(self.c, self.kind))
        d = put(self.machine, f"{file}32", result_lanes(0 * self.c, self.kind))
        self.text = f"{mnemonic} {d}, {a}, {b}, {c}"

    def check(self, expected, modifiers=""):
        self.machine.run(f"{self.text} {modifiers}")
        lanes = result_lanes(expected, self.kind)
        np.testing.assert_array_equal(get(self.machine, f"{self.file}32", lanes), lanes)


def mnemonics(cpu, prefix):
    opcodes = isadef.target(cpu).instructions
    names = {name.removesuffix("_e64").removesuffix("_vgprcd").lower() for name in opcodes}
    return sorted(x for x in names if x.startswith(prefix) and not re.search("f8f6f4|scale", x))


def blocks_of(mnemonic):
    """The one count that fills the registers of A."""
    size, depth = map(int, re.search(r"_(\d+)x\d+x(\d+)", mnemonic).groups())
    if mnemonic.endswith("f64"):
        return 64 // (size * depth)
    run = {"f32": 1, "xf32": 2, "bf16": 2}.get(re.split(r"x\d+", mnemonic)[-1], 4)
    return max(64 * run // (size * depth), 1)


@pytest.mark.parametrize(
    ("cpu", "mnemonic"),
    [
        (cpu, name)
        for cpu in ("gfx908", "gfx90a", "gfx942", "gfx950")
        for name in mnemonics(cpu, "v_mfma")
    ],
)
def test_dense(cpu, mnemonic):
    product = Product(cpu, mnemonic, blocks_of(mnemonic), "v" if cpu == "gfx942" else "a")
    product.check(product.a @ product.b + product.c)


@pytest.mark.parametrize(
    ("modifiers", "a_blocks", "b_blocks"),
    [
        ("cbsz:1 abid:1", [1, 1, 3, 3], [0, 1, 2, 3]),
        ("cbsz:2 abid:2 blgp:1", [2, 2, 2, 2], [0, 1, 0, 1]),
        ("blgp:2", [0, 1, 2, 3], [2, 3, 2, 3]),
        ("blgp:3", [0, 1, 2, 3], [1, 2, 3, 0]),
        ("blgp:6", [0, 1, 2, 3], [2, 2, 2, 2]),
    ],
)
def test_broadcasts(modifiers, a_blocks, b_blocks):
    product = Product("gfx90a", "v_mfma_f32_16x16x1f32", 4)
    product.check(product.a[a_blocks] @ product.b[b_blocks] + product.c, modifiers)


def test_a_block_that_is_not_there_is_an_error():
    product = Product("gfx90a", "v_mfma_f32_32x32x1f32", 2)
    with pytest.raises(isadef.Error, match="a block that this instruction does not have"):
        product.check(product.c, "cbsz:2")


@pytest.mark.parametrize(("neg", "signs"), [("1,0,0", (-1, 1)), ("0,1,1", (-1, -1))])
def test_negated_doubles(neg, signs):
    product = Product("gfx942", "v_mfma_f64_16x16x4_f64", 1)
    product.check(signs[0] * product.a @ product.b + signs[1] * product.c, f"neg:[{neg}]")


def test_lanes_that_are_off_take_part():
    product = Product("gfx90a", "v_mfma_f32_16x16x4f32", 1)
    product.machine["exec"] = 1
    product.check(product.a @ product.b + product.c)


def test_xf32_has_ten_bits_of_fraction_and_a_constant_fills_c():
    machine = isadef.target("gfx942").machine()
    machine["v0"] = machine["v1"] = 0x3F803FFF
    machine["v2"] = machine["v3"] = 0x3F800000
    machine.run("v_mfma_f32_16x16x8_xf32 v[4:7], v[0:1], v[2:3], 2.0")
    assert (get(machine, "v4", np.zeros((64, 4), np.float32)) == 8 * (1 + 2**-10) + 2).all()


@pytest.mark.parametrize(
    ("cpu", "mnemonic", "modifiers", "index_set"),
    [
        *(("gfx942", name, "abid:1", 1) for name in mnemonics("gfx942", "v_smfmac")),
        *(("gfx950", name, "", 0) for name in mnemonics("gfx950", "v_smfmac")),
        ("gfx950", "v_smfmac_f32_16x16x64_f16", "abid:1", 1),
        ("gfx942", "v_smfmac_f32_16x16x32_f16", "abid:3", 3),
        ("gfx942", "v_smfmac_f32_16x16x32_f16", "cbsz:1 abid:1", 0),
    ],
)
def test_sparse(cpu, mnemonic, modifiers, index_set):
    _, _, kind, shape, *kinds = mnemonic.split("_")
    size, _, depth = map(int, shape.split("x"))
    kept, b = small(1, size, depth // 2, seed=1), small(1, depth, size, seed=2)
    c = small(1, size, size, seed=3)
    order = np.random.default_rng(4).random((1, size, depth // 4, 4)).argsort()
    places = np.sort(order[..., :2]).reshape(kept.shape)
    a = np.zeros((1, size, depth), int)
    np.put_along_axis(a, places + np.arange(depth // 2) // 2 * 4, kept, axis=2)

    machine, kinds = isadef.target(cpu).machine(), kinds_on(cpu, kinds)
    in_lanes = factor_lanes(places)
    shifts = 2 * (np.arange(in_lanes.shape[1]) + index_set * in_lanes.shape[1])
    machine["v12"] = np.uint32((in_lanes << shifts).sum(axis=1))
    first = put(machine, "v0", stored(factor_lanes(kept), kinds[0]))
    second = put(machine, "v4", in_runs(stored(b.swapaxes(1, 2), kinds[-1])))
    total = put(machine, "a0", result_lanes(c, kind))
    machine.run(f"{mnemonic} {total}, {first}, {second}, v12 {modifiers}")
    expected = result_lanes(a @ b + c, kind)
    np.testing.assert_array_equal(get(machine, "a0", expected), expected)


SMALL_FORMATS = ["ofp8", "obf8", "ofp6", "obf6", "ofp4"]


@pytest.mark.parametrize("size", [16, 32])
@pytest.mark.parametrize("is_scaled", [False, True])
@pytest.mark.parametrize(
    ("cbsz", "blgp"), [(0, 1), (1, 2), (0, 4), (2, 0), (3, 2), (2, 4), (4, 1), (4, 3), (4, 4)]
)
def test_small_floats(size, is_scaled, cbsz, blgp):
    machine, depth = isadef.target("gfx950").machine(), 2048 // size
    operands, factors = [], []
    for n, kind in enumerate((SMALL_FORMATS[cbsz], SMALL_FORMATS[blgp])):
        values, bits = small(1, size, depth, seed=n) // 2, int(kind[-1])
        codes, powers = stored(values, kind), small(1, size, depth // 32, seed=5 + n) // 3
        words = in_runs(codes) if bits == 8 else packed(factor_lanes(codes), bits)
        operands.append(put(machine, f"v{8 * n}", words))
        machine[f"v{16 + n}"] = (127 + factor_lanes(powers)[:, 0]) << 8 * (n + 1)
        factors.append(values * 2.0 ** powers.repeat(32, axis=2) if is_scaled else values)
    c = small(1, size, size, seed=3)
    total = put(machine, "a0", result_lanes(c, "f32"))
    name = f"v_mfma{'_scale' if is_scaled else ''}_f32_{size}x{size}x{depth}_f8f6f4"
    scales = ", v16, v17 op_sel:[1,0,0] op_sel_hi:[0,1,0]" if is_scaled else ""
    machine.run(f"{name} {total}, {', '.join(operands)}, {total}{scales} cbsz:{cbsz} blgp:{blgp}")
    expected = result_lanes(factors[0] @ factors[1].swapaxes(1, 2) + c, "f32")
    np.testing.assert_array_equal(get(machine, "a0", expected), expected)


def check_wmma(lanes, kinds, modifiers, a, b, c, expected):
    result, factor = kinds

    def copies(matrix):
        if factor == "iu4":
            return np.tile(np.uint8(matrix[:, 1::2] << 4 | matrix[:, ::2] & 15), (lanes // 16, 1))
        return np.tile(stored(matrix, factor.replace("iu", "i")), (lanes // 16, 1))

    def dealt(matrix, filler):
        elements = stored(matrix.reshape(-1, lanes).T, result)
        if elements.itemsize == 4:
            return elements
        halves = [elements, np.full_like(elements, filler)]
        return np.stack(halves[:: -1 if "op_sel" in modifiers else 1], axis=2).reshape(lanes, -1)

    machine = isadef.target("gfx1100", features=f"+wavefrontsize{lanes}").machine()
    arrays = {"v0": dealt(0 * c, 5), "v8": copies(a), "v16": copies(b.T), "v24": dealt(c, 9)}
    operands = ", ".join(put(machine, first, each) for first, each in arrays.items())
    machine.run(f"v_wmma_{result}_16x16x16_{factor} {operands} {modifiers}")
    np.testing.assert_array_equal(get(machine, "v0", arrays["v0"]), dealt(expected, 5))


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize(
    ("kinds", "modifiers"),
    [
        (("f32", "f16"), ""),
        (("f32", "bf16"), ""),
        (("f16", "f16"), ""),
        (("f16", "f16"), "op_sel:[0,0,1]"),
        (("bf16", "bf16"), "op_sel:[0,0,1]"),
        (("i32", "iu8"), "neg_lo:[1,1,0]"),
        (("i32", "iu4"), "neg_lo:[1,1,0]"),
    ],
)
def test_wmma(lanes, kinds, modifiers):
    a, b, c = small(3, 16, 16, seed=1) // 2
    check_wmma(lanes, kinds, modifiers, a, b, c, a @ b + c)


def test_wmma_negation():
    a, b, c = small(3, 16, 16, seed=1)
    expected = a * np.tile([-1, 1], 8) @ b - abs(c)
    check_wmma(32, ("f32", "f16"), "neg_lo:[1,0,1] neg_hi:[0,0,1]", a, b, c, expected)


def test_wmma_with_an_unsigned_factor_saturates():
    a, b, c = small(3, 16, 16, seed=1)
    c += 2**31 - 8
    expected = np.minimum(a @ (b & 255) + c, 2**31 - 1)
    check_wmma(32, ("i32", "iu8"), "neg_lo:[1,0,0] clamp", a, b, c, expected)
