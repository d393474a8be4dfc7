"""Finding each kernel's descriptor, or the header that did its job in code object v2."""

from __future__ import annotations

import struct
from typing import NamedTuple

from isadef.objects.object_file import ObjectFile, Symbol
from isadef.runtime.isa import Processor
from isadef.targets.amdgpu.abi import descriptor

V2_SIZE = 256
STT_AMDGPU_HSA_KERNEL = 10
SUFFIX = ".kd"


class KernelHeader(NamedTuple):
    name: str
    symbol: Symbol
    fields: dict[str, int]
    """By the names of `descriptor.FIELDS`."""

    @property
    def is_v2(self) -> bool:
        return self.symbol.type == STT_AMDGPU_HSA_KERNEL

    @property
    def wave_size(self) -> int:
        return 32 if self.fields["wavefront_size32"] else 64


def kernel_headers(cpu: Processor, object_file: ObjectFile) -> list[KernelHeader]:
    headers = []
    for symbol in object_file.symbols:
        is_v2 = symbol.type == STT_AMDGPU_HSA_KERNEL
        if symbol.section and symbol.value >= 0 and (is_v2 or symbol.name.endswith(SUFFIX)):
            size = V2_SIZE if is_v2 else descriptor.SIZE
            data = symbol.section.data[symbol.value : symbol.value + size]
            if len(data) == size:
                fields = descriptor.unpack(cpu, _as_descriptor(data) if is_v2 else data)
                headers.append(KernelHeader(symbol.name.removesuffix(SUFFIX), symbol, fields))
    return headers


def with_wave_size(cpu: Processor, lanes: int) -> Processor:
    return cpu if cpu.conventions.lanes == lanes else with_switches(cpu, f"+wavefrontsize{lanes}")


def with_switches(cpu: Processor, switches: str) -> Processor:
    """The same processor with its other features as they are."""
    kept = [
        ("+" if feature in cpu.features else "-") + flag
        for flag, (feature, meaning) in cpu.isa.flags.items()
        if meaning
    ]
    return cpu.isa.processor(cpu.name, ",".join([*kept, switches]))


def _as_descriptor(header: bytes) -> bytes:
    """The descriptor kept the header's entry offset and registers in place, and moved the rest."""
    properties, private, group, kernarg = struct.unpack_from("<3I4xI", header, 56)
    dynamic_stack = properties >> 20 & 1
    properties = properties & 0x47F | dynamic_stack << 11
    fields = group, private, kernarg, header[16:24], header[48:56], properties
    return struct.pack("<3I4x8s24x8sH6x", *fields)
