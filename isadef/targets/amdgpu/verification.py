"""What a kernel's descriptor gives it: the verifier's hook."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from isadef.analysis.masks import RegisterMasks
from isadef.analysis.structure import Excess, Launch
from isadef.asm.objects import ObjectFile
from isadef.runtime.isa import Processor
from isadef.targets.amdgpu.descriptor import SGPR_GRANULE, vgpr_granule
from isadef.targets.amdgpu.headers import kernel_headers, with_wave_size
from isadef.targets.amdgpu.reading import processor_of

_ACCUM_GRANULE = 4


def processor_for(cpu: Processor, object_file: ObjectFile) -> Processor:
    """Source may turn xnack off, with `.amdgcn_target`."""
    if not object_file.identity.flags or not cpu.has("Xnack"):
        return cpu
    if "-xnack" not in processor_of(cpu.isa, object_file)[1]:
        return cpu
    return with_wave_size(cpu.isa.processor(cpu.name, "-xnack"), cpu.conventions.lanes)


def launches(cpu: Processor, object_file: ObjectFile) -> dict[str, Launch]:
    """By the name of each kernel's symbol."""
    return {
        x.name: Launch(x.name, list(_lacks(cpu, x.fields, x.wave_size)), cpu["RunsOffTheEnd"])
        for x in kernel_headers(cpu, object_file)
    }


def _lacks(cpu: Processor, fields: Mapping[str, int], wave_size: int) -> Iterator[Excess]:
    vgprs = (fields["vgpr_blocks"] + 1) * vgpr_granule(cpu, wave_size == 32)
    # Shared VGPRs are addressed after a wave's own.
    vgprs += 8 * fields.get("shared_vgpr_count", 0)
    given = {"VGPR": (vgprs, ".amdhsa_next_free_vgpr")}
    if cpu.has("GFX90A"):
        split = min((fields.get("accum_blocks", 0) + 1) * _ACCUM_GRANULE, vgprs)
        given["VGPR"] = split, ".amdhsa_accum_offset and .amdhsa_next_free_vgpr"
        given["AGPR"] = vgprs - split, ".amdhsa_next_free_vgpr"
    if not cpu.has("GFX10"):
        given["SGPR"] = (fields["sgpr_blocks"] + 1) * SGPR_GRANULE, ".amdhsa_next_free_sgpr"
    for name, (count, directive) in given.items():
        family = cpu[name]
        if count < family.count:
            beyond = cpu.service(RegisterMasks).of(family.at(count, family.count - count))
            words = {"given": f"{count} {name}s", "directive": directive}
            yield Excess(cpu["BeyondAllocation"], beyond, words)
