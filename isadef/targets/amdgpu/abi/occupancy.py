"""How many of a kernel's waves a SIMD holds at once, and what keeps it from holding more."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from isadef.runtime.declarations import Configuration, Resolved
from isadef.support.diagnostics import counted
from isadef.targets.amdgpu.abi.descriptor import vgpr_granule
from isadef.targets.amdgpu.abi.resources import resources_of

if TYPE_CHECKING:
    from isadef.targets.amdgpu.abi.kernels import Kernel

_GROUP_SIZE = "the size of a workgroup"


class ComputeUnit(Resolved):
    simds: int
    wave_slots: int
    barriers: int
    lds_bytes: int
    units_in_wgp: int
    vgprs: int
    vgpr_allocation: int
    sgpr_steps: tuple[int, ...]
    waves_with_few_sgprs: int


class Occupancy(NamedTuple):
    waves: int | None = None
    """None if the description has no ComputeUnit."""
    limit: str = ""
    """Such as `128 VGPRs`. It is empty if every wave slot is filled."""


def occupancy(
    cpu: Configuration,
    descriptor: Mapping[str, int],
    sgpr_count: int,
    lds_bytes: int,
    group_waves: range,
) -> Occupancy:
    """`sgpr_count` is the metadata's, or 0. `group_waves` are the sizes a workgroup may have."""
    if (unit := cpu.find("ComputeUnit", ComputeUnit)) is None:
        return Occupancy()
    units = unit.units_in_wgp if descriptor["workgroup_processor_mode"] else 1
    by_size = _waves_in_groups(unit, units, 0, group_waves)
    by_lds = _waves_in_groups(unit, units, lds_bytes, group_waves)
    vgprs, by_vgprs = _vgpr_limit(unit, descriptor)
    sgprs, by_sgprs = _sgpr_limit(unit, descriptor, sgpr_count)
    waves = min(by_lds, by_vgprs, by_sgprs)
    if waves == unit.wave_slots:
        return Occupancy(waves)
    # Compilers ask for spare registers where LDS already leaves no room for more waves.
    if by_lds == waves:
        return Occupancy(waves, f"{lds_bytes} bytes of LDS" if by_lds != by_size else _GROUP_SIZE)
    return Occupancy(waves, f"{vgprs} VGPRs" if by_vgprs == waves else f"{sgprs} SGPRs")


def describe(cpu: Configuration, kernel: Kernel, group_waves: int, lds_bytes: int) -> str:
    """The kernel's occupancy, and a launch's if its workgroups or its dynamic LDS change that."""
    if kernel.occupancy is None:
        return ""
    sizes = range(group_waves, group_waves + 1)
    launched = occupancy(cpu, kernel.descriptor, kernel.sgpr_count, lds_bytes, sizes)
    text = _in_words(Occupancy(kernel.occupancy, kernel.occupancy_limit), " for each SIMD")
    if launched.waves != kernel.occupancy:
        text += f"; as launched {_in_words(launched, '')}"
    return text


def _in_words(found: Occupancy, unit: str) -> str:
    why = f"limited by {found.limit}" if found.limit else "the most that it holds"
    return f"{counted(found.waves or 0, 'wave')}{unit}, {why}"


def _vgpr_limit(unit: ComputeUnit, descriptor: Mapping[str, int]) -> tuple[int, int]:
    """The registers that a wave is given, and how many such waves fit."""
    is_wave32 = bool(descriptor["wavefront_size32"])
    scale = 2 if is_wave32 else 1
    count = (descriptor["vgpr_blocks"] + 1) * vgpr_granule(unit.cpu, is_wave32)
    count += -count % (unit.vgpr_allocation * scale)
    return count, max(unit.vgprs * scale // count, 1)


def _sgpr_limit(unit: ComputeUnit, descriptor: Mapping[str, int], stated: int) -> tuple[int, int]:
    granule = resources_of(unit.cpu).sgpr_granule
    count = (descriptor["sgpr_blocks"] + 1) * granule
    # A step may lie within a granule, where only the metadata tells the two sides apart.
    if count - granule < stated < count:
        count = stated
    return count, unit.waves_with_few_sgprs - sum(count > step for step in unit.sgpr_steps)


def _waves_in_groups(unit: ComputeUnit, units: int, lds_bytes: int, sizes: range) -> int:
    """Waves on the fullest SIMD, when there are as many whole workgroups as fit.

    Of a range of sizes, llc takes the largest, unless the smallest does better. That one is then
    grown for as long as it costs no workgroup.
    """
    simds = unit.simds * units
    slots = unit.wave_slots * simds

    def groups(size: int) -> int:
        barriers = unit.barriers * units if size > 1 else slots
        return min(slots // size, barriers, unit.lds_bytes * units // max(lds_bytes, 1))

    smallest, largest = sizes[0], sizes[-1]
    waves = largest * groups(largest)
    if waves < smallest * groups(smallest):
        waves = groups(smallest) * min(slots // groups(smallest), largest)
    return max(-(-waves // simds), 1)
