.macro one a:req
    .byte \a            ; error: 300 does not fit
.endm
one                     ; error: needs a value for 'a'
one 1, 2                ; error: too many arguments
one b=1                 ; error: has no parameter 'b'
one (1                  ; error: parenthesis
.rept 3
    one 300
.endr
.macro one              ; error: already defined
.endm
.macro two a, a         ; error: two parameters named 'a'
.endm
.macro three a:vararg, b ; error: must be the last
.endm
.purgem four            ; error: 'four' is not defined
.endm                   ; error: there is no .macro
.endr                   ; error: there is no .rept
.exitm                  ; error: outside a macro
.rept -1                ; error: negative
.endr
.else                   ; error: .else without .if
.if unknown             ; error: 'unknown' is not defined
    wrong
.else
    wrong
.endif
.if 0
.else
.else                   ; error: .else after .else
.endif
.if 1                   ; error: has no .endif
.macro open             ; error: there is no .endm
