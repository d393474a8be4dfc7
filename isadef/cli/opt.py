"""Run passes on LLVM's machine IR, as llc -run-pass does."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator, Sequence

from isadef.api import instruction_sets
from isadef.cli import options
from isadef.mir.dialect import MirError
from isadef.mir.module import Module, find_pass
from isadef.mir.records import Conventions, pairs
from isadef.runtime.isa import Isa, Processor
from isadef.support.diagnostics import TargetError, suggestion
from isadef.support.files import decode_text
from isadef.support.garbage import uncollected

# llc's options that say nothing that the input does not, or steer passes that isadef lacks.
_IDLE_SWITCHES = (
    "global-isel", "disable-gisel-legality-check", "new-reg-bank-select", "enable-new-pm",
    "amdgpu-global-isel-risky-select", "amdgpu-enable-delay-alu", "amdgpu-enable-vopd",
    "disable-verify", "verify-misched", "verify-regalloc", "verify-coalescing",
)  # fmt: skip
_SWITCH_VALUES = ("", "=0", "=1", "=false", "=true")
_IDLE_OPTIONS = (
    "pass-remarks", "pass-remarks-missed", "pass-remarks-analysis", "amdhsa-code-object-version",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE.mir")
    options.add_target_options(parser)
    parser.add_argument("-o", dest="output", metavar="OUT", help="instead of standard output")
    parser.add_argument(
        "-run-pass", "--run-pass", "-passes", "--passes", dest="passes", action="append",
        required=True, metavar="P[,P]", help="the passes to run, or none",
    )  # fmt: skip
    parser.add_argument(
        "-verify-machineinstrs", "--verify-machineinstrs", dest="verify", action="store_true",
        help="run the machine verifier before the passes, and after each",
    )  # fmt: skip
    parser.add_argument(
        "--check", action="store_true",
        help="run each function before and after each pass, and report a difference",
    )  # fmt: skip
    parser.add_argument(
        "-global-isel-abort", dest="abort", choices=["0", "1", "2"], default="1",
        help="with 0 or 2, a function that cannot be selected is marked failedISel",
    )  # fmt: skip
    parser.add_argument(
        "-verify-machineinstrs=1", "-verify-each", dest="verify", action="store_true",
        help=argparse.SUPPRESS,
    )  # fmt: skip
    for switch in _IDLE_SWITCHES:
        spellings = (f"{dash}{switch}{x}" for dash in ("-", "--") for x in _SWITCH_VALUES)
        parser.add_argument(*spellings, dest="idle", action="store_true", help=argparse.SUPPRESS)
    for option in _IDLE_OPTIONS:
        parser.add_argument(f"-{option}", f"--{option}", dest="idle", help=argparse.SUPPRESS)
    parser.add_argument(
        "-verify-machineinstrs=0", dest="idle", action="store_true", help=argparse.SUPPRESS
    )
    parser.add_argument("-O", choices=["0", "1", "2", "3"], help=argparse.SUPPRESS)
    parser.add_argument("-x", choices=["mir"], help=argparse.SUPPRESS)


@uncollected(for_good=True)
def run(args: argparse.Namespace) -> int:
    cpu, names = processor(args), ",".join(args.passes).split(",")
    try:
        for name in names:
            if name != "none":
                find_pass(cpu, name)
    except MirError as error:
        raise options.UsageError(str(error)) from None
    file, data = options.read_input(args.file)
    module = Module(
        cpu,
        decode_text(data),
        file,
        is_assumed=_named_processor(args, instruction_sets(args.defs)) is None,
        keeps_unselected=args.abort != "1",
    )
    for note in module.run_passes(*names, verify=args.verify, check=args.check):
        print(note, file=sys.stderr)
    options.write_output(args.output, str(module).encode())
    return 0


def processor(args: argparse.Namespace) -> Processor:
    """The processor to use. As in llc, there is a default, and a bad feature is only a warning."""
    isas = instruction_sets(args.defs)
    name = _named_processor(args, isas)
    if name is None:
        name = next(filter(None, (each.default_processor for each in _conventions(isas))), "")
    known = {each: isa for isa in isas for each in isa.names}
    if (plain := name.partition(":")[0]) not in known:
        raise options.UsageError(f"unknown processor '{plain}'{suggestion(plain, known)}")
    isa, switches = known[plain], []
    for switch in re.findall(r"[^,\s]+", ",".join(args.features)):
        try:
            isa.processor(name, switch)
        except TargetError as error:
            outcome = "going on as if it did" if switch[1:] in isa.flags else "it is ignored"
            print(f"warning: {error}; {outcome}", file=sys.stderr)
        if switch[1:] in isa.flags:
            switches.append(switch)
    try:
        return isa.processor(name, ",".join(switches), force=True)
    except TargetError as error:
        raise options.UsageError(str(error)) from None


def _named_processor(args: argparse.Namespace, isas: Sequence[Isa]) -> str | None:
    """The processor that -mcpu names, or else a version in the triple, such as `a1.20-...`."""
    if args.cpu is not None:
        return str(args.cpu)
    for conventions in _conventions(isas):
        for architecture, prefix in pairs(conventions.triple_processors).items():
            if match := re.match(rf"{architecture}(\d+)\.(\w+)", args.triple):
                return prefix + match[1] + match[2]
    return None


def _conventions(isas: Sequence[Isa]) -> Iterator[Conventions]:
    for isa in isas:
        yield from isa.processor(next(iter(isa.processors))).all_of(Conventions)
