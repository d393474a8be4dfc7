"""Opcodes: what an instruction is, whatever the processor and however it is encoded."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from isadef.runtime.package import OpcodesTable
from isadef.runtime.tables import nested


class OperandInfo(NamedTuple):
    """An operand of an opcode. `cpu[slot.operand_class]` is its OperandKind."""

    name: str
    operand_class: str
    is_output: bool
    tied_to: str
    """For an input, the output that is the same register."""


def copied_operands(slots: Sequence[OperandInfo], written: Collection[str]) -> dict[str, str]:
    """The side of each tie that the syntax leaves out, and the side that it is a copy of."""
    ties = {slot.name: slot.tied_to for slot in slots if slot.tied_to}
    outputs = {y: x for x, y in ties.items() if x in written and y not in written}
    return outputs | {x: y for x, y in ties.items() if x not in written}


class Opcode(NamedTuple):
    name: str
    operands: tuple[OperandInfo, ...]
    """Outputs, then inputs, in MIR's order."""
    uses: tuple[str, ...]
    """The records of the registers that it reads without naming them."""
    defs: tuple[str, ...]
    traits: frozenset[str]
    constraints: tuple[str, ...]
    masked: bool
    out_of_scope: str
    when: str
    source: str
    """The file and line of its definition."""


@cache
def _slots(cell: str) -> tuple[OperandInfo, ...]:
    return tuple(map(OperandInfo._make, json.loads(cell)))


class Opcodes(Mapping[str, Opcode]):
    """The generated table of opcodes, whose rows are unpacked when first asked for."""

    def __init__(self, table: OpcodesTable) -> None:
        self._table = table
        self._unpacked: dict[str, Opcode] = {}

    def __getitem__(self, name: str) -> Opcode:
        if name not in self._unpacked:
            signature, effects, when, source = self._table.OPCODES[name]
            slots = _slots(*self._table.SIGNATURES[signature])
            uses, defs, traits, constraints, masked, out_of_scope = nested(
                *self._table.EFFECTS[effects]
            )
            self._unpacked[name] = Opcode(
                name, slots, uses, defs, frozenset(traits), constraints, masked, out_of_scope,
                when, source,
            )  # fmt: skip
        return self._unpacked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._table.OPCODES

    def __iter__(self) -> Iterator[str]:
        return map(str, self._table.OPCODES)

    def __len__(self) -> int:
        return len(self._table.OPCODES)
