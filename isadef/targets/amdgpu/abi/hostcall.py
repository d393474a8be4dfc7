"""The host's side of ROCm's hostcall protocol, which carries HIP's and Triton's printf and assert.

A wave pops a packet off a free stack, fills a slot for each active lane, pushes the packet on a
ready stack and rings a doorbell, which sends an interrupt. It then spins until the host clears the
packet's ready flag. A packet's pointer is its index, with a count of its uses in the bits above.
"""

from __future__ import annotations

import struct
import threading
from itertools import count

import numpy as np
from numpy.typing import NDArray

from isadef.execute.memory import Memory
from isadef.support.diagnostics import ExecutionError
from isadef.targets.amdgpu.abi.console import Console
from isadef.targets.amdgpu.abi.printf import PackedValues, formatted

_HEADER = np.dtype([("next", "<u8"), ("lanes", "<u8"), ("service", "<u4"), ("is_ready", "<u4")])
_LANES, _SLOT_WORDS = 64, 8
_READY_STACK = 4
"""Its place among the buffer's words."""
_MOST_PACKETS = 1 << 14
"""More than the waves that are ever in flight, since a wave cannot wait for a free one."""

_PRINTF = 2
_OTHER_SERVICES = {1: "a function call", 3: "malloc", 4: "the address sanitizer"}
_BEGINS, _ENDS = 1, 2


class HostcallBuffer:
    def __init__(self, memory: Memory, waves: int, console: Console) -> None:
        packets = min(1 << waves.bit_length(), _MOST_PACKETS)
        self._console = console
        self._headers = np.zeros(packets, _HEADER)
        self._headers["next"][:-1] = packets + np.arange(1, packets)
        self._slots = np.zeros((packets, _LANES, _SLOT_WORDS), np.uint64)
        headers = memory.map("the hostcall headers", self._headers).address
        slots = memory.map("the hostcall payloads", self._slots).address
        # An HSA signal interrupts only if it has a mailbox. This one's follows it.
        doorbell = memory.map("the hostcall doorbell", bytes(72)).address
        memory.write(doorbell, struct.pack("<qqQ", 1, 0, doorbell + 64))
        self._words = np.array([headers, slots, doorbell, packets, 0, packets - 1], np.uint64)
        self.address = memory.map("the hostcall buffer", self._words).address

        self._lock = threading.Lock()
        self._served = 0
        """The top of the ready stack when the host last looked."""
        self._messages: dict[int, bytes] = {}
        self._ids = count(1)

    def serve(self) -> None:
        """Answer each new packet. None is popped, since the host here has no atomic exchange."""
        with self._lock:
            top = pointer = int(self._words[_READY_STACK])
            ready: list[int] = []
            while pointer != self._served:
                if len(ready) == len(self._headers):
                    raise ExecutionError("the kernel has corrupted the hostcall buffer")
                ready.append(pointer % len(self._headers))
                pointer = int(self._headers["next"][ready[-1]])
            self._served = top
            for index in reversed(ready):
                self._answer(index)

    def _answer(self, index: int) -> None:
        _, lanes, service, _ = self._headers[index].item()
        if service != _PRINTF:
            name = _OTHER_SERVICES.get(service, f"service {service}")
            raise ExecutionError(f"the kernel makes a host call for {name}, which is not supported")
        for lane in range(_LANES):
            if lanes >> lane & 1:
                self._receive(self._slots[index, lane])
        self._headers["is_ready"][index] = 0

    def _receive(self, slot: NDArray[np.uint64]) -> None:
        """A message comes in parts. The first word has flags, a length and the message's ID."""
        descriptor = int(slot[0])
        identity = descriptor >> 8
        if descriptor & _BEGINS:
            identity = next(self._ids)
            self._messages[identity] = b""
        if identity not in self._messages:
            raise ExecutionError("the kernel adds to a printf message that it has not begun")
        self._messages[identity] += slot[1 : 1 + (descriptor >> 5 & 7)].tobytes()
        if descriptor & _ENDS:
            slot[0] = self._print(PackedValues(self._messages.pop(identity)))
        else:
            slot[0] = identity << 8 | descriptor & 0xFF & ~_BEGINS

    def _print(self, values: PackedValues) -> int:
        """Return what `printf` does: the number of bytes."""
        stream = int.from_bytes(values.number() or b"", "little")
        text = formatted(values.string() or b"", values)
        self._console.write(text, is_error=bool(stream & 1))
        return len(text.encode())
