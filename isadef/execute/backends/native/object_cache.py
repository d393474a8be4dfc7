"""Object code on disk, named by a digest of all that went into it.

A file appears by a rename and starts with a checksum, so parallel runs, kills and full disks can
cost a compilation and nothing worse.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from isadef.support.cache import cache_folder
from isadef.support.diagnostics import FileError
from isadef.support.files import write_bytes

MOST_BYTES = 256 << 20
_SHARDS = 16
"""Folders, by a name's first digit. Each is trimmed alone, so that trimming stays quick."""


def cached_object(source: str, compile_source: Callable[[], bytes]) -> bytes:
    name = hashlib.sha256(source.encode()).hexdigest()
    path = cache_folder() / "native" / name[0] / name
    with suppress(OSError):
        stored = path.read_bytes()
        code = stored[len(_checksum(name, b"")) :]
        if stored == _checksum(name, code) + code:
            os.utime(path)
            return code
    code = compile_source()
    with suppress(OSError, FileError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, _checksum(name, code) + code)
        _trim(path.parent)
    return code


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _trim(shard: Path) -> None:
    """Remove the files that were used longest ago."""
    room = MOST_BYTES // _SHARDS
    for entry in sorted(os.scandir(shard), key=lambda each: each.stat().st_mtime, reverse=True):
        room -= entry.stat().st_size
        if room < 0:
            os.unlink(entry)
