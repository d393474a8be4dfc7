"""The machine verifier."""

from __future__ import annotations

import re
from collections.abc import Iterator

from isadef.mir.flow import Dominators
from isadef.mir.ir import (
    DEAD,
    DEF,
    INTERNAL,
    KILLED,
    UNDEF,
    MachineBasicBlock,
    MachineFunction,
    MachineInstr,
    Reg,
    VirtualRegister,
)
from isadef.mir.operand_checks import Legality, implicit_faults, shape_faults
from isadef.support.diagnostics import Diagnostic, Note, suggestion
from isadef.verify.masks import union

_MOST_SUGGESTIONS = 10


def is_ssa(function: MachineFunction) -> bool:
    """Whether the header says SSA, or else each virtual register has at most one, full, def."""
    if "isSSA" in function.header:
        return function.states("isSSA")
    return all(len(x.defs) < 2 and not any(y.sub for y in x.defs) for x in function.registers)


def require_ssa(function: MachineFunction) -> None:
    """Raise MirError unless a function is in SSA form."""
    for register in function.registers:
        for operand in register.defs:
            if operand.sub or operand is not next(iter(register.defs)):
                raise operand.parent.error(
                    f"this pass needs SSA form, with {register} written whole and once", "mir.ssa"
                )
        if register.uses and not register.of:
            raise next(iter(register.uses)).parent.error(
                f"this pass needs {register} to have a class", "mir.generic"
            )


def structural_faults(function: MachineFunction) -> list[Diagnostic]:
    """What must be right before a pass can work on the function, or the executor run it."""
    found = [fault for each in function.instructions() for fault in shape_faults(each)]
    if found:
        return found
    for each in function.instructions():
        found += implicit_faults(each)
        found += _piece_faults(function, each)
    return found + [fault for block in function.blocks for fault in _block_faults(block)]


def verify_function(
    function: MachineFunction, checks_availability: bool = True
) -> list[Diagnostic]:
    found = structural_faults(function)
    if all(each.rule != "mir.operands" for each in found):
        found += _instruction_faults(function, checks_availability)
        found += _virtual_faults(function)
        if function.states("tracksRegLiveness"):
            reserved = _reserved(function)
            found += (x for block in function.blocks for x in _liveness_faults(block, reserved))
    return sorted(found, key=lambda each: each.line or 0)


def _instruction_faults(
    function: MachineFunction, checks_availability: bool
) -> Iterator[Diagnostic]:
    cpu = function.dialect.cpu
    legality = cpu.service(Legality)
    unchecked: set[str] = set()
    for each in function.instructions():
        signature = each.signature
        if "Generic" in signature.traits and function.states("selected"):
            yield each.finding("mir.generic", f"{each.opcode} is in a function that is selected")
        if signature.fields is None:
            if (signature.opcode or not signature.is_known) and each.opcode not in unchecked:
                unchecked.add(each.opcode)
                yield _unchecked(each, len(unchecked) <= _MOST_SUGGESTIONS)
            yield from _copy_faults(function, each)
            continue
        is_excused = "Provisional" in each.traits and bool(function.registers)
        if checks_availability and not signature.is_available and not is_excused:
            yield each.finding("mir.unavailable", f"{cpu.name} has no {each.opcode}")
        elif not legality.allows(function, signature, each.operands):
            for fault in legality.faults(function, signature, each.operands):
                yield fault._replace(location=function.location(each.line))
        yield from _tie_faults(each)
        yield from _type_faults(each)


def _unchecked(instruction: MachineInstr, suggests: bool) -> Diagnostic:
    name, opcodes = instruction.opcode, instruction.block.function.dialect.cpu.isa.opcodes
    near = [x for x in opcodes if x[:6] == name[:6] and abs(len(x) - len(name)) < 4]
    hint = suggestion(name, near) if suggests and not instruction.signature.opcode else ""
    return instruction.finding(
        "mir.not-checked", f"{name} is not described, so not checked{hint}", "note"
    )


def _tie_faults(instruction: MachineInstr) -> Iterator[Diagnostic]:
    fields = instruction.signature.fields or []
    for field, operand in zip(fields, instruction.operands, strict=False):
        if field.tied_to < 0 or not isinstance(output := instruction.operands[field.tied_to], Reg):
            continue
        if isinstance(operand, Reg) and (operand.virtual or operand.register is output.register):
            continue
        message = f"{field.name} is tied to {fields[field.tied_to].name}, so it must be {output}"
        yield instruction.finding("mir.tie", message)


def _type_faults(instruction: MachineInstr) -> Iterator[Diagnostic]:
    if "Generic" in instruction.traits:
        for operand in instruction.explicit:
            if isinstance(operand, Reg) and not (operand.virtual and operand.virtual.type):
                yield instruction.finding("mir.generic", f"{operand} needs a type here")


def _piece_faults(function: MachineFunction, instruction: MachineInstr) -> Iterator[Diagnostic]:
    pieces = [(each, each.sub) for each in instruction.registers if each.sub]
    if instruction.opcode in ("REG_SEQUENCE", "INSERT_SUBREG"):
        pieces += [(instruction.reg(0), x[8:]) for x in instruction.operands if isinstance(x, str)]
    for operand, index in pieces:
        whole = operand.virtual and operand.virtual.of
        if operand.virtual and not (whole and function.dialect.registers.sub_class(whole, index)):
            what = f"{operand.register}, which is {whole or 'generic'},"
            yield instruction.finding("mir.sub-register", f"{what} has no {index}")


