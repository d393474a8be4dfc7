// Vector arithmetic: VOP1, VOP2, VOPC and VOP3, with SDWA and DPP.

include "amdgpu/vector/types.td"
include "amdgpu/vector/formats.td"
include "amdgpu/vector/stages.td"
include "amdgpu/vector/signatures.td"
include "amdgpu/vector/variants.td"
include "amdgpu/vector/operands.td"
include "amdgpu/vector/opcodes.td"

include "amdgpu/vector/moves.td"
include "amdgpu/vector/integers.td"
include "amdgpu/vector/bits.td"
include "amdgpu/vector/floats.td"
include "amdgpu/vector/functions.td"
include "amdgpu/vector/conversions.td"
include "amdgpu/vector/comparisons.td"
include "amdgpu/vector/media.td"
