"""LLVM's AMDGPU passes. They hold policy; opcodes and their relations are in defs/amdgpu/mir."""

from functools import partial

from isadef.mir.module import Pass
from isadef.mir.selection import select
from isadef.targets.amdgpu.mir.finalize import finalize_selection
from isadef.targets.amdgpu.mir.hazards import recognize_hazards
from isadef.targets.amdgpu.mir.lane_masks import lower_booleans
from isadef.targets.amdgpu.mir.legalize import legalize
from isadef.targets.amdgpu.mir.scalar_copies import fix_scalar_copies
from isadef.targets.amdgpu.mir.scheduling import schedule
from isadef.targets.amdgpu.mir.shrink import shrink

PASSES: dict[str, Pass] = {
    "instruction-select": partial(select, table="Selection", legalize=legalize),
    "si-fix-sgpr-copies": fix_scalar_copies,
    "si-i1-copies": lower_booleans,
    "finalize-isel": finalize_selection,
    "si-shrink-instructions": shrink,
    "machine-scheduler": schedule,
    "post-RA-hazard-rec": recognize_hazards,
}
