; What llvm-mc refuses for HSA, or crashes on.
s_mov_b32 s0, later                     ; = ff0080be 05000000
s_movk_i32 s0, end - start              ; = 040000b0
start: .long .option.machine_version_major  ; = 09000000
end:
later = 5
s_mov_b32 s0, 0x700000000@abs32@hi      ; = ff0080be 07000000
s_mov_b32 s0, 0x700000000@abs32@hi      ; = ff0080be 07000000
.word 1                                 ; = 01000000
