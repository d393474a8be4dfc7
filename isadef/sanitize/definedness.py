"""Follows which bits are undefined through an instruction, as Valgrind's Memcheck does.

Bank 1 of a cell, and the twin of a space, have a bit set for each undefined one. Bank 2 says where
the value came from. Compilers move undefined lanes and halves about lawfully, so a report comes
only where one decides an address or a branch, or is stored to the device's memory.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from operator import or_

from isadef.execute.ir.block import CellRef
from isadef.execute.ir.graph import (
    FALSE,
    Value,
    choose,
    constant,
    convert,
    node,
    reachable,
    unsigned,
    view,
)
from isadef.execute.ir.ops import ACCESSES, Op
from isadef.execute.tool import Hook, ShadowBuilder
from isadef.runtime.arithmetic.types import BOOL, U32, UNSIGNED, Scalar
from isadef.sanitize.counters import log_lanes
from isadef.sanitize.state import Report

ORIGIN_INPUTS = 64
"""An origin is the site that first read the value, plus the index of the input that held it."""
LOADED = ORIGIN_INPUTS - 1
"""In the place of an input, for a value that the site loaded."""

_SAME_IF_ALIASED = frozenset({Op.XOR, Op.SUB, Op.EQ, Op.NE, Op.LT, Op.LE})


def _any(bits: Value) -> Value:
    return convert(bits, BOOL)


def _all(condition: Value, of: Scalar) -> Value:
    plain = UNSIGNED[of.bits]
    return condition if plain is BOOL else -convert(condition, plain)


class Definedness:
    """Adds to a shadow. `inputs` lists the cells that an origin can name."""

    def __init__(self, shadow: ShadowBuilder, scopes: Mapping[str, str]) -> None:
        self._shadow = shadow
        self._scopes = scopes
        self._undefined: dict[object, Value] = {}
        self._twin_loads: dict[object, Value] = {}
        template = shadow.template
        mask = {each.key for each in template.active_nodes}
        leaves = (x for x in template.nodes if x.op is Op.REGISTER and x.key not in mask)
        self._inputs = {each.key: (n, each) for n, each in enumerate(leaves)}
        self.inputs: list[CellRef] = [each.detail for _, each in self._inputs.values()]

    def propagate(self) -> None:
        template = self._shadow.template
        for value in template.nodes:
            if value.op in ACCESSES:
                self._access(value)
            elif value.op is not Op.FAIL:
                self._undefined[value.key] = self._of_node(value)
        is_undefined = _any(self._of(template.next_pc))
        self._report(Report.UNDEFINED_BRANCH, is_undefined, [template.next_pc])
        for is_per_lane in (True, False):
            writes = {x: y for x, y in template.writes.items() if x.file.per_lane == is_per_lane}
            origin = self._origin(list(writes.values()), is_per_lane)
            for cell, value in writes.items():
                self._shadow.writes[cell._replace(bank=1)] = self._of(value)
                if value.type.bits >= U32.bits:
                    self._shadow.writes[cell._replace(bank=2)] = convert(origin, value.type)

    def _of(self, value: Value) -> Value:
        return self._undefined[value.key] if value.graph else constant(UNSIGNED[value.type.bits], 0)

    def _is_any(self, values: tuple[Value, ...]) -> Value:
        return reduce(or_, (_any(self._of(each)) for each in values), FALSE)

    def _twin_cell(self, leaf: Value, bank: int) -> Value:
        cell = leaf.detail._replace(bank=bank)
        return self._shadow.graph.shared(Op.REGISTER, leaf.type, (), cell, leaf.varying)

    def _of_node(self, value: Value) -> Value:
        if value.op is Op.REGISTER:
            return self._twin_cell(value, 1)
        if value.op is Op.ELEMENT and value.args[0].key in self._twin_loads:
            return self._shadow.element(self._twin_loads[value.args[0].key], value.detail)
        if value.op is Op.ELEMENT or not value.args:
            return constant(UNSIGNED[value.type.bits], 0)
        undefined = self._of_operation(value)
        if value.op in _SAME_IF_ALIASED and not value.args[0].type.is_float:
            return choose(self._are_same(*value.args), constant(undefined.type, 0), undefined)
        return undefined

    def _are_same(self, a: Value, b: Value) -> Value:
        """Whether two operands name one register, so that x ^ x is known to be 0."""
        if a.op is not b.op or a.type is not b.type:
            return FALSE
        if a.op in (Op.VIEW, Op.JOIN):
            return self._are_same(a.args[0], b.args[0])
        if a.op is not Op.REGISTER or a.detail.file is not b.detail.file:
            return FALSE
        first, second = (self._shadow.argument(x.detail.argument) + x.detail.offset for x in (a, b))
        return node(Op.EQ, BOOL, first, second)

    def _of_operation(self, value: Value) -> Value:
        graph, op, of = self._shadow.graph, value.op, value.type
        masks = [self._of(each) for each in value.args]
        bits = [unsigned(self._shadow.copy(each)) for each in value.args]
        is_exact = not (of.is_float or value.args[0].type.is_float)
        match op:
            case Op.VIEW | Op.NOT:
                return masks[0]
            case Op.XOR:
                return masks[0] | masks[1]
            case Op.AND | Op.OR:
                a, b = bits if op is Op.AND else (~each for each in bits)
                return masks[0] & (masks[1] | b) | a & masks[1]
            case Op.ADD | Op.SUB | Op.MUL if is_exact:  # A carry only goes up.
                return (either := masks[0] | masks[1]) | -either
            case Op.SHL | Op.SHR:
                moved = node(op, of, view(masks[0], of), view(bits[1], of))
                return unsigned(moved) | _all(_any(masks[1]), of)
            case Op.CONVERT if is_exact:
                return unsigned(convert(view(masks[0], value.args[0].type), of))
            case Op.JOIN | Op.HIGH | Op.BITREVERSE:
                return node(op, masks[0].type if op is Op.BITREVERSE else of, *masks)
            case Op.EQ | Op.NE if is_exact:  # One defined bit that differs settles it.
                either = masks[0] | masks[1]
                return _any(either) & ~_any((bits[0] ^ bits[1]) & ~either)
            case Op.SELECT:
                unsure = bits[1] ^ bits[2] | masks[1] | masks[2]
                return choose(masks[0], unsure, choose(bits[0], masks[1], masks[2]))
            case Op.BALLOT:
                return graph.ballot(masks[0])
            case Op.LANE_BIT:
                return graph.lane_bit(masks[0])
            case Op.AT:
                return graph.at(masks[0], bits[1]) | _all(_any(masks[1]), of)
        return _all(self._is_any(value.args), of)

    def _access(self, access: Value) -> None:
        shadow, (_, address, *data) = self._shadow, access.args
        lanes = shadow.copy(access.args[0])
        self._report(Report.UNDEFINED_ADDRESS, lanes & _any(self._of(address)), [address])
        if self._scopes[access.detail.space] == "device":
            self._report(Report.UNDEFINED_STORE, lanes & self._is_any(tuple(data)), data)
            self._undefined[access.key] = constant(access.type, 0)
        elif access.op is Op.LOAD:
            self._twin_loads[access.key] = shadow.twin_access(Op.LOAD, access)
        elif access.op is Op.STORE:
            shadow.twin_access(Op.STORE, access, *map(self._of, data))
        else:
            old = self._undefined[access.key] = shadow.element(
                shadow.twin_access(Op.LOAD, access), 0
            )
            update = access.detail.update
            keeps_old = any(x is update.parameters[0] for x in reachable([update.result]))
            is_undefined = self._is_any(tuple(data)) | (_any(old) if keeps_old else FALSE)
            shadow.twin_access(Op.STORE, access, _all(is_undefined, access.type))

    def _report(self, report: Report, lanes: Value, values: list[Value]) -> None:
        if lanes.bits != 0:
            origin = self._origin(values, lanes.varying)
            self._shadow.call(Hook(log_lanes(report)), lanes, self._shadow.site, origin)

    def _origin(self, values: list[Value], may_vary: bool) -> Value:
        """That of one of their undefined inputs."""
        site = convert(self._shadow.site, U32)
        origin = site + LOADED
        for value in reachable(values, lambda each: each.op in ACCESSES):
            if value.key not in self._inputs or (value.varying and not may_vary):
                continue
            index, leaf = self._inputs[value.key]
            own = site + min(index, LOADED - 1)
            if leaf.type.bits >= U32.bits:
                earlier = convert(self._twin_cell(leaf, 2), U32)
                own = choose(earlier == 0, own, earlier)
            origin = choose(_any(self._of(leaf)), own, origin)
        return origin
