"""The driver that Triton asks for its target, its limits, and a way to load and launch code."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.runtime import driver

from isadef._program import Program
from isadef.api import load
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import TargetError
from isadef.targets.amdgpu.abi.resources import resources_of
from isadef.triton.clock import benchmark
from isadef.triton.launcher import Launcher
from isadef.triton.runner import Runner
from isadef.triton.tensors import new_buffer

_COMPUTE_UNITS = 8
"""A processor's name does not say how many a chip has. Persistent kernels size grids by it."""


class Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = Launcher

    def __init__(self, cpu: Processor, runner: Runner) -> None:
        if not cpu.platform.has_kernels or not cpu.has("GFX9") or "generic" in cpu.name:
            raise TargetError(f"Triton does not compile for {cpu.name}; try gfx942 or gfx1100")
        self.runner = runner
        self.utils = _Utilities(cpu)
        self._target = GPUTarget("hip", cpu.name, cpu.conventions.lanes)

    @classmethod
    def is_active(cls) -> bool:
        return isinstance(driver._active, cls)

    def get_current_target(self) -> GPUTarget:
        return self._target

    def get_current_device(self) -> str:
        """Triton keeps kernels and limits by device, so each processor is one, and none is 0."""
        return str(self._target.arch)

    def set_current_device(self, device: object) -> None:
        if device not in (0, self.get_current_device()):
            raise TargetError(f"there is one device, {self.get_current_device()}, not {device!r}")

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def map_python_to_cpp_type(self, ty: str) -> str:
        return str(ty_to_cpp(ty))

    def allocate_default_profile_scratch(self, size: int, alignment: int, stream: object) -> object:
        return new_buffer(size, alignment, stream)

    def get_benchmarker(self) -> Callable[..., Any]:
        return benchmark

    def get_device_interface(self) -> object:
        return self.runner.clock

    def get_empty_cache_for_benchmark(self) -> None:
        """No cache is modelled, so a benchmark has none to flush."""

    def clear_cache(self, cache: None) -> None:
        pass


class _Utilities:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu

    def get_device_properties(self, device: object = None) -> dict[str, object]:
        """The keys of Triton's HIP driver. The rates are zero, since time is not modelled."""
        return {
            "arch": self._cpu.name,
            "warpSize": self._cpu.conventions.lanes,
            "max_shared_mem": resources_of(self._cpu).lds_bytes,
            "max_num_regs": 1 << 16,
            "max_threads_per_sm": 2048,
            "multiprocessor_count": _COMPUTE_UNITS,
            "cooperativeLaunch": 1,
            "sm_clock_rate": 0,
            "mem_clock_rate": 0,
            "mem_bus_width": 0,
        }

    def load_binary(
        self, name: str, code_object: bytes, shared: int, device: object
    ) -> tuple[Program, Program, int, int, int]:
        """The module, the function, its registers, its spilled words and its most threads."""
        # Triton's LLVM names halves of registers on gfx12, where LLVM 22 by default does not.
        program = _program(code_object, "+real-true16" if self._cpu.has("GFX11") else "")
        kernel = program.kernels[name]
        spills = kernel.descriptor["private_segment_fixed_size"] // 4
        return program, program, kernel.vgpr_count, spills, kernel.max_group_size

    def unload_module(self, module: Program) -> None:
        """A program goes with its last reference."""


@lru_cache(maxsize=64)
def _program(code_object: bytes, features: str) -> Program:
    """Each `device` block loads its kernels again."""
    return load(code_object, features=features)
