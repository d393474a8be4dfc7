"""A body's parameters: constants, types, spaces and code."""

import pytest

import isadef
from isadef.compiler.codegen.package import compile_description
from tests.compiler.language.toy import write_description

CASES = {
    "constant": ("3:$n", "d = a << n", 40),
    "list": ("1:$n, [7, 8, 9]:$table", "d = u32(table[b - n])", 8),
    "type": ("i8:$unit", "d = u32(i32(unit(a * 50)))", 0xFFFFFFFA),
    "space": ("Own:$space", "d = u32(space == Own) + 2 * u32(space == Ram)", 1),
    "flag": ("false:$is_wide", "d = u64(a) if is_wide else b", 2),
    "expression": ('"a + b":$total', "d = total * 2", 14),
    "nested": ('"a * n":$total, 4:$n', "d = total", 20),
    "target": ('"d":$result', "result = b", 2),
    "function": ('"max":$pick', "d = pick(a, b)", 5),
    "lambda": ('"lambda a, unused: a - 1":$less', "d = less(less(b + 5, missing), 0)", 5),
    "def": (r'"def put(x):\n  t = x + 1\n  d = t * t":$put', "put(b)", 9),
}
MISTAKES = {
    "cycle": ('"y":$x, "x + 1":$y', "d = x", "the parameter 'x' is defined by itself"),
    "syntax": ('"a +":$x', "d = x", "the parameter 'x' is not an expression or a `def`"),
    "uncalled": ('"lambda: a":$x', "d = x", "the parameter 'x' can only be called"),
    "count": ('"lambda p: p":$x', "d = x(a, b)", "x takes (p)"),
    "value": ('"def x(): pass":$x', "d = x()", "a call of 'x' must be a whole statement"),
    "unnamed": ("1", "d = a", "each entry of Parameters must have the form value:$name"),
    "dag": ("(ins):$x", "d = x", "the parameter 'x' must be a number, code, a named record or"),
}


def instruction(number, parameters, body):
    return (
        f'def OP{number} : Op<{number}, Of<u32>, Of<u32>, "{body}">'
        f" {{ let Parameters = (with {parameters}); }}\n"
    )


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    text = "".join(instruction(n, *each[:2]) for n, each in enumerate(CASES.values()))
    return isadef.target("narrow", defs=write_description(tmp_path_factory.mktemp("toy"), text))


@pytest.mark.parametrize("name", CASES)
def test_a_parameter_stands_for_its_value(toy, name):
    machine = toy.machine()
    machine["v1"], machine["v2"] = 5, 2
    machine["mask"] = 1
    machine.run(f"op{list(CASES).index(name)} v0, v1, v2")
    assert machine["v0"] == CASES[name][2]


@pytest.mark.parametrize("name", MISTAKES)
def test_a_wrong_parameter_is_reported(tmp_path, name):
    parameters, body, message = MISTAKES[name]
    with pytest.raises(isadef.DescriptionError) as raised:
        compile_description(write_description(tmp_path, instruction(0, parameters, body)))
    [found] = raised.value.diagnostics
    assert found.message.startswith(message)
