"""TableGen's grammar: preprocessed text to a syntax tree."""

from __future__ import annotations

from typing import Any

import pyparsing as pp

from isadef.tablegen import syntax
from isadef.tablegen.elements import (
    Block,
    Choice,
    Constant,
    Identifier,
    IfAhead,
    Items,
    Mark,
    Suffixed,
    rule,
)
from isadef.tablegen.source import Fault
from isadef.tablegen.syntax import Node
from isadef.tablegen.tokens import IDENTIFIER, unexpected


def _only(at: int, result: Any) -> Any:
    return result


def _after(mark: str, part: pp.ParserElement, absent: object = None) -> Choice:
    """`mark part`, which may be left out."""
    return Choice({mark: rule(_only, mark, part)}, Constant(absent))


def _token(pattern: str, wanted: str) -> pp.ParserElement:
    return pp.Regex(pattern).set_name(wanted)


def _instance(at: int, name: Node, args: tuple[Node, ...]) -> Node:
    if not isinstance(name, syntax.Name):
        raise Fault("only the name of a class can take template arguments", at)
    return syntax.Reference(name.at, name.text, args)


def _stray_semicolon(at: int) -> None:
    raise Fault("a body in braces takes no ';' after it", at)


nothing, no_items = Constant(None), Constant(())
name = Identifier("a name")
field_name = Identifier("the name of a field")
value = Suffixed("a value")
# After a record's name, `{` opens its body.
record_name = Suffixed("a name")

# Types

type_ = Choice({}, rule(lambda at, name: syntax.TypeName(at, name.text), Identifier("a type")))
type_argument = rule(_only, "<", type_, ">")
optional_type = Choice({"<": type_argument}, nothing)
width = _token(r"0x[0-9a-fA-F]{1,16}\b|\+?[0-9]{1,20}\b", "the number of bits")
type_.cases = {
    **{
        word: rule(syntax.TypeName, pp.Literal(word))
        for word in ("bit", "int", "string", "code", "dag")
    },
    "bits": rule(
        lambda at, n: syntax.TypeName(at, "bits", int(n, 16 if "x" in n else 10)),
        "bits", "<", width, ">",
    ),
    "list": rule(lambda at, of: syntax.TypeName(at, "list", element=of), "list", type_argument),
}  # fmt: skip

# Values

span_end = Choice({mark: rule(_only, mark, value) for mark in ("...", "-")}, nothing)
span = rule(syntax.Span, value, span_end)
bit_spans = rule(syntax.Spans, Items("{", span, "}"))
slice_item = rule(lambda at, item, more: (item, more), span, IfAhead(",", Constant(True), nothing))
slice_spans = rule(
    lambda at, items: syntax.Spans(at, tuple(item for item, _ in items), bool(items[0][1])),
    Items("[", slice_item, "]", trailing_comma=True),
)
argument = IfAhead(
    rf"{IDENTIFIER}\s*=",
    rule(lambda at, name, given: syntax.Keyword(at, name.text, given), name, "=", value),
    value,
)
arguments = Items("<", argument, ">", empty=True, atoms=True)

label = rule(lambda at, text: text[1:], _token(r"\$[A-Za-z_][A-Za-z0-9_]*", "a name such as $x"))
labelled = rule(syntax.Labelled, value, _after(":", label))
bare_label = rule(lambda at, text: syntax.Labelled(at, syntax.Literal(at, None), text), label)
dag_arguments = Items("", Choice({"$": bare_label}, labelled), ")", empty=True)

clauses = Items("(", rule(syntax.Clause, value, ":", value), ")", trailing_comma=True)
bang = IfAhead(
    r"!cond\b",
    rule(syntax.Bang, pp.Literal("!cond"), nothing, clauses),
    rule(
        syntax.Bang,
        _token(r"![A-Za-z]+", "an operator such as !add"),
        optional_type,
        Items("(", value, ")", empty=True, atoms=True),
    ),
)

