include "amdgpu/mir/registers.td"
include "amdgpu/mir/pseudos.td"
include "amdgpu/mir/forms.td"
include "amdgpu/mir/generic.td"
