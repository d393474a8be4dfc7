.macro pair a:req, b = 9
    .byte \a, \b
.endm
pair 1, 2               ; = 01 02
pair 1 2                ; = 01 02
pair 1                  ; = 01 09
pair b=3, a=4           ; = 04 03
pair 1 + 2 3            ; = 03 03
pair (1 + 2) * 2, 3     ; = 06 03
pair 5,                 ; = 05 09
pair "1, 2" 3           ; = 01 02 03

.macro .bytes first rest:vararg
    .byte \first
    .ifnb \rest
        .bytes \rest
    .endif
.endmacro
.bytes 1, 2, 3          ; = 01 02 03

.macro count
    .byte \@, \+
.endm
count                   ; = 0b 00
count                   ; = 0c 01

.macro move bits, to, from
    s_mov_b\bits\() \to, \from
.endm
move 64 s[2:3] exec     ; = 7e0182be
move 32, s[1 + 1], -1   ; = c10082be

.macro define name, value
    .macro \name
        .byte \value
    .endm
.endm
define seven, 7
seven                   ; = 07
.purgem seven
define seven, 8
seven                   ; = 08

.macro early n
    .if \n
        .exitm
    .endif
    .byte 0xee
.endm
early 1
early 0                 ; = ee

s_nop 0                 ; = 000080bf
.macro s_nop n
    .byte \n
.endm
s_nop 0                 ; = 00
