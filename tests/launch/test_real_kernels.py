"""What kernels that ship need of a launch: names, structs, tables of pointers and variables."""

import ctypes
import pickle

import ml_dtypes
import numpy as np
import pytest

import isadef
from tests.launch.kernels import POINTER, kernel, source, store, value, words
from tests.launch.test_arguments import DOUBLE_INTO_FIRST, TWO_POINTERS

PADDED = [
    POINTER | {".name": "out"},
    value(8, name="pad"),
    value(4, name="count") | {".value_type": "i32"},
    value(4, name="pad"),
    value(4, "float", "scale"),
    value(4, name="_pad3"),
]
LAYOUT = np.dtype(
    [("out", "u8"), ("pad", "u8"), ("count", "i4"), ("_", "u4"), ("scale", "f4"), ("_3", "u4")]
)
ECHO = "s_load_dwordx4 s[8:11], s[0:1], 16\ns_waitcnt lgkmcnt(0)\n" + store(["s8", "s9", "s10"])
ECHOED = [2**32 - 5, 0, 0x40000000]
FILL_THROUGH_TABLE = """
    s_load_dwordx2 s[4:5], s[0:1], 0
    s_lshl_b32 s2, s2, 3
    s_waitcnt lgkmcnt(0)
    s_load_dwordx2 s[6:7], s[4:5], s2
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v0, s[6:7]
"""
ADD_TABLE_TO_COUNTER = """
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, _ZN2ns5tableE@rel32@lo+4
    s_addc_u32 s5, s5, _ZN2ns5tableE@rel32@hi+12
    s_getpc_b64 s[6:7]
    s_add_u32 s6, s6, counter@rel32@lo+4
    s_addc_u32 s7, s7, counter@rel32@hi+12
    global_load_dword v1, v0, s[4:5] offset:4
    s_waitcnt vmcnt(0)
    global_atomic_add v0, v1, s[6:7]
"""
VARIABLES = """
.rodata
.p2align 2
.type _ZN2ns5tableE,@object
_ZN2ns5tableE: .long 1, 2
.size _ZN2ns5tableE, 8
.bss
.p2align 2
.type counter,@object
counter: .zero 4
.size counter, 4
"""


@pytest.fixture
def echo():
    return kernel(ECHO, PADDED)


def test_arguments_by_name_leave_out_the_padding(echo):
    echo.launch("k", 1, 1, {"scale": 2.0, "out": (out := words(3)), "count": -5})
    assert out.tolist() == ECHOED


@pytest.mark.parametrize("form", [bytes, lambda x: x[()], lambda x: x])
def test_arguments_as_one_struct(echo, form):
    address = echo.map(out := words(3))
    packed = np.array((address, 0, -5, 0, 2, 0), LAYOUT)
    echo.launch("k", 1, 1, packed.tobytes() if form is bytes else form(packed))
    assert out.tolist() == ECHOED


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"out": None, "cont": 1}, "no argument 'cont'; did you mean 'count'"),
        ({"out": None}, "also takes 'count' and 'scale'"),
        ({"pad": 0}, "2 arguments named 'pad'"),
        ({"out": None, "count": 1.5, "scale": 1}, "'count'.*give a NumPy value"),
        (bytes(24), "takes 32 bytes of arguments, not 24"),
        (words(8), "a list, a dict, bytes or one structured scalar"),
    ],
)
def test_wrong_names_and_structs_are_refused(echo, args, message):
    with pytest.raises(isadef.ExecutionError, match=message):
        echo.launch("k", 1, 1, args)


def test_names_need_metadata_that_has_them():
    with pytest.raises(isadef.ExecutionError, match="have no names"):
        kernel("", [POINTER]).launch("k", 1, 1, {"out": None})


def test_a_table_points_to_mapped_arrays_until_they_are_unmapped():
    program, rows = kernel(FILL_THROUGH_TABLE, [POINTER]), [words(4), words(4)]
    table = np.array([program.map(row) for row in rows], np.uint64)
    program.launch("k", 8, 4, [table])
    assert [row.tolist() for row in rows] == [[0, 1, 2, 3]] * 2
    rows[0][:] = 9
    program.unmap(rows[1])
    with pytest.raises(isadef.ExecutionError, match=r"workgroup 1.*writes 4 bytes"):
        program.launch("k", 8, 4, [table])
    assert rows[0].tolist() == [9] * 4
    with pytest.raises(isadef.ExecutionError, match="not mapped"):
        program.unmap(rows[1])


def test_a_mapped_array_is_one_buffer_with_its_views_and_its_address():
    program, array = kernel(DOUBLE_INTO_FIRST, TWO_POINTERS), np.arange(8, dtype=np.int32)
    address = program.map(array)
    assert program.map(array[2:]) == address + 8
    program.launch("k", 4, 4, [array[:4], address + 16])
    assert array.tolist() == [8, 10, 12, 14, 4, 5, 6, 7]


def test_the_host_reads_and_writes_variables():
    program = kernel(ADD_TABLE_TO_COUNTER, [], extra=VARIABLES)
    assert set(program.variables) == {"_ZN2ns5tableE", "counter"}
    counter = program.variables["counter"].view(np.uint32)
    program.launch("k", 1, 1)
    program.variables["ns::table"].view(np.uint32)[1] = 40
    program.launch("k", 1, 1)
    assert counter[0] == 42


