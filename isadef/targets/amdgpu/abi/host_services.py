"""What the runtime does for a running kernel, through the buffers in its hidden arguments."""

from __future__ import annotations

from isadef.execute.memory import Memory
from isadef.support.diagnostics import ExecutionError, Note
from isadef.targets.amdgpu.abi.console import Console
from isadef.targets.amdgpu.abi.hostcall import HostcallBuffer
from isadef.targets.amdgpu.abi.kernels import Kernel
from isadef.targets.amdgpu.abi.printf_buffer import PrintfBuffer

_UNSUPPORTED = {
    "hidden_heap_v1": "malloc",
    "hidden_default_queue": "enqueue_kernel",
    "hidden_completion_action": "enqueue_kernel's completion",
    "hidden_multigrid_sync_arg": "grid synchronization",
}


class HostServices:
    """Run the kernel in a `with` block, whose end prints what is buffered, after a fault too."""

    def __init__(self, memory: Memory, kernel: Kernel, waves: int) -> None:
        self._memory = memory
        self._kernel = kernel
        self._waves = waves
        self._console = Console()
        self._hostcalls: HostcallBuffer | None = None
        self._printf: PrintfBuffer | None = None

    def buffer_for(self, kind: str) -> int:
        """Map what a hidden argument points to and return its address, or 0 if it is no buffer."""
        if kind == "hidden_hostcall_buffer":
            self._hostcalls = HostcallBuffer(self._memory, self._waves, self._console)
            return self._hostcalls.address
        if kind == "hidden_printf_buffer":
            self._printf = PrintfBuffer(self._memory, self._kernel.printf_formats, self._console)
            return self._printf.address
        if kind not in _UNSUPPORTED:
            return 0
        # Compilers ask for these whether or not a kernel uses them, so only a use is refused.
        name = f"the buffer for {_UNSUPPORTED[kind]}, a host call that is not supported"
        return self._memory.map(name, b"", writable=False).address

    def on_environment(self, name: str) -> bool:
        if name != "interrupt" or self._hostcalls is None:
            kernel = f"kernel '{self._kernel.name}'"
            raise ExecutionError(f"{kernel} calls '{name}', and has no hostcall buffer to serve")
        self._hostcalls.serve()
        return True

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, failure: BaseException | None, *rest: object) -> None:
        complaint = self._console.first_complaint
        if self._printf:
            self._printf.flush()
        if isinstance(failure, ExecutionError) and complaint:
            # A failed assertion prints, then traps, and the trap alone would not say why.
            first, *others = failure.diagnostics
            notes = (Note(f"the kernel reported: {complaint}"), *first.notes)
            failure.args = failure.diagnostics = (first._replace(notes=notes), *others)
