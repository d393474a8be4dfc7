"""Checks that a description has every name that its platform's Python asks for."""

from __future__ import annotations

from collections.abc import Collection

from isadef.compiler.model.check_mir import MirNames
from isadef.compiler.model.isa import InstructionSet
from isadef.compiler.model.report import Report
from isadef.runtime.platform import load_platform
from isadef.support.diagnostics import TargetError, suggestion


def check_platform(isa: InstructionSet, report: Report) -> None:
    conventions = isa.configuration(0).conventions
    try:
        platform = load_platform(conventions.platform)
    except TargetError as error:
        report.in_field("schema.platform", error.diagnostics[0].message, isa.record, "Platform")
        return

    def require(what: str, names: Collection[str], known: Collection[str]) -> None:
        for name in sorted(set(names).difference(known)):
            message = f"{conventions.platform} needs {what} {name}{suggestion(name, known)}"
            report.in_field("schema.platform", message, isa.record, "Platform")

    mir = MirNames(isa)
    for names in platform.names[: conventions.platform_version]:
        require("the feature", names.features.split(), isa.space.features)
        require("the trait", names.traits.split(), mir.traits)
        require("the record", names.records.split(), isa.declarations)
        unresolved = [each for each in names.opcodes.split() if not mir.is_described(each)]
        require("the opcode", unresolved, mir.records | mir.requests)
