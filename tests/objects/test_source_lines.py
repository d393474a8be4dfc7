"""Lines of source, from DWARF and from assembly: in listings, findings and faults."""

import json
import pickle
import random

import pytest

import isadef
from isadef.cli.main import main
from isadef.disasm.listing import Listing
from isadef.execute.memory import Memory
from isadef.objects.dwarf.source_map import SourceMap
from tests.tools import needs, run_tool

KERNELS = """\
static uint twice(global uint *p, uint i) {
    return 2 * p[i];
}
kernel void first(global uint *out, uint n) {
    uint i = __builtin_amdgcn_workitem_id_x();
    for (uint k = 0; k < n; k++)
        out[i] += twice(out, i + k * 64);
}
kernel void second(global float *out) {
    out[__builtin_amdgcn_workitem_id_x()] = 1.5f;
}
"""
WITH_LOC = """\
.file 1 "{folder}" "k.py"
f:
    .loc 1 2 5
    global_load_dword v1, v[2:3], off
    .loc 1 0 0
    s_nop 0
    .loc 1 3 5
    v_mov_b32 v0, v1
    s_endpgm
"""


@pytest.fixture
def located(tmp_path):
    (tmp_path / "k.py").write_text("def k():\n    x = load(p)\n    store(q, x) # \x1b[2J\n")
    program = isadef.target("gfx900").assemble(WITH_LOC.format(folder=tmp_path))
    program.save(tmp_path / "k.o")
    program.save(tmp_path / "k.hsaco")
    return program


def compiled(folder, *flags):
    (folder / "k.cl").write_text(KERNELS)
    target = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2"]
    run_tool("clang", *target, *flags, folder / "k.cl", "-o", folder / "k.out")
    return isadef.load(folder / "k.out")


def records(program):
    return list(Listing(program.cpu, program.objects[0]).records())


@pytest.mark.parametrize("name", ["k.o", "k.hsaco"])
def test_a_listing_shows_each_line_once(located, tmp_path, capfd, name):
    assert main(["disasm", str(tmp_path / name)]) == 0
    assert [x for x in capfd.readouterr().out.splitlines() if x.startswith("//")] == [
        f"// {tmp_path}/k.py:2: x = load(p)",
        f"// {tmp_path}/k.py:3: store(q, x) # \\x1b[2J",
    ]
    assert main(["disasm", "--no-lines", str(tmp_path / name)]) == 0
    assert "k.py" not in capfd.readouterr().out


def test_line_zero_takes_the_line_before(located):
    assert [each["line"] for each in records(located)] == [2, 2, 3, 3]


def test_a_missing_source_file_leaves_the_number(located, tmp_path, capfd):
    (tmp_path / "k.py").unlink()
    main(["disasm", str(tmp_path / "k.o")])
    assert f"// {tmp_path}/k.py:2\n" in capfd.readouterr().out


def test_embedded_source_needs_no_file():
    source = '.file 0 "/none" "a.c" source "one\\ntwo"\n.loc 0 2\ns_endpgm'
    program = isadef.target("gfx900").assemble(source)
    [made] = program.objects
    assert SourceMap(program.cpu, made).location(made.section(".text"), 0).text == "two"


def test_the_verifier_names_both_lines_in_a_binary(located, tmp_path, capfd):
    assert main(["verify", "--json", str(tmp_path / "k.hsaco")]) == 1
    [found] = json.loads(capfd.readouterr().out)
    assert (found["file"], found["line"], found["column"]) == (f"{tmp_path}/k.py", 3, 5)
    assert found["subject"].endswith(": v_mov_b32_e32 v0, v1")
    assert [each["line"] for each in found["notes"] if each["line"]] == [2]


def test_a_comment_in_the_source_allows_a_finding_in_a_binary(located, tmp_path):
    (tmp_path / "k.py").write_text("\n\nstore(q, x)  # isadef: allow wait\n")
    assert main(["verify", str(tmp_path / "k.hsaco")]) == 0


