// The scalar unit: what a wave does once for all its lanes.

include "amdgpu/scalar/formats.td"
include "amdgpu/scalar/operands.td"
include "amdgpu/scalar/arithmetic.td"
include "amdgpu/scalar/bits.td"
include "amdgpu/scalar/floats.td"
include "amdgpu/scalar/control.td"
include "amdgpu/scalar/barriers.td"
include "amdgpu/scalar/state.td"
include "amdgpu/scalar/memory_formats.td"
include "amdgpu/scalar/memory.td"
