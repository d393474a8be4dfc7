"""Blocks of settings, one on each line, such as `.amdhsa_kernel` and `.amd_kernel_code_t`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from isadef.asm.reader import Reader
from isadef.asm.sources import directive_of


def read_settings(reader: Reader, end: str, read: Callable[[str], None]) -> None:
    """Pass `read` each line up to the directive `end`. A mistake is reported at its own line."""
    start = reader.place()
    for line in reader.frame.rest:
        text = reader.comments.strip(line).strip()
        if directive_of(text) == end:
            return
        if text and text[0] != "#":
            reader.report.attempt(reader.place(), partial(read, text))
    reader.report.error(start, f"there is no {end} to end this")
