/* Choosing the largest values. Comparisons are counted, not branched on, so that they are vectorised. */
#include "kernels.h"

#define BLOCK 16
#define MOST_COUNTED 512 /* more survivors than this are sorted by qsort */

/* An integer that orders as the float does. */
static inline i32 key_of(float value) {
    i32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (bits >> 31 & 0x7FFFFFFF);
}

static inline i32 reaching(const i32 *keys, i64 n, i32 floor) {
    i32 count = 0;
    for (i64 i = 0; i < n; i++) count += keys[i] >= floor;
    return count;
}

/* A key that k keys reach. Unless keys are equal, few more do. */
static i32 floor_of(const i32 *keys, i64 n, i64 k) {
    i32 low = INT32_MAX, high = INT32_MIN;
    for (i64 i = 0; i < n; i++) low = MIN(low, keys[i]), high = MAX(high, keys[i]);
    while (low < high) {
        i32 middle = ((i64)low + high + 1) >> 1, count = reaching(keys, n, middle);
        if (count < k) high = middle - 1;
        else if (low = middle, count <= k + k / 8) break;
    }
    return low;
}

/* The values that may be among the best: those that reach the k-th largest of the blocks' maxima. */
static i64 contenders(const float *values, i64 n, i64 k, i32 *keys, i32 *from, i32 *maxima) {
    i64 blocks = n / BLOCK, count = 0;
    for (i64 block = 0; block < blocks; block++) {
        i32 most = INT32_MIN;
#pragma GCC unroll 1
        for (i64 i = 0; i < BLOCK; i++) most = MAX(most, key_of(values[block * BLOCK + i]));
        maxima[block] = most;
    }
    i32 floor = floor_of(maxima, blocks, k);
    maxima[blocks] = floor; /* for the values after the last whole block */
    for (i64 block = 0; block <= blocks; block++)
        if (maxima[block] >= floor)
            for (i64 i = block * BLOCK; i < MIN(n, (block + 1) * BLOCK); i++) {
                keys[count] = key_of(values[i]), from[count] = i;
                count += keys[count] >= floor;
            }
    return count;
}

static int compare(const void *a, const void *b) {
    i64 x, y;
    memcpy(&x, a, sizeof x), memcpy(&y, b, sizeof y);
    return (x > y) - (x < y);
}

i64 best(const float *values, i64 n, i64 k, i32 *places, i32 *work) {
    i32 *keys = work, *from = work + n + 1, *spare = work + 2 * n + 2;
    i64 count = n;
    if ((k = MIN(k, n)) <= 0) return 0;
    if (n >= 2 * k * BLOCK) count = contenders(values, n, k, keys, from, spare);
    else for (i64 i = 0; i < n; i++) keys[i] = key_of(values[i]), from[i] = i;
    if (count > k + k / 4) {
        i32 floor = floor_of(keys, count, k);
        i64 kept = 0, ties = k;
        for (i64 i = 0; i < count; i++) {
            i32 key = keys[i], is_tie = key == floor;
            keys[kept] = key, from[kept] = from[i];
            kept += (key > floor) | (is_tie & (ties > 0));
            ties -= is_tie;
        }
        count = kept;
    }
    if (count > MOST_COUNTED) {
        i64 *packed = (i64 *)spare;
        for (i64 i = 0; i < count; i++) packed[i] = (i64)~keys[i] * (1LL << 32) + from[i];
        qsort(packed, count, sizeof *packed, compare);
        for (i64 i = 0; i < k; i++) places[i] = (i32)packed[i];
        return k;
    }
    /* A key's rank is the number of larger keys, plus that of the equal ones before it. */
    i64 padded = (count + 7) & ~7;
    i32 own[MOST_COUNTED], taken[MOST_COUNTED];
    for (i64 i = 0; i < padded; i++) own[i] = i < count ? keys[i] : INT32_MIN, taken[i] = 0;
    for (i64 i = 0; i < count; i++) {
        i32 larger = 0;
        for (i64 j = 0; j < padded; j++) larger += own[j] > own[i];
        i32 rank = larger + taken[larger]++;
        if (rank < k) places[rank] = from[i];
    }
    return k;
}

i64 top_entries(const i64 *indptr, const float *values, i64 rows, i64 longest, i64 k, i64 *kept) {
    SCRATCH(i32, work, BEST_WORK(longest));
    SCRATCH(i32, places, longest);
    i64 count = 0;
    for (i64 row = 0; row < rows; row++) {
        i64 start = indptr[row], own = best(values + start, indptr[row + 1] - start, k, places, work);
        for (i64 i = 0; i < own; i++) kept[count++] = start + places[i];
    }
    return count;
}

i64 top_columns(const float *dense, i64 rows, i64 width, i64 k, i32 *columns, float *values) {
    SCRATCH(i32, work, BEST_WORK(width));
    for (i64 row = 0; row < rows; row++, dense += width, columns += k, values += k) {
        best(dense, width, k, columns, work);
        for (i64 i = 0; i < k; i++) values[i] = dense[columns[i]];
    }
    return 0;
}

/* Adds the values that share a row and a column, and keeps each row's best. Equal sums go by column. */
i64 top_sums(const i32 *rows, const i32 *columns, const double *values, i64 n, i64 height, i64 width, i64 k,
             i32 *indptr, i32 *indices, float *data) {
    SCRATCH(i32, starts, height + 2);
    SCRATCH(i32, order, n);
    SCRATCH(double, sums, width);
    SCRATCH(u64, seen, width / 64);
    SCRATCH(i32, touched, width);
    SCRATCH(float, own, width);
    SCRATCH(i32, work, BEST_WORK(width));
    for (i64 i = 0; i < n; i++) starts[rows[i] + 2]++;
    for (i64 row = 0; row < height; row++) starts[row + 2] += starts[row + 1];
    for (i64 i = 0; i < n; i++) order[starts[rows[i] + 1]++] = i;
    indptr[0] = 0;
    for (i64 row = 0; row < height; row++) {
        for (i64 i = starts[row]; i < starts[row + 1]; i++) {
            sums[columns[order[i]]] += values[order[i]];
            insert(seen, columns[order[i]]);
        }
        i64 count = drain(seen, width, touched), at = indptr[row];
        for (i64 i = 0; i < count; i++) own[i] = sums[touched[i]], sums[touched[i]] = 0;
        indptr[row + 1] = at + best(own, count, k, indices + at, work);
        for (; at < indptr[row + 1]; at++) data[at] = own[indices[at]], indices[at] = touched[indices[at]];
    }
    return indptr[height];
}
