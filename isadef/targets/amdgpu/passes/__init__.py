"""LLVM's AMDGPU passes. They hold policy; opcodes and their relations are in defs/amdgpu/mir."""

from functools import partial

from isadef.mir.hazards import mend_hazards
from isadef.mir.scheduling import schedule
from isadef.mir.selection import select
from isadef.targets.amdgpu.passes.finalize import finalize_selection
from isadef.targets.amdgpu.passes.lane_masks import lower_booleans
from isadef.targets.amdgpu.passes.legalize import legalize
from isadef.targets.amdgpu.passes.scalar_copies import fix_scalar_copies
from isadef.targets.amdgpu.passes.shrink import shrink

# llc mends these when it inserts waits, or avoids them as it forms clauses.
_OTHER_PASSES = ("UnwrittenScalarStore", "StoreToDealloc", "NsaInClause")

PASSES = {
    "instruction-select": partial(select, table="Selection", legalize=legalize),
    "si-fix-sgpr-copies": fix_scalar_copies,
    "si-i1-copies": lower_booleans,
    "finalize-isel": finalize_selection,
    "si-shrink-instructions": shrink,
    "machine-scheduler": schedule,
    # The register that is swapped in may be the result of a load that is still in flight.
    "post-RA-hazard-rec": partial(
        mend_hazards, before_swaps=("s_waitcnt 0",), skipped=_OTHER_PASSES
    ),
}
