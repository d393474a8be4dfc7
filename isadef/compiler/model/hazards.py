"""Checks hazards, counters and their events, and turns their conditions into Python.

These conditions ask about whole instructions: a name may be a trait or a Term, `named("A_*")`
matches opcodes, and where a pair is meant, `first.x` asks the same of the earlier instruction.
"""

from __future__ import annotations

import ast
import fnmatch
from collections.abc import Iterator
from functools import cached_property

from attrs import Factory, frozen

from isadef.compiler.model.conditions import Translator, Type
from isadef.compiler.model.isa import Code, InstructionSet
from isadef.compiler.model.report import Report
from isadef.compiler.tablegen.records import Record
from isadef.runtime.declarations import Choice
from isadef.support.diagnostics import DescriptionError, listed, suggestion

MAX_TERM_LENGTH = 10_000
_GROUPS = ("inputs", "outputs", "uses", "defs")
_CONDITION_FIELDS = (
    ("Event", "Matches"), ("Measure", "Amount"), ("Hazard", "Requires"), ("Hazard", "Needs"),
    ("Hazard", "Doubted"),
)  # fmt: skip
_CHOICES = (
    ("Event", "Relation", ("same", "also", "unrelated")),
    ("FlowRule", "Severity", ("error", "warning", "note")),
)
_POSITIVE = (("Nop", "Longest"), ("Expiry", "Count"), ("Counter", "Largest"))


@frozen
class EventConditions:
    """Python expressions over `cpu`, `last` and `first`, by the text that they come from."""

    conditions: dict[str, str] = Factory(dict)
    filters: dict[str, str] = Factory(dict)
    """For an event: whether an opcode may be it. They read no operand."""


class Vocabulary:
    """What a condition may name."""

    def __init__(self, isa: InstructionSet) -> None:
        self.isa = isa
        self.traits = {each.name for each in isa.records.derived_from("Trait")}
        self.terms = {each.name: each for each in isa.records.derived_from("Term")}
        self.operands = {slot.name for opcode in isa.opcodes for slot in opcode.operands}
        self.opcodes = [opcode.name for opcode in isa.opcodes]

    @cached_property
    def labels(self) -> set[str]:
        return {each["Label"] for each in self.isa.records.derived_from("Subfield")}


def check_hazards(isa: InstructionSet, report: Report) -> EventConditions:
    vocabulary, checked = Vocabulary(isa), EventConditions()
    for name, record in isa.declared_records.items():
        for field, message in _mistakes(record, vocabulary):
            report.in_field("schema.hazard", message, record, field)
        for class_name, field in _CONDITION_FIELDS:
            if not record.is_a(class_name) or field not in record:
                continue
            value = isa.declarations[name].parameters[field.lower()]
            for text in [x for _, x in value.cases] if isinstance(value, Choice) else [value]:
                try:
                    _translate(Code(str(text), record, field), vocabulary, checked)
                except DescriptionError as error:
                    report.add(error.diagnostics[0])
    return checked


def _translate(code: Code, vocabulary: Vocabulary, checked: EventConditions) -> None:
    is_pair = code.record.is_a("Hazard")
    if is_pair and not code.text:
        return
    python = EventTranslator(vocabulary, code, is_pair).translate().python
    checked.conditions[code.text] = python
    if code.field == "Matches":
        tree = ast.parse(python, mode="eval").body
        checked.filters[code.text] = ast.unparse(_without_operands(tree, True))


