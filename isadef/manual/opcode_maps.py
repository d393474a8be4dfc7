"""Which formats number their opcodes in one space, and so share a map."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from isadef.manual.layout import format_bits
from isadef.runtime.forms import Form
from isadef.runtime.isa import Isa


class _Space(NamedTuple):
    opcode_mask: int
    constant_mask: int
    constant_bits: int

    def includes(self, other: _Space) -> bool:
        conflict = (self.constant_bits ^ other.constant_bits) & self.constant_mask
        return self.opcode_mask == other.opcode_mask and not conflict & other.constant_mask


def format_groups(forms: Sequence[Form]) -> list[list[str]]:
    """A format joins the first with its opcode field and no constant bit that contradicts it.

    The shortest and least constrained go first, so that their extensions join them.
    """
    sizes = {form.shape.row.format: form.shape.size for form in forms}
    spaces = {name: _space(forms[0].cpu.isa, name, size) for name, size in sizes.items()}
    groups: dict[str, list[str]] = {}
    for name in sorted(spaces, key=lambda x: (sizes[x], spaces[x].constant_mask.bit_count())):
        leader = next((x for x in groups if spaces[x].includes(spaces[name])), name)
        groups.setdefault(leader, []).append(name)

    # A map is named for the format with the most instructions that no shorter format has.
    shortest: dict[str, int] = {}
    for form in sorted(forms, key=lambda form: form.shape.size):
        shortest.setdefault(form.plain_mnemonic, form.shape.size)
    own = Counter(x.shape.row.format for x in forms if x.shape.size == shortest[x.plain_mnemonic])
    return sorted(sorted(group, key=lambda name: -own[name]) for group in groups.values())


def _space(isa: Isa, name: str, size: int) -> _Space:
    encode, fields = isa.table("encoder").FORMATS[name]
    constant = sum(1 << at for at in range(8 * size) if at not in format_bits(isa, name))
    return _Space(fields.get("opcode", (0,))[0], constant, encode(*(0 for _ in fields)) & constant)
