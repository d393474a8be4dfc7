two = 2
.if two == 1
    not even assembly
.elseif two == 2
    .if 0
        .if undefined
        .else
        .endif
    .else
        .byte 1         ; = 01
    .endif
.elseif 1
    .byte 0
.else
    .byte 0
.endif

.macro holds test, rest:vararg
    \test \rest
        .byte 1
    .else
        .byte 0
    .endif
.endm
holds .ifdef, two       ; = 01
holds .ifdef, three     ; = 00
holds .ifndef, three    ; = 01
holds .ifb,             ; = 01
holds .ifnb,            ; = 00
holds .ifc, a b, a b    ; = 01
holds .ifnc, a, b       ; = 01
holds .ifeqs, "a", "b"  ; = 00
holds .ifnes, "a", "b"  ; = 01
holds .ifeq, 0          ; = 01
holds .ifne, 0          ; = 00
holds .ifgt, 0          ; = 00
holds .ifge, 0          ; = 01
holds .iflt, -1         ; = 01
holds .ifle, 1          ; = 00
