"""Print the records of a TableGen file, as llvm-tblgen does."""

from __future__ import annotations

import argparse
import sys

from isadef.cli.options import add_include_option, read_input
from isadef.compiler.tablegen.json_output import records_json
from isadef.compiler.tablegen.printing import records_text
from isadef.compiler.tablegen.reader import read_source, room_to_work
from isadef.support.files import decode_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.td", help="the file, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_include_option(parser)
    parser.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME",
        help="define a macro for #ifdef",
    )  # fmt: skip


def run(args: argparse.Namespace) -> int:
    name, data = read_input(args.file)
    with room_to_work():
        records = read_source(name, decode_text(data), args.include_dirs, args.defines)
        for message in records.messages:
            print(message, file=sys.stderr)
        for piece in records_json(records) if args.json else records_text(records):
            sys.stdout.buffer.write(piece.encode(errors="surrogateescape"))
    return 0
