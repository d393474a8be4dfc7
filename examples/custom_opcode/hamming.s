# isadef run --defs hamming.td --cpu rv32imc_hamming hamming.s
# Exits with the number of bits in which two words differ: 12.

    .globl _start
_start:
    li a0, 0x12345678
    li a1, 0x12345987
    hamming a0, a0, a1
    li a7, 93
    ecall
