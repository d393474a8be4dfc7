s_endpgm                    ; = 000081bf
.p2align 4                  ; = 000080bf 000080bf 000080bf
.byte 1                     ; = 01
.balign 4, 0xee             ; = ee ee ee
.p2align 6, , 8             ; further than 8 bytes, so nothing
.p2alignl 5, 0xbf9f0000     ; = 00009fbf 00009fbf 00009fbf
.short 2                    ; = 0200
.balignw 8, 0x0102          ; = 0201 0201 0201
.long 3                     ; = 03000000
.align 16                   ; = 000080bf
.org 50, 0x77               ; = 77 77
. = . + 2                   ; = 00 00
