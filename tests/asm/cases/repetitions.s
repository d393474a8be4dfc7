i = 0
.rept 2
    .rept 2
        s_mov_b32 s[i], i
        i = i + 1
    .endr
.endr                   ; = 800080be 810081be 820082be 830083be
.rept 0
    .byte 1
.endr
.rept 3
    .byte \+
.endr                   ; = 00 01 02
.irp n, 1, 2 + 1, 5
    .irpc digit, 12
        .byte \n\digit
    .endr
.endr                   ; = 0b 0c 0d 0e 33 34
