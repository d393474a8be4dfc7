"""Runs the verifier's engines on source, machine code or a program, and words what they find."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from isadef.analysis.errata import lone_registers
from isadef.analysis.findings import Allowed, Edit, Finding
from isadef.analysis.flow import Graph
from isadef.analysis.hazards import HazardEngine
from isadef.analysis.waits import WaitEngine
from isadef.asm.objects import ObjectFile
from isadef.facade.code import Code, read_code
from isadef.facade.loading import bare_code
from isadef.facade.program import Program
from isadef.runtime.diagnostics import Diagnostic, Error, Location, Note, listed
from isadef.runtime.expressions import Evaluator
from isadef.runtime.files import normalize_text
from isadef.runtime.instruction import Instruction

if TYPE_CHECKING:
    from isadef.asm.assembler import Assembly
    from isadef.runtime.isa import Processor

Engine = Callable[["Processor", Graph, Allowed], Iterable[Finding]]
# In the order of their repairs: moves may need waits, and each wait takes the place of a nop.
ENGINES: tuple[Engine, ...] = (
    lone_registers,
    lambda cpu, graph, allowed: WaitEngine(cpu, graph, allowed).solution.findings,
    lambda cpu, graph, allowed: HazardEngine(cpu, graph, allowed).solution.findings,
)
_ALLOW = re.compile(r"isadef:\s*allow\b[\s:(]*([\w.-]+(?:\s*,\s*[\w.-]+)*)")


class Source(NamedTuple):
    """Assembly text, and how to assemble it."""

    text: str
    name: str = "<source>"
    include_dirs: Sequence[str] = ()
    defsyms: Mapping[str, int] | None = None

    def assembled(self, cpu: Processor) -> Assembly:
        from isadef.asm.assembler import assemble

        return assemble(
            cpu, normalize_text(self.text), self.name, include_dirs=self.include_dirs,
            defsyms=self.defsyms, record=True, keep_going=True,
        )  # fmt: skip


def verify(cpu: Processor, code: object, *, unneeded: bool = False) -> list[Diagnostic]:
    if isinstance(code, str):
        return verify_source(cpu, Source(code), unneeded=unneeded)
    if isinstance(code, Program):
        if code.cpu.isa is not cpu.isa:
            raise Error(f"{code.name} is for {code.cpu.name}, not for {cpu.name}")
        # A file knows its own wave size and modes.
        cpu = code.cpu if code.cpu.name == cpu.name else cpu
        return [
            y for x in code.objects for y in verify_object(cpu, x, code.name, unneeded=unneeded)
        ]
    if isinstance(code, bytes | bytearray | memoryview):
        return verify_object(cpu, bare_code(cpu, bytes(code)), "", unneeded=unneeded)
    raise Error(f"expected source text, bytes or a Program, not {type(code).__name__}")


def verify_source(cpu: Processor, source: Source, *, unneeded: bool = False) -> list[Diagnostic]:
    assembly = source.assembled(cpu)
    found = [
        each
        for each in assembly.diagnostics
        if not (is_operand_finding(each) and _allows(each.rule, each.location, each.notes))
    ]
    if is_whole(assembly):
        found += verify_assembly(cpu, assembly, unneeded=unneeded)
    else:
        gaps = sorted(line for x in found if _is_lost(x) for line in _lines_of(x))
        found += (x for x in verify_assembly(cpu, assembly) if _spans_no_gap(x, gaps))
    return sorted(found, key=_file_and_line)


def verify_assembly(
    cpu: Processor, assembly: Assembly, *, unneeded: bool = False
) -> list[Diagnostic]:
    """All but what the assembler has found itself. A line that is run many times counts once."""
    found: dict[object, Diagnostic] = {}
    for code in read_code(cpu, assembly.object, assembly.instructions):
        for finding in _findings(code, unneeded):
            diagnostic = describe(code, finding, "")
            place = diagnostic.location if diagnostic.line else diagnostic.address
            found.setdefault((diagnostic.rule, place), diagnostic)
    return list(found.values())


def verify_object(
    cpu: Processor, object_file: ObjectFile, name: str, *, unneeded: bool = False
) -> list[Diagnostic]:
    found = []
    for code in read_code(cpu, object_file):
        own = [*_operand_findings(code, name)]
        own += (describe(code, each, name) for each in _findings(code, unneeded))
        found += sorted(own, key=lambda each: each.address or 0)
    return found


def is_operand_finding(diagnostic: Diagnostic) -> bool:
    return diagnostic.rule.startswith("operand.")


def is_whole(assembly: Assembly) -> bool:
    return not any(map(_is_lost, assembly.diagnostics))


def run_engine(engine: Engine, code: Code) -> list[Finding]:
    found = engine(
        code.cpu, code.graph, lambda at, rule: rule.strict_only or _is_allowed(code, at, rule.id)
    )
    return [each for each in found if code.is_code(each.at)]


def describe(code: Code, finding: Finding, file: str) -> Diagnostic:
    """`file` names a binary; source has its own locations."""
    diagnostic = finding.rule.finding(finding.words)
    notes = [
        _note(code, at, "it is followed by" if number else "the earlier instruction is")
        for number, at in enumerate(finding.earlier)
    ]
    if finding.missing:
        diagnostic = diagnostic._replace(message=f"{diagnostic.message}: {finding.missing}")
    if finding.edit:
        diagnostic = diagnostic._replace(help=_advice(code, finding.edit))
    return _located(code, finding.at, diagnostic._replace(notes=(*notes, *diagnostic.notes)), file)


def rewritten(instruction: Instruction, edit: Edit) -> str:
    """An instruction's text, with the operands that an edit gives it."""
    values = list(instruction.values)
    for place, text in edit.operands:
        values[place] = instruction.form.shape.kinds[place].parse(text, Evaluator())
    return str(instruction.form.build(values))


