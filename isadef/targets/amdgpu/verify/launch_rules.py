"""Holds a kernel's code against what its descriptor gives it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping

from isadef.runtime.isa import Processor
from isadef.runtime.registers import NamedRegister, RegisterRange
from isadef.targets.amdgpu.abi import descriptor
from isadef.targets.amdgpu.abi.headers import KernelHeader
from isadef.targets.amdgpu.abi.resources import resources_of
from isadef.verify.masks import RegisterMasks, union
from isadef.verify.records import FlowRule
from isadef.verify.structure import Breach
from isadef.verify.summaries import InstructionInfo

_ACCUM_GRANULE = 4
_ENTRY_ALIGNMENT = 256
_SGPRS_AT_LAUNCH = 16
_SYSTEM_SGPRS = ("workgroup_id_x", "workgroup_id_y", "workgroup_id_z", "workgroup_info")


class LaunchRules:
    def __init__(self, cpu: Processor, header: KernelHeader, entry_address: int) -> None:
        self._cpu = cpu
        self._header = header
        self._fields = header.fields
        self._entry_address = entry_address
        self._masks = cpu.service(RegisterMasks)

    def breaches(self, steps: Collection[InstructionInfo]) -> Iterator[Breach]:
        used = union(step.reads | step.writes for step in steps)
        yield from self._alignment()
        yield from self._vector_registers(used)
        yield from self._scalar_registers(used, union(step.writes for step in steps))
        yield from self._initial_sgprs()
        yield from self._scratch(steps)

    def _alignment(self) -> Iterator[Breach]:
        places = (
            ("first instruction", self._entry_address, _ENTRY_ALIGNMENT),
            ("descriptor", self._header.symbol.address, descriptor.SIZE),
        )
        for what, address, size in places:
            if address % size:
                words = {"what": what, "size": size, "log": size.bit_length() - 1}
                yield from self._breach("MisalignedKernel", words)

    def _vector_registers(self, used: int) -> Iterator[Breach]:
        fields, is_wave32 = self._fields, self._header.wave_size == 32
        count = (fields["vgpr_blocks"] + 1) * descriptor.vgpr_granule(self._cpu, is_wave32)
        count += 8 * fields["shared_vgpr_count"]  # these are addressed after a wave's own
        yield from self._beyond("VGPR", count, ".amdhsa_next_free_vgpr", used)
        if not self._cpu.has("GFX90A"):
            if self._cpu.find("AGPR", RegisterRange):  # a file of their own, and as many of them
                yield from self._beyond("AGPR", count, ".amdhsa_next_free_vgpr", used)
            return
        # There is one file, in which a0 is another name for the VGPR at accum_offset.
        split = min((fields["accum_blocks"] + 1) * _ACCUM_GRANULE, count)
        yield from self._beyond("AGPR", count - split, ".amdhsa_next_free_vgpr", used)
        for number in range(split, min(count, self._cpu.get("VGPR", RegisterRange).count)):
            vgpr, agpr = self._range("VGPR", number, 1), self._range("AGPR", number - split, 1)
            if used & vgpr and used & agpr:
                words = {"vgpr": number, "agpr": number - split}
                yield from self._touching("AliasedAccumulator", words, vgpr)
                return

    def _scalar_registers(self, used: int, written: int) -> Iterator[Breach]:
        cpu = self._cpu
        if cpu.has("GFX10"):
            return
        count = (self._fields["sgpr_blocks"] + 1) * resources_of(cpu).sgpr_granule
        if beyond := list(self._beyond("SGPR", count, ".amdhsa_next_free_sgpr", used)):
            yield from beyond
            return
        # From gfx8 the field counts in eights, but the hardware allocates sixteen at a time.
        count += -count % 16 if cpu.has("GFX8") else 0
        has_vcc = bool(used & self._masks.of(cpu.get("VCC", NamedRegister).register))
        has_scratch = bool(written & self._masks.of(cpu.get("FLAT_SCR", NamedRegister).register))
        extra = descriptor.extra_sgprs(cpu, has_vcc, has_scratch, cpu.has("Xnack"))
        if used & (reserved := self._range("SGPR", count - extra, extra)):
            words = {"given": count, "extra": extra}
            yield from self._touching("ReservedSgprs", words, reserved)

    def _initial_sgprs(self) -> Iterator[Breach]:
        fields = self._fields
        system = sum(fields[f"system_sgpr_{name}"] for name in _SYSTEM_SGPRS)
        count = fields["user_sgpr_count"] + system
        if self._header.wave_size == 32 and 0 < count < _SGPRS_AT_LAUNCH:
            words = {"given": count, "wanted": _SGPRS_AT_LAUNCH - system}
            yield from self._breach("FewInitialSgprs", words)

    def _scratch(self, steps: Collection[InstructionInfo]) -> Iterator[Breach]:
        if not any(map(_uses_scratch, steps)):
            return
        is_architected = self._cpu.has(descriptor.ARCHITECTED_SCRATCH)
        switch = "system_sgpr_private_segment_wavefront_offset"
        switch = "enable_private_segment" if is_architected else switch
        has_room = self._fields["private_segment_fixed_size"] or self._fields["uses_dynamic_stack"]
        if not self._fields[switch] or not has_room:
            name = "private_segment_fixed_size" if self._fields[switch] else switch
            words = {"directive": f".amdhsa_{name}"}
            yield from self._breach("ScratchNotEnabled", words, is_culprit=_uses_scratch)

    def _beyond(self, family: str, count: int, directive: str, used: int) -> Iterator[Breach]:
        if used & (
            beyond := self._range(family, count, self._cpu.get(family, RegisterRange).count)
        ):
            words = {"given": f"{count} {family}s", "directive": directive}
            yield from self._touching("BeyondAllocation", words, beyond)

    def _range(self, family: str, first: int, count: int) -> int:
        """The mask of those of these registers that exist."""
        registers = self._cpu.get(family, RegisterRange)
        count = min(count, registers.count - first)
        return self._masks.of(registers.at(first, count)) if count > 0 else 0

    def _breach(
        self,
        rule: str,
        words: Mapping[str, object],
        is_culprit: Callable[[InstructionInfo], object] = lambda step: True,
        registers: int = 0,
    ) -> Iterator[Breach]:
        """Nothing, if this processor or its description has no such rule."""
        if record := self._cpu.find(rule, FlowRule):
            yield Breach(record, words, is_culprit, registers)

    def _touching(self, rule: str, words: Mapping[str, object], registers: int) -> Iterator[Breach]:
        return self._breach(rule, words, lambda x: (x.reads | x.writes) & registers, registers)


def _uses_scratch(step: InstructionInfo) -> bool:
    return "FlatScratch" in step.traits
