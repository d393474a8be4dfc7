"""The buffer that OpenCL's `printf` fills, as does HIP's with -mprintf-kind=buffered.

It starts with the bytes used and the bytes that it has. Records follow, whose format strings are
in the code object's metadata. The host prints them when the kernel has ended.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable

import numpy as np

from isadef.execute.memory import Memory
from isadef.targets.amdgpu.abi.console import Console
from isadef.targets.amdgpu.abi.printf import PackedValues, formatted

_BUFFER_BYTES = 4 << 20
_NEARLY_FULL = _BUFFER_BYTES - (4 << 10)
"""A record that does not fit leaves no trace, so this is the only sign of one."""
_HIP_FORMAT = re.compile(r"0:0:([0-9a-f]{1,16}),(.*)", re.DOTALL)
_OPENCL_FORMAT = re.compile(r"(\d{1,9}):\d+:((?:\d{1,9}:)*)(.*)", re.DOTALL)
_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "v": "\v", "72": ":"}
_TO_STDERR, _HAS_HASH = 1, 2


class PrintfBuffer:
    def __init__(self, memory: Memory, formats: Iterable[str], console: Console) -> None:
        self._console = console
        self._by_hash: dict[int, bytes] = {}
        self._by_id: dict[int, tuple[list[int], bytes]] = {}
        """The size of each argument, and the format."""
        for entry in formats:
            if match := _HIP_FORMAT.fullmatch(entry):
                self._by_hash[int(match[1], 16)] = match[2].encode()
            elif match := _OPENCL_FORMAT.fullmatch(entry):
                template = re.sub(r"\\([abfnrv]|72)", lambda x: _ESCAPES[x[1]], match[3])
                sizes = [int(size) for size in match[2].split(":")[:-1]]
                self._by_id[int(match[1])] = sizes, template.encode()
        self._data = np.zeros(_BUFFER_BYTES, np.uint8)
        struct.pack_into("<II", self._data.data, 0, 0, _BUFFER_BYTES)
        self.address = memory.map("the printf buffer", self._data).address

    def flush(self) -> None:
        [used] = struct.unpack_from("<I", self._data.data)
        records = memoryview(self._data[8 : 8 + used].tobytes())
        print_record = self._print_opencl if self._by_id else self._print_hip
        while size := len(records) >= 4 and print_record(records):
            records = records[size:]
        if records:
            self._warn("a record in the printf buffer is unfinished or malformed")
        elif used > _NEARLY_FULL:
            self._warn(f"the printf buffer of {_BUFFER_BYTES >> 20} MiB is full")

    def _warn(self, cause: str) -> None:
        self._console.write(f"warning: {cause}, so some output may be lost\n", is_error=True)

    def _print_opencl(self, records: memoryview) -> int:
        """Print the first record and return its size, or 0 if it is none."""
        [identity] = struct.unpack_from("<I", records)
        if identity not in self._by_id:
            return 0
        sizes, template = self._by_id[identity]
        fields, end = [], 4
        for size in sizes:
            fields.append(bytes(records[end : end + size]))
            end += size
        self._console.write(formatted(template, _Fields(fields)), is_error=False)
        return end

    def _print_hip(self, records: memoryview) -> int:
        [control] = struct.unpack_from("<I", records)
        values = PackedValues(bytes(records[4 : control >> 2]))
        if control & _HAS_HASH:
            template = self._by_hash.get(int.from_bytes(values.number() or b"", "little"))
        else:
            template = values.string()
        if template is None:
            return 0
        self._console.write(formatted(template, values), is_error=bool(control & _TO_STDERR))
        return int(control >> 2)


class _Fields:
    """OpenCL's arguments, each of the size that the metadata gives."""

    def __init__(self, fields: list[bytes]) -> None:
        self._fields = iter(fields)

    def number(self) -> bytes | None:
        return next(self._fields, None)

    def string(self) -> bytes | None:
        field = self.number()
        return None if field is None else field.partition(b"\0")[0]
