"""Options and input that several commands share."""

from __future__ import annotations

import argparse
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, BinaryIO

import isadef
from isadef.runtime.expressions import Evaluator, ParseError
from isadef.support.diagnostics import listed
from isadef.support.files import protect, read_bytes, writing

if TYPE_CHECKING:
    from isadef.verify.selection import Selection


class UsageError(Exception):
    """The command was called wrongly: exit 2."""


def add_target_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpu", "-mcpu", "--mcpu", help="the processor; see `isadef processors`")
    parser.add_argument(
        "--features", "-mattr", "--mattr", action="append", default=[], metavar="+A,-B",
        help="features to turn on or off",
    )  # fmt: skip
    parser.add_argument("--defs", metavar="FILE.td", help="a description of your own")
    parser.add_argument(
        "--triple", "-triple", "-mtriple", "--mtriple", default="", metavar="TRIPLE",
        help="the system that assembly is for, such as amdgcn-amd-amdpal, if it does not say",
    )  # fmt: skip
    # The processor already says which architecture is meant.
    parser.add_argument("-march", "--march", "-arch", dest="architecture", help=argparse.SUPPRESS)


def add_include_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-I", dest="include_dirs", action="append", default=[], metavar="DIR",
        help="where to look for included files",
    )  # fmt: skip


def add_defsym_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--defsym", "-defsym", "-D", action="append", default=[], metavar="NAME=VALUE",
        help="define a symbol",
    )  # fmt: skip


def add_allow_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow", action="append", default=[], metavar="RULE",
        help="leave out a rule, a family such as `hazard`, or all `warnings`",
    )  # fmt: skip


def selected_rules(args: argparse.Namespace) -> Selection:
    """The verifier's rules, as --allow selects them."""
    from isadef.api import instruction_sets
    from isadef.verify.selection import select

    isas = instruction_sets(args.defs) if args.allow else []
    try:
        return select(isas, args.allow)
    except isadef.Error as error:
        raise UsageError(str(error)) from None


def defined_symbols(args: argparse.Namespace) -> dict[str, int]:
    from isadef.asm.sources import NAME

    symbols = {}
    for text in args.defsym:
        name, equals, value = text.partition("=")
        try:
            if not re.fullmatch(NAME, name):
                raise ParseError("expected NAME=VALUE")
            symbols[name] = Evaluator().integer(value) if equals else 1
        except ParseError as mismatch:
            raise UsageError(f"--defsym {text}: {mismatch.message}") from None
    return symbols


def optional_target(args: argparse.Namespace) -> isadef.Target | None:
    """The target that the options name, or None without --cpu."""
    if args.cpu is None:
        return None
    try:
        return isadef.target(args.cpu, features=",".join(args.features), defs=args.defs)
    except isadef.TargetError as error:
        raise UsageError(str(error)) from None


def required_target(args: argparse.Namespace) -> isadef.Target:
    if target := optional_target(args):
        return target
    if args.defs is not None:
        args.cpu, *others = names = isadef.processors(defs=args.defs)
        if not others:
            return required_target(args)
        raise UsageError(f"--cpu is needed: {args.defs} has {listed(names)}")
    raise UsageError("--cpu is needed; `isadef processors` lists the choices")


def read_input(path: str) -> tuple[str, bytes]:
    """A file's name for messages, and its bytes. `-` is standard input."""
    if path != "-":
        return path, read_bytes(path)
    protect(sys.stdin.buffer, "<stdin>")
    return "<stdin>", sys.stdin.buffer.read()


def open_output(path: str | None, *, in_place: bool = False) -> AbstractContextManager[BinaryIO]:
    """The file that -o names. None and `-` are standard output."""
    if path not in (None, "-"):
        return writing(path, in_place=in_place)
    sys.stdout.flush()
    return nullcontext(sys.stdout.buffer)


def write_output(path: str | None, data: bytes, *, in_place: bool = False) -> None:
    with open_output(path, in_place=in_place) as file:
        file.write(data)
