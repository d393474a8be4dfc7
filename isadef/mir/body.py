"""Reads a function's blocks and instructions. Blocks and registers are numbered anew, as by llc."""

from __future__ import annotations

import re

from isadef.mir import syntax
from isadef.mir.ir import (
    DEF,
    EARLY,
    IMPLICIT,
    AnyRegister,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Operand,
    Reg,
    VirtualRegister,
)
from isadef.mir.syntax import MirSyntaxError
from isadef.support.diagnostics import suggestion

CERTAIN = 1 << 31
_LABEL = re.compile(r"bb\.(\d{1,9})((?:\.[^\s(]+)?(?:\s*\(.*\))?)\s*:")
_NEW_SPELLING = re.compile(r"\$|%[a-z]\w*:")
_BLOCK = re.compile(r"%bb\.(\d{1,9})(?:\.[^\s(]+)?")
_SUCCESSOR = re.compile(r"(%bb\.[^\s(]+)\s*(?:\((0x[0-9a-fA-F]{1,8}|\d{1,10})\))?")
_OTHER_OPERAND = re.compile(
    r"[@&!<]|%[a-z-]+\.|[a-z][\w-]*\s*\(|(?:i\d+|half|bfloat|float|double) |0x"
    r"|[a-z]+_\w+$|Custom|-?\d+\s*/\*|[a-z_]+ [$<0-9]"
)
_INDEX_PLACES = {
    "REG_SEQUENCE": slice(2, None, 2),
    "INSERT_SUBREG": slice(3, 4),
    "SUBREG_TO_REG": slice(3, 4),
    "EXTRACT_SUBREG": slice(2, 3),
}
_NOTES = (
    "debug-location ",
    "debug-instr-number ",
    "pre-instr-symbol ",
    "post-instr-symbol ",
    "heap-alloc-marker ",
    "pcsections ",
    "mmra ",
    "cfi-type ",
)


