"""Run a Python program whose Triton kernels compile for an AMD GPU and run on the executor."""

from __future__ import annotations

import argparse
import os
import re
import runpy
import sys
import traceback
from contextlib import ExitStack
from types import TracebackType

from isadef.cli.options import UsageError
from isadef.support.diagnostics import Error, TargetError, printable
from isadef.triton import device

PASSES_ARGUMENTS_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --cpu CPU [options] (SCRIPT | -m MODULE) [ARGS ...]"
    parser.add_argument("--cpu", required=True, help="the processor, such as gfx942")
    parser.add_argument(
        "--sanitize", action="store_true", help="raise an error for a race or a like fault"
    )
    parser.add_argument(
        "--allow", action="append", default=[], metavar="RULE",
        help="leave out a rule of the sanitizer, or a family such as `race`",
    )  # fmt: skip
    parser.add_argument(
        "--profile", action="store_true", help="at the end, report each kernel's instructions"
    )
    parser.add_argument("--max-steps", type=int, metavar="N", help="the step budget of a wave")
    parser.add_argument(
        "-m", dest="module", nargs=argparse.REMAINDER, help="a module to run, and its arguments"
    )
    parser.add_argument(
        "script", nargs=argparse.REMAINDER, metavar="SCRIPT", help="a script, and its arguments"
    )


def run(args: argparse.Namespace) -> int:
    is_module = args.module is not None
    # argparse ends a module's arguments at `--`, and gives the others to the script.
    argv = args.module + args.script if is_module else args.script[args.script[:1] == ["--"] :]
    if not argv:
        raise UsageError("give a script, or -m and a module")
    if not is_module and not os.path.exists(argv[0]):
        raise UsageError(f"there is no script {argv[0]}")
    chosen = device(
        args.cpu, sanitize=args.sanitize, profile=args.profile, allow=args.allow,
        max_steps=args.max_steps,
    )  # fmt: skip
    with ExitStack() as stack:
        try:
            stack.enter_context(chosen)
        except TargetError as error:
            raise UsageError(str(error)) from None
        return _run_program(argv, is_module)


def _run_program(argv: list[str], is_module: bool) -> int:
    """As `python` would. The program's own `SystemExit` passes through."""
    sys.argv, start = argv, os.getcwd()
    sys.path[0] = start if is_module else os.path.dirname(os.path.realpath(argv[0]))
    try:
        if is_module:
            runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(os.path.abspath(argv[0]), run_name="__main__")
    except Error as error:
        sys.stdout.flush()
        for message in (*map(str, error.diagnostics), *_callers(error)):
            print(re.sub(f"(?m)^{re.escape(start + os.sep)}", "", message), file=sys.stderr)
        return 1
    except Exception as error:
        sys.stdout.flush()
        traceback.print_exception(type(error), error, _program_frames(error))
        return 1
    return 0


def _program_frames(error: Exception) -> TracebackType | None:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
        frames = frames.tb_next
    return frames


def _callers(error: Error) -> list[str]:
    """The program's calls that led to the launch, innermost first."""
    return [
        printable(f"{frame.f_code.co_filename}:{line}: note: called from here")
        for frame, line in reversed(list(traceback.walk_tb(_program_frames(error))))
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("isadef", "triton")
    ]
