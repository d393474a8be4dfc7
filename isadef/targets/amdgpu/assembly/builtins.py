"""The symbols and functions that AMDGPU assembly may use without defining them."""

from __future__ import annotations

from functools import partial, reduce
from operator import or_

from isadef.asm.reader import Reader
from isadef.runtime.expressions import ParseError
from isadef.runtime.isa import Processor
from isadef.targets.amdgpu.abi.descriptor import extra_sgprs

_MICROCODE_VERSIONS = {"GFX7": 0, "GFX10": 4, "GFX11": 6, "GFX12": 9}
_MICROCODE_VERSIONS |= {"W64_BIT": 0x2000, "W32_BIT": 0x4000, "MDP_BIT": 0x8000}

_GENERIC_STEPPINGS = {"gfx11-generic": 3}
_CACHE_LINE = 128

# occupancy() names generations by LLVM's numbers. The most SGPRs that still allow 10, 9, ... waves:
_GFX8, _GFX10 = 7, 9
_SGPR_STEPS_GFX6, _SGPR_STEPS_GFX8 = (48, 56, 64, 72, 80), (80, 88, 100)


def version_of(cpu: Processor) -> tuple[int, int, int]:
    digits = cpu.name.removeprefix("gfx")
    if digits.endswith("-generic"):
        major, _, minor = digits.removesuffix("-generic").partition("-")
        return int(major), int(minor or 0), _GENERIC_STEPPINGS.get(cpu.name, 0)
    return int(digits[:-2]), int(digits[-2], 16), int(digits[-1], 16)


def install(reader: Reader, is_hsa: bool) -> RegisterCounts:
    cpu, symbols, version = reader.cpu, reader.symbols, version_of(reader.cpu)
    generation = [f".amdgcn.gfx_generation_{x}" for x in ("number", "minor", "stepping")]
    machine = [f".option.machine_version_{x}" for x in ("major", "minor", "stepping")]
    # LLVM defines one set or the other, and sources ask which to learn what they are built for.
    own, other = (generation, machine) if is_hsa else (machine, generation)
    microcode = {f"UC_VERSION_{name}": number for name, number in _MICROCODE_VERSIONS.items()}
    symbols.predefined = dict(zip(own, version, strict=True)) | microcode
    symbols.fallbacks = dict(zip(other, version, strict=True))
    symbols.functions = {
        "max": (None, lambda *numbers: max(numbers)),
        "or": (None, lambda *numbers: reduce(or_, numbers)),
        "alignto": (2, _align_to),
        "extrasgprs": (3, partial(extra_sgprs, cpu)),
        "totalnumvgprs": (2, partial(_total_vgprs, cpu)),
        "occupancy": (7, _occupancy),
        "instprefsize": (1, partial(_prefetched_lines, cpu)),
    }
    counts = RegisterCounts(reader)
    for prefix in "vs":
        name = f".amdgcn.next_free_{prefix}gpr"
        symbols.computed[name] = partial(counts.get, prefix)
        symbols.on_assign[name] = partial(counts.set, prefix)
    if not is_hsa:
        counts.start_kernel()
    return counts


class RegisterCounts:
    """One more than the highest register named so far. It is worked out only when asked for."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._counts = {"v": 0, "s": 0}

    def get(self, prefix: str) -> int:
        cpu, counts = self._reader.cpu, self._counts
        families = {cpu.registers[f"{each}0"].family: each for each in counts}
        for register in self._reader.emitter.take_named_registers():
            if each := families.get(register.family):
                counts[each] = max(counts[each], register.number + register.cells)
        return counts[prefix]

    def start_kernel(self) -> None:
        """Outside amdhsa the counts have other names, and start again with each kernel."""
        for prefix in self._counts:
            self._reader.symbols.computed[f".kernel.{prefix}gpr_count"] = partial(self.get, prefix)
            self.set(prefix, 0)

    def set(self, prefix: str, count: int) -> None:
        self.get(prefix)
        self._reader.emitter.forget()
        self._counts[prefix] = count


def _align_to(number: int, alignment: int) -> int:
    if alignment <= 0:
        raise ParseError(f"cannot align to {alignment}", certain=True)
    return number + -number % alignment


def _prefetched_lines(cpu: Processor, code_bytes: int) -> int:
    """Of the instruction cache, as many as the descriptor's field can ask for."""
    return min(-(-code_bytes // _CACHE_LINE), 255 if cpu.has("GFX12") else 63)


def _total_vgprs(cpu: Processor, agprs: int, vgprs: int) -> int:
    return _align_to(vgprs, 4) + agprs if agprs and cpu.has("GFX90A") else max(agprs, vgprs)


def _occupancy(
    most: int, granule: int, total_vgprs: int, generation: int, waves: int, sgprs: int, vgprs: int
) -> int:
    if sgprs:
        steps = _SGPR_STEPS_GFX8 if generation >= _GFX8 else _SGPR_STEPS_GFX6
        waves = min(waves, most if generation >= _GFX10 else 10 - sum(sgprs > x for x in steps))
    if vgprs > 0:
        fitting = max(total_vgprs // _align_to(vgprs, granule), 1)
        waves = min(waves, most if vgprs < granule else min(fitting, most))
    return waves
