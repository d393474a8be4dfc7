"""Conditions on operands, as in a Constraint or in Sizes: checked, and turned into Python.

The text is read with `ast`, and the Python is built anew from the parts that are allowed.
"""

from __future__ import annotations

import ast
from collections.abc import Collection
from typing import Literal, NoReturn

from attrs import frozen

from isadef.compiler.model.isa import Code, InstructionSet
from isadef.compiler.model.report import Report
from isadef.support.diagnostics import DescriptionError, Diagnostic, suggestion

Type = Literal["number", "operand", "operands", "class", "string"]

FUNCTIONS: dict[str, tuple[Type, ...]] = {
    "is_register": ("operand",),
    "is_literal": ("operand",),
    "is_constant": ("operand",),
    "has": ("operand", "string"),
    "index": ("operand",),
    "size": ("operand",),
    "same": ("operand", "operand"),
    "overlap": ("operand", "operand"),
    "registers": ("class", "operands"),
    "literals": ("operands",),
    "literal_values": ("operands",),
    "popcount": ("number",),
    "min": ("number", "number"),
    "max": ("number", "number"),
}
GROUPS = ("inputs", "outputs", "implicit")
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or", ast.Not: "not ", ast.USub: "-", ast.Invert: "~",
}  # fmt: skip


@frozen
class Condition:
    parameters: tuple[str, ...]
    python: str
    """An expression over `cpu`, the parameters, and `runtime.constraints` as `c`."""
    questions: tuple[str, ...] = ()
    """The functions that it calls, and `number` if it reads an operand's."""
    classes: tuple[str, ...] = ()
    """The register classes that it names."""


@frozen
class Conditions:
    constraints: dict[str, Condition]
    sizes: dict[Code, Condition]


def check_conditions(isa: InstructionSet, report: Report) -> Conditions:
    """A condition may name any operand of any instruction that it is on."""
    constrained: dict[str, set[str]] = {}
    sized: dict[Code, set[str]] = {}
    for opcode in isa.opcodes:
        for name in opcode.constraints:
            constrained.setdefault(name, set()).update(slot.name for slot in opcode.operands)
    for encoding in isa.encodings:
        for _, code in encoding.shape.sizes:
            sized.setdefault(code, set()).update(slot.name for slot in encoding.opcode.operands)

    def translate(code: Code, operands: set[str]) -> Condition:
        try:
            return Translator(isa, code, operands).translate()
        except DescriptionError as error:
            report.add(error.diagnostics[0])
            return Condition((), "")

    records = {name: isa.declared_records[name] for name in sorted(constrained)}
    return Conditions(
        {
            x: translate(Code(y["Holds"] or "", y, "Holds"), constrained[x])
            for x, y in records.items()
        },
        {code: translate(code, operands) for code, operands in sized.items()},
    )