def _copy_faults(function: MachineFunction, instruction: MachineInstr) -> Iterator[Diagnostic]:
    if instruction.opcode == "COPY":
        ours, theirs = (x.virtual.type if x.virtual else "" for x in instruction.registers[:2])
        if ours and theirs and ours != theirs:
            yield instruction.finding("mir.generic", f"a COPY cannot turn {theirs} into {ours}")


def _block_faults(block: MachineBasicBlock) -> Iterator[Diagnostic]:
    has_code, terminator = False, None
    for each in block:
        if each.is_phi:
            if has_code:
                yield each.finding(
                    "mir.phi", "a PHI must come before its block's other instructions"
                )
            yield from _phi_faults(each)
            continue
        has_code = True
        if each.signature.is_terminator:
            terminator = terminator or each
            for target in each.operands:
                if isinstance(target, MachineBasicBlock) and target not in block.successors:
                    yield each.finding("mir.successors", f"{target} is not among the successors")
        elif terminator and each.signature.is_known and not each.bundled and not terminator.bundled:
            if "Debug" not in each.traits:
                yield each.finding(
                    "mir.terminator", f"only terminators may follow {terminator.opcode}"
                )


def _phi_faults(phi: MachineInstr) -> Iterator[Diagnostic]:
    sources, predecessors = [block for _, block in phi.incoming()], set(phi.block.predecessors)
    if not all(each.virtual for each in phi.registers):
        yield phi.finding("mir.phi", "a PHI takes only virtual registers")
    for block in sources:
        if block not in predecessors:
            yield phi.finding("mir.phi", f"{block} is not a predecessor of {phi.block}")
    for block in sorted(predecessors.difference(sources), key=lambda each: each.number):
        yield phi.finding("mir.phi", f"the PHI has no value for its predecessor {block}")


def _virtual_faults(function: MachineFunction) -> Iterator[Diagnostic]:
    has_ssa, dominators = is_ssa(function), Dominators.of(function)
    places = {each: at for at, each in enumerate(function.instructions())}
    edges = {use: block for each in places if each.is_phi for use, block in each.incoming()}
    for register in function.registers:
        defs = [each.parent for each in register.defs]
        if has_ssa and len(defs) > 1:
            note = Note("it is first written here", function.location(defs[0].line))
            finding = defs[1].finding("mir.ssa", f"{register} is written twice, in SSA form")
            yield finding._replace(notes=(note,))
        if len(defs) > 1:
            continue
        for use in register.uses:
            user = use.parent
            if use.flags & (UNDEF | INTERNAL) or "Debug" in user.traits:
                continue
            if not defs:
                yield user.finding("mir.undefined", f"nothing writes {register}")
                continue
            block = edges.get(use, user.block)
            is_early = (
                block is defs[0].block and not user.is_phi and places[user] <= places[defs[0]]
            )
            if has_ssa and (is_early or not dominators.dominates(defs[0].block, block)):
                yield user.finding("mir.ssa", f"{register} is not written on every path to here")
    for block in function.blocks:
        yield from _kill_faults(block)


def _bundles(block: MachineBasicBlock) -> Iterator[list[Reg]]:
    """The registers of each instruction or bundle, which reads all before it writes any."""
    registers: list[Reg] = []
    for each in block:
        if "Debug" not in each.traits:
            registers += each.registers
        if not (each.next and each.next.bundled):
            yield registers
            registers = []


def _kill_faults(block: MachineBasicBlock) -> Iterator[Diagnostic]:
    killed: set[VirtualRegister | None] = set()
    for registers in _bundles(block):
        uses = [x for x in registers if x.virtual and not x.flags & DEF and not x.parent.is_phi]
        for use in uses:
            if use.virtual in killed and not use.flags & (UNDEF | INTERNAL):
                yield use.parent.finding("mir.undefined", f"{use} is read after it is killed")
        killed.update(use.virtual for use in uses if use.flags & KILLED)
        killed.difference_update(each.virtual for each in registers if each.flags & DEF)


def _reserved(function: MachineFunction) -> int:
    """A mask of the reserved registers, with those that `machineFunctionInfo` names."""
    dialect, info = function.dialect, function.header.get("machineFunctionInfo", "")
    names = re.findall(r"\$(\w+)", "\n".join(x for x in info.splitlines() if "reg:" not in x))
    registers = filter(None, map(dialect.registers.physical, names))
    return dialect.registers.reserved | union(each.mask for each in registers)


def _liveness_faults(block: MachineBasicBlock, reserved: int) -> Iterator[Diagnostic]:
    """As in LLVM, a tuple may be read if any of its registers has a value."""
    live = union(register.mask for register, _ in block.live_ins)
    for registers in _bundles(block):
        uses = [x for x in registers if x.mask and not x.flags & DEF]
        for use in uses:
            if not use.flags & (UNDEF | INTERNAL) and not use.mask & (live | reserved):
                if not any(_is_wider(x, use) and x.mask & live for x in uses):
                    finding = use.parent.finding("mir.undefined", f"{use} has no value here")
                    yield finding._replace(help="list it in the block's liveins, or mark it undef")
        live &= ~union(x.mask for x in registers if x.flags & (KILLED | DEAD))
        live |= union(x.mask for x in registers if x.flags & (DEF | DEAD) == DEF)


def _is_wider(wide: Reg, narrow: Reg) -> bool:
    return wide.mask != narrow.mask and wide.mask & narrow.mask == narrow.mask