def test_a_pickled_program_runs_and_has_its_variables():
    program = kernel(ADD_TABLE_TO_COUNTER, [], extra=VARIABLES)
    program.launch("k", 1, 1)
    copy = pickle.loads(pickle.dumps(program))
    copy.launch("k", 1, 1)
    assert (copy.variables["counter"][0], program.variables["counter"][0]) == (4, 2)


def test_only_the_chosen_groups_run():
    program, out, seen = kernel(store(["1"], index="s2"), [POINTER]), words(6), []
    program.launch("k", 6, 1, [out], groups=[4, 1], progress=lambda *x: seen.append(x))
    assert (out.tolist(), seen) == ([0, 1, 0, 0, 1, 0], [(2, 2)])
    with pytest.raises(isadef.ExecutionError, match="no workgroup 6: the grid has 6"):
        program.launch("k", 6, 1, [out], groups=[6])


def test_lds_out_of_range_is_a_fault_or_as_on_hardware():
    body = """
        v_mov_b32 v1, 508
        v_mov_b32 v2, 7
        v_mov_b32 v3, 7
        ds_write_b64 v1, v[2:3]
        ds_read_b64 v[4:5], v1
        ds_add_rtn_u32 v6, v1, v2 offset:4
        s_waitcnt lgkmcnt(0)
    """
    program = kernel(body + store(["v4", "v5", "v6"]), [POINTER], group_segment_fixed_size=16)
    with pytest.raises(isadef.ExecutionError, match='lds_bounds="hardware"'):
        program.launch("k", 1, 1, [words(3)])
    program.launch("k", 1, 1, [out := words(3) + 1], lds_bounds="hardware")
    assert out.tolist() == [7, 0, 0]


def test_bytes_load_and_cpp_names_find_kernels(tmp_path):
    def named(symbol, number):
        text = source(store([number])).replace(" k\n", f" {symbol}\n")
        return text.replace("k:", f"{symbol}:").replace(" k,", f" {symbol},")

    text = named("_ZN2ns4fillIiLi1EEEvPT_", "1") + named("_ZN2ns4fillIfLi2EEEvPT_", "2")
    isadef.target("gfx900").assemble(text).save(tmp_path / "k.hsaco")
    program, out = isadef.load((tmp_path / "k.hsaco").read_bytes()), words(1)
    for name, expected in [("ns::fill<int, 1>", 1), ("fill<float,2>(float*)", 2)]:
        program.launch(name, 1, 1, [out])
        assert out[0] == expected
    assert program.kernels["fill<int, 1>"].name == "_ZN2ns4fillIiLi1EEEvPT_"
    with pytest.raises(isadef.ExecutionError, match=r"several.*void ns::fill<float, 2>"):
        program.launch("fill", 1, 1, [out])


class BrainTensor:
    """Exports its array's elements as DLPack's bfloat16, as PyTorch does."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **_):
        capsule, pointer_of = self.array.__dlpack__(), ctypes.pythonapi["PyCapsule_GetPointer"]
        pointer_of.restype, pointer_of.argtypes = (
            ctypes.c_void_p,
            [ctypes.py_object, ctypes.c_char_p],
        )
        ctypes.c_uint8.from_address(pointer_of(capsule, b"dltensor") + 20).value = 4
        return capsule


def test_small_floats_and_dlpack_tensors():
    given = np.array([1, 2, 3, 4], ml_dtypes.float8_e4m3fnuz)
    out = np.zeros(2, ml_dtypes.bfloat16)
    program = kernel(DOUBLE_INTO_FIRST, [POINTER, POINTER])
    program.launch("k", 1, 1, [out, given])
    assert out.view(np.uint32)[0] == 2 * given.view(np.uint32)[0]
    strided = np.array([3, 9, 4, 9], np.uint16)
    program.launch("k", 1, 1, [BrainTensor(strided[::2]), BrainTensor(np.array([5, 6], np.uint16))])
    assert strided.tolist() == [10, 9, 12, 9]


def test_a_fault_has_the_registers_and_the_resource():
    body = """
        s_load_dwordx2 s[4:5], s[0:1], 0
        s_mov_b32 s6, 4096
        s_mov_b32 s7, 0x20000
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v3, 0
        s_waitcnt lgkmcnt(0)
        global_load_dword v2, v1, s[4:5]
        global_store_dword v1, v3, s[4:5]
        s_waitcnt vmcnt(0)
        v_add_u32 v2, s2, v2
        buffer_load_dword v3, v2, s[4:7], 0 offen
        v_mov_b32 v2, 0
    """
    with pytest.raises(isadef.ExecutionError) as caught:
        kernel(body, [POINTER]).launch("k", 2, 2, [np.array([4, 400], np.uint32)])
    registers, text = caught.value.registers, str(caught.value)
    assert (registers["v2"][:2].tolist(), registers["s6"], registers["exec"]) == ([4, 400], 4096, 3)
    assert "in lane 1, v2 = 0x190" in text
    assert "stride 0, num_records 4096, data_format 4" in text


@pytest.mark.parametrize("cpu", ["gfx900", "gfx1030"])
def test_private_memory_needs_flat_scratch_to_be_set(cpu):
    program = kernel("scratch_store_dword v0, v0, off", [], cpu, private_segment_fixed_size=16)
    with pytest.raises(isadef.ExecutionError, match="flat_scratch, which the kernel has not set"):
        program.launch("k", 1, 1)