class Translator:
    def __init__(self, isa: InstructionSet, code: Code, operands: Collection[str]) -> None:
        self._isa = isa
        self._code = code
        self._operands = operands
        self._parameters: dict[str, None] = {}
        self._questions: dict[str, None] = {}
        self._classes: dict[str, None] = {}

    def translate(self) -> Condition:
        try:
            tree = ast.parse(f"({self._code.text}\n)", mode="eval")
            python = ast.unparse(ast.parse(self.expect(tree.body, "number")))
        except SyntaxError as error:
            self._fail_at(error.lineno or 1, (error.offset or 1) - 1, error.msg)
        except (RecursionError, MemoryError, ValueError):
            self._fail_at(1, 1, "this cannot be read as a condition")
        return Condition(
            tuple(self._parameters), python, tuple(self._questions), tuple(self._classes)
        )

    def expect(self, node: ast.expr, wanted: Type) -> str:
        python, found = self.visit(node)
        if (found, wanted) == ("operand", "number"):
            self._questions["number"] = None
            return f"{python}.number"
        if found != wanted:
            self.fail(node, f"expected {_article(wanted)} here, not {_article(found)}")
        return python

    def visit(self, node: ast.expr) -> tuple[str, Type]:
        match node:
            case ast.Constant(int() | str() as value):
                return repr(value), "string" if isinstance(value, str) else "number"
            case ast.Name(name):
                return self.name(node, name)
            case ast.List(items):
                return f"({''.join(self.expect(x, 'operand') + ', ' for x in items)})", "operands"
            case ast.Call(ast.Name(name), args, []):
                return self._call(node, name, args), "number"
            case ast.Compare(left, [ast.In() | ast.NotIn() as test], [right]):
                python = f"c.is_in({self.expect(left, 'operand')}, {self.expect(right, 'class')})"
                return python if isinstance(test, ast.In) else f"(not {python})", "number"
            case ast.BinOp(left, ast.Add(), right) if self.visit(left)[1] == "operands":
                return (
                    f"({self.expect(left, 'operands')} + {self.expect(right, 'operands')})",
                    "operands",
                )
        return f"({self._arithmetic(node)})", "number"

    def name(self, node: ast.expr, name: str) -> tuple[str, Type]:
        if name in self._operands or name in GROUPS:
            self._parameters[name] = None
            return f"{name}_", "operands" if name in GROUPS else "operand"
        if name in self._isa.space.features:
            return f"cpu.has({name!r})", "number"
        records = self._isa.declared_records
        if name in records and records[name].is_a("RegisterClass"):
            self._classes[name] = None
            return f"cpu[{name!r}]", "class"
        hint = suggestion(name, [*self._operands, *GROUPS, *self._isa.space.features])
        self.fail(node, f"'{name}' is not an operand, a feature or a register class{hint}")

    def fail(self, node: ast.expr, message: str) -> NoReturn:
        self._fail_at(node.lineno, node.col_offset, message)

    def _arithmetic(self, node: ast.expr) -> str:
        def number(part: ast.expr) -> str:
            return self.expect(part, "number")

        match node:
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
                if not (isinstance(right, ast.Constant) and right.value):
                    self.fail(right, "a divisor must be a constant other than 0")
                return f"{number(left)} {_OPERATORS[type(operator)]} {number(right)}"
            case ast.BinOp(left, ast.LShift() | ast.RShift() as operator, right):
                amount = (
                    number(right) if isinstance(right, ast.Constant) else f"({number(right)} & 63)"
                )
                return f"{number(left)} {_OPERATORS[type(operator)]} {amount}"
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return f"{number(left)} {_OPERATORS[type(operator)]} {number(right)}"
            case ast.UnaryOp(unary, operand) if type(unary) in _OPERATORS:
                return _OPERATORS[type(unary)] + number(operand)
            case ast.BoolOp(joint, values):
                return f" {_OPERATORS[type(joint)]} ".join(map(number, values))
            case ast.Compare(left, tests, rights) if all(type(x) in _OPERATORS for x in tests):
                pairs = zip(tests, rights, strict=True)
                return number(left) + "".join(
                    f" {_OPERATORS[type(x)]} {number(y)}" for x, y in pairs
                )
            case ast.IfExp(test, then, otherwise):
                return f"{number(then)} if {number(test)} else {number(otherwise)}"
        self.fail(node, "a condition cannot hold this kind of expression")

    def _call(self, node: ast.expr, name: str, args: list[ast.expr]) -> str:
        if name not in FUNCTIONS:
            self.fail(node, f"there is no function '{name}'{suggestion(name, FUNCTIONS)}")
        if len(args) != len(FUNCTIONS[name]):
            self.fail(node, f"{name} takes ({', '.join(FUNCTIONS[name])})")
        self._questions[name] = None
        module = "" if name in ("min", "max") else "c."
        return f"{module}{name}({', '.join(map(self.expect, args, FUNCTIONS[name]))})"

    def _fail_at(self, line: int, offset: int, message: str) -> NoReturn:
        lines = self._code.text.count("\n") + 1
        column = max(offset + (line > 1), 1)  # the first line gained a parenthesis
        where = self._code.record.location_in(self._code.field, min(line, lines), column)
        raise DescriptionError(Diagnostic("error", "condition", message, where))


def _article(kind: Type) -> str:
    return {"operand": "an operand", "operands": "a list of operands"}.get(kind, f"a {kind}")
