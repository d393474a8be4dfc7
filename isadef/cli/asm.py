"""Assemble a source file. OUT.o is relocatable, OUT.hsaco loadable, and --raw gives bare bytes."""

from __future__ import annotations

import argparse
import sys

from isadef.asm.assembler import Assembly, assemble
from isadef.cli.findings import abridged
from isadef.cli.options import (
    add_allow_option,
    add_defsym_option,
    add_include_option,
    add_target_options,
    defined_symbols,
    read_input,
    required_target,
    selected_rules,
    write_output,
)
from isadef.objects.elf_writer import write_elf
from isadef.objects.linker import bare_code, link
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import Diagnostic, Location, printable
from isadef.support.files import decode_text
from isadef.support.garbage import uncollected

_LOADABLE = (".hsaco", ".co", ".so", ".elf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE.s")
    add_target_options(parser)
    parser.add_argument(
        "-o", dest="output", metavar="OUT", help="without it, only check the source"
    )
    parser.add_argument("--raw", action="store_true", help="write the bytes of .text alone")
    parser.add_argument(
        "--show-encoding", "-show-encoding", action="store_true",
        help="print each instruction with its bytes",
    )  # fmt: skip
    parser.add_argument(
        "--no-verify", action="store_true", help="let unsafe operands through, and seek no hazards"
    )
    add_allow_option(parser)
    add_defsym_option(parser)
    add_include_option(parser)


@uncollected(for_good=True)
def run(args: argparse.Namespace) -> int:
    cpu, verify = required_target(args).cpu, not args.no_verify
    defsyms, selection = defined_symbols(args), selected_rules(args)
    name, data = read_input(args.file)
    goes_on = verify or args.show_encoding
    assembly = assemble(
        cpu, decode_text(data), name, include_dirs=args.include_dirs, defsyms=defsyms,
        triple=args.triple, verify=verify, record=goes_on, keep_going=goes_on,
    )  # fmt: skip
    found = selection.among_statements(assembly.diagnostics)
    failed = any(each.severity == "error" for each in found)
    if failed and not args.show_encoding:
        found = [each for each in found if each.severity != "note"]
    if verify and not failed:
        from isadef.verify.driver import assembly_warnings

        found += assembly_warnings(cpu, assembly, selection)
    for text in abridged(found):
        print(text, file=sys.stderr)
    if args.show_encoding:
        _show_encodings(cpu, assembly)
    if failed:
        return 1

    if args.raw or (args.output or "").endswith(".bin"):
        write_output(args.output, _bare(cpu, assembly, name))
    elif args.output:
        is_loadable = args.output.lower().endswith(_LOADABLE)
        made = link(assembly.object, cpu) if is_loadable else assembly.object
        write_output(args.output, write_elf(made))
    elif not args.show_encoding:
        print(f"{printable(name)}: note: it assembles; -o names a file to write", file=sys.stderr)
    return 0


def _show_encodings(cpu: Processor, assembly: Assembly) -> None:
    marker = (*cpu.conventions.comment_markers, "//")[0]
    refused = {x.location[:2] for x in assembly.diagnostics if x.severity == "error" and x.location}
    for placed in assembly.instructions:
        if placed.location[:2] not in refused:
            data = placed.section.data[placed.offset : placed.offset + placed.instruction.size]
            listed = ",".join(f"{byte:#04x}" for byte in data)
            print(f"\t{placed.instruction!s:<39} {marker} encoding: [{listed}]")


def _bare(cpu: Processor, assembly: Assembly, name: str) -> bytes:
    sections = assembly.object.sections
    if others := [x.name for x in sections if x.is_loaded and x.data and x.name != ".text"]:
        message = f"only .text is written, without {', '.join(others[:5])}"
        print(Diagnostic("note", "", message, Location(name)), file=sys.stderr)
    return bare_code(assembly.object, cpu)
