"""The sources of v_fma_mix, whose constants are written as f16 but may be read as f32."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from isadef.runtime.expressions import Symbolic
from isadef.runtime.operands.constants import ConstantTable, NumberRules, fits
from isadef.runtime.operands.sources import RegisterOperand
from isadef.runtime.operands.wrappers import Wrapper
from isadef.runtime.values import Value


class _MixedConstants(ConstantTable):
    """Spelled by the 16-bit rules, with the value of the whole word."""

    whole: ConstantTable

    @cached_property
    def inline(self) -> dict[int, Value]:
        return self.whole.inline

    def encode(
        self,
        number: int | float | Symbolic,
        folded: Sequence[Wrapper] = (),
        *,
        forced: bool = False,
    ) -> Value:
        if forced and isinstance(number, int) and not fits(number, 16):
            return self.decode_literal(self.whole.encode(number, forced=True).literal)
        value = super().encode(number, folded, forced=forced)
        return self.inline.get(value.code, value)

    def decode_literal(self, data: bytes) -> Value:
        """Only lit() can spell a high half."""
        value = self.whole.decode_literal(data)
        if value.number >> 16:
            return value._replace(text=f"lit({value.number:#x})")
        return super().decode_literal(data)


class MixedSource(RegisterOperand):
    @cached_property
    def constants(self) -> ConstantTable:
        assert self.numbers
        sets, order = self.constant_sets, self.cpu.conventions.byte_order
        table = _MixedConstants(sets, self.numbers, self.type, order)
        table.whole = ConstantTable(sets, NumberRules.of(self.cpu, self.type), self.type, order)
        return table
