import random
import re

import pytest

from isadef.compiler.tablegen import limits
from isadef.compiler.tablegen.json_output import records_json
from isadef.compiler.tablegen.printing import records_text
from isadef.compiler.tablegen.reader import read_source
from isadef.support.diagnostics import DescriptionError
from tests.compiler.tablegen.cases import PRELUDE, VALID_SOURCES

TOKEN = re.compile(r'"[^"\n]*"|[!$#]?\w+|\.\.\.|\[\{|\}\]|\S|\n')
BODIES = [TOKEN.findall(source.removeprefix(PRELUDE)) for source in VALID_SOURCES]
TOKENS = [token for body in BODIES for token in body]


def kind(token):
    return token[0] if token[0] in '!"$' else token[0].isalnum() or token


def mutant(rng):
    """A valid description with a few tokens changed, mostly for ones of the same kind."""
    tokens = list(rng.choice(BODIES))
    for _ in range(rng.choice([1, 1, 2, 3])):
        index, roll = rng.randrange(len(tokens)), rng.random()
        if roll < 0.1:
            del tokens[index]
        elif roll < 0.2:
            tokens.insert(index, rng.choice(TOKENS))
        elif roll < 0.3:
            tokens[index] = rng.choice(["?", "-1", "[]", "{}", "a", "(op)", '""', "[?]", "\0", "é"])
        else:
            alike = (t for t in rng.choices(TOKENS, k=50) if kind(t) == kind(tokens[index]))
            tokens[index] = next(alike, "?")
    return PRELUDE + " ".join(tokens) + "\n"


def test_mutants_are_read_or_refused_with_a_place():
    rng, read, places = random.Random(1), 0, []
    for _ in range(2000):
        try:
            records = read_source("t.td", mutant(rng))
        except DescriptionError as error:
            places.append(error.diagnostics[0].line)
        else:
            read += bool("".join([*records_text(records), *records_json(records)]))
    assert all(places)
    assert min(read, len(places)) > 200


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class R<int n> { int v = R<!add(n, 1)>.v; } def d : R<0>;", "recurses without end"),
        ("defvar l = !range(1000000000000);", "a list has more than"),
        ("foreach i = 0...99999999999 in def d#i;", "a range has more than"),
        ("foreach i = 0...9999 in foreach j = 0...9999 in def d#i#_#j;", "expand more than"),
        ('defvar s = !foldl("ab", !range(99), s, i, s # s);', "a string has more than"),
        ("defvar l = !foldl([1], !range(99), l, i, l # l);", "a list has more than"),
        ("def o; defvar d = !foldl((o), !range(99), d, i, (o d, d));", "a value has more than"),
        ("def o; defvar d = !foldl((o), !range(9999), d, i, (o d));", "dags nest more than"),
        ("class C<int n> { int v = !foldl(n, !range(99), s, i, !add(s, s)); }", "expression has"),
        ("def d { bits<99999999999> b; }", "bits can be at most"),
        pytest.param("defvar l = " + "[" * 50_000, "nests too deeply", id="brackets"),
    ],
)
def test_limits(source, message):
    with pytest.raises(DescriptionError, match=message):
        read_source("t.td", source)


@pytest.mark.parametrize(
    ("limit", "source", "message"),
    [
        ("RECORDS", "foreach i = 0...100 in def d#i;", "more than 100 records"),
        ("STEPS", "defvar l = !foreach(i, !range(101), i);", "more than 100 steps"),
        ("ALLOCATION", 'defvar l = !listsplat("abc", 99);', "more than 100 bytes"),
        ("EXPRESSION_DEPTH", "class C<int n> { int v = !add(" + "n, " * 101 + "n); }", "100 deep"),
        (
            "MULTICLASS_ENTRIES",
            "multiclass M { foreach i = 0...60 in def d#i; } "
            "multiclass N { defm a : M; defm b : M; }",
            "more than 100 defs",
        ),
        ("CHARACTERS", " " * 101, "more than 100 characters"),
    ],
)
def test_limits_that_take_long_to_reach(monkeypatch, limit, source, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(DescriptionError, match=message):
        read_source("t.td", source)


def test_deep_nesting_is_read():
    source = "def d { int v = " + "!if(1, " * 1000 + "7" + ", 0)" * 1000 + "; }"
    assert read_source("t.td", source).defs["d"]["v"] == 7


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("!if(n, ", ", 0)"),
        ("!if(f, ", ", 0)"),
        ("!cond(f : ", ", true : 0)"),
        ("!mul(n, ", ")"),
        ("!and(-1, ", ")"),
        ("!head([", "])"),
        ("Same<", ">.v"),
    ],
)
def test_every_sort_of_value_nests_to_the_limit(opening, closing):
    value = opening * 1000 + "!add(n, 6)" + closing * 1000
    classes = f"class Same<int x> {{ int v = x; }} class C<int n> {{ int f = 1; int v = {value}; }}"
    assert read_source("t.td", f"{classes} def d : C<1>;").defs["d"]["v"] == 7


def test_a_class_recurses_to_the_limit():
    source = "class F<int n> { int r = !if(n, !add(1, F<!sub(n, 1)>.r), 0); } def d : F<999>;"
    assert read_source("t.td", source).defs["d"]["r"] == 999
