import numpy as np
import pytest

import isadef
from tests.launch.kernels import POINTER, hidden, kernel, store, words

ALL_IDS = {
    "system_sgpr_workgroup_id_y": 1, "system_sgpr_workgroup_id_z": 1, "system_vgpr_workitem_id": 2,
}  # fmt: skip


@pytest.mark.parametrize(
    ("cpu", "features", "is_packed"),
    [
        ("gfx900", "", False),
        ("gfx90a", "", True),
        ("gfx1030", "", False),
        ("gfx1030", "+wavefrontsize64", False),
        ("gfx1100", "", True),
    ],
)
def test_each_work_item_of_a_ragged_grid_runs_once(cpu, features, is_packed):
    unpack = "v_bfe_u32 v2, v0, 20, 10\nv_bfe_u32 v1, v0, 10, 10\nv_bfe_u32 v0, v0, 0, 10\n"
    body = """
        v_mad_u32_u24 v3, s2, 6, v0
        v_mad_u32_u24 v4, s3, 5, v1
        v_mad_u32_u24 v5, s4, 3, v2
        v_mad_u32_u24 v6, v5, 7, v4
        v_mad_u32_u24 v6, v6, 13, v3
    """
    body = unpack * is_packed + body + store(["v0", "v1", "v2", "s2", "s3", "s4"], index="v6")
    out = words(4, 7, 13, 6)
    kernel(body, None, cpu, features, **ALL_IDS).launch("k", (13, 7, 4), (6, 5, 3), [out])
    z, y, x = np.indices((4, 7, 13))
    assert (out == np.stack([x % 6, y % 5, z % 3, x // 6, y // 5, z // 3], axis=-1)).all()


def test_the_dispatch_packet_and_queue():
    body = "s_load_dwordx8 s[8:15], s[0:1], 0\ns_load_dwordx2 s[16:17], s[2:3], 0x40\n"
    body += "s_waitcnt lgkmcnt(0)\n" + store([f"s{n}" for n in range(8, 18)], "s[4:5]")
    program = kernel(
        body, user_sgpr_dispatch_ptr=1, user_sgpr_queue_ptr=1, group_segment_fixed_size=128,
        private_segment_fixed_size=48,
    )  # fmt: skip
    program.launch("k", (20, 6), (4, 3), [out := words(10)], local_bytes=64)
    assert out.tolist() == [2 << 16 | 2, 3 << 16 | 4, 1, 20, 6, 1, 48, 192, 0x10000, 0x20000]


def test_hidden_arguments():
    kinds = "block_count_x block_count_y group_size_x remainder_x remainder_y grid_dims"
    args = [POINTER, *(hidden(x, 4) for x in [*kinds.split(), "dynamic_lds_size", "shared_base"])]
    body = "s_load_dwordx8 s[8:15], s[0:1], 8\ns_waitcnt lgkmcnt(0)\n"
    program = kernel(body + store([f"s{n}" for n in range(8, 16)]), args)
    program.launch("k", (23, 9), (4, 3), [out := words(8)], local_bytes=40)
    assert out.tolist() == [5, 3, 4, 3, 0, 2, 40, 0x10000]


def test_system_registers_follow_the_stated_count_of_user_registers():
    body = store(["s9", "s10"], index="s9")
    program = kernel(body, user_sgpr_count=9, system_sgpr_workgroup_info=1)
    program.launch("k", 3, 1, [out := words(3, 2)])
    assert out.tolist() == [[group, 0x80000001] for group in range(3)]


def test_preloaded_arguments_skip_the_prologue():
    body = "s_trap 2\n.p2align 8\n" + store(["s2", "s3"])
    preload = {"user_sgpr_kernarg_preload_length": 2, "user_sgpr_kernarg_preload_offset": 3}
    program = kernel(body, cpu="gfx942", **preload)
    program.launch("k", 1, 1, [out := words(2), np.uint32(5), np.uint32(6), np.uint32(7)])
    assert out.tolist() == [6, 7]


@pytest.mark.parametrize(("mode", "expected"), [(0, 0), (3, 2)])
def test_the_descriptor_sets_the_denormal_mode(mode, expected):
    body = "v_mov_b32 v1, 1\nv_add_f32 v1, v1, v1\n" + store(["v1"])
    kernel(body, float_denorm_mode_32=mode).launch("k", 1, 1, [out := words(1) + 9])
    assert out[0] == expected


def test_each_lane_has_its_own_scratch_through_the_resource():
    body = """
        s_add_u32 s0, s0, s7
        buffer_store_dword v0, off, s[0:3], 0 offset:1000
        buffer_load_dword v1, off, s[0:3], 0 offset:1000
        s_waitcnt vmcnt(0)
    """
    program = kernel(
        body + store(["v1"], "s[4:5]", "v0"), user_sgpr_private_segment_buffer=1,
        system_sgpr_private_segment_wavefront_offset=1, uses_dynamic_stack=1,
    )  # fmt: skip
    program.launch("k", 100, 100, [out := words(100)])
    assert out.tolist() == list(range(100))


def test_variables_are_relocated_and_outlive_a_launch():
    body = """
        s_getpc_b64 s[8:9]
        s_add_u32 s8, s8, pointer@rel32@lo+4
        s_addc_u32 s9, s9, pointer@rel32@hi+12
        s_load_dwordx2 s[8:9], s[8:9], 0
        v_mov_b32 v1, 1
        s_waitcnt lgkmcnt(0)
        global_atomic_add v2, v0, v1, s[8:9] glc
        s_waitcnt vmcnt(0)
    """
    data = ".data\n.p2align 3\npointer: .quad counter\ncounter: .long 41"
    program, out = kernel(body + store(["v2"]), extra=data), words(2)
    program.launch("k", 1, 1, [out[:1]])
    program.launch("k", 1, 1, [out[1:]])
    assert out.tolist() == [41, 42]


def test_an_undefined_symbol_is_named_in_every_launch():
    body = """
        s_getpc_b64 s[8:9]
        s_add_u32 s8, s8, pointer@rel32@lo+4
        s_addc_u32 s9, s9, pointer@rel32@hi+12
        s_load_dwordx2 s[8:9], s[8:9], 0
        s_waitcnt lgkmcnt(0)
        v_cmpx_ne_u32 vcc, 0, v0
        global_load_ubyte v1, v0, s[8:9]
    """
    program = kernel(body, extra=".data\n.p2align 3\npointer: .quad missing")
    program.launch("k", 1, 1, [words(2)])
    with pytest.raises(isadef.ExecutionError, match="undefined symbol 'missing'"):
        program.launch("k", 2, 2, [words(2)])