class BodyReader:
    def __init__(self, function: MachineFunction) -> None:
        self.line = 0
        self._is_old = True
        """Whether physical registers are written with %, as in older MIR."""
        self._function = function
        self._dialect = function.dialect
        self._names = function.dialect.registers
        self._blocks: dict[int, MachineBasicBlock] = {}
        self._virtual: dict[str, VirtualRegister] = {}
        self._first_lines: dict[VirtualRegister, int] = {}
        self._weights: dict[MachineBasicBlock, dict[MachineBasicBlock, int | None]] = {}
        self._written: dict[str, syntax.WrittenRegister | None] = {}

    def declare_blocks(self, lines: list[tuple[int, str]], keeps_numbers: bool) -> None:
        for number, line in lines:
            self.line = number
            if self._is_old and _NEW_SPELLING.search(syntax.without_comment(line)):
                self._is_old = False
            if "bb." in line and (label := _LABEL.fullmatch(syntax.without_comment(line))):
                if int(label[1]) in self._blocks:
                    raise MirSyntaxError(f"there is already a bb.{label[1]}")
                block = self._blocks[int(label[1])] = MachineBasicBlock(self._function, self.line)
                block.label = label[2]
                block.kept_number = int(label[1]) if keeps_numbers else None
                self._function.blocks.append(block)

    def read(self, lines: list[tuple[int, str]]) -> None:
        starts = {block.line: block for block in self._function.blocks}
        block, bundle = None, 0
        for number, line in lines:
            self.line = number
            if not (text := syntax.without_comment(line)):
                continue
            if self.line in starts and not bundle:
                block = starts[self.line]
            elif self.line in starts:
                break
            elif block is None:
                raise MirSyntaxError("expected a block's label, such as 'bb.0:'")
            elif text.startswith("successors:"):
                self._read_successors(block, text.removeprefix("successors:"))
            elif text.startswith("liveins:"):
                self._read_live_ins(block, text.removeprefix("liveins:"))
            elif text == "}" and bundle:
                bundle = 0
            else:
                written = syntax.split_line(text)
                block.insert(self._instruction(written)).bundled = bool(bundle)
                if written.opens_bundle and bundle:
                    raise MirSyntaxError("a bundle cannot hold another", "{")
                bundle = self.line if written.opens_bundle else bundle
        if bundle:
            self.line = bundle
            raise MirSyntaxError("this bundle is not closed", "{")
        self._link_blocks()
        for register, first in self._first_lines.items():
            if not (register.of or register.type or register.bank):
                self.line = first
                raise MirSyntaxError("this register has no class, bank or type anywhere")

    # Names

    def block(self, text: str) -> MachineBasicBlock:
        match = _BLOCK.fullmatch(text)
        if not match or int(match[1]) not in self._blocks:
            raise MirSyntaxError(f"there is no block {text}", text)
        return self._blocks[int(match[1])]

    def virtual(self, name: str) -> VirtualRegister:
        if name not in self._virtual:
            register = self._virtual[name] = self._function.new_register(None)
            register.name = "" if name.isdecimal() else name
            self._first_lines[register] = self.line
        return self._virtual[name]

    def register(self, text: str) -> AnyRegister:
        name = "noreg" if text == "_" else text[1:]
        if name in self._virtual and text[0] == "%":
            return self._virtual[name]
        physical = self._names.physical(name)
        if text[0] == "%" and (physical is None or not self._is_old):
            return self.virtual(name)
        if physical is None:
            hint = suggestion(name, self._names.register_names)
            raise MirSyntaxError(f"there is no register {text}{hint}", text)
        return physical

    def classify(self, register: VirtualRegister, name: str) -> None:
        is_bank = name in self._names.banks or name == "_"
        of = None if is_bank else self._names.find_class(name)
        if not is_bank and of is None:
            hint = suggestion(name, [*self._names.class_records, *self._names.banks])
            raise MirSyntaxError(f"there is no register class or bank '{name}'{hint}", name)
        known = register.of.name if register.of else register.bank
        if known and known != name:
            raise MirSyntaxError(f"this register is {known} elsewhere", name)
        register.of, register.bank = of, name if is_bank else ""

    # Instructions

    def _instruction(self, written: syntax.Line) -> MachineInstr:
        notes = tuple(each for each in written.inputs if each.startswith(_NOTES))
        operands = [self._operand(each, DEF) for each in written.outputs]
        operands += [self._operand(each, 0) for each in written.inputs if each not in notes]
        if not written.opcode.startswith("INLINEASM"):
            operands.sort(key=lambda each: isinstance(each, Reg) and bool(each.flags & IMPLICIT))
        for at in range(len(operands))[_INDEX_PLACES.get(written.opcode, slice(0))]:
            if isinstance(number := operands[at], int):
                operands[at] = self._numbered_index(number)
        instruction = MachineInstr(self._dialect.signatures[written.opcode], operands, self.line)
        if written.outputs and "EarlyClobber" in instruction.traits:
            instruction.reg(0).flags |= EARLY
        instruction.flags, instruction.notes = written.flags, notes
        instruction.memory = written.memory
        return instruction

    def _numbered_index(self, number: int) -> str:
        indices = self._dialect.conventions.numbered_sub_registers
        if not 0 < number <= len(indices):
            message = f"no sub-register index is known by the number {number}; write its name"
            raise MirSyntaxError(message, f", {number}")
        return f"%subreg.{indices[number - 1]}"

    def _operand(self, text: str, flags: int) -> Operand:
        if not flags and syntax.NUMBER.fullmatch(text):
            return int(text)
        if text not in self._written:
            is_directive = not flags and text.startswith(
                ("undefined ", "same_value ", "def_", "restore ")
            )
            self._written[text] = None if is_directive else syntax.written_register(text)
        if written := self._written[text]:
            return self._register_operand(written, flags)
        if flags:
            raise MirSyntaxError("expected a register before '='", text)
        if text.startswith("%bb."):
            return self.block(text)
        if text.startswith("%subreg.") and not self._names.sub_register(text[8:]):
            raise MirSyntaxError(f"there is no sub-register index '{text[8:]}'", text)
        if not _OTHER_OPERAND.match(text):
            raise MirSyntaxError("expected an operand", text)
        return text

    def _register_operand(self, written: syntax.WrittenRegister, flags: int) -> Reg:
        operand = Reg(self.register(written.name), written.flags | flags, written.sub)
        operand.tie, operand.shows_type = written.tie, bool(written.type)
        if not (register := operand.virtual):
            if written.sub or written.of or written.type:
                raise MirSyntaxError(
                    "only a virtual register has a class, type or index", written.name
                )
            return operand
        if written.sub and not self._names.sub_register(written.sub):
            raise MirSyntaxError(f"there is no sub-register index '{written.sub}'", written.sub)
        if written.of:
            self.classify(register, written.of)
        if written.type and written.type != register.type:
            if not self._dialect.shape_of(written.type):
                raise MirSyntaxError("expected a type, such as s32, p1 or <2 x s16>", written.type)
            if register.type:
                raise MirSyntaxError(f"this register is {register.type} elsewhere", written.type)
            register.type = written.type
        return operand

    # Blocks

    def _read_successors(self, block: MachineBasicBlock, text: str) -> None:
        weights = self._weights.setdefault(block, {})
        block.states_successors = True
        for piece in filter(None, map(str.strip, text.split(","))):
            if not (match := _SUCCESSOR.fullmatch(piece)):
                raise MirSyntaxError("expected a block, such as %bb.1 or %bb.1(0x40000000)", piece)
            base = 16 if (match[2] or "").startswith("0x") else 10
            weights[self.block(match[1])] = int(match[2], base) if match[2] else None

    def _read_live_ins(self, block: MachineBasicBlock, text: str) -> None:
        for piece in filter(None, map(str.strip, text.split(","))):
            name, _, lanes = piece.partition(":")
            register = self.register(name) if name[:1] in ("$", "%") else None
            if register is None or isinstance(register, VirtualRegister):
                raise MirSyntaxError("expected a physical register", piece)
            block.live_ins.append((register, lanes))

    def _link_blocks(self) -> None:
        blocks = self._function.blocks
        for block in blocks:
            weights = self._weights.get(block)
            if weights is None:
                weights = dict.fromkeys(implied_successors(block))
            block.successors = _probabilities(weights)
            for successor in block.successors:
                successor.predecessors.append(block)


def implied_successors(block: MachineBasicBlock) -> list[MachineBasicBlock]:
    """The blocks that a block's instructions name, and the next one if it can fall through."""
    code = [each for each in block if not each.is_phi and "Debug" not in each.traits]
    found = [x for each in code for x in each.operands if isinstance(x, MachineBasicBlock)]
    if not code or not code[-1].signature.ends_flow:
        found += block.function.blocks[block.number + 1 : block.number + 2]
    return found


def _probabilities(weights: dict[MachineBasicBlock, int | None]) -> dict[MachineBasicBlock, int]:
    numbers = {block: weight or 0 for block, weight in weights.items()}
    total = sum(numbers.values())
    if not total:
        numbers, total = dict.fromkeys(weights, 1), len(weights)
    # llc itself writes shares that do not add up, where it has dropped an edge.
    if CERTAIN >> 16 < total <= CERTAIN + len(numbers):
        return numbers
    return {block: (weight * CERTAIN + total // 2) // total for block, weight in numbers.items()}