value.compounds = record_name.compounds = {
    "[": rule(
        syntax.ListLiteral,
        Items("[", value, "]", empty=True, trailing_comma=True, atoms=True),
        optional_type,
    ),
    "{": rule(syntax.BitsLiteral, Items("{", value, "}", empty=True, atoms=True)),
    "(": rule(syntax.DagLiteral, "(", labelled, dag_arguments),
    "!": bang,
}
optional_name = Choice(dict.fromkeys(":;{", nothing), record_name)
record_name.suffixes = {
    "<": (arguments, _instance),
    "[": (slice_spans, syntax.Slice),
    ".": (rule(lambda at, name: name.text, ".", field_name), syntax.Access),
    "#": (rule(_only, "#", optional_name), syntax.Paste),
}
value.suffixes = {**record_name.suffixes, "{": (bit_spans, syntax.BitRange)}

# Records

declaration = rule(
    syntax.Declaration,
    Choice({"field": rule(lambda at: True, "field")}, Constant(False)),
    type_,
    name,
    _after("=", value),
)
parameters = Choice({"<": Items("<", declaration, ">")}, no_items)
parent = rule(_instance, Identifier("the name of a class"), Choice({"<": arguments}, no_items))
parents = Choice({":": Items(":", parent)}, no_items)


def _assignment(opener: str, closer: str) -> pp.ParserElement:
    bits = Choice({opener: rule(syntax.Spans, Items(opener, span, closer))}, nothing)
    return rule(
        lambda at, name, *rest: syntax.Assignment(at, name.text, *rest),
        field_name, bits, "=", value,
    )  # fmt: skip


def _body(item: pp.ParserElement, absent: object) -> Choice:
    end = Choice({";": rule(_stray_semicolon, ";")}, nothing)
    return Choice(
        {
            ";": rule(lambda at: absent, ";"),
            "{": rule(lambda at, items, _: items, Block("{", item, "}"), end),
        },
        "':' and the parent classes, a body in '{' and '}', or ';'",
    )


anywhere = {
    "defvar": rule(syntax.Defvar, "defvar", name, "=", value, ";"),
    "assert": rule(syntax.Assert, "assert", value, ",", value, ";"),
    "dump": rule(syntax.Dump, "dump", value, ";"),
}
body_item = Choice(
    {**anywhere, "let": rule(_only, "let", _assignment("{", "}"), ";")},
    rule(_only, declaration, ";"),
)
body = _body(body_item, ())

# Statements

statement = Choice({}, "a statement such as class, def, defm, let or foreach")
block = Block("{", statement, "}")
statements = Choice({"{": block}, statement)
statement.cases = {
    **anywhere,
    "class": rule(syntax.Class, "class", name, parameters, parents, body),
    "def": rule(syntax.Def, "def", optional_name, parents, body),
    "multiclass": rule(
        syntax.Multiclass, "multiclass", name, parameters, parents, _body(statement, None)
    ),
    "defm": rule(syntax.Defm, "defm", optional_name, Items(":", parent), Mark(";", "',' or ';'")),
    "defset": rule(syntax.Defset, "defset", type_, name, "=", block),
    "deftype": rule(syntax.Deftype, "deftype", name, "=", type_, ";"),
    "let": rule(syntax.Let, Items("let", _assignment("<", ">"), "in"), statements),
    "foreach": rule(
        syntax.Foreach, "foreach", name, "=", Choice({"{": bit_spans}, span), "in", statements
    ),
    "if": rule(syntax.If, "if", value, "then", statements, _after("else", statements, ())),
}
description = Block("", statement, "").parse_with_tabs()


def parse_description(text: str) -> tuple[Node, ...]:
    try:
        nodes: tuple[Node, ...] = description.parse_string(text)[0]
    except pp.ParseException as error:
        raise unexpected(error.msg.removeprefix("Expected "), text, error.loc) from None
    return nodes
