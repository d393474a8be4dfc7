import json

import pytest

from isadef.compiler.tablegen.json_output import records_json
from isadef.compiler.tablegen.printing import records_text
from isadef.compiler.tablegen.reader import read_source
from tests.compiler.tablegen.cases import MISTAKES, PRELUDE, VALID_SOURCES
from tests.tools import ROOT, isadef_cli, needs, run_tool

SOURCE = """class C<int n> { field bits<1> b; int v = !add(n, 1); }
#ifdef X
def d : C<1> { dag g = (? "s":$x); }
#endif
dump "hello";
"""


def test_text():
    done = isadef_cli("dump", "-DX", "-", stdin=SOURCE)
    assert done.stdout.splitlines() == [
        "------------- Classes -----------------",
        "class C<int C:n = ?> {",
        "  field bits<1> b = { ? };",
        "  int v = !add(C:n, 1);",
        "}",
        "------------- Defs -----------------",
        "def d {\t// C",
        "  field bits<1> b = { ? };",
        "  int v = 2;",
        '  dag g = (? "s":$x);',
        "}",
    ]
    assert done.stderr.startswith("<stdin>:5:1: note: hello\n")


def test_json():
    assert json.loads(isadef_cli("dump", "--json", "-D", "X", "-", stdin=SOURCE).stdout) == {
        "!instanceof": {"C": ["d"]},
        "!tablegen_json_version": 1,
        "d": {
            "!anonymous": False,
            "!fields": ["b"],
            "!locs": ["<stdin>:3"],
            "!name": "d",
            "!superclasses": ["C"],
            "b": [None],
            "g": {"args": [["s", "x"]], "kind": "dag", "operator": None, "printable": '(? "s":$x)'},
            "v": 2,
        },
    }


def test_an_error_prints_no_records():
    done = isadef_cli("dump", "-", stdin="def a; def b : C;")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("<stdin>:1:16: error: no class is named 'C'")


def without_places(text):
    records = json.loads(text)
    for name in records:
        if not name.startswith("!"):
            del records[name]["!locs"]
    return records


@needs("llvm-tblgen")
@pytest.mark.parametrize("source", VALID_SOURCES, ids=range(len(VALID_SOURCES)))
def test_llvm_prints_the_same(source):
    records = read_source("t.td", source)
    assert "".join(records_text(records)) == run_tool("llvm-tblgen", stdin=source).stdout
    theirs = run_tool("llvm-tblgen", "--dump-json", stdin=source).stdout
    assert without_places("".join(records_json(records))) == without_places(theirs)


@needs("llvm-tblgen")
def test_llvm_refuses_the_same():
    for marked, _ in MISTAKES:
        source = PRELUDE + marked.replace("^", "") + "\n"
        assert run_tool("llvm-tblgen", stdin=source, check=False).returncode, marked


@needs("llvm-tblgen")
def test_llvm_reads_the_example_description_the_same():
    path = ROOT / "isadef/defs/tiny.td"
    assert (
        isadef_cli("dump", path).stdout == run_tool("llvm-tblgen", "-I", path.parent, path).stdout
    )
