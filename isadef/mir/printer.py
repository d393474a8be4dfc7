"""Writes functions as llc does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from isadef.mir.operands import DEF, FLAG_WORDS, IMPLICIT, Reg, VirtualRegister

if TYPE_CHECKING:
    from isadef.mir.ir import MachineBasicBlock, MachineFunction, MachineInstr

_VALUE_COLUMN = 17
_WRAP_COLUMN = 70


def function_text(function: MachineFunction) -> str:
    header = function.header | {"registers": "".join(_register_entries(function)) or "[]"}
    lines = ["---", *(_keyed(key, text) for key, text in header.items()), "body:             |"]
    for block in function.blocks:
        if block.number:
            lines.append("  ")
        lines += (f"  {line}" for line in _block_lines(block))
    return "\n".join([*lines, "...", ""])


def _keyed(key: str, text: str) -> str:
    return f"{key}:{text}" if text[:1] in ("\n", "") else f"{key}: ".ljust(_VALUE_COLUMN) + text


def _register_entries(function: MachineFunction) -> Iterator[str]:
    for register in function.registers:
        if not register.name:
            line = f"  - {{ id: {register.number}, class: {_class_name(register)}, "
            for piece in (
                f"preferred-register: '{register.hint or ''}', ",
                f"flags: [ {register.flags} ] }}",
            ):
                is_full = len(line.rpartition("\n")[2]) > _WRAP_COLUMN
                line += f"\n      {piece}" if is_full else piece
            yield f"\n{line}"


def _block_lines(block: MachineBasicBlock) -> Iterator[str]:
    yield f"{str(block)[1:]}{block.label}:"
    has_successors = bool(block.successors) or (block.states_successors and _may_fall(block))
    if has_successors:
        successors = ", ".join(f"{x}({weight:#010x})" for x, weight in block.successors.items())
        yield f"  successors: {successors}".rstrip()
    if block.live_ins:
        yield "  liveins: " + ", ".join(f"{x}:{y}" if y else str(x) for x, y in block.live_ins)
    if (has_successors or block.live_ins) and block.first:
        yield ""
    for each in block:
        continues = bool(each.next and each.next.bundled)
        if each.bundled:
            yield f"    {instruction_text(each)}"
            if not continues:
                yield "  }"
        else:
            yield f"  {instruction_text(each)}{' {' if continues else ''}"


def _may_fall(block: MachineBasicBlock) -> bool:
    is_last = block is block.function.blocks[-1]
    return not is_last and not (block.last and block.last.signature.ends_flow)


def instruction_text(instruction: MachineInstr) -> str:
    outputs: list[str] = []
    inputs: list[str] = []
    is_generic = "Generic" in instruction.traits
    for operand in instruction.operands:
        if not isinstance(operand, Reg):
            inputs.append(str(operand))
        elif not inputs and operand.flags & (DEF | IMPLICIT) == DEF:
            outputs.append(_register_text(operand, True, is_generic))
        else:
            inputs.append(_register_text(operand, False, is_generic))
    words = [f"{', '.join(outputs)} ="] if outputs else []
    words += [*instruction.flags, instruction.opcode]
    if inputs or instruction.notes:
        words.append(", ".join([*inputs, *instruction.notes]))
    return " ".join([*words, "::", instruction.memory] if instruction.memory else words)


def _register_text(operand: Reg, is_output: bool, is_generic: bool) -> str:
    text, register = f"{_flag_words(operand.flags, is_output)}{operand}", operand.register
    if not isinstance(register, VirtualRegister):
        return text + operand.tie
    if is_output or not register.defs:
        text += f":{_class_name(register)}"
    # A generic opcode shows each of its types once, and only its description says where.
    shows_type = register.type and (operand.shows_type or not is_generic)
    return f"{text}{operand.tie}({register.type})" if shows_type else text + operand.tie


def _class_name(register: VirtualRegister) -> str:
    return register.of.name if register.of else register.bank or "_"


@cache
def _flag_words(flags: int, is_output: bool) -> str:
    roles = {
        DEF: "" if is_output else "def ",
        IMPLICIT: "implicit ",
        DEF | IMPLICIT: "implicit-def ",
    }
    words = (f"{word} " for word, bit in FLAG_WORDS.items() if flags & bit)
    return roles.get(flags & (DEF | IMPLICIT), "") + "".join(words)
