import numpy as np
import pytest

import isadef
from tests.launch.kernels import POINTER, hidden, kernel, store, value, words

DOUBLE_INTO_FIRST = """
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[6:7]
    s_waitcnt vmcnt(0)
    v_add_u32 v1, v1, v1
    global_store_dword v0, v1, s[4:5]
"""
TWO_POINTERS = [POINTER | {".name": "to", ".type_name": "int*"}, POINTER | {".name": "from"}]


@pytest.fixture(scope="module")
def doubler():
    return kernel(DOUBLE_INTO_FIRST, TWO_POINTERS)


def received(args, values, count):
    """The words of the argument block that follow the output pointer."""
    body = "s_load_dwordx16 s[8:23], s[0:1], 8\ns_waitcnt lgkmcnt(0)\n"
    program = kernel(body + store([f"s{8 + n}" for n in range(count)]), args and [POINTER, *args])
    program.launch("k", 1, 1, [out := words(count), *values])
    return out.tolist()


def test_numbers_vectors_and_structs():
    args = [value(1, "char"), value(4, "float"), value(16, "int3"), value(8, "struct pair")]
    pair = np.array((7, 8), "i4,i4")[()]
    assert received(args, [-1, 1, np.int32([4, 5, 6]), pair], 8) == [
        255,
        0x3F800000,
        4,
        5,
        6,
        0,
        7,
        8,
    ]


def test_without_metadata_values_are_aligned_as_in_c():
    assert received(None, [np.uint8(3), np.uint64(2**32 + 4), b"\5\0\0\0"], 5) == [3, 0, 4, 1, 5]


def test_local_pointers_get_aligned_shares():
    local = {".value_kind": "dynamic_shared_pointer", ".size": 4, ".pointee_align": 16}
    assert received([local, local, local], [20, 32, 4], 3) == [0, 32, 64]


def test_the_records_of_a_kernel_are_frozen(doubler):
    assert [(x.name, x.offset) for x in doubler.kernels["k"].args] == [("to", 0), ("from", 8)]
    with pytest.raises(TypeError):
        doubler.kernels["other"] = None
    with pytest.raises(AttributeError):
        doubler.kernels["k"].args[0].name = "other"


def test_overlapping_arrays_share_memory():
    increment_both = DOUBLE_INTO_FIRST + """
        s_waitcnt vmcnt(0)
        global_load_dword v1, v0, s[6:7]
        s_waitcnt vmcnt(0)
        v_add_u32 v1, 1, v1
        global_store_dword v0, v1, s[6:7]
    """  # fmt: skip
    program, data = kernel(increment_both), np.int32([1, 2, 3])
    program.launch("k", 3, 3, [data, data])
    assert data.tolist() == [3, 5, 7]
    program.launch("k", 2, 2, [data[1:], data[:2]])
    assert data.tolist() == [4, 7, 10]


def test_strided_and_read_only_arrays(doubler):
    table, given = np.zeros((3, 2), np.int32), np.int32([1, 2, 3])[::-1]
    given.flags.writeable = False
    doubler.launch("k", 3, 3, [table[:, 1], given])
    assert table.tolist() == [[0, 6], [0, 4], [0, 2]]
    with pytest.raises(isadef.ExecutionError, match="argument 0 'to', which is read-only"):
        doubler.launch("k", 3, 3, [given, table])


def test_a_fault_names_the_nearest_argument_and_changes_nothing(doubler):
    out, given = np.zeros(100, np.int32), np.ones(128, np.int32)
    with pytest.raises(isadef.ExecutionError, match="past the end of argument 0 'to'") as caught:
        doubler.launch("k", 128, 128, [out, given], schedule="serial")
    assert "kernel 'k'" in str(caught.value)
    assert not out.any()


def test_a_host_call_is_refused_only_when_it_is_made():
    args, load = [hidden("heap_v1", 8)], "s_load_dwordx2 s[4:5], s[0:1], 0\n"
    kernel(load, args).launch("k", 1, 1, [])
    with pytest.raises(isadef.ExecutionError, match="malloc, a host call that is not supported"):
        kernel(load + "s_waitcnt 0\ns_load_dword s6, s[4:5], 0", args).launch("k", 1, 1, [])


@pytest.mark.parametrize(
    ("argument", "given", "message"),
    [
        (value(4, "uint", "count"), np.uint64(1), r"argument 0 'count' \(uint\).* takes np.uint32"),
        (value(4, "uint"), np.float32(1), "takes np.uint32"),
        (value(4, "uint"), 1.5, "cannot hold 1.5"),
        (value(1, "uchar"), 256, "cannot hold 256"),
        (value(4), 1, "give a NumPy value"),
        (value(8, "pair"), bytes(4), "takes 8 bytes, and a bytes has 4"),
        (value(4, "int"), "1", "cannot take a str"),
        (POINTER, 3, "is a buffer"),
        (POINTER, np.array([None]), "is a buffer"),
        (POINTER | {".type_name": "float*"}, np.zeros(1), r"use .astype\(np.float32\)"),
        ({".value_kind": "dynamic_shared_pointer", ".size": 4}, words(1), "size in bytes"),
        ({".value_kind": "dynamic_shared_pointer", ".size": 4}, 70000, "70000 bytes of LDS"),
        ({".value_kind": "image", ".size": 8}, words(1), "'image', which is not supported"),
    ],
)
def test_a_wrong_value_is_refused_by_name(argument, given, message):
    with pytest.raises(isadef.ExecutionError, match=message):
        kernel("", [argument]).launch("k", 1, 1, [given])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("kk", 1, 1, []), "no kernel 'kk'; did you mean 'k'"),
        (("k", 1, 1, [None]), r"takes 2 arguments \(int\* to, global_buffer from\), not 1"),
        (("k", 0, 1, []), "global size must be one to three positive integers"),
        (("k", 1, 1.5, []), "local size must be"),
        (("k", (1, 1, 1, 1), 1, []), "global size must be"),
        (("k", (4, 4), 2, []), "differ in dimensions"),
        (("k", (2**20, 2**20), (1, 1), []), "over 4294967295 work-items"),
        (("k", 512, 512, []), "at most 256 work-items"),
        (("k", 1, 1, words(2)), "must be in a list"),
    ],
)
def test_a_wrong_call_is_refused(doubler, call, message):
    with pytest.raises(isadef.ExecutionError, match=message):
        doubler.launch(*call)


def test_a_required_local_size():
    program = kernel(
        store(["v0"], index="v0"), [POINTER], metadata={".reqd_workgroup_size": [3, 1, 1]}
    )
    program.launch("k", 3, None, [out := words(3)])
    assert out.tolist() == [0, 1, 2]
    with pytest.raises(isadef.ExecutionError, match=r"requires the local size \(3, 1, 1\)"):
        program.launch("k", 4, 4, [out])


def test_without_metadata_the_descriptor_bounds_the_arguments():
    with pytest.raises(
        isadef.ExecutionError, match="takes 8 bytes of arguments, and these 2 make 12"
    ):
        kernel("", kernarg_size=8).launch("k", 1, 1, [words(1), np.int32(1)])


def test_an_access_far_from_everything_is_placed_by_an_argument(doubler):
    with pytest.raises(isadef.ExecutionError, match=r"at 0x0, \d+ bytes before argument 1"):
        doubler.launch("k", 1, 1, [None, np.ones(1, np.int32)])
