"""Grids of waves: their order, their waiting for each other, and their faults."""

import gc
import re
import tracemalloc
from functools import partial

import numpy as np
import pytest

import isadef
from isadef.execute import dispatch
from isadef.execute.memory import Memory

GPU = isadef.target("gfx900")
SCHEDULES = [None, "serial", 1]


@pytest.fixture(autouse=True, params=["native", "numpy"])
def backend(request, monkeypatch):
    monkeypatch.setattr(dispatch, "run", partial(dispatch.run, backend=request.param))
    return request.param


def run(source, groups=1, waves=2, words=None, **options):
    """s[0:1] is the array, s2 the wave in its group, s3 the group, v0 four times the item's id."""
    out, memory = np.zeros(words or groups * waves * 64, np.uint32), Memory()
    code = memory.map("code", GPU.assemble(source + "\ns_endpgm").code, executable=True)
    region = memory.map("argument 'out'", out)

    def prepare(new):
        new["s[0:1]"], new["s2"], new["s3"] = region.address, new.wave, new.group
        new["v0"] = ((new.group * waves + new.wave)[:, None] * 64 + np.arange(64)) * 4

    grid = dispatch.Dispatch("kernel 'k'", code.address, groups, waves, prepare, {"Local": 1024})
    dispatch.run(GPU.cpu, memory, grid, **options)
    return out


def failure(source, **options):
    with pytest.raises(isadef.ExecutionError) as raised:
        run(source, **options)
    return re.sub(r" at 0x\w+ \(code\+(0x\w+)\)", r" at \1", str(raised.value))


def exchange(barrier):
    """Each item writes its id to LDS, and reads that of its twin in the other wave."""
    return f"""
        v_and_b32 v1, 0x1ff, v0
        ds_write_b32 v1, v0
        {barrier}
        v_xor_b32 v1, 0x100, v1
        ds_read_b32 v2, v1
        global_store_dword v0, v2, s[0:1]"""


def test_other_schedules_show_a_missing_barrier(backend):
    wanted = (np.arange(4 * 128) * 4) ^ 0x100
    for schedule in SCHEDULES:
        assert (run(exchange("s_barrier"), 4, schedule=schedule) == wanted).all()
    assert (run(exchange(""), 4) == wanted).all() == (backend == "numpy")
    assert (run(exchange(""), 4, schedule="serial") != wanted).any()
    shuffled = [run(exchange(""), 4, schedule=seed).tobytes() for seed in (1, 1, 2, 3)]
    assert shuffled[0] == shuffled[1]
    assert len({*shuffled, wanted.astype(np.uint32).tobytes()}) > 2


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_waves_part_and_merge_again(schedule, monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_LANES", 3 * 128)
    source = """
        s_add_u32 s4, s2, s3
    again:
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 done
        s_bitcmp0_b32 s4, 0
        s_cbranch_scc1 even
        v_add_u32 v1, s4, v1
        s_add_u32 s5, s5, 1000
    even:
        s_sub_u32 s4, s4, 1
        s_branch again
    done:
        s_barrier
        v_add_u32 v1, s5, v1
        global_store_dword v0, v1, s[0:1]"""
    reports = []
    out = run(
        source, 7, schedule=schedule, threads=1, progress=lambda *counts: reports.append(counts)
    )
    odd = [(group + wave + 1) // 2 for group in range(7) for wave in range(2)]
    assert out[::64].tolist() == [n * n + 1000 * n for n in odd]
    assert reports == [(3, 7), (6, 7), (7, 7)]


def test_waves_at_one_address_may_differ_in_mode_and_index():
    source = """
        s_lshl_b32 s4, s2, 4
        s_setreg_b32 hwreg(HW_REG_MODE, 0, 6), s4
        v_mov_b32 v5, 7
        v_mov_b32 v6, 8
        s_set_gpr_idx_on s3, gpr_idx(SRC0)
        v_mov_b32 v1, v5
        s_set_gpr_idx_off
        v_mul_f32 v1, 1.0, v1
        global_store_dword v0, v1, s[0:1]"""
    assert run(source, 2, 4)[::64].tolist() == [0, 0, 0, 7, 0, 0, 0, 8]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_colliding_atomics_all_count(schedule):
    source = """
        v_and_b32 v1, 4, v0
        v_mov_b32 v2, 1
        global_atomic_add v2, v1, v2, s[0:1] glc
        global_store_dword v0, v2, s[0:1] offset:8"""
    out = run(source, 3, words=386, schedule=schedule)
    assert out[:2].tolist() == [192, 192]
    assert sorted(out[2::2]) == sorted(out[3::2]) == list(range(192))


SPIN = """
        s_cmp_eq_u32 s2, 1
        s_cbranch_scc1 writer
    spin:
        ds_read_b32 v2, v1
        v_cmp_eq_u32 vcc, 0, v2
        s_cbranch_vccnz spin
        global_store_dword v0, v2, s[0:1]
        s_endpgm
    writer:
        BEFORE
        v_mov_b32 v2, 9
        ds_write_b32 v1, v2"""


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_spinning_wave_does_not_starve_its_writer(schedule):
    assert run(SPIN.replace("BEFORE", ""), 2, schedule=schedule)[::64].tolist() == [9, 0, 9, 0]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_barrier_that_is_never_reached_is_reported(schedule):
    message = failure(SPIN.replace("BEFORE", "s_barrier"), schedule=schedule)
    assert message.startswith("kernel 'k', workgroup 0, wave 0: ")
    assert "is in a loop that never ends" in message
    assert "Deadlock: wave 1 waits for it at the barrier before 'v_mov_b32_e32 v2, 9'" in message


def test_wave_that_has_ended_does_not_hold_a_barrier():
    source = (
        "s_cmp_eq_u32 s2, 0\ns_cbranch_scc1 end\ns_barrier\nglobal_store_dword v0, v0, s[0:1]\nend:"
    )
    assert run(source)[[1, 65]].tolist() == [0, 260]


def test_budget_ends_an_endless_loop():
    source = "again: s_add_u32 s4, s4, 1\ns_cmp_lt_u32 s4, 2000\ns_cbranch_scc1 again"
    run(source, max_steps=6001)
    assert "with the budget of 6,000 steps spent" in failure(source, max_steps=6000)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "global_load_dword v1, v0, s[0:1] offset:12",
            "workgroup 1, wave 1, lane 61: 'global_load_dword v1, v0, s[0:1] offset:12' at 0x0 "
            "reads 4 bytes at 0x300000400, 0 bytes past the end of argument 'out' (1024 bytes",
        ),
        ("global_store_dword v0, v0, s[0:1] offset:-8", "0x2fffffff8, 8 bytes before argument"),
        ("s_load_dwordx2 s[4:5], s[0:1], 0x3fc", "across the end of argument 'out'"),
        (
            "s_setpc_b64 s[0:1]",
            "address 0x300000000 is reached, but is not code: it is in argument",
        ),
    ],
)
def test_fault_says_who_went_where(source, message):
    assert message in failure(source, groups=2)


