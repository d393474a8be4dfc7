"""AMDGPU's own directives, symbols and relocations."""

from __future__ import annotations

import struct
from functools import partial

from isadef.asm import dialect
from isadef.asm import objects as elf
from isadef.asm.directives.symbols import common_symbol
from isadef.asm.reader import Reader
from isadef.asm.sources import string
from isadef.asm.symbols import Sum
from isadef.runtime.diagnostics import listed, suggestion
from isadef.runtime.expressions import Mismatch, Symbolic
from isadef.runtime.instruction import Instruction
from isadef.targets.amdgpu import builtins, relocations
from isadef.targets.amdgpu.branch_padding import BranchPadding
from isadef.targets.amdgpu.kernel_block import KernelBlock
from isadef.targets.amdgpu.target_id import VERSIONS, TargetId

_NT_AMDGPU_METADATA = 32
_SHN_AMDGPU_LDS = 0xFF00
_S_NOP = struct.pack("<I", 0xBF800000)
_SCRATCH_RESOURCE = ("SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1")
_VERSION_2 = """
    .hsa_code_object_version .hsa_code_object_isa .amdgpu_hsa_kernel .amd_amdgpu_isa .hsatext
"""
_OTHER_BLOCKS = {
    ".amd_kernel_code_t": "code object version 2",
    ".amd_amdgpu_hsa_metadata": "code object version 2",
    ".amdgpu_pal_metadata": "PAL's metadata",
}


class Dialect(dialect.Dialect):
    data_sizes = {".word": 4, ".hword": 2}  # noqa: RUF012

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._target = TargetId(self.cpu)
        builtins.install(reader)
        self._padding = BranchPadding(reader)
        self.directives = {
            **self._padding.statements,
            ".amdgcn_target": lambda _, text: self._target.declare(string(text)),
            ".amdhsa_code_object_version": self._set_version,
            ".amdhsa_kernel": lambda _, text: KernelBlock(reader, self._target).read(text),
            ".amdgpu_metadata": _metadata,
            ".amdgpu_lds": _lds_symbol,
            **dict.fromkeys(_VERSION_2.split(), partial(_unsupported, "code object version 2", "")),
            **{
                x: partial(_unsupported, what, f".end_{x[1:]}") for x, what in _OTHER_BLOCKS.items()
            },
        }

    def identity(self) -> elf.Identity:
        return self._target.identity()

    def grow(self) -> bool:
        return self._padding.grow()

    def padding(self, size: int) -> bytes:
        return bytes(size % 4) + _S_NOP * (size // 4)

    def specified(self, specifier: str, number: int) -> int:
        kind = relocations.KINDS[_kind(specifier)]
        if kind.pc_relative:
            raise Mismatch(f"@{specifier} needs a label, not a number")
        return kind.encode(number, 0) % 2**32 if kind.encode else number

    def data_relocation(self, specifier: str, size: int) -> int:
        number = _kind(specifier)
        if relocations.KINDS[number].size > size:
            raise Mismatch(f"@{specifier} does not fit in {size} bytes")
        return number

    def operand_relocation(
        self, instruction: Instruction, operand: int, expression: Symbolic, value: Sum
    ) -> tuple[int, int]:
        symbols, written = self.reader.symbols, instruction.values[operand]
        is_branch = operand == instruction.form.shape.branch_operand
        if is_branch and value.plus and value.plus[0].section and not value.specifier:
            return relocations.REL16, 0
        if not written.literal:
            raise Mismatch(symbols.why_unknown(value, written.text))
        at = instruction.size - len(written.literal)
        if value.specifier:
            return self.data_relocation(value.specifier, len(written.literal)), at
        if value.plus and value.plus[0].name in _SCRATCH_RESOURCE:
            value.plus[0].binding = elf.STB_GLOBAL  # a driver defines these
            return relocations.ABS32_LO, at
        # As in LLVM, a bare label is its distance from the literal, unless something is subtracted.
        is_relative = value.minus or expression.operator != "-"
        return relocations.REL32 if is_relative else relocations.ABS32, at

    def _set_version(self, reader: Reader, text: str) -> None:
        version = reader.symbols.integer(text)
        if version not in VERSIONS:
            raise Mismatch(f"the code object version must be {listed(map(str, VERSIONS), 'or')}")
        self._target.version = version


def _kind(specifier: str) -> int:
    if specifier not in relocations.SPECIFIERS:
        hint = suggestion(specifier, relocations.SPECIFIERS)
        raise Mismatch(f"unknown relocation specifier '{specifier}'{hint}")
    return relocations.SPECIFIERS[specifier]


def _metadata(reader: Reader, text: str) -> None:
    from isadef.targets.amdgpu.metadata_block import read_metadata

    if packed := read_metadata(reader):
        notes = reader.sections.get(".note")
        notes.section.flags |= elf.SHF_ALLOC
        header = struct.pack("<III8s", 7, len(packed), _NT_AMDGPU_METADATA, b"AMDGPU")
        reader.sections.fill(notes, header + packed)
        reader.sections.align(notes, 4)


def _lds_symbol(reader: Reader, text: str) -> None:
    name, size, alignment = common_symbol(reader, text, 4)
    most = 65536 if reader.cpu.has("GFX7") else 32768
    if size > most:
        raise Mismatch(f"{reader.cpu.name} has {most} bytes of LDS, not {size}")
    symbol = reader.symbols[name]
    symbol.index, symbol.value, symbol.size = _SHN_AMDGPU_LDS, alignment, size
    symbol.type, symbol.binding = elf.STT_OBJECT, symbol.binding or elf.STB_GLOBAL


def _unsupported(what: str, closer: str, reader: Reader, text: str) -> None:
    cure = "describe the kernel with .amdhsa_kernel and .amdgpu_metadata"
    reader.report.error(reader.place(), f"{what} cannot be written; {cure}")
    if closer:
        reader.frame.block((), [closer])
