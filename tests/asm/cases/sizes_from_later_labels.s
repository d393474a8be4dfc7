.uleb128 end - start    ; = 03
.fill end - start, 1, 5 ; = 05 05 05
start: .byte 1, 2, 3    ; = 01 02 03
end:
