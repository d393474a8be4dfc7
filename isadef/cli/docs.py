"""Write a reference of the instruction sets, as a static site that works offline."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from isadef.api import processors, target
from isadef.cli.options import UsageError
from isadef.compiler.codegen.folders import refuse_foreign_files, write_folder
from isadef.manual.site import is_site_file, site_files
from isadef.support.diagnostics import TargetError
from isadef.support.garbage import uncollected


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", default="manual", metavar="DIR",
        help="a new or empty folder, or one that this command wrote (default: manual)",
    )  # fmt: skip
    parser.add_argument(
        "--cpu", "-mcpu", "--mcpu", action="append", default=[],
        help="only this processor, which is quicker; it may be given again",
    )  # fmt: skip
    parser.add_argument("--defs", metavar="FILE.td", help="a description of your own")


@uncollected(for_good=True)
def run(args: argparse.Namespace) -> int:
    folder = Path(args.output)
    refuse_foreign_files(folder, is_site_file)
    try:
        cpus = [target(name, defs=args.defs).cpu for name in args.cpu or processors(defs=args.defs)]
    except TargetError as error:
        raise UsageError(str(error)) from None
    files = site_files(cpus, _show_progress)
    _show_progress("")
    write_folder(folder, files, is_site_file)
    print(f"wrote {folder / 'index.html'}")
    return 0


def _show_progress(processor: str) -> None:
    if sys.stderr.isatty():
        print(f"{processor:24}\r", end="", file=sys.stderr, flush=True)
