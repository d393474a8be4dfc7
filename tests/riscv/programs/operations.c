// Each arithmetic instruction on the values at its edges, then memory, arguments and system calls.
#include "runtime.h"

#define TOP (1ul << (8 * sizeof(long) - 1))
static const unsigned long edges[] = {
    0, 1, 2, 31, 32, 63, -1, -2, -7, 0x7fffffff, 0x80000000, 0xffffffff, 0x12345678, TOP, TOP - 1,
};
enum { COUNT = sizeof edges / sizeof *edges };

#define CHECK(text)                                                                     \
  {                                                                                     \
    unsigned long sum = 0, result;                                                      \
    for (int i = 0; i < COUNT; i++)                                                     \
      for (int j = 0; j < COUNT; j++) {                                                 \
        __asm__(text : "=&r"(result) : "r"(edges[i]), "r"(edges[j]));                   \
        sum = (sum ^ sum >> 15) * 33 + result;                                          \
      }                                                                                 \
    show(text, sum);                                                                    \
  }
#define BINARY(name) CHECK(#name " %0, %1, %2")
#define WITH(name, number) CHECK(#name " %0, %1, " #number)
#define BRANCH(name) CHECK("li %0, 1; " #name " %1, %2, 1f; li %0, 0; 1:")

static struct __attribute__((packed)) {
  signed char a;
  short b;
  int c;
  long long d;
} odd = {-1, -2, -3, -4};

int main(int argc, char **argv) {
  BINARY(add) BINARY(sub) BINARY(sll) BINARY(slt) BINARY(sltu) BINARY(xor) BINARY(srl) BINARY(sra)
  BINARY(or) BINARY(and) BINARY(mul) BINARY(mulh) BINARY(mulhsu) BINARY(mulhu)
  BINARY(div) BINARY(divu) BINARY(rem) BINARY(remu)
  WITH(addi, -2048) WITH(slti, -1) WITH(sltiu, -1) WITH(xori, -5) WITH(srai, 31) WITH(srli, 1)
  BRANCH(beq) BRANCH(bne) BRANCH(blt) BRANCH(bge) BRANCH(bltu) BRANCH(bgeu)
#if __riscv_xlen == 64
  BINARY(addw) BINARY(subw) BINARY(sllw) BINARY(srlw) BINARY(sraw) BINARY(mulw)
  BINARY(divw) BINARY(divuw) BINARY(remw) BINARY(remuw)
  WITH(addiw, 1) WITH(slliw, 31) WITH(srliw, 0) WITH(sraiw, 4)
#endif
  long misaligned;
  __asm__("lw %0, 3(%1)" : "=r"(misaligned) : "r"(&odd), "m"(odd));
  show("packed", misaligned + odd.a + odd.b + odd.c + odd.d);
  for (int n = 1; n < argc; n++) show(argv[n], n);
  show("bad descriptor", linux_call(64, 77, (long)"x", 1));
  show("bad address", linux_call(64, 1, 16, 1));
  say(2, "to standard error\n");
  return 300;
}
