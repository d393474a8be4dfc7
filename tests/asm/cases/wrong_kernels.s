.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"     ; error: the source is for gfx1030
.amdgcn_target "amdgcn-amd-amdhsa--gfx900:sramecc+" ; error: no setting 'sramecc+'
.amdhsa_code_object_version 3                   ; error: must be 4, 5 or 6
.amd_amdgpu_hsa_metadata                        ; error: code object version 2 cannot be written
    Version: [1, 0]
.end_amd_amdgpu_hsa_metadata
.amdgpu_lds big, 1 << 20                        ; error: 65536 bytes of LDS
.amdhsa_kernel a                                ; error: needs .amdhsa_next_free_sgpr
    .amdhsa_next_free_vgpr 1
.end_amdhsa_kernel
.amdhsa_kernel b
    .amdhsa_next_free_vpgr 1                    ; error: did you mean '.amdhsa_next_free_vgpr'?
    .amdhsa_accum_offset 4                      ; error: it is for gfx90a, gfx942, gfx950
    .amdhsa_ieee_mode 1
    .amdhsa_ieee_mode 0                         ; error: given twice
.end_amdhsa_kernel
.amdhsa_kernel c
    .amdhsa_next_free_vgpr unset                ; error: 'unset' is not defined
    .amdhsa_next_free_sgpr 1
    .amdhsa_ieee_mode 2                         ; error: from 0 to 1, not 2
.end_amdhsa_kernel
.amdhsa_kernel d
    .amdhsa_next_free_vgpr 257                  ; error: at most 256
    .amdhsa_next_free_sgpr 103                  ; error: at most 102
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_count 1                   ; error: less than the 2 enabled
    .amdhsa_reserve_xnack_mask 0                ; error: does not match
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: a                                    ; error: lacks .symbol
.end_amdgpu_metadata
.amdgpu_metadata
amdhsa.kernels:
  - .args:
    - .value_kind: by_valeu                     ; error: did you mean 'by_value'?
.end_amdgpu_metadata
.amdgpu_metadata
amdhsa.version: [1, two]                        ; error: must be an integer
.end_amdgpu_metadata
.amdgpu_metadata
a: b: c                                         ; error: in the metadata: mapping values
.end_amdgpu_metadata
