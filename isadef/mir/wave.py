"""The state of one wave that runs MIR: physical and virtual registers, and memory without end."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from isadef.execute.backends.integers import update_function
from isadef.execute.ir.block import Access, Failure
from isadef.execute.language import Untranslatable
from isadef.execute.register_layout import RegisterLayout
from isadef.execute.semantics_table import SemanticsTable
from isadef.mir.ir import AnyRegister, MachineFunction, Reg, VirtualRegister
from isadef.mir.registers import PhysicalRegister
from isadef.runtime.arithmetic.arrays import DTYPES
from isadef.runtime.registers import Register

Cells: TypeAlias = NDArray[np.uint64]
"""[cell][lane]. A scalar register is the same in every lane."""
Filler: TypeAlias = Callable[[Hashable, int], list[int]]
"""What something holds before it is written, in each of so many lanes."""


class _Physical(dict[int, Any]):
    """The `r` of translated code. A second set of cells holds an instruction's virtual operands."""

    def __init__(self, layout: RegisterLayout, kept: set[int], fill: Filler) -> None:
        self._layout = layout
        self._kept = kept
        self._fill = fill

    def __missing__(self, cell: int) -> Any:
        if cell >= len(self._layout.files):
            self.put(cell, np.zeros(self._layout.lanes, np.uint64))
            return self[cell]
        layout, file = self._layout, self._layout.files[cell]
        lanes = layout.lanes if file.per_lane else 1
        numbers = [layout.reset[cell]] * lanes if cell in self._kept else self._fill(cell, lanes)
        self.put(cell, np.array(numbers, np.uint64) & np.uint64((1 << file.bits) - 1))
        return self[cell]

    def virtual_cells(self, stand_in: Register) -> list[int]:
        """For a virtual register, given the register of its class that stands for it in rules."""
        return [cell + len(self._layout.files) for cell in self._layout.cells(stand_in)]

    def put(self, cell: int, lanes: NDArray[np.uint64]) -> None:
        like = cell % len(self._layout.files)
        typed = lanes.astype(DTYPES[self._layout.types[like]])
        self[cell] = typed[None, :] if self._layout.files[like].per_lane else typed[0]


