/* Exact search among vectors of integers from -8 to 7. */
#include "kernels.h"

#ifdef __AVX2__
#define QUERIES 8 /* that share one pass over the table */
#define BLOCK 16  /* the table holds its integers plus 8, in blocks of this many vectors by 4 dimensions */

static void products(const i8 *queries, i64 size, const u8 *table, i64 width, i32 *sums) {
    for (i64 column = 0; column < width; column += 8)
        for (i64 first = 0; first < QUERIES; first += 4) {
            const u8 *blocks = table + column / BLOCK * BLOCK * size + column % BLOCK * 4;
            Integers totals[4] = {0};
            for (i64 start = 0; start < size; start += 32) { /* 16 bits hold a sum of 16 such products */
                __m256i pairs[4] = {0};
                for (i64 i = start; i < start + 32; i += 4) {
                    __m256i block = _mm256_loadu_si256((const __m256i *)(blocks + BLOCK * i));
                    UNROLLED(row, 4) {
                        __m256i four = _mm256_set1_epi32(*(const i32 *)(queries + (first + row) * size + i));
                        pairs[row] = _mm256_add_epi16(pairs[row], _mm256_maddubs_epi16(block, four));
                    }
                }
                UNROLLED(row, 4) totals[row] += (Integers)_mm256_madd_epi16(pairs[row], _mm256_set1_epi16(1));
            }
            UNROLLED(row, 4) *(Integers *)(sums + (first + row) * width + column) = totals[row];
        }
}

#ifdef WIDE
WIDE static void products_wide(const i8 *queries, i64 size, const u8 *table, i64 width, i32 *sums) {
    for (i64 column = 0; column < width; column += 2 * BLOCK, table += 2 * BLOCK * size) {
        __m512i totals[QUERIES][2];
        UNROLLED(row, QUERIES) UNROLLED(half, 2) totals[row][half] = _mm512_setzero_si512();
        for (i64 i = 0; i < size; i += 4)
            UNROLLED(row, QUERIES) UNROLLED(half, 2) {
                __m512i block = _mm512_loadu_si512(table + BLOCK * (half * size + i));
                __m512i four = _mm512_set1_epi32(*(const i32 *)(queries + row * size + i));
                /* GCC's intrinsic copies each sum twice around the instruction. */
                __asm__("vpdpbusd %2, %1, %0" : "+v"(totals[row][half]) : "v"(block), "v"(four));
            }
        UNROLLED(row, QUERIES) UNROLLED(half, 2)
            _mm512_storeu_si512(sums + row * width + column + half * BLOCK, totals[row][half]);
    }
}
#endif

/* The k best of the scaled and biased products of each query, which holds bytes, with the table's first `used`
   vectors. `rows` is a multiple of QUERIES, and `width` and `size` are multiples of 32. */
i64 nearest(const i8 *queries, const float *row_scales, i64 rows, i64 size, const u8 *table, const float *scales,
            const float *biases, i64 width, i64 used, i64 k, i32 *columns, float *values) {
    SCRATCH(i32, sums, QUERIES * width);
    SCRATCH(float, merits, width);
    SCRATCH(i32, work, BEST_WORK(width));
    for (i64 row = 0; row < rows; row++, queries += size, columns += k, values += k) {
        if (row % QUERIES == 0) WIDEST(products)(queries, size, table, width, sums);
        const i32 *own = sums + row % QUERIES * width;
        i32 excess = 0;
        for (i64 i = 0; i < size; i++) excess += 8 * queries[i];
        for (i64 i = 0; i < used; i++) merits[i] = (float)(own[i] - excess) * scales[i] * row_scales[row] + biases[i];
        best(merits, used, k, columns, work);
        for (i64 i = 0; i < k; i++) values[i] = merits[columns[i]];
    }
    return 0;
}
#endif
