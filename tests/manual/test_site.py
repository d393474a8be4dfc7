"""`isadef docs`: the folder that it writes, and the site in a browser."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.tools import ROOT, isadef_cli, needs, run_tool

HERE = Path(__file__).parent
AWKWARD, TINY = HERE / "awkward.td", ROOT / "isadef/defs/tiny.td"
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> ' \\ ../../up <!--"
FILES = {"index.html", "manual.css", "data.js", "model.js", "elements.js", "views.js", "app.js"}


def write_site(folder, *args):
    done = isadef_cli("docs", "-o", folder, *args)
    assert (done.returncode, done.stdout) == (0, f"wrote {folder / 'index.html'}\n"), done.stderr
    return folder


def contents(folder):
    return {
        x.relative_to(folder).as_posix(): x.read_text() for x in folder.rglob("*") if x.is_file()
    }


def data_of(folder):
    literal = re.search(r"JSON\.parse\((.*)\);", (folder / "data.js").read_text())[1]
    return json.loads(json.loads(literal))


def browse(site, tmp_path, steps):
    """What drive.js sees after each step."""
    copy = shutil.copytree(site, tmp_path / "site")
    script = f"const STEPS = {json.dumps(steps)};\n"
    (copy / "steps.js").write_text(script)
    shutil.copy(HERE / "drive.js", copy)
    page = copy / "index.html"
    added = '<script src="steps.js"></script><script src="drive.js"></script></body>'
    page.write_text(page.read_text().replace("</body>", added))
    flags = [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update",
        f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0),
    ]  # fmt: skip
    dom = run_tool("chromium", *flags, "--dump-dom", page.as_uri()).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*)</pre>', dom, re.DOTALL)[1]))
    assert seen["errors"] == []
    return seen


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "site"
    return write_site(folder, "--cpu", "tahiti", "--cpu", "gfx1030", "--cpu", "rv32imc")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return write_site(tmp_path_factory.mktemp("awkward") / "a/b/site", "--defs", AWKWARD)


def test_it_has_each_processor_and_the_switches_that_matter(site):
    data = data_of(site)
    modes = [["gfx600", ""], ["gfx1030", ""], ["gfx1030", "+wavefrontsize64"], ["rv32imc", ""]]
    assert data["modes"][:4] == modes
    variants = dict(data["instructions"])["v_mov_b32"]
    assert {"V_MOV_B32_e32", "V_MOV_B32_e64", "V_MOV_B32_dpp"} <= {each[1] for each in variants}
    assert {("rule", "wait.vmcnt"), ("operand class", "SCSrc_i1")} <= {
        (kind, name) for kind, name, *_ in data["pages"]
    }


def test_formats_with_one_opcode_space_share_a_map(site):
    data = data_of(site)
    gfx600, *_, riscv = (data["pool"][at] for at in data["maps"][::2])
    maps = {first: set(rest) for first, *rest in gfx600}
    assert {"VOP1_gfx6", "VOPC_gfx6"} <= maps["VOP3_gfx6"]
    assert [len(maps[name]) for name in maps if name.startswith("SMRD")] == [1]
    assert ["LoadFormat"] in riscv


def test_it_refers_to_no_file_but_its_own(site):
    files = contents(site)
    assert set(re.findall(r'(?:src|href)="([^#"]+)"', files["index.html"])) - FILES == {"data:,"}
    assert not re.search(
        r"url\(|@import|fetch\(|innerHTML", "".join(files[x] for x in FILES - {"data.js"})
    )


def test_a_description_decides_no_file_name_and_no_markup(awkward, site):
    files = contents(awkward.parents[2])
    assert set(files) == {f"a/b/site/{name}" for name in FILES}
    assert "<" not in files["a/b/site/data.js"]
    assert data_of(awkward)["sets"][0][1] == MARKUP
    assert files["a/b/site/index.html"] == (site / "index.html").read_text()


def test_it_replaces_its_own_folder_with_the_same_bytes(awkward, tmp_path):
    write_site(tmp_path, "--defs", TINY)
    assert contents(write_site(tmp_path, "--defs", AWKWARD)) == contents(awkward)


@pytest.mark.parametrize("name", ["index.html", "notes/mine.txt"])
def test_it_leaves_a_folder_with_other_files_alone(tmp_path, name):
    (write_site(tmp_path, "--defs", TINY) / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    done = isadef_cli("docs", "-o", tmp_path, "--defs", AWKWARD)
    assert (done.returncode, contents(tmp_path)) == (1, before)
    assert f"it holds {name}, which isadef did not generate" in done.stderr


def test_a_wrong_description_or_processor_writes_nothing(tmp_path):
    (tmp_path / "wrong.td").write_text("def X : Nothing;")
    done = isadef_cli("docs", "-o", tmp_path / "site", "--defs", tmp_path / "wrong.td")
    assert (done.returncode, "wrong.td:1:" in done.stderr) == (1, True)
    done = isadef_cli("docs", "-o", tmp_path / "site", "--cpu", "gfx9000")
    assert (done.returncode, "did you mean 'gfx900'" in done.stderr) == (2, True)
    assert os.listdir(tmp_path) == ["wrong.td"]


def test_a_big_endian_word_is_drawn_from_its_first_byte():
    out = isadef_cli("explain", "--defs", AWKWARD, "a5 80 00 00 07").stdout
    assert out.startswith("../</script> r2, 7 ")
    assert re.findall(r"│([01 │]+)│\n", out) == ["10100101│  10 │" + "0" * 22, "00000111"]


@needs("chromium")
def test_search_filter_diagrams_maps_and_rules_in_a_browser(site, tmp_path):
    steps = [
        ("type", "ADD_CO_CI"), ("processor", "gfx600"), ("type", "addc v_"), ("press", "Enter"),
        ("processor", "gfx1030"), ("click", "v_add_co_ci_u32"), ("click", "SCSrc_i1"),
        ("mode", "+wavefrontsize64"), ("click", "Opcode maps"), ("click", "SOP2Format"),
        ("processor", "gfx600"), ("click", "Rules"), ("click", "hazard.valu-sgpr-smem"),
    ]  # fmt: skip
    seen = browse(site, tmp_path, steps)
    found, filtered, _, opened, lacked, renamed, wave32, wave64, _, mapped, _, rules, rule = seen[
        "steps"
    ]
    assert (found["list"], filtered["list"]) == (["v_add_co_ci_u32"], [])
    assert opened["summaries"] == ["v_addc_u32_e32", "v_addc_u32_e64"]
    assert "".join(opened["diagram"]) == "0101000opcodevdstsrc1src0"
    assert "vdst, sdst = add_with_carry(src0, src1, src2)" in opened["page"]
    assert "On gfx1030 it is v_add_co_ci_u32." in lacked["page"]
    assert len(renamed["summaries"]) == 5
    assert "s0 to s105" in wave32["page"]
    assert "s[0:1] to s[104:105]" in wave64["page"]
    assert mapped["cells"][:3] == ["s_add_u32", "s_sub_u32", "s_add_i32"]
    assert "hazard.valu-sgpr-smem4 wait states" in rules["page"]
    assert "s_load_dword s2, s[0:1], 0" in rule["page"]
    assert seen["pages"] > 1000


@needs("chromium")
def test_a_descriptions_markup_stays_text_in_a_browser(awkward, tmp_path):
    steps = [
        ("click", "../</script>"),
        ("click", "__proto__"),
        ("type", "../<u>"),
        ("press", "Enter"),
    ]
    seen = browse(awkward, tmp_path, steps)
    up, proto, _, rule = seen["steps"]
    assert (up["summaries"], proto["summaries"]) == (["../</script>"], ["__proto__"])
    assert up["page"].count(MARKUP) == 4
    assert rule["page"].count(MARKUP) == 3
    assert not {"img", "script", "i", "u"} & set(seen["tags"])
    assert seen["title"].startswith("../<u>.rule")
