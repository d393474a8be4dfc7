"""si-fix-sgpr-copies: leaves no copy from a vector register to a scalar one."""

from __future__ import annotations

from isadef.mir.building import InsertPoint, constant_in
from isadef.mir.ir import IMPLICIT, MachineFunction, MachineInstr, Operand, Reg
from isadef.mir.operand_checks import Legality
from isadef.mir.patterns import PatternRewriter
from isadef.mir.values import is_inline
from isadef.mir.verifier import require_ssa
from isadef.targets.amdgpu.mir import units
from isadef.targets.amdgpu.mir.conditions import SccUses
from isadef.targets.amdgpu.mir.copy_costs import CopyCosts, is_copy_to_vector
from isadef.targets.amdgpu.mir.halves import fit_halves
from isadef.targets.amdgpu.mir.legalize import legalize
from isadef.targets.amdgpu.mir.to_vector import move_to_vector_unit


def fix_scalar_copies(function: MachineFunction) -> None:
    if function.states("selected"):
        return
    require_ssa(function)
    costs, forced = CopyCosts(SccUses(function), _try_to_keep_scalar), []
    code = list(function.instructions())
    to_vector = [each for each in code if is_copy_to_vector(each)]
    for each in code:
        if each.is_removed:
            continue
        if is_copy_to_vector(each):
            _try_to_keep_scalar(each)
        elif each.opcode == "COPY" and _is_stranded(each.operands[0], each.operands[1]):
            source = each.reg(1)
            if each.reg(0).virtual and not (source.virtual and units.is_in_vgpr(function, source)):
                forced.append(each)
            elif not _settle_copy(each):
                costs.add(each)
        elif units.only_gathers(each):
            for copy in _copy_vector_pieces(each):
                costs.add(copy)
        elif each.opcode == "V_WRITELANE_B32":
            _fit_lane_write(each)
    moved, kept = costs.decide()
    move_to_vector_unit(function, forced + moved)
    for copy in kept:
        if not copy.is_removed and _is_stranded(copy.operands[0], copy.operands[1]):
            units.first_lane(InsertPoint.of(copy), copy.reg(1), copy.reg(0))
            copy.remove()
    _expand_scc_copies(function)
    for each in to_vector:
        if not each.is_removed and is_copy_to_vector(each):
            _try_to_keep_scalar(each)
    for each in code:
        if each.opcode == "REG_SEQUENCE" and not each.is_removed:
            _join_in_vector_registers(each)
    for each in code:
        if each.is_phi:
            legalize(each)
    fit_halves(function)


def _is_stranded(result: Operand, source: Operand) -> bool:
    return units.is_scalar(result) and units.is_vector(source) and not units.is_boolean(source)


def _settle_copy(copy: MachineInstr) -> bool:
    """Lower a VGPR-to-SGPR copy of a constant, or to a physical register. False for others."""
    function, result, source = copy.block.function, copy.reg(0), copy.reg(1)
    place, number = InsertPoint.of(copy), constant_in(source)
    if result.virtual:
        if number is None:
            return False
        PatternRewriter(function, "Moves").require(place, "TO_SCALAR", [result], number)
        copy.remove()
    elif str(result) == "$m0":
        copy.set_operand(1, units.first_lane(place, source).copy())
    elif number is not None and function.bits_of(result) in (32, 64):
        _rematerialize(place, source, result)
        copy.remove()
    return True


def _rematerialize(place: InsertPoint, source: Reg, result: Reg) -> None:
    """Rematerialize in a scalar register the constant that a vector one holds."""
    number, register = constant_in(source), source.virtual
    if number is None or not register or not register.definition:
        return
    PatternRewriter(place.block.function, "Moves").require(place, "TO_SCALAR", [result], number)
    if len(register.uses) == 1:
        register.definition.remove()


