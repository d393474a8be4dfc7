"""Specialises a body: each parameter's name gives way to the code that it is bound to."""

from __future__ import annotations

import ast
import copy
import inspect
import re
from collections.abc import Mapping
from typing import TypeVar

Bindings = tuple[tuple[str, str], ...]
"""Each parameter's name, and its value as text of the semantics language."""

MAX_EXPANSIONS = 10_000
_Code = TypeVar("_Code", ast.expr, ast.Module)
_WORD = re.compile(r"\w+")


class BadParameterError(Exception):
    def __init__(self, node: ast.AST, message: str) -> None:
        self.node = node
        self.message = message


def used_by(text: str, values: Mapping[str, str]) -> Bindings:
    """Those that the text names, directly or through each other."""
    found: dict[str, str] = {}
    pending = [text]
    while pending:
        for name in _WORD.findall(pending.pop(0)):
            if name in values and name not in found:
                found[name] = values[name]
                pending.append(values[name])
    return tuple(found.items())


def specialise(tree: ast.Module, bindings: Bindings) -> None:
    """Changes the tree in place. New code takes the position of the name that it replaces."""
    _Expander(dict(bindings)).visit(tree)


class _Expander(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._arguments: dict[str, ast.expr] = {}
        """Of the `def` or `lambda` that is being expanded."""
        self._expanding: list[str] = []
        self._count = 0

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._arguments:
            value = copy.deepcopy(self._arguments[node.id])
        elif node.id in self._values:
            definition = self._definition(node)
            if not isinstance(definition, ast.expr) or isinstance(definition, ast.Lambda):
                raise BadParameterError(node, f"the parameter '{node.id}' can only be called")
            value = self._expand(node, definition, {})
        else:
            return node
        if isinstance(value, ast.Name | ast.Subscript | ast.Attribute):
            value.ctx = node.ctx
        return value

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self._callee(node):
            case (name, ast.Lambda() as function):
                return self._expand(name, function.body, self._bind(node, name, function))
            case (name, ast.FunctionDef()):
                raise BadParameterError(node, f"a call of '{name.id}' must be a whole statement")
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match node.value, self._callee(node.value):
            case ast.Call() as call, (name, ast.FunctionDef() as function):
                block = ast.Module(function.body, [])
                return self._expand(name, block, self._bind(call, name, function)).body
        return self.generic_visit(node)

    def _callee(self, node: ast.expr) -> tuple[ast.Name, ast.AST] | None:
        match node:
            case ast.Call(ast.Name(name) as callee) if name in self._values:
                return callee, self._definition(callee)
        return None

    def _definition(self, name: ast.Name) -> ast.expr | ast.FunctionDef:
        try:
            nodes = ast.parse(inspect.cleandoc("\n" + self._values[name.id])).body
        except (SyntaxError, ValueError):
            nodes = []
        match nodes:
            case [ast.Expr(definition) | (ast.FunctionDef() as definition)]:
                for each in ast.walk(definition):
                    ast.copy_location(each, name)
                return definition
        raise BadParameterError(name, f"the parameter '{name.id}' is not an expression or a `def`")

    def _bind(
        self, call: ast.Call, name: ast.Name, function: ast.Lambda | ast.FunctionDef
    ) -> dict[str, ast.expr]:
        formals = [each.arg for each in function.args.args]
        if len(formals) != len(call.args) or call.keywords:
            raise BadParameterError(call, f"{name.id} takes ({', '.join(formals)})")
        return dict(zip(formals, map(self.visit, call.args), strict=True))

    def _expand(self, name: ast.Name, code: _Code, arguments: dict[str, ast.expr]) -> _Code:
        self._count += 1
        if name.id in self._expanding:
            raise BadParameterError(name, f"the parameter '{name.id}' is defined by itself")
        if self._count > MAX_EXPANSIONS:
            raise BadParameterError(name, f"parameters may be used {MAX_EXPANSIONS} times at most")
        outer, self._arguments = self._arguments, arguments
        self._expanding.append(name.id)
        expanded: _Code = self.visit(code)
        self._expanding.pop()
        self._arguments = outer
        return expanded
