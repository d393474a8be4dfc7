"""The machine as the host sees it."""

import numpy as np
import pytest

import isadef


@pytest.fixture
def m():
    return isadef.target("gfx900").machine()


def test_registers_start_at_zero_with_all_lanes_on(m):
    assert (m["exec"], m["s[0:1]"], m["scc"]) == (2**64 - 1, 0, 0)
    assert (m["v7"].dtype, m["v7"].tolist()) == (np.uint32, [0] * 64)
    assert isadef.target("gfx1030").machine()["exec"] == 2**32 - 1


def test_registers_take_numbers_arrays_and_floats(m):
    m["v1"], m["s0"], m["v[2:3]"], m["s[4:7]"] = np.arange(64), -1, 1.0, 7 << 96
    m["v4"] = np.full(64, 2.0, np.float32)
    m.run("v_add_u32 v0, s0, v1")
    assert m["v0"][:2].tolist() == [0xFFFFFFFF, 0]
    assert (m["v3"][0], m["v[2:3]"][0], m["v4"][0], m["s7"]) == (
        0x3FF00000,
        0x3FF << 52,
        1 << 30,
        7,
    )
    m["v[8:11]"] = m["v[1:4]"]
    assert m["v8"].tolist() == list(range(64))


def test_half_of_a_register():
    m = isadef.target("gfx1100").machine()
    m["v0"], m["v0.h"] = 0x11112222, 5
    m.run("v_mov_b16 v0.l, v0.h")
    assert (m["v0"][0], m["v0.l"].dtype) == (0x50005, np.uint16)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("s0", 1 << 32, "s0 has 32 bits, and cannot hold 4294967296"),
        ("s0", "five", "s0 has 32 bits, and cannot hold 'five'"),
        ("v0", [1, 2], r"v0 takes one number, or 64, not an array of shape \(2,\)"),
        ("vcx", 0, "gfx900 has no register 'vcx'; did you mean 'vcc'"),
        ("src_scc", 0, "src_scc has no storage to set"),
    ],
)
def test_wrong_value_is_refused(m, name, value, message):
    with pytest.raises(isadef.Error, match=message):
        m[name] = value


def test_exec_as_a_condition_delivers_only_its_low_half(m):
    line = "v_cndmask_b32_e64 v0, 0, 1, exec"
    with pytest.raises(isadef.AssemblyError, match="cannot be a carry-in or a condition"):
        m.run(line)
    m.run(line, verify=False)
    assert m["v0"].tolist() == [1] * 32 + [0] * 32


def test_stepping(m):
    with pytest.raises(isadef.ExecutionError, match="call start"):
        m.step()
    m.start("s_mov_b32 s0, 1\ns_branch end\ns_mov_b32 s0, 2\nend: s_add_u32 s0, s0, s1")
    first = m.pc
    assert (str(m.step()), m["s0"], m.pc - first) == ("s_mov_b32 s0, 1", 1, 4)
    m["s1"] = 10
    assert [each.mnemonic for each in iter(m.step, None)] == ["s_branch", "s_add_u32"]
    assert m["s0"] == 11


def test_memory_is_shared_with_the_host_and_lasts(m):
    array = np.arange(64, dtype=np.uint32)
    m["s[0:1]"] = address = m.map(array)
    m["v0"] = array * 4
    m.memory.write(address, np.uint32(70))
    m.run("global_load_dword v1, v0, s[0:1]\nds_write_b32 v0, v1\nscratch_store_dword off, v1, s2")
    m.run("ds_read_b32 v2, v0\nscratch_load_dword v3, off, s2\nv_add_u32 v2, v2, v3")
    m.run("global_store_dword v0, v2, s[0:1]")
    assert (array[:3].tolist(), m.memory.read(address + 4, 2)) == ([140, 2, 4], b"\2\0")
    with pytest.raises(isadef.ExecutionError, match="across the end of mapped array 1"):
        m.memory.read(address, 257)


def test_fault_leaves_the_machine_at_the_instruction(m):
    m.start("s_mov_b32 s4, 3\nglobal_load_dword v1, v0, s[0:1]\ns_mov_b32 s4, 4")
    first = m.pc
    with pytest.raises(isadef.ExecutionError, match=r"lane 0: 'global_load_dword .* at 0x0,"):
        m.run()
    assert (m["s4"], m.pc - first) == (3, 4)


def test_one_lane_machine_loops_and_stores():
    m, total = isadef.target("tiny16").machine(), np.zeros(1, np.uint16)
    m["r1"], m["r3"] = 10, m.map(total)
    source = (
        "li r2, 1\nagain: add r0, r0, r1\nsub r1, r1, r2\nbnz again\nst r0, (r3)\nhalt\nli r0, 0"
    )
    m.run(source)
    assert (total[0], m["r0"], m["zero"]) == (55, 55, 1)
    with pytest.raises(isadef.ExecutionError, match="the budget of 100 steps spent"):
        m.run(source, max_steps=100)
