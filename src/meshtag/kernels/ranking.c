/* Choosing the largest values. Comparisons are counted, not branched on, so that they are vectorised. */
#include "kernels.h"

#define GROUPS_PER_BEST 4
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

/* A bit for each of 8 values whose key reaches the floor. */
static inline u32 reached(const float *values, i32 floor) {
#ifdef __AVX2__
    Integers bits = *(const Integers *)values;
    return _mm256_movemask_ps((__m256)((bits ^ (bits >> 31 & 0x7FFFFFFF)) >= floor));
#else
    u32 marks = 0;
    for (int i = 0; i < 8; i++) marks |= (key_of(values[i]) >= floor) << i;
    return marks;
#endif
}

/* The values that may be among the best: those that reach the k-th largest of the maxima of groups. */
static i64 contenders(const float *values, i64 n, i64 k, i32 *keys, i32 *from, i32 *restrict maxima) {
    i64 groups = (GROUPS_PER_BEST * k + 31) & ~31, count = 0, at = 0;
    for (i64 group = 0; group < groups; group++) maxima[group] = INT32_MIN;
    for (i64 start = 0; start + groups <= n; start += groups)
        for (i64 group = 0; group < groups; group++) maxima[group] = MAX(maxima[group], key_of(values[start + group]));
    i32 floor = floor_of(maxima, groups, k);
    for (; at + 64 <= n; at += 64) {
        u64 marks = 0;
        UNROLLED(i, 8) marks |= (u64)reached(values + at + 8 * i, floor) << 8 * i;
        for (; marks; marks &= marks - 1) from[count++] = at + __builtin_ctzll(marks);
    }
    for (; at < n; at++) from[count] = at, count += key_of(values[at]) >= floor;
    for (i64 i = 0; i < count; i++) keys[i] = key_of(values[from[i]]);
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
    if (n >= 2 * GROUPS_PER_BEST * k + 32) count = contenders(values, n, k, keys, from, spare);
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
    i32 own[MOST_COUNTED], larger[MOST_COUNTED], taken[MOST_COUNTED];
    for (i64 i = 0; i < ((count + 31) & ~31); i++) own[i] = i < count ? keys[i] : INT32_MIN, taken[i] = 0;
    for (i64 first = 0; first < count; first += 32) {
        Integers counts[4] = {0};
        for (i64 j = 0; j < count; j++) UNROLLED(i, 4) counts[i] -= own[j] > ((Integers *)(own + first))[i];
        UNROLLED(i, 4) ((Integers *)(larger + first))[i] = counts[i];
    }
    for (i64 i = 0; i < count; i++) {
        i32 rank = larger[i] + taken[larger[i]]++;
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
