"""Rewrites that make a graph cheaper to run. Each keeps every bit of the result.

Descriptions say things plainly (add in 64 bits, then take bit 32), and registers cut wide values
in halves. These rules undo both.
"""

from __future__ import annotations

from collections.abc import Callable

from isadef.execute.ir.graph import (
    FALSE,
    TRUE,
    Rewrite,
    Value,
    choose,
    constant,
    convert,
    node,
    unsigned,
    view,
)
from isadef.execute.ir.ops import Op
from isadef.runtime.arithmetic.types import BOOL, I32, U32, U64, Scalar

REWRITES: dict[Op, Rewrite] = {}

_KEEP_LOW_BITS = (Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR)
_BOUNDED = (Op.VIEW, Op.CONVERT, Op.AND, Op.OR, Op.XOR, Op.SELECT, Op.SHR, Op.MUL)
_SEARCH_DEPTH = 4


def _rule(op: Op) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        REWRITES[op] = rewrite
        return rewrite

    return register


def _widened(value: Value) -> Value | None:
    """The integer or bool that a value is an extension of."""
    if value.op is Op.CONVERT and not value.type.is_float:
        source = value.args[0]
        if not source.type.is_float and source.type.bits < value.type.bits:
            return source
    return None


def _possible_bits(value: Value, depth: int = _SEARCH_DEPTH) -> int:
    """A mask of the bits that may be set."""
    op, ones = value.op, value.type.ones
    if value.bits is not None:
        return value.bits
    if not depth or op not in _BOUNDED or value.type.is_float or value.args[0].type.is_float:
        return ones
    inner = [_possible_bits(each, depth - 1) for each in value.args]
    if op is Op.VIEW or (op is Op.CONVERT and not value.args[0].type.is_signed):
        return inner[0] & ones
    if op is Op.MUL:
        return (1 << (inner[0] * inner[1]).bit_length()) - 1 & ones
    if op is Op.AND:
        return inner[0] & inner[1]
    if op in (Op.OR, Op.XOR, Op.SELECT):
        return inner[-2] | inner[-1]
    if op is Op.SHR and not value.type.is_signed and value.args[1].bits is not None:
        return inner[0] >> inner[1]
    return ones


def _narrows_freely(value: Value, to: Scalar, depth: int = _SEARCH_DEPTH) -> bool:
    """Whether truncating it folds into its operands, so that the wide value is never computed."""
    if value.op in (Op.CONSTANT, Op.JOIN) or _widened(value) is not None:
        return True
    if value.op is Op.VIEW and not value.args[0].type.is_float:
        return _narrows_freely(value.args[0], to, depth)
    is_arithmetic = depth > 0 and value.op in _KEEP_LOW_BITS
    return is_arithmetic and all(_narrows_freely(each, to, depth - 1) for each in value.args)


@_rule(Op.VIEW)
def _view(of: Scalar, a: Value) -> Value | None:
    return view(a.args[0], of) if a.op is Op.VIEW else None


@_rule(Op.CONVERT)
def _narrow_arithmetic(of: Scalar, a: Value) -> Value | None:
    inner = a.args[0] if a.op is Op.VIEW else a
    is_truncation = of.is_integer and inner.type.is_integer and of.bits < a.type.bits
    if is_truncation and inner.op in _KEEP_LOW_BITS and _narrows_freely(inner, of):
        return node(inner.op, of, *(convert(each, of) for each in inner.args))
    return _convert(of, a)


def _convert(of: Scalar, a: Value) -> Value | None:
    if a.op is Op.SELECT and a.args[1].graph is None and a.args[2].graph is None:
        return choose(a.args[0], convert(a.args[1], of), convert(a.args[2], of))
    if not of.is_integer or not a.type.is_integer:
        return None
    source = _widened(a)
    if source is not None and (of.bits < a.type.bits or not source.type.is_signed):
        return convert(source, of)
    if of.bits > a.type.bits:
        return None
    inner = a.args[0] if a.op is Op.VIEW and a.args[0].type.is_integer else a
    if inner.op is Op.JOIN:
        return convert(inner.args[0], of)
    if (
        inner.op in (Op.SHL, Op.SHR)
        and a.type is U64
        and (places := inner.args[1].bits) is not None
    ):
        whole = unsigned(inner.args[0])
        if inner.op is Op.SHL:
            return convert(convert(whole, U32) << places, of) if places < 32 else constant(of, 0)
        if places >= 32:
            top = view(node(Op.HIGH, U32, whole), I32 if inner.type.is_signed else U32)
            return convert(top >> places - 32, of)
    return None


@_rule(Op.HIGH)
def _high(of: Scalar, a: Value) -> Value | None:
    if a.op is Op.JOIN:
        return a.args[1]
    source = _widened(a)
    if source is not None:
        return unsigned(convert(source, I32) >> 31) if source.type.is_signed else constant(U32, 0)
    if a.op in (Op.ADD, Op.SUB) and (carry := _carry(a)) is not None:
        return convert(carry, U32) if a.op is Op.ADD else -convert(carry, U32)
    if (
        a.op is Op.SHL
        and 0 < (places := a.args[1].bits or 0) < 32
        and _narrows_freely(a.args[0], U32)
    ):
        return node(Op.HIGH, U32, a.args[0]) << places | convert(a.args[0], U32) >> 32 - places
    return None


