"""What `read_records` gives the rest of isadef, and how it finds and reads files."""

import pytest

from isadef.compiler.tablegen import read_records
from isadef.compiler.tablegen.records import Bits, Dag, FieldBit, Unresolved
from isadef.support.diagnostics import DescriptionError


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


def test_fields_are_plain_values(write):
    source = """def op; def d {
      bit flag = 1; code body = [{x}]; list<list<bit>> rows = [[1, 0]]; int unset;
      bits<1> rd; bits<3> word = { rd, ?, 1 }; dag ins = (op 1:$a, ?);
      field int open = !add(unset, 1);
    }"""
    defs = read_records(write("a.td", source)).defs
    record = defs["d"]
    assert repr([record[name] for name in record.field_names[:4]]) == "[1, 'x', ((1, 0),), None]"
    assert record["word"] == Bits((1, None, FieldBit("rd", 0)))
    assert record["ins"] == Dag(defs["op"], (1, None), ("a", None))
    assert record["open"] == Unresolved("!add(unset, 1)")
    assert "flag" in record
    assert "other" not in record


def test_derived_defs_come_in_the_order_of_definition(write):
    records = read_records(write("a.td", "class A; class B : A; def z : B; def y; def : A;"))
    found = records.derived_from("A")
    assert [(each.name, each.anonymous) for each in found] == [("z", False), ("anonymous_0", True)]
    assert [each.is_a("B") for each in found] == [True, False]
    assert not records.derived_from("Missing")


def test_places(write):
    write(
        "lib.td",
        'class C<code c> { code body = c; string s = "a + b"; int n; }\n'
        "multiclass M<code c> {\n  def x : C<c>;\n}",
    )
    root = write("a.td", 'include "lib.td"\nlet n = 1 in\ndefm d : M<[{ one\n  two }]>;')
    record = read_records(root).defs["dx"]
    assert record.location[:2] == (str(root), 3)
    assert [note.location.line for note in record.trail] == [3]
    assert record.location_of("n")[:3] == (str(root), 2, 5)
    assert record.location_of("body")[:2] == (str(root), 3)
    assert record.location_in("body", 1, 2)[1:3] == (3, 15)
    assert record.location_in("body", 2, 3)[1:3] == (4, 3)
    place = record.location_in("s", 1, 5)
    assert place.text[place.column - 1 :].startswith('b";')


def test_an_error_shows_the_chain_of_defms_and_includes(write, tmp_path, monkeypatch):
    write(
        "lib.td",
        "multiclass M<int n> { def x { int v = !div(1, n); } }\n"
        "multiclass N<int n> { defm y : M<n>; }\ndefm d : N<0>;",
    )
    write("a.td", '// The root.\ninclude "lib.td"')
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DescriptionError) as caught:
        read_records("a.td")
    lines = str(caught.value).splitlines()
    assert lines[2] == "   | " + " " * 38 + "^^^^"
    assert lines[::3] == [
        "lib.td:1:39: error: !div: division by zero",
        "lib.td:1:27: note: in 'dyx'",
        "lib.td:2:32: note: made by this defm",
        "lib.td:3:10: note: made by this defm",
        "a.td:2:9: note: included from here",
    ]


def test_includes_are_sought_beside_the_file_then_in_folders_then_beside_the_root(write):
    root = write("a.td", 'include "sub/b.td"')
    write("sub/b.td", 'include "c.td" include "d.td" include "e.td" include "isadef.td"')
    for name in ("sub/c", "dir/c", "dir/d", "d", "e"):
        write(f"{name}.td", f'def "{name}";')
    records = read_records(root, [root.parent / "dir"])
    assert list(records.defs)[:3] == ["sub/c", "dir/d", "e"]
    assert [path.name for path in records.files[:6]] == [
        "a.td",
        "b.td",
        "c.td",
        "d.td",
        "e.td",
        "isadef.td",
    ]


def test_an_include_cycle_is_refused_unless_guarded(write):
    write("b.td", 'include "a.td"')
    with pytest.raises(DescriptionError, match=r"b\.td:1:9: error: include cycle"):
        read_records(write("a.td", 'include "b.td"'))
    guarded = write("a.td", '#ifndef A\n#define A\ninclude "b.td"\ndef d;\n#endif')
    assert list(read_records(guarded).defs) == ["d"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_people_save_them(write, encoding, newline):
    text = "#ifdef X\n// café\ndef d {\n\tcode c = [{é\n}];\n}\n#endif".replace("\n", newline)
    assert read_records(write("my é.td", text, encoding), defines=["X"]).defs["d"]["c"] == "é\n"