def _is_lost(diagnostic: Diagnostic) -> bool:
    """Whether it is about a statement that could not be assembled."""
    return diagnostic.severity == "error" and not is_operand_finding(diagnostic)


def _lines_of(diagnostic: Diagnostic) -> list[tuple[str, int]]:
    places = (diagnostic.location, *(note.location for note in diagnostic.notes))
    return [each[:2] for each in places if each]


def _spans_no_gap(diagnostic: Diagnostic, gaps: list[tuple[str, int]]) -> bool:
    """A lost statement may be the very wait or nop that seems to be missing."""
    lines = _lines_of(diagnostic)
    if len(lines) < 2 or lines[0] != max(lines):
        return False
    return bisect_left(gaps, min(lines)) == bisect_right(gaps, lines[0])


def _file_and_line(diagnostic: Diagnostic) -> tuple[str, int]:
    return diagnostic.location[:2] if diagnostic.location else ("", 0)


def _findings(code: Code, with_unneeded: bool) -> Iterator[Finding]:
    others = [each for each in code.structural_findings() if code.is_code(each.at)]
    if with_unneeded:
        from isadef.analysis.unneeded import unneeded

        others += unneeded(code.cpu, code.graph, code.reached_as_written())
    yield from (each for each in others if not _is_allowed(code, each.at, each.rule.id))
    for engine in ENGINES:
        yield from run_engine(engine, code)


def _operand_findings(code: Code, file: str) -> Iterator[Diagnostic]:
    distinct = {x.data: x for x in code.decoded if isinstance(x, Instruction)}
    broken = {data for data, x in distinct.items() if not x.form.shape.rules.hold(x.values)}
    for at, each in enumerate(code.decoded if broken else ()):
        if each.data in broken and isinstance(each, Instruction) and code.is_code(at):
            yield from (_located(code, at, finding, file) for finding in each.findings())


def _located(code: Code, at: int, diagnostic: Diagnostic, file: str) -> Diagnostic:
    diagnostic = diagnostic._replace(address=code.section.address + code.offsets[at])
    if placed := code.placed(at):
        expanded = (*placed.expansion, *diagnostic.notes)
        return diagnostic._replace(location=placed.location, notes=expanded)
    function = code.function_name(at)
    what = Note(f"in {function or code.section.name}: {_text(code, at)}")
    location, notes = Location(file) if file else None, [what]
    # What a directive emits has no line of its own.
    if nearest := next(filter(None, map(code.placed, range(at, max(at - 64, -1), -1))), None):
        location = Location(nearest.location.file)
        notes.append(Note("a directive after this instruction makes it", nearest.location))
    return diagnostic._replace(location=location, notes=(*notes, *diagnostic.notes))


def _note(code: Code, at: int, introduction: str) -> Note:
    if placed := code.placed(at):
        return Note(f"{introduction} {placed.instruction.mnemonic}", placed.location)
    address = code.section.address + code.offsets[at]
    return Note(f"{introduction} {_text(code, at)}, at {address:#x}")


def _text(code: Code, at: int) -> str:
    return str(code.decoded[at])[:200]


def _advice(code: Code, edit: Edit) -> str:
    def quoted(lines: Iterable[str]) -> str:
        return listed(f"`{line}`" for line in lines)

    instruction, steps = code.decoded[edit.at], []
    if edit.before:
        steps.append(f"put {quoted(edit.before)} before it")
    if edit.operands and isinstance(instruction, Instruction):
        steps.append(f"change it to `{rewritten(instruction, edit)}`")
    if edit.after:
        steps.append(f"put {quoted(edit.after)} after it")
    return ", ".join(steps)


def _is_allowed(code: Code, at: int, rule: str) -> bool:
    placed = code.placed(at)
    return placed is not None and _allows(rule, placed.location, placed.expansion)


def _allows(rule: str, location: Location | None, expansion: Iterable[Note]) -> bool:
    """A comment may name a rule or its family, on the line or where its macro is used."""
    lines = [each.text for each in (location, *(note.location for note in expansion)) if each]
    names = {
        x.strip() for line in lines for found in _ALLOW.findall(line) for x in found.split(",")
    }
    return rule in names or rule.partition(".")[0] in names
