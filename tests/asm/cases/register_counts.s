s_mov_b64 s[8:9], 0                 ; = 800188be
s_mov_b32 s2, vcc_lo                ; = 6a0082be
.long .amdgcn.next_free_sgpr        ; = 0a000000
.set .amdgcn.next_free_sgpr, 0
s_mov_b32 s2, vcc_lo                ; = 6a0082be
.long .amdgcn.next_free_sgpr        ; = 03000000
.long .amdgcn.next_free_vgpr        ; = 00000000
