"""Matches a description's Patterns, and builds their results."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from isadef.mir import syntax
from isadef.mir.building import Given, InsertPoint, as_operand, constrain
from isadef.mir.dialect import MirDialect, MirError
from isadef.mir.ir import (
    DEAD,
    DEF,
    IMPLICIT,
    KILLED,
    UNDEF,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
)
from isadef.mir.records import Pattern, Patterns
from isadef.mir.registers import MirRegisterClass, PhysicalRegister
from isadef.runtime.operands.constants import signed

if TYPE_CHECKING:
    from isadef.runtime.isa import Processor

Bindings = dict[str, Operand]
AGAIN = "again"
NAMED_NUMBER = re.compile(r"#(-?)(\w+)(?:\((-?\d+)\.\.(-?\d+)\))?(?:\[(\d+):(\d+)\])?")
_TYPED_NUMBER = re.compile(r"i(\d{1,3}) (-?\d{1,40}|true|false)")
_FLOAT_FORMATS = {"half": "e", "float": "f", "double": "d"}


def number_in(operand: Operand) -> int | None:
    """The bits of `5`, `i32 5`, `i1 true` or `float 1.0`."""
    if not isinstance(operand, str):
        return operand if isinstance(operand, int) else None
    if match := _TYPED_NUMBER.fullmatch(operand):
        number = int({"true": "1", "false": "0"}.get(match[2], match[2]))
        return signed(number, int(match[1]) or 1)
    kind, _, text = operand.partition(" ")
    try:
        if text.startswith("0xH"):
            return int(text[3:], 16)
        value = (
            struct.unpack(">d", bytes.fromhex(text[2:].zfill(16)))[0]
            if "x" in text
            else float(text)
        )
        return int.from_bytes(struct.pack(f">{_FLOAT_FORMATS[kind]}", value), "big")
    except (ValueError, KeyError, OverflowError, struct.error):
        return None


def row_words(row: str) -> dict[str, str]:
    """What `{0}`, `{1}` and so on stand for."""
    return {str(n): word for n, word in enumerate(row.split())}


def pattern_lines(template: str, words: Mapping[str, str]) -> list[syntax.Line]:
    """The instructions of a pattern's match or result, with each `{word}` filled in."""
    text = re.sub(r"\{(\w+)\}", lambda word: words.get(word[1], word[0]), template)
    lines = filter(None, map(str.strip, re.split(r"[\n;]", text)))
    return [syntax.split_line(line) for line in lines]


class PatternRule:
    """One row of a Pattern."""

    def __init__(self, dialect: MirDialect, pattern: Pattern, row: str) -> None:
        self._dialect = dialect
        self._pattern = pattern
        self._words = dialect.words | row_words(row)
        *feeders, self.root = self._lines(pattern.match)
        self.feeders = {line.outputs[0].partition(":")[0]: line for line in feeders}

    @cached_property
    def result(self) -> list[syntax.Line]:
        return self._lines(self._pattern.result)

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(re.findall(r"%\w+", self._pattern.result))

    def is_usable(self, avoided: int, is_lenient: bool) -> bool:
        built = [self._dialect.signatures[x.opcode] for x in self.result if AGAIN not in x.flags]
        if any(x.mask & avoided for signature in built for x in signature.implicit_defs):
            return False
        return all(x.is_known and (x.is_available or is_lenient) for x in built)

    def _lines(self, template: str) -> list[syntax.Line]:
        try:
            return pattern_lines(template, self._words)
        except syntax.MirSyntaxError as malformed:
            raise MirError(f"in the pattern {self._pattern.name}: {malformed.message}") from None


class RuleTables(dict[str, dict[str, list[PatternRule]]]):
    """Each Patterns record's rules, by the opcode that they replace."""

    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu

    def __missing__(self, name: str) -> dict[str, list[PatternRule]]:
        table = self[name] = {}
        for pattern in self._cpu.get(name, Patterns).members:
            for row in pattern.rows or ("",):
                rule = PatternRule(self._cpu.service(MirDialect), pattern, row)
                table.setdefault(rule.root.opcode, []).append(rule)
        return table


class Request(NamedTuple):
    """What is to be built: an instruction, or something that only patterns know."""

    opcode: str
    outputs: Sequence[Given]
    inputs: Sequence[Given]
    avoided: int = 0
    """A mask of the physical registers that the result may not define implicitly."""
    is_lenient: bool = False
    """The result may use opcodes that the processor lacks."""


