.altmacro
r3 = 0x33
.macro pick n
    .byte r\n, n
.endm
i = 1
pick %i + 2             ; = 33 03
.macro list items
    .byte items
.endm
list <1, 2, 8 !>!> 1>   ; = 01 02 04
.macro join a, b
    .byte a&b
.endm
join 1, 2               ; = 0c
.noaltmacro
.macro plain i
    .byte i, \i
.endm
plain 5                 ; = 01 05
