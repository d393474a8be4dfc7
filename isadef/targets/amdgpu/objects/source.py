"""AMDGPU's own directives in disassembled source. One is used only if it gives the same bytes."""

from __future__ import annotations

from collections.abc import Iterator

from isadef.asm.assembler import assemble
from isadef.disasm.source import DirectiveBlock, quoted
from isadef.objects.elf_reader import read_notes
from isadef.objects.object_file import SHN_COMMON, ObjectFile, Section, Symbol
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import Error
from isadef.targets.amdgpu.abi import descriptor
from isadef.targets.amdgpu.abi.headers import STT_AMDGPU_HSA_KERNEL, KernelHeader, kernel_headers
from isadef.targets.amdgpu.abi.kernels import METADATA_NOTE, unpack_metadata
from isadef.targets.amdgpu.assembly.branch_padding import BAD_DISTANCE
from isadef.targets.amdgpu.objects.reading import mode_switches
from isadef.targets.amdgpu.objects.relocations import REL64
from isadef.targets.amdgpu.objects.target_id import OS_ABIS, VERSIONS

_SHN_AMDGPU_LDS = 0xFF00


def preamble(cpu: Processor, object_file: ObjectFile) -> Iterator[str]:
    identity, switchable = object_file.identity, cpu.isa.processors[cpu.name].switchable
    switches = [x for x in mode_switches(identity) if cpu.isa.flags[x[1:]][0] in switchable]
    modes = "".join(sorted(f":{switch[1:]}{switch[0]}" for switch in switches))
    system = next((name for name, abi in OS_ABIS.items() if abi == identity.os_abi), "unknown")
    if system != "amdhsa" or identity.abi_version + 2 in VERSIONS:
        yield f'\t.amdgcn_target "amdgcn-amd-{system}--{cpu.name}{modes}"'
    if system == "amdhsa" and identity.abi_version + 2 in VERSIONS:
        yield f"\t.amdhsa_code_object_version {identity.abi_version + 2}"


def declaration(symbol: Symbol, name: str) -> str:
    """For a symbol that AMDGPU declares in a way of its own."""
    if symbol.index == SHN_COMMON:
        return f"\t.comm {name}, {symbol.size}, {max(symbol.value.bit_length() - 1, 0)}"
    is_lds = symbol.index == _SHN_AMDGPU_LDS
    return f"\t.amdgpu_lds {name}, {symbol.size}, {symbol.value}" if is_lds else ""


def symbol_type(symbol: Symbol, name: str) -> str:
    """The directive for a type that only AMDGPU has."""
    return f"\t.amdgpu_hsa_kernel {name}" if symbol.type == STT_AMDGPU_HSA_KERNEL else ""


def is_padded(cpu: Processor, distance: int) -> bool:
    """Whether a branch to a label this far past its end would be assembled with a nop after it."""
    return distance == BAD_DISTANCE and cpu.has("Offset3fBug")


def blocks(cpu: Processor, object_file: ObjectFile) -> Iterator[DirectiveBlock]:
    named: dict[str, Symbol | None] = {}
    for symbol in object_file.symbols:
        named[symbol.name] = None if symbol.name in named else symbol
    pointees = {
        (section, x.offset): (x.symbol.section, x.symbol.value + x.addend - descriptor.ENTRY_AT)
        for section in object_file.sections
        for x in section.relocations
        if x.symbol and x.type == REL64
    }
    for header in kernel_headers(cpu, object_file):
        code, place = named.get(header.name), header.symbol
        if code is None or code.section is None or header.is_v2 or not named[place.name]:
            continue
        pointee = place.section and pointees.get((place.section, place.value + descriptor.ENTRY_AT))
        is_linked_to_it = place.address + header.fields["entry_offset"] == code.address
        if is_linked_to_it if object_file.is_linked else pointee == (code.section, code.value):
            yield from _kernel_block(cpu, header)
    if notes := object_file.section(".note"):
        yield from _metadata_block(cpu, object_file, notes)


def _kernel_block(cpu: Processor, header: KernelHeader) -> Iterator[DirectiveBlock]:
    section, start = header.symbol.section, header.symbol.value
    assert section
    data = bytearray(section.data[start : start + descriptor.SIZE])
    data[descriptor.ENTRY_AT : descriptor.ENTRY_AT + 8] = bytes(8)
    settings = descriptor.directives(cpu, bytes(data)) or []
    lines = [
        f"\t.amdhsa_kernel {quoted(header.name)}",
        *(f"\t\t{setting}" for setting in settings),
        "\t.end_amdhsa_kernel",
    ]
    if _assembled(cpu, lines, ".text") == bytes(data):
        yield DirectiveBlock(section, start, start + descriptor.SIZE, lines)


def _metadata_block(
    cpu: Processor, object_file: ObjectFile, section: Section
) -> Iterator[DirectiveBlock]:
    import yaml

    lines = []
    for note in read_notes(section, object_file.identity):
        if note[:2] == METADATA_NOTE:
            try:
                text = yaml.safe_dump(
                    unpack_metadata(note.data), explicit_start=True, explicit_end=True, width=2**30
                )
            except (yaml.YAMLError, RecursionError):
                return
            lines += ["\t.amdgpu_metadata", *text.splitlines(), "\t.end_amdgpu_metadata"]
    if lines and _assembled(cpu, lines, section.name) == section.data:
        yield DirectiveBlock(section, 0, section.size, lines)


def _assembled(cpu: Processor, lines: list[str], section_name: str) -> bytes | None:
    try:
        section = assemble(cpu, "\n".join(lines)).object.section(section_name)
    except Error:
        return None
    return section.data if section else None