def _copy_vector_pieces(instruction: MachineInstr) -> list[MachineInstr]:
    """Gives a scalar PHI or tuple only scalar pieces. Returns the copies that this takes."""
    function, copies = instruction.block.function, []
    if instruction.opcode == "COPY" or not units.is_scalar(instruction.operands[0]):
        return []
    blocks = dict(instruction.incoming()) if instruction.is_phi else {}
    for operand in instruction.registers[1:]:
        if (
            operand.virtual
            and not operand.flags & IMPLICIT
            and _is_stranded(instruction.operands[0], operand)
        ):
            place = InsertPoint.leaving(blocks[operand]) if blocks else InsertPoint.of(instruction)
            register = function.new_register(
                units.plain_scalar_class(function, function.bits_of(operand))
            )
            if constant_in(operand) is not None:
                _rematerialize(place, operand, Reg(register))
            else:
                copies.append(place.build("COPY", [register], [operand]))
            operand.point_to(register)
            operand.sub = ""
    return copies


def _try_to_keep_scalar(copy: MachineInstr) -> bool:
    """A copy to a vector register becomes scalar if all that read it could read its source."""
    function, result, source = copy.block.function, copy.reg(0).virtual, copy.reg(1)
    if not result or not result.of or not source.virtual or len(result.defs) > 1:
        return False
    legality = function.dialect.cpu.service(Legality)
    narrow = units.plain_scalar_class(function, result.of.bits)
    wide, result.of = result.of, narrow
    for use in result.uses:
        user = use.parent
        if "Debug" in user.traits:
            continue
        is_described = user.signature.fields is not None and not use.flags & IMPLICIT
        if (
            user.block is not copy.block
            or not is_described
            or not legality.allows(function, user.signature, user.operands)
        ):
            result.of = wide
            return False
    return True


def _fit_lane_write(write: MachineInstr) -> None:
    """Keep `v_writelane` within the constant bus limit, with an inline constant or with M0."""
    function, signature = write.block.function, write.signature
    if function.dialect.cpu.has("GFX10") or not all(
        units.is_scalar(x) and str(x) != "$m0" for x in write.operands[1:3]
    ):
        return
    for at in 1, 2:
        number = constant_in(write.operands[at])
        if number is not None and signature.fields and is_inline(signature.fields[at].kind, number):
            write.set_operand(at, number)
            return
    m0 = function.dialect.registers["m0"]
    InsertPoint.of(write).build("COPY", [m0], [write.operands[2]])
    write.set_operand(2, Reg(m0))


def _expand_scc_copies(function: MachineFunction) -> None:
    """Replace copies to and from SCC, whose other operand is a lane mask."""
    moves, scc = PatternRewriter(function, "Moves"), function.dialect.registers["scc"]
    for copy in function.instructions():
        if copy.opcode != "COPY":
            continue
        result, source, place = copy.reg(0), copy.reg(1), InsertPoint.of(copy)
        if source.register is scc:
            moves.require(
                place,
                "FROM_SCC",
                [mask := function.new_register(function.dialect.words["condition"])],
            )
            copy.set_operand(1, Reg(mask))
        elif result.register is scc:
            moves.require(place, "TO_SCC", [], source)
            copy.remove()


def _join_in_vector_registers(join: MachineInstr) -> None:
    """Build a scalar REG_SEQUENCE in VGPRs, if its one use is a copy to them."""
    function, result = join.block.function, join.reg(0).virtual
    if not result or result.is_vector or len(result.uses) != 1:
        return
    copy = next(iter(result.uses)).parent
    if not is_copy_to_vector(copy) or not copy.reg(0).virtual or _try_to_keep_scalar(copy):
        return
    if (
        copy.reg(1).sub
        or copy.block is not join.block
        or not units.is_in_vgpr(function, copy.reg(0))
    ):
        return
    copy.remove()
    join.reg(0).point_to(copy.reg(0).register)
    for at in range(1, len(join.explicit), 2):
        piece = join.reg(at)
        of = units.class_on(function, "vgpr", function.bits_of(piece))
        join.set_operand(at, Reg(InsertPoint.of(join).define(of, "COPY", piece)))
