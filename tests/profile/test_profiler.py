"""The profiler's counts, against numbers worked out by hand, and its report and page."""

import html
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

import isadef
from isadef.cli.main import main
from isadef.profile.accesses import Piece, cache_lines
from tests.tools import ROOT, compile_opencl, needs, run_tool

MARKUP = "</td><img src=x onerror=\"document.title='run'\"> $title"
MACRO = f"""\
.macro read unused
  ds_read_b32 v2, v1 ; {MARKUP}
.endm
v_lshlrev_b32 v1, 7, v0
read 0"""


def source(body, cpu="gfx942"):
    """The body starts at line 4, with the first argument in s[4:5] and the work-item in v0."""
    more = ".amdhsa_accum_offset 32" if cpu.startswith(("gfx94", "gfx95")) else ""
    return f"""k:
s_load_dwordx2 s[4:5], s[0:1], 0
s_waitcnt lgkmcnt(0)
{body}
s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 16
  .amdhsa_group_segment_fixed_size 32768
  {more}
.end_amdhsa_kernel
"""


def profiled(body, cpu="gfx942", size=64, **options):
    program = isadef.target(cpu).assemble(source(body, cpu))
    return program.profile("k", size, min(size, 64), [np.zeros(1 << 14, np.uint32)], **options)


def counts_of(profile, mnemonic):
    [site] = (x for x in profile.sites if x.instruction.mnemonic == mnemonic)
    return site.counts


def test_instructions_count_once_for_a_wave():
    body = """s_mov_b32 s6, 5
    top: v_add_u32 v1, v1, v0
    s_add_i32 s6, s6, -1
    s_cmp_lg_u32 s6, 0
    s_cbranch_scc1 top"""
    profile = profiled(body, size=3 * 64 + 16)
    assert profile.instructions == 4 * (4 + 5 * 4)
    assert profile.by_mnemonic["v_add_u32_e32"] == 20
    assert profile.by_unit == {"SALU": 44, "control": 28, "VALU": 20, "SMEM": 4}
    assert profile.by_line["<source>", 5].instructions == 20
    assert (profile.total.active_lanes, profile.total.lanes) == (5 * 208, 20 * 64)
    assert profiled(body, size=256, groups=[2]).instructions == 24


def test_it_is_a_launch_too():
    program = isadef.target("gfx900").assemble((ROOT / "examples/saxpy.s").read_text())
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    profile = program.profile("saxpy", 1024, 64, [y, x, np.float32(2), np.uint32(1000)])
    assert (y == 2 * x + 1).all()
    assert profile.total.bytes["Global", "store"] == 4000


@pytest.mark.parametrize(
    ("cpu", "stride", "offset", "lines", "fewest"),
    [
        ("gfx900", 4, 0, 4, 4),
        ("gfx900", 4, 2, 5, 4),
        ("gfx942", 4, 0, 2, 2),
        ("gfx942", 0, 0, 1, 1),
        ("gfx942", 256, 0, 64, 2),
        ("gfx1030", 8, 0, 4, 2),
    ],
)
def test_cache_lines(cpu, stride, offset, lines, fewest):
    body = f"v_mul_u32_u24 v1, {stride}, v0\nglobal_load_dword v2, v1, s[4:5] offset:{offset}"
    counts = counts_of(profiled(body, cpu), "global_load_dword")
    assert (counts.cache_lines, counts.fewest_cache_lines) == (lines, fewest)
    assert counts.bytes == {("Global", "load"): 256}


@pytest.mark.parametrize(("size", "moved", "lines"), [(4096, 3072, 24), (1028, 2052, 17)])
def test_a_wide_buffer_load_is_one_access(size, moved, lines):
    body = f"""s_mov_b32 s6, {size}
    s_mov_b32 s7, 0x20000
    s_mov_b32 s8, 3
    top: s_and_b32 s9, s8, 1
    s_xor_b32 s9, s9, 1
    s_lshl_b32 s9, s9, 10
    v_lshl_add_u32 v1, v0, 4, s9
    buffer_load_dwordx4 v[4:7], v1, s[4:7], 0 offen
    s_add_i32 s8, s8, -1
    s_cmp_lg_u32 s8, 0
    s_cbranch_scc1 top"""
    counts = counts_of(profiled(body), "buffer_load_dwordx4")
    assert (counts.bytes.total(), counts.cache_lines) == (moved, lines)


def test_pieces_that_do_not_belong_together_count_apart():
    def piece(*addresses):
        return Piece(4, np.ones(len(addresses), np.uint64), np.array([addresses], np.uint64).T)

    assert cache_lines([piece(0, 4096), piece(4100)], 64) == (2, 2)
    assert cache_lines([piece(0, 4096), piece(9000)], 64) == (3, 3)


@pytest.mark.parametrize(
    ("cpu", "access", "stride", "phases", "conflicts"),
    [
        ("gfx942", "ds_read_b32 v2, v1", 4, 2, 0),
        ("gfx942", "ds_read_b32 v2, v1", 0, 2, 0),
        ("gfx942", "ds_read_b32 v2, v1", 8, 2, 2),
        ("gfx942", "ds_read_b32 v2, v1", 128, 2, 62),
        ("gfx942", "ds_read_b32 v2, v1", 132, 2, 0),
        ("gfx942", "ds_read_u8 v2, v1", 1, 2, 0),
        ("gfx942", "ds_add_u32 v1, v2", 0, 2, 62),
        ("gfx942", "ds_read_b64 v[2:3], v1", 8, 4, 0),
        ("gfx942", "ds_read2_b32 v[2:3], v1 offset1:1", 8, 4, 4),
        ("gfx942", "ds_write_b128 v1, v[4:7]", 16, 8, 0),
        ("gfx942", "ds_read_b128 v[4:7], v1", 16, 8, 0),
        ("gfx942", "ds_read_b128 v[4:7], v1", 128, 8, 56),
        ("gfx950", "ds_read_b32 v2, v1", 128, 1, 31),
        ("gfx950", "ds_read_b128 v[4:7], v1", 16, 4, 0),
        ("gfx1030", "ds_read_b32 v2, v1", 64, 2, 30),
    ],
)
def test_bank_conflicts(cpu, access, stride, phases, conflicts):
    total = profiled(f"v_mul_u32_u24 v1, {stride}, v0\n{access}", cpu).total
    assert (total.bank_phases, total.bank_conflicts) == (phases, conflicts)


