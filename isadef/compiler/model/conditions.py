"""Checks the conditions on operands: those of constraints, sizes, rewrites and specifiers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from attrs import evolve, frozen

from isadef.compiler.language.predicate_checker import ConditionText, Vocabulary, check_predicate
from isadef.compiler.language.predicates import (
    COMMON_FUNCTIONS,
    ENCODED_FUNCTIONS,
    REWRITE_FUNCTIONS,
    Constant,
    Node,
)
from isadef.compiler.model.isa import Code, InstructionSet
from isadef.compiler.model.report import Report
from isadef.compiler.tablegen.records import Record
from isadef.runtime.declarations import Resolved
from isadef.runtime.rewrites import Rewrite, Specifier, Specifiers
from isadef.support.diagnostics import DescriptionError


@frozen
class Conditions:
    constraints: dict[str, Node]
    sizes: dict[Code, Node]
    formulas: dict[tuple[str, str], Node]
    """Those of rewrites and specifiers, by the record's name and the formula's text."""


def check_conditions(isa: InstructionSet, report: Report) -> Conditions:
    """A constraint or a size may name any operand of any instruction that it is on."""
    constrained: dict[str, set[str]] = {}
    sized: dict[Code, set[str]] = {}
    for opcode in isa.opcodes:
        for name in opcode.constraints:
            constrained.setdefault(name, set()).update(slot.name for slot in opcode.operands)
    for encoding in isa.encodings:
        for _, code in encoding.shape.sizes:
            sized.setdefault(code, set()).update(slot.name for slot in encoding.opcode.operands)
    vocabulary = evolve(instruction_vocabulary(isa), groups=("inputs", "outputs", "implicit"))

    def check(code: Code, operands: set[str]) -> Node:
        return checked(source_of(code), evolve(vocabulary, operands=operands), report)

    records = {name: isa.declared_records[name] for name in sorted(constrained)}
    constraints = {
        name: check(Code(record["Holds"] or "", record, "Holds"), constrained[name])
        for name, record in records.items()
    }
    sizes = {code: check(code, operands) for code, operands in sized.items()}
    return Conditions(constraints, sizes, _check_formulas(isa, report))


def instruction_vocabulary(isa: InstructionSet) -> Vocabulary:
    """What every condition on an encoded instruction may name. The caller adds the operands."""
    records = isa.declared_records
    return Vocabulary(
        functions=COMMON_FUNCTIONS | ENCODED_FUNCTIONS,
        operands=(),
        features=isa.space.features,
        register_classes={name for name in records if records[name].is_a("RegisterClass")},
    )


def source_of(code: Code) -> ConditionText:
    return ConditionText(code.text, partial(code.record.location_in, code.field))


def checked(source: ConditionText, vocabulary: Vocabulary, report: Report) -> Node:
    """A condition's tree. If it is wrong, that is reported, and a constant stands in for it."""
    try:
        return check_predicate(source, vocabulary)
    except DescriptionError as error:
        report.add(error.diagnostics[0])
        return Constant(0)


def _check_formulas(isa: InstructionSet, report: Report) -> dict[tuple[str, str], Node]:
    """Each is checked on each processor, since a specifier that it calls may be on only some."""
    records = {
        name: record
        for name, record in isa.declared_records.items()
        if record.is_a("Rewrite") or record.is_a("Specifier")
    }
    base = evolve(instruction_vocabulary(isa), functions=COMMON_FUNCTIONS | REWRITE_FUNCTIONS)
    all_specifiers = {each["Spelling"] for each in records.values() if each.is_a("Specifier")}
    formulas: dict[tuple[str, str], Node] = {}
    for cpu in map(isa.configuration, isa.distinct_configurations):
        for name, record in records.items():
            resolved = cpu.get(name, Resolved)
            if not isinstance(resolved, Rewrite | Specifier):
                continue  # its Kind is a hook's
            vocabulary = evolve(base, operands=resolved.operand_names)
            if isinstance(resolved, Rewrite):
                specifiers = cpu.service(Specifiers) if resolved.available else all_specifiers
                vocabulary = evolve(vocabulary, specifiers=specifiers)
            for source in _formulas_of(resolved, record):
                formulas[name, source.text] = checked(source, vocabulary, report)
    return formulas


def _formulas_of(resolved: Rewrite | Specifier, record: Record) -> Iterator[ConditionText]:
    if isinstance(resolved, Specifier):
        if resolved.formula:
            yield source_of(Code(resolved.formula, record, "Formula"))
        return
    if resolved.requires:
        yield source_of(Code(resolved.requires, record, "Requires"))
    for text in resolved.formulas_in_lines:
        yield ConditionText(text, lambda line, column: record.location)