class Wave:
    def __init__(self, function: MachineFunction, fill: Filler) -> None:
        self._function = function
        self._names = function.dialect.registers
        self._fill = fill
        self.layout = function.dialect.cpu.service(RegisterLayout)
        self.lanes = self.layout.lanes
        reserved = function.dialect.conventions.reserved
        kept = {
            x
            for each in reserved
            for register in each.registers
            for x in self.layout.cells(register)
        }
        self.physical = _Physical(self.layout, kept, fill)
        self.virtual: dict[VirtualRegister, Cells] = {}
        self.memory = SparseMemory(function, fill)

    @property
    def active(self) -> NDArray[np.bool_]:
        mask = self._function.dialect.lane_mask
        return self.as_booleans(self.read(Reg(mask))) if mask else np.ones(self.lanes, bool)

    def is_boolean(self, register: AnyRegister) -> bool:
        """It has one cell, of 0 or 1 in each lane, where the hardware would have a lane mask."""
        if isinstance(register, PhysicalRegister):
            return False
        bank = self._names.banks.get(register.bank)
        return not register.of.spans if register.of else bool(bank and bank.is_mask)

    def is_per_lane(self, register: AnyRegister) -> bool:
        if isinstance(register, PhysicalRegister) or register.of:
            return register.is_vector
        bank = self._names.banks.get(register.bank)
        return not bank or bank.is_mask or self._names.class_named(bank.classes[0]).has_vectors

    def as_booleans(self, mask: Cells) -> NDArray[np.bool_]:
        lanes, bits = np.arange(self.lanes), self._names.cell_bits
        cells = np.vstack([mask, np.zeros((2, self.lanes), np.uint64)])
        return np.asarray(
            cells[lanes // bits, lanes] >> (lanes % bits).astype(np.uint64) & np.uint64(1) != 0
        )

    def as_mask(self, booleans: NDArray[np.bool_]) -> Cells:
        return self.constant(sum(1 << int(lane) for lane in np.flatnonzero(booleans)), self.lanes)

    def constant(self, number: int, bits: int) -> Cells:
        width = self._names.cell_bits
        cells = [[number >> at & (1 << width) - 1] * self.lanes for at in range(0, bits, width)]
        return np.array(cells, np.uint64)

    def read(self, operand: Reg) -> Cells:
        register = operand.register
        if isinstance(register, VirtualRegister):
            whole, sub = self._whole(register), self._names.sub_register(operand.sub or "?")
            cells, part = (
                (whole[sub.first : sub.first + sub.cells], sub.part) if sub else (whole, None)
            )
        else:
            rows = [
                np.broadcast_to(self.physical[x], (1, self.lanes)) for x in self._cells(register)
            ]
            cells, part = (
                np.vstack(rows).astype(np.uint64),
                register.register and register.register.part,
            )
        return cells >> np.uint64(part.offset) & np.uint64((1 << part.bits) - 1) if part else cells

    def write(self, operand: Reg, value: Cells, lanes: NDArray[np.bool_] | None = None) -> None:
        """A value of the wrong size is cut or padded. `lanes` are those that a vector takes."""
        register, old = operand.register, self.read(operand)
        new = np.vstack([value, np.zeros_like(old)])[: len(old)]
        if lanes is not None and self.is_per_lane(register):
            new = np.where(lanes, new, old)
        sub = self._names.sub_register(operand.sub or "?")
        stored = register.register if isinstance(register, PhysicalRegister) else None
        if part := sub.part if sub else stored and stored.part:
            ones, shift = np.uint64((1 << part.bits) - 1), np.uint64(part.offset)
            around = Reg(self._names.of(stored._replace(part=None))) if stored else Reg(register)
            new = (
                self.read(around)[[sub.first if sub else 0]] & ~(ones << shift)
                | (new & ones) << shift
            )
        if isinstance(register, VirtualRegister):
            whole = self.virtual[register] = self._whole(register).copy()
            whole[sub.first if sub else 0 :][: len(new)] = new
        else:
            for cell, row in zip(self._cells(register), new, strict=True):
                self.physical.put(cell, row)

    def _cells(self, register: PhysicalRegister) -> range:
        if not register.register or not (cells := self.layout.cells(register.register)):
            raise Untranslatable(f"moves {register}, which has no storage")
        return cells

    def _whole(self, register: VirtualRegister) -> Cells:
        if register not in self.virtual:
            bits = self._function.bits_of(Reg(register)) or 1
            lanes = self.lanes if self.is_per_lane(register) else 1
            rows = [
                self._fill((register.number, at), lanes)
                for at in range(0, bits, self._names.cell_bits)
            ]
            cells = np.broadcast_to(np.array(rows, np.uint64), (len(rows), self.lanes))
            self.virtual[register] = cells * np.uint64(not self.is_boolean(register))
        return self.virtual[register]


class SparseMemory:
    """Every address of every space holds something. It is a MemoryPort."""

    def __init__(self, function: MachineFunction, fill: Filler) -> None:
        cpu = function.dialect.cpu
        self._scopes = cpu.service(SemanticsTable).spaces
        self._lanes = cpu.conventions.lanes
        self._order = cpu.conventions.byte_order
        self._fill = fill
        self.written: dict[tuple[str, int, int], int] = {}
        """Bytes, by space, by the lane that owns it if one does, and by address."""

    def clock(self) -> Any:
        return np.uint64(0)

    def fail(self, failure: Failure, lanes: Any) -> None:
        if np.any(lanes):
            raise Untranslatable(f"fails: {failure.message}")

    def load(self, access: Access, lanes: Any, address: Any) -> list[Any]:
        found, size = np.zeros((access.length, self._lanes), np.uint64), access.element.bits // 8
        for lane, at in self._each(access, lanes, address):
            found[:, lane] = [self._get(access, lane, at + n * size) for n in range(access.length)]
        return [self._shaped(access, row) for row in found]

    def store(self, access: Access, lanes: Any, address: Any, *values: Any) -> None:
        for lane, at, *numbers in self._each(
            access, lanes, address, *(x.view(f"u{x.itemsize}") for x in values)
        ):
            for n, number in enumerate(numbers):
                self._set(access, lane, at + n * access.element.bits // 8, number)

    def atomic(self, access: Access, lanes: Any, address: Any, *inputs: Any) -> Any:
        assert access.update
        olds = np.zeros(self._lanes, np.uint64)
        for lane, at, *numbers in self._each(access, lanes, address, *inputs):
            olds[lane] = old = self._get(access, lane, at)
            self._set(access, lane, at, update_function(access.update)(old, *numbers))
        return self._shaped(access, olds)

    def _each(self, access: Access, lanes: Any, *arrays: Any) -> list[tuple[int, ...]]:
        """The number of each lane that takes part, with its element of each array."""
        count = self._lanes if access.varying else 1
        on, *columns = (np.broadcast_to(x, (1, count))[0].tolist() for x in (lanes, *arrays))
        return [row for row in zip(range(count), *columns, strict=True) if on[row[0]]]

    def _shaped(self, access: Access, lanes: NDArray[np.uint64]) -> Any:
        typed = lanes.astype(DTYPES[access.element])
        return typed[None, :] if access.varying else typed[0]

    def _keys(self, access: Access, lane: int, address: int) -> list[tuple[str, int, int]]:
        owner = lane if self._scopes[access.space] == "lane" else -1
        return [(access.space, owner, address + n) for n in range(access.element.bits // 8)]

    def _get(self, access: Access, lane: int, address: int) -> int:
        data = []
        for key in self._keys(access, lane, address):
            byte = self.written.get(key)
            data.append(
                self._fill((-1, key[2] // 4), 1)[0] >> key[2] % 4 * 8 & 255
                if byte is None
                else byte
            )
        return int.from_bytes(bytes(data), self._order)

    def _set(self, access: Access, lane: int, address: int, number: int) -> None:
        keys = self._keys(access, lane, address)
        self.written.update(zip(keys, number.to_bytes(len(keys), self._order), strict=True))