def test_one_access_may_reach_several_regions():
    m, arrays = GPU.machine(), [np.full(1, n, np.uint32) for n in range(3)]
    m["v[0:1]"] = np.resize([m.map(each) for each in arrays], 64)
    m["exec"] = 0b1110
    m.run("flat_load_dword v2, v[0:1]\nv_add_u32 v3, 5, v2\nflat_store_dword v[0:1], v3")
    assert (m["v2"][:5].tolist(), np.hstack(arrays).tolist()) == ([0, 1, 2, 0, 0], [5, 6, 7])


def test_trace_shows_one_wave_and_what_changed():
    lines = []
    source = "s_add_u32 s4, s2, s3\nv_lshrrev_b32 v1, 2, v0\nglobal_store_dword v0, v2, s[0:1]"
    run(source, 3, trace=dispatch.Trace(lines.append, 2, 1))
    assert [re.split(r"\s{2,}", line)[1:] for line in lines[:2]] == [
        ["s_add_u32 s4, s2, s3", "s4 = 0x3"],
        [
            "v_lshrrev_b32_e32 v1, 2, v0",
            "v1 = {0: 0x140, 1: 0x141, 2: 0x142, 3: 0x143, and 60 more}",
        ],
    ]
    assert "Global at {0: 0x300000500," in lines[2]
    assert len(lines) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": "fast"}, "schedule must be \"serial\" or an integer seed, not 'fast'"),
        ({"max_steps": 0}, "max_steps must be a positive integer, not 0"),
        ({"trace": dispatch.Trace(print, 0, 2)}, "cannot trace wave 2 of workgroup 0"),
    ],
)
def test_wrong_option_is_refused(options, message):
    assert failure("", **options).startswith(message)


def test_a_groups_own_memory_keeps_its_contents_as_more_of_it_is_used():
    source = """v_and_b32 v1, 12, v0
        v_mov_b32 v2, s3
        ds_write_b32 v1, v2
        ds_write_b32 v1, v0 offset:1000
        ds_read_b32 v2, v1
        global_store_dword v0, v2, s[0:1]"""
    assert run(source, groups=3, waves=1).tolist() == np.repeat([0, 1, 2], 64).tolist()


def test_memory_is_that_of_a_batch_whatever_the_grid(monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_LANES", 1 << 14)
    monkeypatch.setattr(dispatch, "_keep_freed_memory", lambda: None)

    def peak(batches):
        tracemalloc.start()
        try:
            run("ds_write_b32 v1, v0 offset:1000", 256 * batches, 1, words=1, threads=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    gc.disable()
    try:
        peak(1)  # Translating takes memory too.
        assert peak(3) > 0.8 * peak(30)
    finally:
        gc.enable()
