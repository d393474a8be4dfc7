"""Unpacking what zlib and zstd have packed."""

from __future__ import annotations

import sys
from importlib import import_module

MAX_UNPACKED_BYTES = 1 << 29
_ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


def unpack(packed: bytes, size: int, *, is_zstd: bool) -> tuple[bytes, int]:
    """Decompress `size` bytes. Return them, and how much input they took. Raises ValueError."""
    engine = import_module(_ZSTD_MODULE if is_zstd else "zlib")
    stream = engine.ZstdDecompressor() if is_zstd else engine.decompressobj()
    damage = engine.ZstdError if is_zstd else engine.error
    try:
        unpacked = stream.decompress(packed, size + 1)
    except damage as error:
        raise ValueError(f"is damaged: {error}") from None
    if len(unpacked) != size:
        raise ValueError("does not unpack to its stated size")
    return unpacked, len(packed) - len(stream.unused_data)
