start:
    s_branch done                   ; = 060082bf
1:  s_cbranch_scc0 1f               ; = 010084bf
    s_branch 1b                     ; = feff82bf
1:  s_branch 1b                     ; = ffff82bf
"a name": .Llocal: s_branch "a name" ; = ffff82bf
    s_mov_b32 s0, done - start      ; = ff0080be 1c000000
done:
    S_BRANCH start                  ; = f8ff82bf
    s_branch 3                      ; = 030082bf
    .long . - start, end - done     ; = 24000000 1c000000
    s_mov_b32 s0, end               ; = ff0080be 08000000
.if . - start == 52
    s_endpgm                        ; = 000081bf
.endif
end:
