#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LANE __builtin_amdgcn_workitem_id_x()
#define ACROSS __builtin_amdgcn_workgroup_id_x()
#define DOWN __builtin_amdgcn_workgroup_id_y()

#ifdef __gfx1100__

// c = a * transpose(b), all n by n. Each wave makes 16 by 16 of it.
kernel void product(global float *c, global const half16 *a, global const half16 *b, uint n) {
    uint row = DOWN * 16 + LANE % 16, column = ACROSS * 16 + LANE % 16;
    float8 sum = 0;
    for (uint k = 0; k < n / 16; k++)
        sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[row * n / 16 + k], b[column * n / 16 + k], sum);
    for (uint i = 0; i < 8; i++)
        c[(DOWN * 16 + 2 * i + LANE / 16) * n + column] = sum[i];
}

#else

#define MFMA(a, b, sum) __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, sum, 0, 0, 0)
#define ROW(item) ((item) / 4 * 8 + LANE / 32 * 4 + (item) % 4)
// A lane's four elements of a factor's next eight, from a matrix whose rows have `width`.
#define FOUR(matrix, first_row, width, k) matrix[(((first_row) + LANE % 32) * (width) + (k)) / 4 + LANE / 32]

// c = a * transpose(b), all n by n. Each wave makes 32 by 32 of it.
kernel void product(global float *c, global const half4 *a, global const half4 *b, uint n) {
    float16 sum = 0;
    for (uint k = 0; k < n; k += 8)
        sum = MFMA(FOUR(a, DOWN * 32, n, k), FOUR(b, ACROSS * 32, n, k), sum);
    for (uint i = 0; i < 16; i++)
        c[(DOWN * 32 + ROW(i)) * n + ACROSS * 32 + LANE % 32] = sum[i];
}

static float from_twin(float x) {
    return as_float(__builtin_amdgcn_ds_bpermute((LANE ^ 32) * 4, as_int(x)));
}

// Flash attention in base 2, on n rows of 64. v and out are transposed. A wave has 32 queries.
kernel void attention(global float *out, global const half4 *q, global const half4 *k,
                      global const half4 *v, uint n) {
    float16 sums[2] = {0, 0};
    float peak = -INFINITY, total = 0;
    for (uint key = 0; key < n; key += 32) {
        float16 scores = 0;
        for (uint d = 0; d < 64; d += 8)
            scores = MFMA(FOUR(k, key, 64, d), FOUR(q, ACROSS * 32, 64, d), scores);
        float before = peak;
        for (uint i = 0; i < 16; i++) peak = __builtin_fmaxf(peak, scores[i]);
        peak = __builtin_fmaxf(peak, from_twin(peak));
        float scale = __builtin_amdgcn_exp2f(before - peak);
        total *= scale, sums[0] *= scale, sums[1] *= scale;
        for (uint run = 0; run < 4; run++) {
            half4 weights;
            for (uint i = 0; i < 4; i++)
                total += weights[i] = __builtin_amdgcn_exp2f(scores[4 * run + i] - peak);
            for (uint part = 0; part < 2; part++)
                sums[part] = MFMA(FOUR(v, 32 * part, n, key + 8 * run), weights, sums[part]);
        }
    }
    total += from_twin(total);
    for (uint part = 0; part < 2; part++)
        for (uint i = 0; i < 16; i++)
            out[(32 * part + ROW(i)) * n + ACROSS * 32 + LANE % 32] = sums[part][i] / total;
}

#endif
