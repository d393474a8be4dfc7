base = 4
.set count, base * 2 + 1
.equ mask, (1 << base) - 1
.byte count, mask, 1 + 2 & 2, 7 / -2, -7 % 4, ~0, !5  ; = 09 0f 03 fd fd ff 00
.byte 1 < 2, 1 == 2, 1 && 2, 0 || 0                   ; = ff 00 01 00
base = base + 1
.byte base, later, later + count                      ; = 05 07 10
later = 7
later = 8
.byte later, 0                                        ; = 08 00
s_mov_b64 s[base+1:base+2], count                     ; = 890186be
base = 7
s_mov_b64 s[base+1:base+2], count                     ; = 890188be
first = second + 1
second = third * 2
.byte first                                           ; = 07
third = 3
.byte max(1, third, 2), or(1, 6), alignto(5, 4)       ; = 03 07 08
.byte totalnumvgprs(3, 5), extrasgprs(1, 0, 0), extrasgprs(0, 1, 0)  ; = 05 02 06
.byte occupancy(10, 4, 256, 8, 10, 90, 0), occupancy(10, 4, 256, 8, 10, 0, 65)  ; = 08 03
.byte .amdgcn.gfx_generation_number                   ; = 09