def _mistakes(record: Record, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    for class_name, field, choices in _CHOICES:
        if record.is_a(class_name) and record[field] not in choices:
            yield field, f"{field} must be {listed(map(repr, choices), 'or')}"
    for class_name, field in _POSITIVE:
        if record.is_a(class_name) and record[field] < 1:
            yield field, f"{field} must be at least 1"
    for class_name, field in ("Event", "Operands"), ("Hazard", "DoubtedOperands"):
        for name in record[field] if record.is_a(class_name) and field in record else ():
            if name not in vocabulary.operands and name not in _GROUPS:
                hint = suggestion(name, [*vocabulary.operands, *_GROUPS])
                yield field, f"no instruction has an operand '{name}'{hint}"
    if record.is_a("Hazard"):
        if len(record["Sequence"]) < 2:
            yield "Sequence", "a hazard needs at least two events"
        if not 0 <= record["Distance"] <= 256:
            yield "Distance", "Distance must be 0 to 256"
        if record["Needs"] and not record["Distance"]:
            yield "Needs", "with Needs, Distance must be the most that it can give"
        if record["Eager"] and not record["Insert"]:
            yield "Eager", "an Eager hazard needs lines to Insert"
        if record["Sets"] and record["Sets"] not in vocabulary.operands:
            yield "Sets", f"no instruction has an operand '{record['Sets']}'"


def _without_operands(node: ast.expr, assumed: bool) -> ast.expr:
    """The condition with all that reads an operand assumed to go its way."""
    match node:
        case ast.BoolOp(joint, values):
            parts = [_without_operands(each, assumed) for each in values]
            neutral = isinstance(joint, ast.And)
            parts = [x for x in parts if not (isinstance(x, ast.Constant) and x.value is neutral)]
            return ast.BoolOp(joint, parts) if parts else ast.Constant(neutral)
        case ast.UnaryOp(ast.Not(), operand):
            return ast.UnaryOp(ast.Not(), _without_operands(operand, not assumed))
    attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    return ast.Constant(assumed) if attributes & {"operand", "group", "field"} else node


class EventTranslator(Translator):
    def __init__(
        self, vocabulary: Vocabulary, code: Code, is_pair: bool, subject: str = "last"
    ) -> None:
        super().__init__(vocabulary.isa, code, ())
        self._own_subject = subject
        self._vocabulary = vocabulary
        self._is_pair = is_pair

    def visit(self, node: ast.expr) -> tuple[str, Type]:
        match node:
            case ast.Name(name) | ast.Attribute(ast.Name("first"), name):
                return self._ask(node, name)
            case ast.Call(ast.Name("named") | ast.Attribute(ast.Name("first"), "named"), args, []):
                patterns = ", ".join(repr(self._pattern(each)) for each in args)
                return f"{self._subject(node.func)}.named({patterns})", "number"
            case ast.Call(ast.Name("field"), [operand, ast.Constant(str() as label)], []):
                if label not in self._vocabulary.labels:
                    hint = suggestion(label, self._vocabulary.labels)
                    self.fail(node, f"no Subfield has the label '{label}'{hint}")
                python = self.expect(operand, "operand")
                return f"{python.replace('.operand(', '.field(')[:-1]}, {label!r})", "number"
            case ast.Call(ast.Name("same_opcode"), [], []) if self._is_pair:
                return "(first.profile is last.profile)", "number"
            case ast.Call(ast.Name("is_empty"), [operands], []):
                return f"(not {self.expect(operands, 'operands')})", "number"
            case ast.Call(ast.Name("meet"), [ours, theirs], []):
                ones, others = self.expect(ours, "operands"), self.expect(theirs, "operands")
                return f"any(c.overlap(x, y) for x in {ones} for y in {others})", "number"
        return super().visit(node)

    def _ask(self, node: ast.expr, name: str) -> tuple[str, Type]:
        subject, vocabulary = self._subject(node), self._vocabulary
        if name in vocabulary.traits:
            return f"({name!r} in {subject}.traits)", "number"
        if term := vocabulary.terms.get(name):
            code = Code(term["Meaning"] or "", term, "Meaning")
            is_pair = self._is_pair and subject == "last"
            python = EventTranslator(vocabulary, code, is_pair, subject).translate().python
            if len(python) > MAX_TERM_LENGTH:
                self.fail(node, f"{name} expands to more than {MAX_TERM_LENGTH} characters")
            return f"({python})", "number"
        if name in _GROUPS:
            return f"{subject}.group({name!r})", "operands"
        if name in vocabulary.operands:
            return f"{subject}.operand({name!r})", "operand"
        records, features = vocabulary.isa.declared_records, vocabulary.isa.space.features
        if name in features or (name in records and records[name].is_a("RegisterClass")):
            return self.name(node, name)
        hint = suggestion(name, [*vocabulary.traits, *vocabulary.terms, *vocabulary.operands])
        self.fail(node, f"'{name}' is not a trait, an operand, a feature or a register class{hint}")

    def _subject(self, node: ast.expr) -> str:
        if not isinstance(node, ast.Attribute):
            return self._own_subject
        if not self._is_pair:
            self.fail(node, "only a hazard's Requires, Needs and Doubted have a first instruction")
        return "first"

    def _pattern(self, node: ast.expr) -> str:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            self.fail(node, "expected an opcode's name in quotes; * stands for any text")
        opcodes = self._vocabulary.opcodes
        if not fnmatch.filter(opcodes, node.value):
            self.fail(node, f"no opcode is named {node.value}{suggestion(node.value, opcodes)}")
        return node.value
