; A kernel with a constant table, a pointer in data and a call through the offset table.
    .text
    .globl  main
    .p2align 8
    .type   main, @function
main:
    s_getpc_b64 s[0:1]
    s_add_u32   s0, s0, table@rel32@lo + 4
    s_addc_u32  s1, s1, table@rel32@hi + 12
    s_getpc_b64 s[2:3]
    s_add_u32   s2, s2, counter@gotpcrel32@lo + 4
    s_addc_u32  s3, s3, counter@gotpcrel32@hi + 12
    s_cbranch_scc1 .Lcold
    s_endpgm
.Lend:
    .size   main, .Lend - main

    .section .text.cold, "axG", @progbits, cold, comdat
.Lcold:
    s_endpgm

    .rodata
    .p2align 6
    .amdhsa_kernel main
        .amdhsa_next_free_vgpr max(main.vgprs, 1)
        .amdhsa_next_free_sgpr 17
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_group_segment_fixed_size 256
    .end_amdhsa_kernel
table:
    .long 1, 2, main - .

    .data
pointer:
    .quad table + 4
    .comm counter, 4, 4
    .lcomm scratch, 100
    .set main.vgprs, 37

    .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: main             ; comments may follow
    .symbol: main.kd
    .kernarg_segment_size: 0x8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 17
    .vgpr_count: 37
    .max_flat_workgroup_size: 256
    .args:
      - { .size: 8, .offset: 0, .value_kind: global_buffer, .type_name: 'a;b*', .is_const: true }
...
    .end_amdgpu_metadata
