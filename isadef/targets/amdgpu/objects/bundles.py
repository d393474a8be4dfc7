"""Offload bundles: the code objects that a HIP build packs together, one for each processor."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import Any

from isadef.objects.compression import MAX_UNPACKED_BYTES, unpack
from isadef.objects.elf_reader import MAGIC as ELF_MAGIC
from isadef.objects.object_file import ObjectFile
from isadef.support.files import file_error

_PLAIN, _COMPRESSED = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_EITHER = re.compile(_PLAIN + b"|" + _COMPRESSED)
# By version: the fields after the magic, version and method. The last is a hash, and the one
# before it the unpacked size. From version 2, the first is the size of the whole bundle.
_COMPRESSED_HEADERS = {1: "<IQ", 2: "<IIQ", 3: "<QQQ"}
_ZLIB, _ZSTD = 0, 1


def is_bundle(data: bytes) -> bool:
    return data.startswith((_PLAIN, _COMPRESSED))


def embedded(host: ObjectFile) -> bytes:
    """The bundles in a host program, library or object."""
    return b"".join(each.data for each in host.sections if each.name == ".hip_fatbin")


def unbundle(data: bytes, name: str) -> list[tuple[str, bytes]]:
    """The label and bytes of each code object in one or more bundles."""
    entries = [x for x in _Unpacker(name).entries(data) if not x[0].startswith("host-")]
    objects = [(label, content) for label, content in entries if content.startswith(ELF_MAGIC)]
    if not objects:
        held = f"; {entries[0][0]} is bitcode or another format" if entries else ""
        raise file_error(name, f"the offload bundle holds no code object{held}")
    return objects


class _Unpacker:
    def __init__(self, name: str) -> None:
        self._name = name
        self._allowance = MAX_UNPACKED_BYTES

    def entries(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        """A linker lays its inputs' bundles one after another, with padding between."""
        at = 0
        while found := _EITHER.search(data, at):
            if found[0] == _PLAIN:
                entries, at = self._plain(data, found.start())
            else:
                unpacked, at = self._decompress(data, found.start())
                entries, _ = self._plain(unpacked, 0)
            yield from entries

    def _plain(self, data: bytes, start: int) -> tuple[list[tuple[str, bytes]], int]:
        """A bundle's entries, and where it ends."""
        magic, count = self._unpack(f"<{len(_PLAIN)}sQ", data, start)
        if magic != _PLAIN:
            raise file_error(self._name, "what is compressed here is not an offload bundle")
        entries = []
        end = at = start + len(_PLAIN) + 8
        for _ in range(count):
            offset, size, label_size = self._unpack("<QQQ", data, at)
            label = self._slice(data, at + 24, label_size).decode("latin-1")
            self._spend(size)
            entries.append((label, self._slice(data, start + offset, size)))
            at += 24 + label_size
            end = max(end, at, start + offset + size)
        return entries, end

    def _decompress(self, data: bytes, start: int) -> tuple[bytes, int]:
        version, method = self._unpack("<4xHH", data, start)
        if version not in _COMPRESSED_HEADERS or method not in (_ZLIB, _ZSTD):
            what = f"version {version} and method {method}"
            raise file_error(self._name, f"a compressed offload bundle of {what} is not supported")
        layout = _COMPRESSED_HEADERS[version]
        *total, size, _ = self._unpack(layout, data, start + 8)
        header = 8 + struct.calcsize(layout)
        packed_size = max(total[0] - header, 0) if total else len(data) - start - header
        packed = self._slice(data, start + header, packed_size)
        self._spend(size)
        try:
            unpacked, used = unpack(packed, size, is_zstd=method == _ZSTD)
        except ValueError as error:
            raise file_error(self._name, f"the offload bundle {error}") from None
        return unpacked, start + header + used

    def _unpack(self, layout: str, data: bytes, at: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self._slice(data, at, struct.calcsize(layout)))

    def _slice(self, data: bytes, at: int, size: int) -> bytes:
        if at + size > len(data):
            raise file_error(self._name, "the offload bundle is truncated")
        return data[at : at + size]

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            limit = MAX_UNPACKED_BYTES >> 20
            raise file_error(self._name, f"the offload bundles unpack to over {limit} MiB")