class PatternRewriter:
    def __init__(self, function: MachineFunction, table: str) -> None:
        self._function = function
        self._dialect = function.dialect
        self.rules = function.dialect.cpu.service(RuleTables)[table]

    def opcodes_for(self, request: Request) -> list[str] | None:
        """The opcodes that the first matching pattern would build; None if none matches."""
        found = self._find(request)
        return [line.opcode for line in found[0].result] if found else None

    def build(self, place: InsertPoint, request: Request) -> list[MachineInstr] | None:
        """The instructions that the first fitting pattern makes, or None if none fits."""
        if not (found := self._find(request)):
            return None
        rule, bindings = found
        return [
            x for line in rule.result for x in self._build(place, request, rule, line, bindings)
        ]

    def require(
        self, place: InsertPoint, opcode: str, outputs: Sequence[Given], *inputs: Given
    ) -> list[MachineInstr]:
        built = self.build(place, Request(opcode, outputs, inputs))
        if built is None:
            raise MirError(f"{self._dialect.cpu.name} has no pattern for {opcode} {list(inputs)}")
        return built

    def replace(
        self, old: MachineInstr, request: Request | None = None
    ) -> list[MachineInstr] | None:
        if request is None:
            outputs = [x for x in old.explicit if isinstance(x, Reg) and x.flags & DEF]
            request = Request(old.opcode, outputs, old.explicit[len(outputs) :])
        built = self.build(InsertPoint.of(old), request)
        if built is not None:
            workers = [each for each in built if each.signature.opcode]
            for each in built:
                each.notes = tuple(x for x in old.notes if x.startswith("debug-location"))
                each.flags = old.flags if workers == [each] else ()
            old.remove()
        return built

    # Matching

    def _find(self, request: Request) -> tuple[PatternRule, Bindings] | None:
        operands = [as_operand(each) for each in (*request.outputs, *request.inputs)]
        for is_lenient in sorted({False, request.is_lenient}):
            for rule in self.rules.get(request.opcode, ()):
                bindings: Bindings = {}
                if len(rule.root.outputs) != len(request.outputs):
                    continue
                if self._fits(rule, rule.root, operands, bindings) and rule.is_usable(
                    request.avoided, is_lenient
                ):
                    return rule, bindings
        return None

    def _fits(
        self, rule: PatternRule, line: syntax.Line, operands: list[Operand], bindings: Bindings
    ) -> bool:
        texts = line.outputs + line.inputs
        if len(texts) != len(operands):
            return False
        for at, (text, operand) in enumerate(zip(texts, operands, strict=True)):
            if not self._operand_fits(text, operand, bindings):
                return False
            feeder = rule.feeders.get(text.partition(":")[0]) if at >= len(line.outputs) else None
            if feeder and not self._feeder_fits(rule, feeder, operand, bindings):
                return False
        return True

    def _feeder_fits(
        self, rule: PatternRule, line: syntax.Line, operand: Operand, bindings: Bindings
    ) -> bool:
        """Whether an operand's definition matches a line of a pattern, and may be folded in.

        It must have no other use, unless it reads no register, as a constant does.
        """
        register = operand.virtual if isinstance(operand, Reg) else None
        definition = register and register.definition
        if not register or not definition or definition.opcode != line.opcode:
            return False
        is_free = len(definition.registers) == 1 or len(register.uses) == 1
        return is_free and self._fits(rule, line, definition.explicit, bindings)

    def _operand_fits(self, text: str, operand: Operand, bindings: Bindings) -> bool:
        if named := NAMED_NUMBER.fullmatch(text):
            if (number := number_in(operand)) is None:
                return False
            bindings[f"#{named[2]}"] = number
            return not named[3] or int(named[3]) <= number <= int(named[4])
        if syntax.NUMBER.fullmatch(text):
            return number_in(operand) == int(text)
        if text.startswith("dead "):
            return isinstance(operand, Reg) and bool(operand.virtual and not operand.virtual.uses)
        if text[0] != "%":
            return text == str(operand)
        name, bank, types = (*re.split(r"[:()]", text), "", "")[:3]
        bindings[name] = operand
        if not bank:
            return True
        if not isinstance(operand, Reg) or (bank != "_" and self.bank_of(operand) != bank):
            return False
        written, bits = (
            operand.virtual.type if operand.virtual else "",
            self._function.bits_of(operand),
        )
        bits = self._dialect.bits_of(written) or bits
        spellings = {
            str(bits),
            f"p{bits}" if written[:1] == "p" else re.sub(r"<(\d+) x (.*)>", r"v\1\2", written),
        }
        return not types or not spellings.isdisjoint(types.split("|"))

    def bank_of(self, operand: Reg) -> str:
        names, register = self._dialect.registers, operand.register
        if not isinstance(register, PhysicalRegister) and (register.bank or not register.of):
            return register.bank
        for bank in names.banks.values():
            if bank.is_mask and operand.virtual and operand.virtual.type == "s1":
                if self._function.bits_of(operand) == names.class_named(bank.classes[0]).bits:
                    return bank.label
        return names.bank_holding(
            register if isinstance(register, PhysicalRegister) else register.of
        )

    # Building

    def _build(
        self,
        place: InsertPoint,
        request: Request,
        rule: PatternRule,
        line: syntax.Line,
        bindings: Bindings,
    ) -> Iterator[MachineInstr]:
        given = [self._input(rule, text, bindings) for text in line.inputs]
        inputs = [x for x in given if not (isinstance(x, Reg) and x.flags & IMPLICIT)]
        if line.opcode == "COPY" and not isinstance(inputs[0], Reg):
            bindings[line.outputs[0].partition(":")[0]] = inputs[0]
            return
        outputs = [self._output(text, inputs, bindings) for text in line.outputs]
        if AGAIN in line.flags:
            again = request._replace(opcode=line.opcode, outputs=outputs, inputs=inputs)
            if (built := self.build(place, again)) is None:
                raise MirError(f"{self._dialect.cpu.name} has no pattern for {line.opcode}")
            yield from built
            return
        instruction = place.build(line.opcode, outputs, inputs)
        for stated in (x for x in given if isinstance(x, Reg) and x.flags & IMPLICIT):
            for operand in instruction.implicit:
                if operand.register is stated.register and not (operand.flags ^ stated.flags) & DEF:
                    operand.flags = stated.flags
        yield instruction

    def _input(self, rule: PatternRule, text: str, bindings: Bindings) -> Operand:
        if named := NAMED_NUMBER.fullmatch(text):
            number = bindings[f"#{named[2]}"]
            assert isinstance(number, int)
            if named[5]:
                number = number % (2 << int(named[5])) >> int(named[6])
            return -number if named[1] else number
        if not (written := syntax.written_register(text)):
            return int(text) if syntax.NUMBER.fullmatch(text) else text
        names = self._dialect.registers
        if written.name[0] == "$":
            return Reg(names[written.name[1:]], written.flags)
        bound = bindings[written.name]
        if isinstance(bound, Reg):
            kept = UNDEF | KILLED if rule.mentions[written.name] == 1 else UNDEF
            return Reg(bound.register, bound.flags & kept | written.flags, bound.sub).piece(
                names, written.sub
            )
        piece = names.sub_register(written.sub) if written.sub else None
        if piece and isinstance(bound, int):
            bits = names.cell_bits
            return signed(bound >> piece.first * bits, piece.cells * bits)
        return bound

    def _output(self, text: str, inputs: list[Operand], bindings: Bindings) -> Reg:
        written, names = syntax.written_register(text), self._dialect.registers
        assert written
        if written.name[0] == "$":
            return Reg(names[written.name[1:]], written.flags)
        of = self._class(written, inputs)
        if written.name not in bindings:
            bindings[written.name] = Reg(self._function.new_register(of))
        bound = bindings[written.name]
        assert isinstance(bound, Reg)
        if of and bound.virtual and not bound.sub:
            constrain(self._function, bound.virtual, of)
        return Reg(bound.register, bound.flags & (DEAD | UNDEF) | written.flags, bound.sub)

    def _class(
        self, written: syntax.WrittenRegister, inputs: list[Operand]
    ) -> MirRegisterClass | None:
        """The class of a pattern's new register.

        `_sub0` means the class of that sub-register of the first input, and `bank(bits)` a bank's
        class of that width.
        """
        names = self._dialect.registers
        if written.of[:1] == "_" and isinstance(source := inputs[0], Reg):
            whole = source.virtual and source.virtual.of
            of = whole and names.sub_class(whole, written.of[1:])
            bank = names.banks[self.bank_of(source)]
            return (
                names.smallest_around(of)
                if of
                else names.bank_class(bank, self._function.bits_of(source))
            )
        if written.of in names.banks:
            return names.bank_class(names.banks[written.of], int(written.type or 1))
        return names.class_named(written.of) if written.of else None