def _carry(total: Value) -> Value | None:
    """For `a + b` or `a + b + bit` of 32-bit values, the carry; likewise the borrow."""
    terms = list(total.args)
    if terms[0].op == total.op and _possible_bits(terms[1]) == 1:
        terms[:1] = terms[0].args
    if any(_possible_bits(each) >> 32 for each in terms):
        return None
    so_far, carry = convert(terms[0], U32), FALSE
    for term in terms[1:]:
        step = node(total.op, U32, so_far, convert(term, U32))
        carry |= step < so_far if total.op is Op.ADD else so_far < step
        so_far = step
    return carry


@_rule(Op.JOIN)
def _join(of: Scalar, low: Value, high: Value) -> Value | None:
    if high.bits == 0:
        return convert(low, U64)
    if high.op is Op.HIGH and convert(high.args[0], U32).key == low.key:
        return high.args[0]
    return None


@_rule(Op.ADD)
@_rule(Op.SUB)
def _add(of: Scalar, a: Value, b: Value) -> Value | None:
    return a if b.bits == 0 and not of.is_float else None


@_rule(Op.MUL)
def _mul(of: Scalar, a: Value, b: Value) -> Value | None:
    if of.is_float or b.bits not in (0, 1):
        return None
    return a if b.bits else b


@_rule(Op.QUOTIENT)
def _quotient(of: Scalar, a: Value, b: Value) -> Value | None:
    is_power = b.bits and b.bits.bit_count() == 1 and not of.is_signed
    return a >> b.detail.bit_length() - 1 if is_power else None


@_rule(Op.REMAINDER)
def _remainder(of: Scalar, a: Value, b: Value) -> Value | None:
    return a & b.detail - 1 if b.bits and b.bits.bit_count() == 1 and not of.is_signed else None


@_rule(Op.SHL)
@_rule(Op.SHR)
def _shift(of: Scalar, a: Value, b: Value) -> Value | None:
    return a if b.bits == 0 or a.bits == 0 else None


@_rule(Op.AND)
def _and(of: Scalar, a: Value, b: Value) -> Value | None:
    if b.bits is None:
        return a if a.key == b.key or (a.op is Op.AND and a.args[1].key == b.key) else None
    possible = _possible_bits(a)
    if not possible & b.bits:
        return constant(of, 0)
    return None if possible & ~b.bits else a


@_rule(Op.OR)
def _or(of: Scalar, a: Value, b: Value) -> Value | None:
    if b.bits == 0 or a.key == b.key:
        return a
    for low, high in ((a, b), (b, a)) if of is U64 else ():
        if high.op is Op.SHL and high.args[1].bits == 32 and not _possible_bits(low) >> 32:
            return node(Op.JOIN, U64, convert(low, U32), convert(high.args[0], U32))
    if of is U64 and b.bits and not b.bits & U32.ones and not _possible_bits(a) >> 32:
        return node(Op.JOIN, U64, convert(a, U32), constant(U32, b.bits >> 32))
    return b if b.bits == of.ones else None


@_rule(Op.XOR)
def _xor(of: Scalar, a: Value, b: Value) -> Value | None:
    if b.bits == of.ones:
        return ~a
    return a if b.bits == 0 else None


@_rule(Op.NOT)
def _not(of: Scalar, a: Value) -> Value | None:
    return a.args[0] if a.op is Op.NOT else None


@_rule(Op.NE)
def _ne(of: Scalar, a: Value, b: Value) -> Value | None:
    if a.type.is_float or b.bits != 0:
        return None
    if a.type is BOOL:
        return a
    if a.op is Op.SUB and a.args[0].bits == 0:
        return a.args[1] != 0
    if a.op is Op.AND and a.args[0].op is Op.SUB and a.args[0].args[0].bits == 0 and a.args[1].bits:
        negated = a.args[0].args[1]
        return negated != 0 if _possible_bits(negated) == 1 else None
    source = _widened(a)
    return None if source is None else source != 0


@_rule(Op.LT)
def _lt(of: Scalar, a: Value, b: Value) -> Value | None:
    if a.key == b.key:
        return FALSE
    if a.type.is_float or a.type.is_signed:
        return None
    # The carry out of a sum that is too small to have one.
    if a.op is Op.ADD and any(each.key == b.key for each in a.args):
        return FALSE if sum(map(_possible_bits, a.args)) <= a.type.ones else None
    return FALSE if b.bits == 0 else None


@_rule(Op.SELECT)
def _select(of: Scalar, condition: Value, a: Value, b: Value) -> Value | None:
    if condition.bits is not None or a.key == b.key:
        return b if condition.bits == 0 else a
    if condition.op is Op.NOT:
        return choose(condition.args[0], b, a)
    if a.op is Op.SELECT and a.args[0].key == condition.key:
        return choose(condition, a.args[1], b)
    if b.op is Op.SELECT and b.args[0].key == condition.key:
        return choose(condition, a, b.args[2])
    if of is BOOL and b.bits is not None:
        return ~condition | a if b.bits else condition & a
    if of is BOOL and a.bits is not None:
        return condition | b if a.key == TRUE.key else ~condition & b
    return None


TEMPLATE_REWRITES = REWRITES | {Op.CONVERT: _convert}
"""A template leaves wide arithmetic whole. Only its block can tell whether the operands are pairs
of registers, or wide values that the halves would have to be cut from and joined to again."""
