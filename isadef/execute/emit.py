"""Turns the part of a graph that is needed into a Python function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from isadef.execute.backends import Backend
from isadef.execute.graph import Value
from isadef.runtime.arithmetic.types import Scalar

_DEEPEST_EXPRESSION = 24


class Access(NamedTuple):
    """The detail of a load, a store or an atomic. Its node's arguments start: whether, where."""

    space: str
    element: Scalar
    length: int
    pc: int
    varying: bool
    update: Callable[..., int] | None = None
    """An atomic's new bits, from the old ones and the node's other arguments."""

    @property
    def size(self) -> int:
        """In bytes."""
        return self.element.bits // 8 * self.length


class Failure(NamedTuple):
    message: str
    pc: int


class _Text(NamedTuple):
    code: str
    names: tuple[int, ...] = ()
    """The keys of the variables that it reads."""
    weight: int = 0
    depth: int = 0


def reachable(roots: Iterable[Value], stop: Callable[[Value], bool] | None = None) -> list[Value]:
    """The nodes that they need, in the order of their making."""
    found: dict[int, Value] = {}
    waiting = list(roots)
    while waiting:
        value = waiting.pop()
        if value.graph and value.key not in found:
            found[value.key] = value
            waiting += () if stop and stop(value) else value.args
    return [found[key] for key in sorted(found)]


def compile_function(
    backend: Backend,
    results: Sequence[Value],
    effects: Sequence[Value] = (),
    writes: Mapping[int, Value] = {},
    parameters: Sequence[Value] | None = None,
) -> Callable[..., Any]:
    """A function of `r` and `w`, or else of `parameters`. Several results come as a tuple."""
    namespace = backend.namespace
    bound: dict[object, str] = {}

    def bind(thing: object) -> str:
        namespace[name := f"k{len(namespace)}"] = thing
        return name

    def text_of(value: Value) -> _Text:
        if value.graph:
            return texts[value.key]
        if value.key not in bound:
            bound[value.key] = backend.constant(value.type, value.detail, bind)
        return _Text(bound[value.key])

    texts = {each.key: _Text(f"p{n}") for n, each in enumerate(parameters or ())}
    roots = [*effects, *writes.values(), *results]
    nodes = [x for x in reachable(roots, lambda x: x.key in texts) if x.key not in texts]
    uses = Counter(each.key for value in nodes for each in value.args)
    kept = {each.key for each in roots}
    statements: list[tuple[int, _Text]] = []
    for value in nodes:
        args = [text_of(each) for each in value.args]
        text = _Text(
            _code(backend, value, args, bind),
            tuple(name for each in args for name in each.names),
            sum(each.weight for each in args) + (value.op not in ("view", "cell")),
            max((each.depth for each in args), default=0) + 1,
        )
        if uses[value.key] > 1 or value.key in kept or text.depth > _DEEPEST_EXPRESSION:
            statements.append((value.key, text))
            text = _Text(f"{{n{value.key}}}", (value.key,))
        texts[value.key] = text

    ending = [f"r[{cell}] = {text_of(value).code}" for cell, value in writes.items()]
    ending.append(f"return {', '.join(text_of(each).code for each in results)}")
    lines = _with_variables(statements, ending, {each.key for each in roots[len(effects) :]})
    names = "r, w" if parameters is None else ", ".join(f"p{n}" for n in range(len(parameters)))
    source = "\n    ".join([f"def run({names}):", *lines])
    exec(compile(source, "<translated code>", "exec"), namespace)
    function: Callable[..., Any] = namespace["run"]
    function.__doc__ = source
    return function


def _code(backend: Backend, value: Value, args: Sequence[_Text], bind: Callable[[Any], str]) -> str:
    codes = [each.code for each in args]
    if value.op == "cell":
        return f"r[{value.detail}]"
    if value.op == "element":
        return f"{codes[0]}[{value.detail}]"
    if value.op == "clock":
        return "w.clock()"
    if isinstance(value.detail, Access | Failure):
        return f"w.{value.op}({', '.join([bind(value.detail), *codes])})"
    return backend.expression(value, codes, sum(each.weight for each in args[-2:]), bind)


def _with_variables(
    statements: Sequence[tuple[int, _Text]], ending: Sequence[str], lasting: set[int]
) -> list[str]:
    """A variable is used again once it is dead, which frees its array while that is in cache."""
    last_use = {name: at for at, (_, text) in enumerate(statements) for name in text.names}
    variables: dict[str, str] = {}
    free: list[str] = []
    lines = []
    for at, (key, text) in enumerate(statements):
        dying = (x for x in dict.fromkeys(text.names) if last_use[x] == at and x not in lasting)
        free += (variables[f"n{each}"] for each in dying)
        code = text.code.format_map(variables)
        if key in last_use or key in lasting:
            variables[f"n{key}"] = free.pop() if free else f"t{at}"
            code = f"{variables[f'n{key}']} = {code}"
        lines.append(code)
    return lines + [line.format_map(variables) for line in ending]
