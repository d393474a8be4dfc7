"""Jinja, set up to write Python in which a description's text stays text."""

from __future__ import annotations

import json
import keyword
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import jinja2

from isadef.runtime.declarations import Choice, Operation, Ref


def python_literal(value: object) -> str:
    """`repr`, but in a fixed order, and with double quotes where nothing needs escaping."""
    if isinstance(value, str):
        plain = value.isprintable() and '"' not in value and "\\" not in value
        return f'"{value}"' if plain else repr(str(value))
    if isinstance(value, dict):
        pairs = (f"{python_literal(key)}: {python_literal(x)}" for key, x in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, set | frozenset):
        return f"frozenset({python_literal(sorted(value))})"
    if isinstance(value, list | tuple):
        items = ", ".join(map(python_literal, value))
        if hasattr(value, "_fields"):
            return f"{type(value).__name__}({items})"
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, float) and value - value != 0:
        return f'float("{value}")'
    return repr(value)


def table_row(cells: Iterable[object]) -> str:
    """A line for `runtime.tables`, which cannot end the raw string that it stands in."""
    texts = (
        x if isinstance(x, str) else json.dumps(_plain(x), separators=(",", ":")) for x in cells
    )
    return "\t".join(x.encode("unicode_escape").decode().replace("'", "\\x27") for x in texts)


def _plain(value: object) -> object:
    match value:
        case Ref(name):
            return {"=": name}
        case Choice(cases):
            return {"?": _plain(cases)}
        case Operation(operator, args):
            return {"!": operator, "of": _plain(args)}
        case tuple():
            return [_plain(each) for each in value]
        case dict():
            return {key: _plain(each) for key, each in value.items()}
    return value


def docstring_text(text: object) -> str:
    """One line that can end neither a docstring nor a comment."""
    printable = "".join(each if each.isprintable() else " " for each in str(text))
    return " ".join(printable.replace("\\", "/").replace('"', "'").split())


def identifier(name: str) -> str:
    """A Python name, different for each different record or operand name."""
    escaped = re.sub(r"[^A-Za-z0-9_]", lambda match: f"_u{ord(match[0]):x}_", name)
    if not escaped[:1].isalpha():
        return f"u_{escaped}"
    return f"{escaped}_" if keyword.iskeyword(escaped) else escaped


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"py": python_literal, "doc": docstring_text, "identifier": identifier}
    environment.filters |= {"hex": hex, "row": table_row}
    return environment


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)
