// Loops, recursion, tables and calls through pointers. SCALE makes it a benchmark.
#include "runtime.h"
#ifndef SCALE
#define SCALE 1
#endif

static u32 sieve(void) {
  static u8 is_composite[2000];
  u32 count = 0;
  for (u32 n = 0; n < sizeof is_composite; n++) is_composite[n] = 0;
  for (u32 n = 2; n < sizeof is_composite; n++) {
    if (is_composite[n]) continue;
    count++;
    for (u32 multiple = 2 * n; multiple < sizeof is_composite; multiple += n)
      is_composite[multiple] = 1;
  }
  return count;
}

static u32 crc(void) {
  u32 sum = ~0u;
  for (int n = 0; n < 300; n++) {
    sum ^= random32() & 255;
    for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}

static void quicksort(int *items, int count) {
  if (count < 2) return;
  int pivot = items[count / 2], low = 0, high = count - 1;
  while (low <= high) {
    while (items[low] < pivot) low++;
    while (items[high] > pivot) high--;
    if (low > high) break;
    int item = items[low];
    items[low++] = items[high];
    items[high--] = item;
  }
  quicksort(items, high + 1);
  quicksort(items + low, count - low);
}

static u32 sort(void) {
  int items[300];
  u32 sum = 0;
  for (int n = 0; n < 300; n++) items[n] = random32();
  quicksort(items, 300);
  for (int n = 0; n < 300; n++) sum = sum * 31 + items[n];
  return sum;
}

static u32 matrices(void) {
  static short a[14][14], b[14][14];
  u32 sum = 0;
  for (int i = 0; i < 14; i++)
    for (int j = 0; j < 14; j++) a[i][j] = random32(), b[i][j] = random32();
  for (int i = 0; i < 14; i++)
    for (int j = 0; j < 14; j++) {
      u32 product = 0;
      for (int k = 0; k < 14; k++) product += a[i][k] * b[k][j];
      sum = sum * 3 ^ product;
    }
  return sum;
}

static u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static u32 recursion(void) { return fibonacci(14 + (random32() & 1)); }

static u32 jump_table(void) {
  u32 value = 1;
  for (int n = 0; n < 800; n++) switch (random32() % 7) {
      case 0: value += n; break;
      case 1: value ^= value >> 3; break;
      case 2: value *= 11; break;
      case 3: value = ~value; break;
      case 4: value -= value / 5; break;
      case 5: value = value << 7 | value >> 25; break;
    }
  return value;
}

static const struct {
  const char *name;
  u32 (*run)(void);
} jobs[] = {{"sieve", sieve},       {"crc", crc},             {"sort", sort},
            {"matrices", matrices}, {"recursion", recursion}, {"jump table", jump_table}};

int main(int argc, char **argv) {
  u32 all = 0;
  for (u32 job = 0; job < sizeof jobs / sizeof *jobs; job++) {
    u32 result = 0;
    for (int n = 0; n < SCALE; n++) result += jobs[job].run();
    show(jobs[job].name, result);
    all ^= result;
  }
  return all % 100;
}
