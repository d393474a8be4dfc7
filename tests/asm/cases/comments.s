# a line for the preprocessor
s_nop 1 // one               ; = 010080bf
s_nop /* two */ 2            ; = 020080bf
/* s_nop 3
   s_nop 4 */
; /* not the start of a comment
s_nop 5                      ; = 050080bf
s_nop /* in
  parts */ 7                 ; = 070080bf
.ascii "/* x */"             ; = 2f2a2078202a2f
.end
s_nop 6
