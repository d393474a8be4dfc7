// ys[i] += a * xs[i] for each i below count, on gfx900, in workgroups of 64.
//
//   isadef run --cpu gfx900 examples/saxpy.s --global 1000 --local 64 \
//       --arg y.npy --arg x.npy --arg 2.0 --arg 1000

    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"

    .text
    .globl saxpy
    .type saxpy,@function
    .p2align 8
saxpy:
    // A wave starts with the arguments' address in s[0:1], its workgroup's number in s2,
    // and each lane's place in the workgroup in v0.
    s_load_dwordx4 s[4:7], s[0:1], 0x0          // ys, xs
    s_load_dwordx2 s[8:9], s[0:1], 0x10         // a, count
    v_lshl_add_u32 v0, s2, 6, v0                // i
    s_waitcnt lgkmcnt(0)

    v_cmp_gt_u32 vcc, s9, v0
    s_and_b64 exec, exec, vcc                   // lanes past the end sit out
    s_cbranch_execz .Ldone

    v_lshlrev_b32 v0, 2, v0
    global_load_dword v1, v0, s[4:5]
    global_load_dword v2, v0, s[6:7]
    s_waitcnt vmcnt(0)
    v_fma_f32 v3, s8, v2, v1
    global_store_dword v0, v3, s[4:5]
.Ldone:
    s_endpgm
    .size saxpy, . - saxpy

    .rodata
    .p2align 6
    .amdhsa_kernel saxpy
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 24
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 10
    .end_amdhsa_kernel

    .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 12
    .vgpr_count: 4
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - {.name: ys, .type_name: 'float*', .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: xs, .type_name: 'float*', .offset: 8, .size: 8, .value_kind: global_buffer}
      - {.name: a, .type_name: float, .offset: 16, .size: 4, .value_kind: by_value}
      - {.name: count, .type_name: uint, .offset: 20, .size: 4, .value_kind: by_value}
...
    .end_amdgpu_metadata
