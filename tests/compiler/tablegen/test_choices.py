"""!if and !cond evaluate only the arm that is taken. llvm-tblgen 22 fails on most of these."""

import pytest

from isadef import DescriptionError
from isadef.compiler.tablegen.reader import read_source
from isadef.compiler.tablegen.values import text_of

CHECKED = 'class Positive<int n> { assert !gt(n, 0), "not positive"; int v = n; }'


def value(source):
    return text_of(read_source("t.td", source).defs["d"].values["v"])


@pytest.mark.parametrize(
    "choice",
    [
        "!if(!eq(n, 0), 7, !div(10, n))",
        "!cond(!eq(n, 0) : 7, true : !div(10, n))",
        "!cond(!eq(n, 0) : 7, !div(1, n) : 1)",
        "!cond(n : !logtwo(n), true : 7)",
        "!if(n, Positive<n>.v, 7)",
        "!if(!and(unset, n), !div(10, n), 7)",
        "!if(!or(unset, !not(n)), 7, !div(10, n))",
        "!cond(!not(!and(unset, n)) : 7, true : !div(10, n))",
    ],
)
@pytest.mark.parametrize(
    "frame",
    [
        "class K<int n> { int unset; int v = @; } def d : K<0>;",
        "class K<int m> { int unset; int n = m; int v = @; } def d : K<0>;",
        "defvar n = 0; def d { int unset; int v = @; }",
    ],
    ids=["argument", "field", "variable"],
)
def test_the_other_arm_cannot_fail(frame, choice):
    assert value(CHECKED + frame.replace("@", choice)) == "7"


@pytest.mark.parametrize(
    ("arm", "message"), [("!div(10, m)", "division by zero"), ("Positive<m>.v", "not positive")]
)
def test_an_arm_fails_once_it_is_taken(arm, message):
    with pytest.raises(DescriptionError, match=message):
        value(f"{CHECKED} class K<int m> {{ int f = 1; int v = !if(f, {arm}, 0); }} def d : K<0>;")


def test_a_recursion_that_a_field_guards_ends():
    fields = "int n = i; list<int> v = !if(n, [n] # Down<!sub(i, 1)>.v, []);"
    assert value(f"class Down<int i> {{ {fields} }} def d : Down<3>;") == "[3, 2, 1]"


def test_bits_of_an_unset_field_pass_through_a_cond():
    fields = "bits<4> r; bits<2> v = !cond(c : {1, r{2}}, true : 2);"
    assert value(f"class K<int c> {{ {fields} }} def d : K<1>;") == "{ 1, r{2} }"


def test_dump_takes_a_missing_record_as_missing():
    keeper = read_source("t.td", 'class A; dump "has " # !exists<A>("x"); def x : A;')
    assert [each.message for each in keeper.messages] == ["has 0"]
