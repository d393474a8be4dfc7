// Images, exports and interpolation. They assemble, disassemble and verify, but do not execute.

include "amdgpu/graphics/image_formats.td"
include "amdgpu/graphics/images.td"
include "amdgpu/graphics/rays.td"
include "amdgpu/graphics/exports.td"
include "amdgpu/graphics/interpolation.td"
