; Adds up the numbers below. The sum is left in r0, and at `total`.

.macro dec register
    addi \register, \register, -1
.endm

    la r1, numbers
    li r2, (total - numbers) / 2
    li r0, 0
next:
    ld r3, 0(r1)
    addi r1, r1, 2
    add r0, r0, r3
    dec r2
    bnz r2, next
    st r0, 0(r1)
    halt

.data
numbers: .short 1, 20, 300, 4000
total:   .short 0
