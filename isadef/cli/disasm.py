"""Disassemble an ELF file, an offload bundle, bare machine code, or machine code in hex."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import islice

from isadef.api import instruction_sets
from isadef.cli.options import (
    UsageError,
    add_target_options,
    open_output,
    optional_target,
    read_input,
    required_target,
)
from isadef.disasm.hex_input import is_text, read_hex
from isadef.disasm.listing import Listing
from isadef.objects.images import Image, bare_code, is_object, read_images
from isadef.support.diagnostics import FileError, TargetError, listed, printable
from isadef.support.files import file_error
from isadef.support.garbage import uncollected

_PIECES_AT_ONCE = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_options(parser)
    parser.add_argument("file", metavar="FILE", help="`-` is standard input")
    parser.add_argument("-o", dest="output", metavar="OUT", help="instead of standard output")
    parser.add_argument(
        "--raw", action="store_true", help="every byte is machine code, whatever it looks like"
    )
    parser.add_argument(
        "--no-lines", action="store_true", help="leave out the lines of source that DWARF names"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--source", action="store_true", help="print source that assembles to the same bytes"
    )
    form.add_argument("--json", action="store_true", help="print a record for each instruction")


@uncollected(for_good=True)
def run(args: argparse.Namespace) -> int:
    name, images = _read(args)
    if args.source:
        pieces = _source(name, images)
    elif args.json:
        pieces = _json(images, not args.no_lines)
    else:
        pieces = _listing(name, images, not args.no_lines)
    with open_output(args.output) as file:
        while batch := list(islice(pieces, _PIECES_AT_ONCE if args.source or args.json else 1)):
            file.write("".join(batch).encode(errors="backslashreplace"))
    return 0


def _read(args: argparse.Namespace) -> tuple[str, list[Image]]:
    target = required_target(args) if args.raw else optional_target(args)
    name, data = read_input(args.file)
    isas = instruction_sets(args.defs)
    if not args.raw and is_object(data, isas):
        try:
            return name, read_images(data, name, isas, args.cpu, ",".join(args.features))
        except TargetError as error:
            raise UsageError(str(error)) from None
    if target is None and not _is_hex(data):
        advice = "for bare machine code, give --cpu"
        raise file_error(name, f"it is neither an ELF file nor a bundle of them; {advice}")
    cpu = (target or required_target(args)).cpu
    if not args.raw and is_text(data):
        data = read_hex(data, name, cpu.conventions.byte_order)
    return name, [Image(cpu, bare_code(cpu, data), "", b"")]


def _is_hex(data: bytes) -> bool:
    try:
        return is_text(data) and bool(read_hex(data, "", "little"))
    except FileError:
        return False


def _listing(name: str, images: list[Image], source_lines: bool) -> Iterator[str]:
    for at, image in enumerate(images):
        is_file = bool(image.data)
        if is_file:
            label = f"({image.label})" if image.label else ""
            heading = f"{printable(name + label)}: {image.cpu.name}\n"
            yield f"\n{heading}" if at else heading
        listing = Listing(image.cpu, image.object_file, source_lines=source_lines)
        yield from listing.text(headings=is_file)


def _json(images: list[Image], source_lines: bool) -> Iterator[str]:
    import json

    listings = (Listing(x.cpu, x.object_file, source_lines=source_lines) for x in images)
    records = (record for listing in listings for record in listing.records())
    yield "["
    for at, record in enumerate(records):
        yield f"{',' if at else ''}\n  {json.dumps(record)}"
    yield "\n]\n"


def _source(name: str, images: list[Image]) -> Iterator[str]:
    from isadef.disasm.source import RecoveredSource

    if len(images) > 1:
        labels = listed(dict.fromkeys(printable(image.label) for image in images))
        message = f"--source writes one object, and this holds {len(images)}, for {labels}"
        raise file_error(name, f"{message}; --cpu picks a processor")
    [image] = images
    source = RecoveredSource(image.cpu, image.object_file)
    for line in source.whole_object() if image.data else source.bare_code():
        yield line + "\n"
