"""The verifier's hooks: what a descriptor gives a kernel, and where a computed jump goes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from isadef.analysis.masks import RegisterMasks
from isadef.analysis.structure import Excess, Launch
from isadef.analysis.summaries import Summary
from isadef.asm.objects import ObjectFile
from isadef.runtime.constraints import same
from isadef.runtime.isa import Processor
from isadef.targets.amdgpu.descriptor import SGPR_GRANULE, vgpr_granule
from isadef.targets.amdgpu.headers import kernel_headers, with_wave_size
from isadef.targets.amdgpu.reading import processor_of

_ACCUM_GRANULE = 4
_LOOK_BACK = 64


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


def computed_jump(steps: Sequence[Summary], at: int) -> tuple[int, int] | None:
    """For a long branch or a tail call: the step that its distance counts from, and that distance.

    Compilers write these as s_getpc_b64, s_add_u32, s_addc_u32 and, perhaps later, s_setpc_b64.
    """
    address = steps[at].reads
    writers: list[int] = []
    for earlier in range(at - 1, max(at - _LOOK_BACK, -1), -1) if address else ():
        if steps[earlier].profile.steers or len(writers) == 3:
            break
        if steps[earlier].writes & address:
            writers.append(earlier)
    if [steps[x].profile.opcode.name for x in writers] != [
        "S_ADDC_U32",
        "S_ADD_U32",
        "S_GETPC_B64",
    ]:
        return None
    halves = [steps[x] for x in writers[:2]]
    if any(
        x.operand("src1").registers or not same(x.operand("src0"), x.operand("sdst"))
        for x in halves
    ):
        return None
    high, low = (x.operand("src1").number % 2**32 for x in halves)
    return writers[2] + 1, ((high << 32 | low) + 2**63) % 2**64 - 2**63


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
