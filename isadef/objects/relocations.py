"""Relocation types, as a platform describes them to the assembler, the linker and the loader."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from isadef.objects.object_file import ET_DYN
from isadef.runtime.expressions import ParseError


class RelocationKind(NamedTuple):
    """Stores `symbol + addend` in `size` bytes: less the place, if it is `pc_relative`."""

    name: str
    size: int
    pc_relative: bool = False
    via_got: bool = False
    """The symbol stands for a table entry that holds its address."""
    encode: Callable[[int, int], int] | None = None
    """Takes the value and the old bits, and gives the new. Without it, the value must fit."""
    folds: bool = False
    """The assembler fills it in for a local label of the section, even with a specifier."""
    is_paired: bool = False
    """Its symbol labels a PC-relative relocation whose value it shares, as `%pcrel_lo` does."""
    addend_unit: tuple[int, int] | None = None
    """With `encode`, the scale and the bias by which its place can hold an addend, for REL."""
    reach: range | None = None
    """The values that it can store, where addresses have 64 bits and so do not wrap."""
    is_thread_relative: bool = False
    """The symbol stands for its offset in a thread's storage."""
    is_leb128: bool = False
    """Its place is a LEB128 number, which keeps its length."""
    padding: Callable[[int], bytes] | None = None
    """It marks `addend` bytes of nops, of which a linker keeps enough to align what follows."""


class Linkage(NamedTuple):
    kinds: Mapping[int, RelocationKind]
    pointer: int
    """The relocation type for a whole address."""
    rebased: int = 0
    """The type by which a loader adds the load address, in an ET_DYN file."""
    file_kind: int = ET_DYN
    first_address: int = 0x1000

    def find(self, size: int, *, pc_relative: bool) -> int | None:
        """The relocation type for plain data of this size, if there is one."""
        wanted = size, pc_relative, False, None
        return next((number for number, x in self.kinds.items() if x[1:5] == wanted), None)


def check_fits(number: int, size: int, *, signed: bool = False) -> int:
    """A number's bits, if `size` bytes can hold it."""
    bits = 8 * size
    if not -(1 << bits - 1) <= number < 1 << bits - signed:
        raise ParseError(f"{number} does not fit in {bits} bits")
    return number % (1 << bits)
