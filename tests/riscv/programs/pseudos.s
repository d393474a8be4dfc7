# Every pseudo-instruction, specifier and size of branch. It is assembled, not run.
    .equ FIVE, 5
    .globl global
top:
    nop
    mv a0, a1;  mv a0, zero;  not a0, a1;  neg a0, a1
    seqz a0, a1;  snez a0, a1;  sltz a0, a1;  sgtz a0, a1;  sgt a0, a1, a2;  sgtu a0, a1, a2
    zext.b a0, a1;  zext.h a0, a1;  sext.b a0, a0;  sext.h t0, a1
    add a0, a0, 1;  and a0, a1, 7;  sll a0, a0, 3;  sltu a0, a1, FIVE
    li a0, 0;  li a0, FIVE;  li a0, -2048;  li a0, 2048;  li a0, 0x1000;  li a0, 0x12345678
    li a0, 0x7fffffff;  li a0, -0x80000000;  li a0, 0x80000000;  li a0, 0xffffffff
    lui a0, %hi(0x12345fff);  addi a0, a0, %lo(0x12345fff)
    lui a0, %hi(datum);  addi a0, a0, %lo(datum + 4);  sw a1, %lo(datum)(a0)
    la a0, datum;  lla a1, top;  lga a2, datum;  la a3, 100
    lw a0, datum;  lbu a0, bottom;  sh a0, datum + 2, t0;  lw a0, (a1);  sw a0, (sp)
1:  auipc a0, %pcrel_hi(datum);  lw a1, %pcrel_lo(1b)(a0)
    addi a0, a0, %pcrel_lo(2f)
2:  auipc a0, %pcrel_hi(top)
    call top;  call global;  call t0, bottom;  tail bottom;  jump top, t1
    jr a0;  jr 4(a0);  jr a0, 4;  jalr a0;  jalr 4(a0);  jalr t0, a0, 4;  ret
    j top;  jal top;  j global;  j bottom;  j .
    beqz a0, 3f;  bnez t0, 3f;  bltz a0, 3f;  bgez a0, 3f;  bgtz a0, 3f;  blez a0, 3f
    bgt a0, a1, 3f;  ble a0, a1, 3f;  bgtu a0, a1, 3f;  bleu a0, a1, 3f
3:  beqz a0, middle;  beqz a0, bottom;  bltu a0, a1, bottom;  bne a0, a1, global
    fence;  fence.tso;  sfence.vma;  ebreak;  unimp
    csrr a0, mstatus;  csrw mscratch, a0;  csrs mie, 8;  csrci mie, 8;  csrrw a0, mepc, 3
    rdcycle a0;  rdtime a0;  rdinstret a0
    .option push
    .option norvc
    addi a0, a0, 1;  beqz a0, top
    .option pop
    .option exact
    addi a0, a0, 1
    .option noexact
    addi a0, a0, 1
    .align 4
    .zero 300
middle:
    .zero 5000
global:
bottom:
    ret

    .data
datum:
    .word 1, top, bottom - top
    .half 2
    .dword 3
