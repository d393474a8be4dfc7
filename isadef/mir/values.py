"""MIR's operands as the values that rules, hazards and semantics read.

A virtual register borrows a physical one of its class that the instruction does not name.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from isadef.mir.dialect import MirDialect
from isadef.mir.ir import MachineBasicBlock, MachineFunction, Operand, Reg
from isadef.mir.records import pairs
from isadef.mir.registers import MirRegisterClass, PhysicalRegister
from isadef.mir.signatures import MODIFIERS, Signature
from isadef.runtime.expressions import ParseError
from isadef.runtime.operands.constants import signed
from isadef.runtime.operands.numbers import Immediate
from isadef.runtime.operands.sources import RegisterOperand
from isadef.runtime.registers import Register, RegisterRange
from isadef.runtime.values import Value
from isadef.verify.masks import union

_FIRST_BORROWED = 16
_BORROWED_ALIGNMENT = 4


def shape_key(
    function: MachineFunction, signature: Signature, operands: Sequence[Operand]
) -> tuple[Any, ...]:
    """Equal for instructions that differ only in which virtual registers they name."""
    key: list[Any] = [signature]
    seen: dict[object, int] = {}
    for operand in operands[: len(signature.fields or ())]:
        if not isinstance(operand, Reg):
            key.append(MachineBasicBlock if isinstance(operand, MachineBasicBlock) else operand)
        elif register := operand.virtual:
            same = seen.setdefault((register, operand.sub), len(seen))
            key.append((register.of or (register.bank, register.type), operand.sub, same))
        else:
            key.append(operand.register)
    return tuple(key)


def class_for(function: MachineFunction, operand: Reg) -> MirRegisterClass | None:
    """A virtual register's class, or the one that its bank would give it."""
    register, names = operand.virtual, function.dialect.registers
    if register and not register.of and register.bank in names.banks:
        return names.bank_class(names.banks[register.bank], function.dialect.bits_of(register.type))
    return function.class_of(operand)


def values_of(
    function: MachineFunction, signature: Signature, operands: Sequence[Operand]
) -> tuple[Value, ...]:
    """One for each operand of the opcode's record."""
    dialect, fields = function.dialect, signature.fields or []
    taken = union(x.mask for x in operands[: len(fields)] if isinstance(x, Reg))
    borrowed: dict[object, Register | None] = {}
    values = [_omitted(kind) for kind in signature.kinds]
    for field, operand in zip(fields, operands, strict=False):
        if field.slot < 0:
            continue
        if not isinstance(operand, Reg):
            value = constant_value(field.kind, operand) or _plain(operand)
        elif isinstance(operand.register, PhysicalRegister):
            value = register_value(field.kind, operand.register.register)
        else:
            key = operand.register, operand.sub
            if key not in borrowed:
                spare = borrowed[key] = spare_register(dialect, class_for(function, operand), taken)
                taken |= dialect.registers.masks.of(spare) if spare else 0
            value = register_value(field.kind, borrowed[key])
        values[field.slot] = value
    _apply_modifiers(dialect, signature, operands, values)
    return tuple(values)


def register_value(kind: Any, register: Register | None) -> Value:
    if register is None:
        return Value("", 0)
    if register.part and not register.part.available:
        register = register._replace(
            name=register.name.removesuffix(register.part.suffix), part=None
        )
    held = kind.holding(register) if isinstance(kind, RegisterOperand) else None
    return held or Value(register.name, register.code, registers=(register,))


def constant_value(kind: Any, operand: Operand) -> Value | None:
    """None if the operand class has no room for it."""
    if isinstance(operand, MachineBasicBlock):
        return Value(str(operand), 1, 1)
    # A symbol stands for a number that is the same wherever it is named.
    number = (
        operand if isinstance(operand, int) else crc32(str(operand).encode()) >> 12 << 8 | 1 << 28
    )
    if not isinstance(kind, RegisterOperand):
        bits = kind.bits if isinstance(kind, Immediate) else 32
        decoded = kind.decode(number % (1 << bits)) if bits < 64 else None
        is_scaled = isinstance(kind, Immediate) and (kind.scale != 1 or kind.bias)
        return _plain(number) if decoded is None or is_scaled else decoded
    table, bits = kind.constants, kind.type.bits * kind.type.elements
    for candidate in (number, signed(number, min(bits, 64))) if table and bits > 1 else (number,):
        try:
            if not (value := table.encode(candidate)).literal:
                return value
        except ParseError:
            continue
    if table.literal is None:
        return None
    # Where the literal is narrower than the operand, MIR still gives the whole value.
    word = (
        (number % (1 << 64)).to_bytes(8, "little")
        if bits > 32
        else (number % (1 << 32)).to_bytes(4, "little")
    )
    return Value(str(operand), table.literal.code, number % (1 << max(bits, 32)), literal=word)


def is_stack_slot(operand: Operand) -> bool:
    """It will become whatever its place takes, a register or a number."""
    return isinstance(operand, str) and operand.startswith(("%stack.", "%fixed-stack."))


def is_inline(kind: Any, operand: Operand) -> bool:
    value = constant_value(kind, operand) if isinstance(operand, int) else None
    return value is not None and not value.literal


def _plain(operand: Operand) -> Value:
    number = operand if isinstance(operand, int) else 0
    return Value(str(operand), number, number)


def _omitted(kind: Any) -> Value:
    if getattr(kind, "implicit", False):
        return register_value(kind, next(iter(kind.registers.registers)))
    omitted: Value | None = kind.omitted
    return Value("", 0) if omitted is None else omitted


def spare_register(dialect: MirDialect, of: MirRegisterClass | None, taken: int) -> Register | None:
    """A register of a class that overlaps none in the mask `taken`."""
    for span in of.spans if of else ():
        if isinstance(span.family, RegisterRange):
            numbers = range(0, span.numbers.bit_length(), 1)
            for number in (*numbers[_FIRST_BORROWED::_BORROWED_ALIGNMENT], *numbers):
                if span.numbers >> number & 1:
                    register = span.register(number)
                    if not dialect.registers.masks.of(register) & taken:
                        return register
    return None


def _apply_modifiers(
    dialect: MirDialect, signature: Signature, operands: Sequence[Operand], values: list[Value]
) -> None:
    fields, places = signature.fields or [], signature.places
    given = []
    for field, bits in zip(fields, operands, strict=False):
        if field.role == "modifiers" and isinstance(bits, int):
            given.append(bits)
            source = fields[places.get(field.name.removesuffix(MODIFIERS), places[field.name])]
            wrappers = [x for x in getattr(source.kind, "wrappers", ()) if x.mir_bit & bits]
            if wrappers:
                names = tuple(each.function for each in wrappers)
                values[source.slot] = values[source.slot]._replace(wrappers=names)
    gathered = pairs(dialect.conventions.gathered_modifiers) if given else {}
    unclaimed = [int(bit) for name, bit in gathered.items() if name not in places]
    for order, (name, bit) in enumerate(gathered.items()):
        if name in places and (field := fields[places[name]]).slot >= 0:
            code = sum(bool(bits & int(bit)) << n for n, bits in enumerate(given))
            # The result has no modifiers of its own. Its bit of the first gathered operand is kept
            # in source 0's modifiers, in the place of the second one, which this opcode lacks.
            if order == 0 and int(bit) * 2 in unclaimed and given[0] & int(bit) * 2:
                code |= 1 << 3
            values[field.slot] = _plain(code)