def test_loc_comes_before_the_line_of_assembly(located):
    [loaded] = pickle.loads(pickle.dumps(located)).loaded
    start = loaded.map_text(Memory(64)).start
    assert loaded.location_at(start).text == "    x = load(p)"
    assert [note.location.line for note in loaded.expansion_at(start)] == [4]
    assert (loaded.location_at(start - 4), loaded.expansion_at(start - 4)) == (None, ())


def test_a_fault_names_its_line_and_macro():
    source = ".macro get\n  global_load_dword v1, v[2:3], off\n.endm\ns_nop 0\nget\n"
    with pytest.raises(isadef.ExecutionError) as caught:
        isadef.target("gfx900").machine().run(source)
    [fault] = caught.value.diagnostics
    assert (fault.line, fault.notes[0].location.line) == (2, 5)


def test_an_include_that_has_changed_gives_no_wrong_line(tmp_path):
    (tmp_path / "a.s").write_text("s_endpgm\n")
    [loaded] = isadef.target("gfx900").assemble(f'.include "{tmp_path}/a.s"').loaded
    (tmp_path / "a.s").write_text("s_nop 0\ns_endpgm\n")
    assert loaded.location_at(loaded.map_text(Memory(64)).start) is None


@needs("clang", "llvm-symbolizer")
@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -gdwarf64", "-g -O0"])
def test_lines_and_inlined_calls_are_llvm_symbolizers(tmp_path, flags):
    program = compiled(tmp_path, *flags.split())
    [loaded] = program.loaded
    base, addresses = loaded.map_into(Memory(64)), [x["address"] for x in records(program)]
    asked = ["--output-style=JSON", f"--obj={tmp_path}/k.out", *map(hex, addresses)]
    answers = json.loads(run_tool("llvm-symbolizer", *asked).stdout)
    compared = 0
    for address, answer in zip(addresses, answers, strict=True):
        frames = [(x["FileName"], x["Line"]) for x in answer["Symbol"]]
        if frames[0][1]:
            callers = [note.location for note in loaded.expansion_at(base + address)]
            assert [x[:2] for x in (loaded.location_at(base + address), *callers)] == frames
            compared += 1
    assert compared > 15


@needs("clang")
@pytest.mark.parametrize("version", [4, 5])
def test_each_section_of_a_relocatable_file_has_its_own_lines(tmp_path, version):
    program = compiled(tmp_path, f"-gdwarf-{version}", "-c", "-ffunction-sections")
    lines = {x["line"] for x in records(program) if x["section"] == ".text.second"}
    assert 10 in lines
    assert lines <= {9, 10, 11, None}


@needs("clang")
@pytest.mark.parametrize("flags", ["-gdwarf-4 -c", "-gdwarf-5 -c", "-g", "-g -gz"])
def test_damaged_debug_sections_stop_nothing(tmp_path, flags):
    from elftools.elf.elffile import ELFFile

    texts = [x["text"] for x in records(compiled(tmp_path, *flags.split()))]
    with open(tmp_path / "k.out", "rb") as file:
        sections = [x for x in ELFFile(file).iter_sections() if ".debug_" in x.name]
    chance = random.Random(1)
    for _ in range(60):
        data, section = bytearray((tmp_path / "k.out").read_bytes()), chance.choice(sections)
        for _ in range(chance.choice([1, 3, 20])):
            at = section["sh_offset"] + chance.randrange(section["sh_size"])
            data[at] = chance.choice([0, 255, chance.randrange(256)])
        program = isadef.load(bytes(data))
        assert [x["text"] for x in records(program)] == texts
        [loaded] = program.loaded
        loaded.map_into(Memory(64))
        code = next(x for x in loaded.linked.sections if x.is_code)
        for address in range(code.address, code.address + 200, 8):
            notes = loaded.expansion_at(loaded.base + address)
            assert all(note.location.line > 0 for note in notes)