@pytest.mark.parametrize(
    ("cpu", "other", "read", "write"),
    [("gfx942", 20, 1, 0), ("gfx942", 4, 0, 1), ("gfx950", 12, 1, 1), ("gfx950", 24, 1, 0)],
)
def test_a_wide_read_has_phases_of_its_own(cpu, other, read, write):
    body = f"""s_mov_b64 exec, {1 | 1 << other}
    v_lshlrev_b32 v1, 8, v0
    ds_write_b128 v1, v[4:7]
    ds_read_b128 v[4:7], v1"""
    profile = profiled(body, cpu)
    assert counts_of(profile, "ds_read_b128").bank_conflicts == read
    assert counts_of(profile, "ds_write_b128").bank_conflicts == write


def test_matrix_work_is_counted():
    profile = profiled("v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0", size=128)
    assert (profile.total.multiply_adds, profile.by_unit["matrix"]) == (2 * 16**3, 2)


@pytest.fixture
def with_macro(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.s").write_text(source(MACRO))
    return ["run", "k.s", "--cpu", "gfx942", "--global", "64", "--arg", "u32[4]:out.npy"]


def test_the_report_names_the_line_that_conflicts(with_macro, capfd):
    assert main([*with_macro, "--profile"]) == 0
    report = capfd.readouterr().out
    assert "bank conflicts  62 in 2 phases" in report
    assert (
        "8 waves for each SIMD, the most that it holds; as launched 1 wave, limited by 32768"
        in report
    )
    assert re.search(r"waste the most\n.* 62  k\.s:5  ds_read_b32 v2, v1\n", report)
    assert Path("out.npy").exists()


def test_a_line_of_an_included_file_comes_with_its_use(tmp_path):
    (tmp_path / "lib.s").write_text(".macro rest\ns_nop 0\n.endm\n")
    assert "lib.s:2 in <source>:5  s_nop 0" in str(profiled(f'.include "{tmp_path}/lib.s"\nrest'))


def test_without_lines_the_report_has_runs_of_addresses(tmp_path):
    isadef.target("gfx942").assemble(source("s_nop 0")).save(tmp_path / "k.hsaco")
    profile = isadef.load(tmp_path / "k.hsaco").profile("k", 64, 64, [np.zeros(1, np.uint32)])
    assert profile.by_line == {}
    assert re.search(r"100\.0% .* 0x\w+-0x\w+  4 instructions$", str(profile))


def test_a_page_needs_a_profile_and_spares_the_input(with_macro, capfd):
    for flags, message in [
        (["-o", "page.html"], "the page that --profile writes"),
        (["--profile", "-o", "k.s"], "would overwrite the input"),
    ]:
        with pytest.raises(SystemExit, match="2"):
            main([*with_macro, *flags])
        assert message in capfd.readouterr().err
    assert Path("k.s").read_text() == source(MACRO)


def test_text_stays_text_in_the_page(with_macro):
    assert main([*with_macro, "--profile", "-o", "page.html"]) == 0
    page = Path("page.html").read_text()
    assert html.escape(MARKUP) in page
    assert "<img" not in page


@needs("chromium")
def test_the_page_links_source_and_assembly(with_macro, tmp_path):
    main([*with_macro, "--profile", "-o", "page.html"])
    page, driver = tmp_path / "page.html", Path(__file__).with_name("drive.js").read_text()
    page.write_text(page.read_text().replace("</body>", f"<script>{driver}</script></body>"))
    flags = [
        "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
        f"--user-data-dir={tmp_path / 'browser'}", *["--no-sandbox"] * (os.geteuid() == 0),
    ]  # fmt: skip
    dom = run_tool("chromium", *flags, "--dump-dom", page.as_uri()).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">({.*)</pre>', dom)[1]))
    assert (seen["title"], seen["images"]) == ("k on gfx942: 1 workgroup of 1 wave", 0)
    assert seen["fromCall"] == ["ds_read_b32 v2, v1"]
    assert seen["fromInstruction"] == [f"ds_read_b32 v2, v1 ; {MARKUP}", "read 0"]
    assert seen["cells"][:7] == ["1", "20.0%", "100.0%", "256", "", "62", "k.s:5"]
    assert seen["colours"][0] != seen["colours"][1]


@needs("clang")
def test_compiled_code_counts_by_its_lines(tmp_path):
    text = """kernel void k(global uint *out) {
        uint i = __builtin_amdgcn_workitem_id_x();
        if (i < 16)
            out[i * 32] = i;
    }"""
    program = isadef.load(compile_opencl(text, "gfx942", tmp_path / "k.hsaco", "-g"))
    profile = program.profile("k", 64, 64, [np.zeros(512, np.uint32)])
    [store] = (counts for (_, line), counts in profile.by_line.items() if line == 4)
    assert (store.bytes["Global", "store"], store.active_lanes / store.lanes) == (64, 0.25)
