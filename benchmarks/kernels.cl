#ifdef __AMDGCN__
#define PLACE __builtin_amdgcn_workitem_id_x()
#define ITEM (__builtin_amdgcn_workgroup_id_x() * 128 + PLACE)
#define FENCE __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup")
#define MEET FENCE, __builtin_amdgcn_s_barrier(), FENCE
#else
#define PLACE get_local_id(0)
#define ITEM get_global_id(0)
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define ITEMS (1 << 18)

kernel void uniform(global uint *data) {
    uint x = data[ITEM];
    for (uint round = 0; round < 200; round++)
        x = (x ^ x >> 15) * 0x2c1b3c6du + round;
    data[ITEM] = x;
}

kernel void divergent(global uint *data) {
    uint a = data[ITEM] | 1, b = ITEM | 1;
    while (a != b) {
        if (a > b) { a -= b; while (!(a & 1)) a >>= 1; }
        else       { b -= a; while (!(b & 1)) b >>= 1; }
    }
    data[ITEM] = a;
}

kernel void barriers(global uint *data) {
    local uint sums[128];
    uint x = data[ITEM];
    for (uint round = 0; round < 28; round++) {
        sums[PLACE] = x;
        MEET;
        x += sums[PLACE ^ 1 << round % 7] >> 1;
        MEET;
    }
    data[ITEM] = x;
}

kernel void wide(global uint *data) {
    ulong modulus = data[ITEM] * 0x10001ul + 3, x = ITEM;
    for (uint round = 0; round < 4; round++)
        x = (x * x + 0x9e3779b97f4a7c15ul) % modulus;
    data[ITEM] = x;
}

kernel void streaming(global uint4 *data) {
    for (uint round = 0; round < 8; round++)
        data[round * ITEMS + ITEM] += round;
}
