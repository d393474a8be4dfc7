from collections import namedtuple

import ml_dtypes
import numpy as np
import pytest

import isadef
from isadef.triton import device
from tests.triton.kernels import add_one, gather, tl, triton


@pytest.fixture(autouse=True)
def _device():
    with device("gfx942"):
        yield


@pytest.mark.parametrize(("first", "step"), [(0, 1), (3, 5), (499, -2)])
def test_views_are_read_and_written_in_place(first, step):
    view, out = np.arange(500, dtype=np.float32)[first::step][:90], np.zeros(100, np.float32)
    gather[(2,)](view, np.int32(step), out[5:], 90)
    assert out.tolist() == [0] * 5 + view.tolist() + [0] * 5


@pytest.mark.parametrize("dtype", [np.bool_, np.uint16, ml_dtypes.bfloat16, ml_dtypes.float8_e5m2])
def test_an_array_has_its_element_type(dtype):
    source, out = np.arange(7).astype(dtype), np.zeros(7, np.float32)
    gather[(1,)](source, 1, out, 7)
    assert (out == source.astype(np.float32)).all()


def test_reinterpret():
    values, out = np.arange(7).astype(ml_dtypes.bfloat16), np.zeros(7, np.float32)
    gather[(1,)](triton.reinterpret(values.view(np.int16), tl.bfloat16), 1, out, 7)
    assert out.tolist() == list(range(7))


def test_pytorch_tensors():
    torch = pytest.importorskip("torch")
    source = torch.randn(9, 4, requires_grad=True)
    out = torch.zeros(20)
    gather[(1,)](source[:, 1], 4, out[2:], 9)
    assert torch.equal(out[2:11], source[:, 1])
    with pytest.raises(isadef.ExecutionError, match=r"'source' must be .* dense tensor on the CPU"):
        gather[(1,)](torch.zeros(9, device="meta"), 1, out, 9)


def test_overlapping_arguments_share_their_memory():
    x = np.arange(20, dtype=np.float32)
    gather[(1,)](x[10:], 1, x[:10], 10)
    assert x.tolist() == [*range(10, 20)] * 2


def test_an_empty_grid_launches_nothing():
    x = np.zeros(256, np.int32)
    add_one[0, 1](x, BLOCK=256)
    assert not x.any()


def test_a_fault_names_the_argument_and_changes_nothing():
    source, out = np.ones(200, np.float32), np.zeros(100, np.float32)
    with pytest.raises(isadef.ExecutionError, match="past the end of argument 'out'"):
        gather[(2,)](source, 1, out, 101)
    assert not out.any()
    out.flags.writeable = False
    with pytest.raises(isadef.ExecutionError, match="argument 'out', which is read-only"):
        gather[(1,)](source, 1, out, 1)
    with pytest.raises(isadef.ExecutionError, match="no type for an array of complex64"):
        gather[(1,)](np.ones(1, np.complex64), 1, out, 1)


@triton.jit
def count_programs(total):
    tl.atomic_add(total, 1.0)


def test_only_an_atomic_may_touch_the_rest_of_the_last_word():
    total = np.zeros(1, np.float16)
    count_programs[(5,)](total)
    assert total[0] == 5
    with pytest.raises(isadef.ExecutionError, match="past the end of argument 'source'"):
        gather[(1,)](np.ones(1, np.uint16), 1, np.zeros(2, np.float32), 2)


@triton.jit
def store_scalars(out, pair, nothing, flag, small: tl.int8, half: tl.float16, brain: tl.bfloat16):
    tl.store(out + 0, pair.inner[0].to(tl.float64))
    tl.store(out + 1, pair.inner[1])
    tl.store(out + 2, tl.load(pair.array) * pair.inner[2])
    tl.store(out + 3, flag)
    tl.store(out + 4, small)
    tl.store(out + 5, half)
    tl.store(out + 6, brain)


def test_scalars_and_tuples():
    out = np.zeros(7)
    pair = namedtuple("Pair", "inner array")((-(2**40), 0.5, 1), np.array([9], np.int32))
    store_scalars[(1,)](out, pair, None, True, -3, 1.5, -2.5)
    assert out.tolist() == [-(2**40), 0.5, 9, 1, -3, 1.5, -2.5]


@triton.jit
def copy_tile(source, out):
    made = tl.make_tensor_descriptor(out, [8, 8], [8, 1], [8, 8])
    made.store([0, 0], source.load([2, 4]))


def test_tensor_descriptors():
    from triton.tools.tensor_descriptor import TensorDescriptor

    source, out = np.arange(48, dtype=np.float32).reshape(6, 8), np.ones((8, 8), np.float32)
    copy_tile[(1,)](TensorDescriptor.from_tensor(source, [8, 8]), out)
    assert (out == np.pad(source[2:, 4:], (0, 4))).all()


def test_a_scratch_buffer_comes_from_the_allocator():
    """Triton asks for one only in instrumented code, so this kernel's metadata is altered."""
    from triton.runtime import _allocation

    x, asked = np.zeros(256, np.int32), []
    compiled = add_one[(1,)](x, BLOCK=256)
    fields = compiled.metadata._asdict() | {"global_scratch_size": 48, "global_scratch_align": 16}
    launcher = triton.runtime.driver.active.launcher_cls(
        compiled.src, namedtuple("Metadata", fields)(**fields)
    )
    scratch = np.zeros(96, np.uint8)
    token = _allocation._allocator.set(lambda *args: asked.append(args) or scratch)
    try:
        launch = launcher._launch(compiled.function, [2, 1, 1], 0, [x, 256])
    finally:
        _allocation._allocator.reset(token)
    assert asked == [(96, 16, 0)]
    assert np.frombuffer(launch.arguments, np.uint64)[1] == scratch.ctypes.data
    assert "the global scratch buffer" in [each.name for each in launch.memory]


@triton.jit
def follow_twice(table, out):
    inner = tl.load(table).to(tl.pointer_type(tl.int64))
    row = tl.load(inner + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(out + tl.program_id(0), tl.load(row))


def test_tables_lead_to_live_tensors():
    torch = pytest.importorskip("torch")
    tensor, local, nested = torch.arange(4.0), np.float32([5]), {"x": (np.float32([6, 7]),)}
    inner = np.array([tensor[3:].data_ptr(), local.ctypes.data, nested["x"][0].ctypes.data + 4])
    out = np.zeros(3, np.float32)
    follow_twice[(3,)](np.array([inner.ctypes.data]), out)
    assert out.tolist() == [3, 5, 7]


@pytest.mark.parametrize("where", ["null", "freed", "no tensor"])
def test_a_pointer_into_no_live_tensor(where):
    address = {"null": 0, "freed": np.ones(1 << 24, np.float32).ctypes.data, "no tensor": id(int)}
    inner = np.array([address[where]])
    with pytest.raises(isadef.ExecutionError, match="no live tensor"):
        follow_twice[(1,)](np.array([inner.ctypes.data]), np.zeros(1, np.float32))
