"""The AMDHSA platform: where each job is done."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from isadef.runtime import platform
from isadef.targets.amdgpu.names import NAMES

if TYPE_CHECKING:
    from isadef.asm.dialect import Dialect
    from isadef.asm.reader import Reader
    from isadef.disasm.source import DirectiveBlock
    from isadef.execute.dispatch import LaunchRequest
    from isadef.execute.faults import RegisterReader
    from isadef.execute.loader import LoadedObject
    from isadef.mir.module import Pass, SelectInserter
    from isadef.objects.object_file import ObjectFile, Relocation, Section, Symbol
    from isadef.objects.relocations import Linkage
    from isadef.runtime.instruction import Instruction
    from isadef.runtime.isa import Isa, Processor
    from isadef.verify.cfg import ControlFlowGraph
    from isadef.verify.structure import Launch
    from isadef.verify.summaries import InstructionInfo


class Platform(platform.Platform):
    names = NAMES
    has_kernels = True

    def dialect(self, reader: Reader) -> Dialect:
        from isadef.targets.amdgpu.assembly.dialect import Dialect

        return Dialect(reader)

    def linkage(self, cpu: Processor) -> Linkage:
        from isadef.targets.amdgpu.objects.relocations import LINKAGE

        return LINKAGE

    def loader_value(self, relocation: Relocation, symbol_address: int, base: int) -> bytes | None:
        from isadef.targets.amdgpu.objects.reading import loader_value

        return loader_value(relocation, symbol_address, base)

    def processor_of(self, isa: Isa, object_file: ObjectFile) -> tuple[str, str]:
        from isadef.targets.amdgpu.objects.reading import processor_of

        return processor_of(isa, object_file)

    def generic_processor(self, cpu: Processor) -> str | None:
        from isadef.targets.amdgpu.objects.target_id import generic_for

        return generic_for(cpu)

    def is_bundle(self, data: bytes) -> bool:
        from isadef.targets.amdgpu.objects.bundles import is_bundle

        return is_bundle(data)

    def embedded_bundle(self, host: ObjectFile) -> bytes:
        from isadef.targets.amdgpu.objects.bundles import embedded

        return embedded(host)

    def unbundle(self, data: bytes, name: str) -> list[tuple[str, bytes]]:
        from isadef.targets.amdgpu.objects.bundles import unbundle

        return unbundle(data, name)

    def entry_points(
        self, cpu: Processor, object_file: ObjectFile
    ) -> Mapping[Symbol, tuple[int, Processor]]:
        from isadef.targets.amdgpu.objects.reading import entries

        return entries(cpu, object_file)

    def source_preamble(self, cpu: Processor, object_file: ObjectFile) -> Iterable[str]:
        from isadef.targets.amdgpu.objects.source import preamble

        return preamble(cpu, object_file)

    def source_blocks(self, cpu: Processor, object_file: ObjectFile) -> Iterable[DirectiveBlock]:
        from isadef.targets.amdgpu.objects.source import blocks

        return blocks(cpu, object_file)

    def symbol_declaration(self, symbol: Symbol, name: str) -> str:
        from isadef.targets.amdgpu.objects.source import declaration

        return declaration(symbol, name)

    def symbol_type(self, symbol: Symbol, name: str) -> str:
        from isadef.targets.amdgpu.objects.source import symbol_type

        return symbol_type(symbol, name)

    def pads_branch(self, cpu: Processor, distance: int) -> bool:
        from isadef.targets.amdgpu.objects.source import is_padded

        return is_padded(cpu, distance)

    def processor_of_source(self, cpu: Processor, object_file: ObjectFile) -> Processor:
        from isadef.targets.amdgpu.verify.program import processor_for

        return processor_for(cpu, object_file)

    def launches(self, cpu: Processor, object_file: ObjectFile) -> Mapping[str, Launch]:
        from isadef.targets.amdgpu.verify.program import launches

        return launches(cpu, object_file)

    def computed_jump(self, code: Sequence[InstructionInfo], at: int) -> tuple[int, int] | None:
        from isadef.targets.amdgpu.verify.program import computed_jump

        return computed_jump(code, at)

    def jump_tables(
        self,
        cpu: Processor,
        object_file: ObjectFile,
        section: Section,
        offsets: Sequence[int],
        graph: ControlFlowGraph,
    ) -> platform.JumpTables:
        from isadef.targets.amdgpu.verify.jump_tables import JumpTables

        return JumpTables(cpu, object_file, section, offsets, graph)

    def kernels(
        self, cpu: Processor, object_file: ObjectFile, name: str
    ) -> Mapping[str, platform.Kernel]:
        from isadef.targets.amdgpu.abi.kernels import read_kernels

        return read_kernels(cpu, object_file, name)

    def launch(self, loaded: LoadedObject, kernel: platform.Kernel, request: LaunchRequest) -> None:
        from isadef.targets.amdgpu.abi.kernels import Kernel
        from isadef.targets.amdgpu.abi.launch import launch

        assert isinstance(kernel, Kernel)
        launch(loaded, kernel, request)

    def describe_occupancy(
        self,
        cpu: Processor,
        kernel: platform.Kernel,
        waves_per_group: int,
        space_sizes: Mapping[str, int],
    ) -> str:
        from isadef.targets.amdgpu.abi.kernels import Kernel
        from isadef.targets.amdgpu.abi.occupancy import describe

        assert isinstance(kernel, Kernel)
        return describe(cpu, kernel, waves_per_group, space_sizes["Local"])

    def fault_notes(self, instruction: Instruction, read: RegisterReader) -> Iterable[str]:
        from isadef.targets.amdgpu.abi.faults import notes

        return notes(instruction, read)

    def passes(self) -> Mapping[str, Pass]:
        from isadef.targets.amdgpu.mir import PASSES

        return PASSES

    def select_inserter(self) -> SelectInserter:
        from isadef.targets.amdgpu.mir.selects import insert_vector_select

        return insert_vector_select
