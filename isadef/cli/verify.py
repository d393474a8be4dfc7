"""Find what the hardware would get wrong, in assembly or in a binary."""

from __future__ import annotations

import argparse
import gc
import json
import re
import sys
from collections import Counter

from isadef.analysis.findings import counted
from isadef.api import instruction_sets
from isadef.cli import options
from isadef.facade.loading import bare_code, is_object, read_images
from isadef.facade.verification import Source, verify_object, verify_source
from isadef.runtime.diagnostics import AssemblyError, Diagnostic, Error, Location, listed
from isadef.runtime.files import file_error, text_encoding
from isadef.runtime.garbage import uncollected

_MIR_BODY = re.compile(r"^body:[ \t]*\|", re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="assembly, an object file, or MIR")
    options.add_target_options(parser)
    options.add_include_option(parser)
    options.add_defsym_option(parser)
    parser.add_argument("--raw", action="store_true", help="the files are bare machine code")
    parser.add_argument("--json", action="store_true", help="print the findings as a JSON list")
    parser.add_argument(
        "--fix", action="store_true",
        help="mend hazards and waits in place; standard input goes to standard output",
    )  # fmt: skip
    parser.add_argument(
        "--unneeded", action="store_true", help="also note nops and waits that are not needed"
    )


def run(args: argparse.Namespace) -> int:
    options.optional_target(args)
    found: list[Diagnostic] = []
    for path in args.files:
        try:
            found += _verify(args, path)
        except Error as error:
            found += error.diagnostics
    gc.freeze()
    out = sys.stderr if args.fix and "-" in args.files else sys.stdout
    if args.json:
        print(json.dumps([_as_json(each) for each in found], indent=2), file=out)
    elif found:
        print(*found, sep="\n\n", file=out)
        counts = Counter(each.severity for each in found)
        print(f"\n{listed(counted(n, severity) for severity, n in counts.items())}", file=out)
    return int(any(each.severity == "error" for each in found))


@uncollected()
def _verify(args: argparse.Namespace, path: str) -> list[Diagnostic]:
    name, data = options.read_input(path)
    isas = instruction_sets(args.defs)
    if not args.raw and not is_object(data, isas):
        return _verify_text(args, path, name, data)
    if args.fix:
        raise file_error(name, "--fix mends source; `isadef disasm --source` makes that from this")
    if args.raw:
        cpu = options.required_target(args).cpu
        return verify_object(cpu, bare_code(cpu, data), name, unneeded=args.unneeded)
    found = []
    for image in read_images(data, name, isas, args.cpu, ",".join(args.features)):
        where = f"{name}({image.label})" if image.label else name
        found += verify_object(image.cpu, image.object_file, where, unneeded=args.unneeded)
    return found


def _verify_mir(args: argparse.Namespace, name: str, text: str) -> list[Diagnostic]:
    from isadef.cli.opt import processor
    from isadef.mir import Module

    if args.fix:
        raise file_error(
            name, "--fix mends assembly; for MIR, use `isadef opt -run-pass=post-RA-hazard-rec`"
        )
    return Module(processor(args), text, name, is_assumed=args.cpu is None).verify()


def _verify_text(args: argparse.Namespace, path: str, name: str, data: bytes) -> list[Diagnostic]:
    encoding = text_encoding(data)
    text = data.decode(encoding, "replace")
    if "\0" in text:
        raise file_error(name, "it is neither text nor an object file; for bare code, use --raw")
    if path.lower().endswith(".mir") or _MIR_BODY.search(text):
        return _verify_mir(args, name, text)
    cpu = options.required_target(args).cpu
    source = Source(text, name, args.include_dirs, options.defined_symbols(args))
    left: list[Diagnostic] = []
    if args.fix:
        from isadef.facade.fixing import fix

        try:
            mended, repairs, left = fix(cpu, source)
        except AssemblyError as error:
            return list(error.diagnostics)
        if repairs or path == "-":
            options.write_output(path, mended.encode(encoding), in_place=True)
        if repairs:
            print(f"{name}: made {counted(repairs, 'repair')}", file=sys.stderr)
        source = source._replace(text=mended)
    explained = {(each.rule, each.location): each for each in left}
    found = verify_source(cpu, source, unneeded=args.unneeded)
    return [explained.get((each.rule, each.location), each) for each in found]


def _as_json(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "severity": diagnostic.severity,
        "rule": diagnostic.rule,
        "message": diagnostic.message,
        **_place(diagnostic.location),
        "address": diagnostic.address,
        "notes": [{"message": x.message, **_place(x.location)} for x in diagnostic.notes],
        "help": diagnostic.help,
    }


def _place(location: Location | None) -> dict[str, object]:
    file, line, column, *_ = location or Location("")
    return {"file": file or None, "line": line or None, "column": column or None}
