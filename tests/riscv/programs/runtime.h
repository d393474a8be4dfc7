// All the C library that the test programs need.
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

static long linux_call(long number, long a, long b, long c) {
  register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static void say(int descriptor, const char *text) {
  long length = 0;
  while (text[length]) length++;
  linux_call(64, descriptor, (long)text, length);
}

static void show(const char *what, u64 number) {
  char digits[19] = " 0000000000000000\n";
  for (int at = 16; at > 0; at--, number >>= 4) digits[at] = "0123456789abcdef"[number & 15];
  say(1, what);
  say(1, digits);
}

static u32 state = 1;
static u32 random32(void) {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}

void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) {
  while (size--) ((volatile u8 *)to)[size] = ((const u8 *)from)[size];
  return to;
}

void *memset(void *to, int byte, __SIZE_TYPE__ size) {
  while (size--) ((volatile u8 *)to)[size] = byte;
  return to;
}

int main(int argc, char **argv);
void start(long *stack) { linux_call(93, main(stack[0], (char **)stack + 1), 0, 0); }
__asm__(".text\n.globl _start\n_start: mv a0, sp\ncall start");
