import pytest

from isadef.compiler.tablegen.operators import OPERATORS
from isadef.compiler.tablegen.reader import read_source
from isadef.compiler.tablegen.values import text_of
from isadef.support.diagnostics import DescriptionError
from tests.compiler.tablegen.cases import MISTAKES, PRELUDE, PROGRAMS, VALUES, field_source


@pytest.mark.parametrize(("type_", "written", "printed"), VALUES)
def test_value(type_, written, printed):
    records = read_source("t.td", field_source(type_, written))
    assert text_of(records.defs["t"].values["f"]) == printed


def test_every_operator_has_a_case():
    written = " ".join(case[1] for case in VALUES)
    assert [
        name for name in OPERATORS if f"{name}(" not in written and f"{name}<" not in written
    ] == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    source, expected = PROGRAMS[name]
    defs = list(read_source("t.td", PRELUDE + source).defs.values())[4:]
    found = {f"{d.name}.{field}": text_of(value) for d in defs for field, value in d.values.items()}
    assert found == expected


@pytest.mark.parametrize(("marked", "message"), MISTAKES)
def test_mistake(marked, message):
    with pytest.raises(DescriptionError) as caught:
        read_source("t.td", PRELUDE + marked.replace("^", ""))
    (found,) = caught.value.diagnostics
    assert message in found.message
    assert found.location[:3] == ("t.td", 2, marked.index("^") + 1)


def test_every_failed_assertion_is_reported():
    source = "class C<int n> { assert !lt(n, 2), NAME; } foreach i = 1...3 in def d#i : C<i>;"
    with pytest.raises(DescriptionError) as caught:
        read_source("t.td", source)
    messages = [each.message for each in caught.value.diagnostics]
    assert messages == ["assertion failed: d2", "assertion failed: d3"]


def test_a_nameless_defm_in_a_loop_warns_of_the_defs_it_drops():
    source = "multiclass M<int n> { def x { int v = n; } } foreach i = [1, 2] in defm : M<i>;"
    records = read_source("t.td", source)
    assert records.defs["anonymous_0x"]["v"] == 1
    assert [each.severity for each in records.messages] == ["warning"]
