"""Write a small working description, with a program and tests, to start your own from."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from isadef.cli.options import UsageError
from isadef.support.diagnostics import listed
from isadef.support.files import file_error, read_bytes, write_bytes

_TEMPLATES = Path(__file__).parent / "templates" / "new"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="it is made if it is missing")


def run(args: argparse.Namespace) -> int:
    if not args.folder:
        raise UsageError("DIR is empty; use . for this folder")
    folder = Path(args.folder)
    files = {path.name.removesuffix(".in"): path for path in sorted(_TEMPLATES.iterdir())}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise file_error(folder, f"it already holds {listed(taken)}; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(folder, f"cannot make this folder: {error.strerror}") from None
    for name, path in files.items():
        write_bytes(folder / name, read_bytes(path))
    print(f"{folder}: wrote {listed(files)}", file=sys.stderr)
    return 0
