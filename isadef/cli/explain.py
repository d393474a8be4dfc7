"""Explain a mnemonic, an opcode, a line of assembly, hex bytes, a class or a rule."""

from __future__ import annotations

import argparse
import os
import shutil
import sys

from isadef.api import instruction_sets
from isadef.cli import options
from isadef.manual.lookup import explain
from isadef.manual.terminal import Terminal
from isadef.support.files import decode_text
from isadef.support.garbage import uncollected

WIDTHS = range(60, 121)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="NAME", help="what to explain; - reads a line")
    options.add_target_options(parser)


@uncollected(for_good=True)
def run(args: argparse.Namespace) -> int:
    target = options.optional_target(args)
    if args.features and not target:
        raise options.UsageError("--features needs --cpu")
    question = " ".join(args.words)
    if question == "-":
        question = decode_text(options.read_input("-")[1])
    columns = shutil.get_terminal_size((100, 24)).columns
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    terminal = Terminal(
        min(max(columns, WIDTHS[0]), WIDTHS[-1]),
        has_colour=sys.stdout.isatty() and not is_plain,
        encoding=sys.stdout.encoding or "utf-8",
    )
    pages = explain(question, instruction_sets(args.defs), target.cpu if target else None)
    for at, page in enumerate(pages):
        if at:
            print("\n")
        print(terminal.page(page))
    return 0
