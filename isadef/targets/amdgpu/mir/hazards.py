"""post-RA-hazard-rec, and the one workaround that depends on a function's calling convention."""

from __future__ import annotations

from isadef.mir.building import InsertPoint
from isadef.mir.hazards import mend_hazards
from isadef.mir.ir import MachineFunction, MachineInstr

# llc mends these when it inserts waits, or avoids them as it forms clauses.
_OTHER_PASSES = (
    *("UnwrittenScalarStore", "StoreToDealloc", "NsaInClause"),
    *("SgprWrittenBySalu", "SgprWrittenByValu", "VccRewrittenByValu"),
)
_NEVER_EXPORTING = frozenset(
    {"amdgpu_kernel", "amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"}
)
_AFTER_EXPORTS, _USUAL, _HIGHEST = 0, 2, 3


def recognize_hazards(function: MachineFunction) -> None:
    has_priorities = function.dialect.cpu.has("RequiredExportPriority")
    if has_priorities and _NEVER_EXPORTING.isdisjoint(function.ir_prefix):
        _prioritize_exports(function)
    # The register that is swapped in may be the result of a load that is still in flight.
    mend_hazards(function, ("s_waitcnt 0",), skipped=(*_OTHER_PASSES, "ExportPriority"))


def _prioritize_exports(function: MachineFunction) -> None:
    """Run at a raised priority throughout, and drop it briefly after each run of exports."""
    code = list(function.instructions())
    for each in code:
        priority = _priority(each)
        follows_export = bool(each.previous and "EXP" in each.previous.traits)
        if priority is not None and priority < _USUAL:
            if not (priority == _AFTER_EXPORTS and follows_export):
                each.set_operand(0, min(priority + _USUAL, _HIGHEST))
    exports = [each for each in code if "EXP" in each.traits]
    for export in exports:
        _drop_priority_after(export)
    # A callee may export too. An amdgpu_gfx function is only ever called, at its caller's priority.
    may_export = exports or any("Calls" in each.traits for each in code)
    if may_export and "amdgpu_gfx" not in function.ir_prefix:
        entry = function.blocks[0]
        if (_priority(entry.first) or 0) < _USUAL:
            InsertPoint(entry, entry.first).build("S_SETPRIO", [], [_USUAL])


def _drop_priority_after(export: MachineInstr) -> None:
    following = export.next
    if following and ("EXP" in following.traits or _priority(following) == _AFTER_EXPORTS):
        return
    place = InsertPoint(export.block, following)
    goes_on = not following or following.opcode != "S_ENDPGM"
    place.build("S_SETPRIO", [], [_AFTER_EXPORTS])
    if goes_on:
        place.build(
            "S_WAITCNT_EXPCNT", [], [export.block.function.dialect.registers["sgpr_null"], 0]
        )
    for _ in range(2):
        place.build("S_NOP", [], [0])
    if goes_on:
        place.build("S_SETPRIO", [], [_USUAL])


def _priority(instruction: MachineInstr | None) -> int | None:
    """The priority that an `S_SETPRIO` sets; None for any other instruction."""
    if instruction and instruction.opcode == "S_SETPRIO":
        return instruction.operands[0] if isinstance(instruction.operands[0], int) else None
    return None
