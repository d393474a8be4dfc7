"""What the hardware has to give a kernel: the description's `Resources` record."""

from __future__ import annotations

from isadef.runtime.declarations import Configuration, Resolved


class Resources(Resolved):
    lds_bytes: int
    lds_granule: int
    vgpr_granule: int
    wave32_granule: int
    sgpr_granule: int
    fixed_sgprs: int = 0


def resources_of(cpu: Configuration) -> Resources:
    return cpu.find("Resources", Resources) or _of_released_description(cpu)


def _of_released_description(cpu: Configuration) -> Resources:
    """A stored copy of the first release's description has no such record."""
    return Resources(
        cpu,
        "Resources",
        True,
        lds_bytes=0x10000 if cpu.has("GFX7") else 0x8000,
        lds_granule=1024 if cpu.has("GFX10_3") else 512 if cpu.has("GFX7") else 256,
        vgpr_granule=8 if cpu.has("GFX90A") else 4,
        wave32_granule=8,
        sgpr_granule=8,
    )
