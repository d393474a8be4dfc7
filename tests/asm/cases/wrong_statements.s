s_mvo_b32 s0, s1        ; error: did you mean 's_mov_b32'?
.lung 1                 ; error: did you mean '.long'?
twice:
twice:                  ; error: 'twice' is already defined
twice = 1               ; error: already defined as a label
+1                      ; error: expected a label, a directive or an instruction
.byte 256               ; error: 256 does not fit in 8 bits
.byte 1 / 0             ; error: division by zero
.short missing          ; error: 'missing' is not defined
.long .Lmissing         ; error: '.Lmissing' is not defined
.long twice * 2         ; error: '*' cannot take an address
s_branch twyce          ; error: 'twyce' is not defined; did you mean 'twice'?
s_branch 1b             ; error: no label '1:' before
s_branch 1f             ; error: no label '1:' after
s_mov_b32 s[later], 0   ; error: 'later' is not defined
s_mov_b32 s0, x@rel32@low ; error: did you mean 'rel32@lo'?
later = 1
.equiv later, 2         ; error: 'later' is already defined
loop = loop + 1         ; error: defined in terms of itself
.ascii "\q"             ; error: unknown escape
.ascii abc              ; error: expected a string
.balign 3               ; error: a power of two
.fill -1                ; error: negative
.org 0                  ; error: cannot move back
.section .a, "q"        ; error: unknown section flag 'q'
.popsection             ; error: without .pushsection
.include "absent.inc"   ; error: there is no file 'absent.inc'
.error "stop here"      ; error: stop here
.p2align 2
s_branch far            ; error: bytes away
.zero 1 << 17
far:
.bss
.byte 1                 ; error: can hold only zeros
s_nop 0                 ; error: can hold only zeros
/* open                 ; error: this comment has no
