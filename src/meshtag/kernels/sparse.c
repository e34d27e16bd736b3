/* Sparse vectors, and their products. Terms are added in the order in which SciPy adds them. */
#include "kernels.h"

#define AHEAD 4 /* how many entries before its turn a row of the matrix is asked for */

/* GCC would drop a call that only prefetches. */
__attribute__((always_inline))
static inline void prefetch_row(const i32 *indices, i64 i, i64 n, const i32 *starts, const i32 *columns, const i8 *steps) {
    const i32 *later = starts + indices[MIN(i + AHEAD, n - 1)];
    __builtin_prefetch(starts + indices[MIN(i + 3 * AHEAD, n - 1)]);
    for (i64 line = 0; line < 4; line++) __builtin_prefetch(columns + MIN(later[0] + 16 * line, later[1]));
    if (steps) __builtin_prefetch(steps + later[0]), __builtin_prefetch(steps + later[1]);
}

/* TF-IDF vectors from counts in order of key. */
i64 tfidf(const u32 *keys, const i32 *rows, const float *weights, i64 n, i64 height, const u32 *known,
          const i32 *directory, i64 shift, const u8 *idf, float slack, i32 *indptr, i32 *indices, float *data) {
    SCRATCH(i32, columns, n);
    SCRATCH(i32, found, n);
    SCRATCH(i32, next, height);
    i64 count = 0;
    for (i64 i = 0; i < n; i++) {
        columns[count] = look_up(known, directory, shift, keys[i]), found[count] = i;
        next[rows[i]] += columns[count] >= 0;
        count += columns[count] >= 0;
    }
    indptr[0] = 0;
    for (i64 row = 0; row < height; row++) indptr[row + 1] = indptr[row] + next[row], next[row] = indptr[row];
    for (i64 i = 0; i < count; i++) {
        i32 at = next[rows[found[i]]]++;
        indices[at] = columns[i], data[at] = weights[found[i]] * idf[columns[i]];
    }
    for (i64 row = 0; row < height; row++) {
        double squares = 0;
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) squares += data[i] * data[i];
        float length = sqrt(squares + (double)slack * slack);
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) data[i] /= length;
    }
    return count;
}

/* Vectors times a matrix of bytes, plus biases. Of each row, `values` gets the k best, whose columns are
   written to `chosen`, if `choose` is set; those that `chosen` names, if it is given; or else all. */
i64 dense_product(const i32 *indptr, const i32 *indices, const float *data, i64 height, const i32 *starts,
                  const i32 *columns, const i8 *steps, float scale, const float *biases, i64 width, i64 choose,
                  i64 k, i32 *chosen, float *values) {
    SCRATCH(float, sums, width);
    SCRATCH(i32, work, choose ? BEST_WORK(width) : 0);
    for (i64 row = 0; row < height; row++, values += k) {
        if (chosen && !choose) /* the other sums are never read, and cannot overflow */
            for (i64 i = 0; i < k; i++) sums[chosen[row * k + i]] = 0;
        else memset(sums, 0, width * sizeof *sums);
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) {
            prefetch_row(indices, i, indptr[height], starts, columns, steps);
            float factor = data[i] * scale;
            for (i64 j = starts[indices[i]], end = starts[indices[i] + 1]; j < end; j++)
                sums[columns[j]] += factor * steps[j];
        }
        if (choose) {
            for (i64 i = 0; i < width; i++) sums[i] += biases[i];
            best(sums, width, k, chosen + row * k, work);
            for (i64 i = 0; i < k; i++) values[i] = sums[chosen[row * k + i]];
        } else if (chosen)
            for (i64 i = 0; i < k; i++) values[i] = sums[chosen[row * k + i]] + biases[chosen[row * k + i]];
        else
            for (i64 i = 0; i < width; i++) values[i] = sums[i] + biases[i];
    }
    return 0;
}

/* The best k of each row of such a product. Without `steps`, the matrix holds ones. */
i64 top_product(const i32 *indptr, const i32 *indices, const float *data, i64 height, const i32 *starts,
                const i32 *columns, const i8 *steps, float scale, i64 width, float most, i64 k, i32 *top_indptr,
                i32 *top, float *top_values) {
    i64 longest = 0;
    for (i64 row = 0; row < height; row++) {
        i64 terms = 0;
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) terms += starts[indices[i] + 1] - starts[indices[i]];
        longest = MAX(longest, MIN(terms, width));
    }
    SCRATCH(float, sums, width);
    SCRATCH(u8, seen, width);
    SCRATCH(i32, touched, longest + 1);
    SCRATCH(i32, labels, longest);
    SCRATCH(float, values, longest);
    SCRATCH(i32, work, BEST_WORK(longest));
    top_indptr[0] = 0;
    for (i64 row = 0; row < height; row++) {
        i64 count = 0, kept = 0, at = top_indptr[row];
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) {
            prefetch_row(indices, i, indptr[height], starts, columns, steps);
            float factor = data[i] * scale;
            for (i64 j = starts[indices[i]], end = starts[indices[i] + 1]; j < end; j++) {
                i32 column = touched[count] = columns[j];
                sums[column] += steps ? factor * steps[j] : factor;
                count += !seen[column], seen[column] = 1;
            }
        }
        while (count--) { /* SciPy stores a row in the reverse of the order in which it met the columns */
            i32 column = labels[kept] = touched[count];
            values[kept] = MIN(sums[column], most);
            kept += sums[column] != 0;
            sums[column] = 0, seen[column] = 0;
        }
        top_indptr[row + 1] = at + best(values, kept, k, top + at, work);
        for (; at < top_indptr[row + 1]; at++) top_values[at] = values[top[at]], top[at] = labels[top[at]];
    }
    return top_indptr[height];
}

/* Vectors times a dense table of bytes. */
i64 weighted_sums(const i32 *indptr, const i32 *indices, const float *data, i64 height, const i8 *table,
                  i64 width, float *restrict sums) {
    for (i64 row = 0; row < height; row++, sums += width)
        for (i64 i = indptr[row]; i < indptr[row + 1]; i++) {
            const i8 *own = table + indices[i] * width;
            const i8 *later = table + indices[MIN(i + 2 * AHEAD, indptr[height] - 1)] * width;
            __builtin_prefetch(later), __builtin_prefetch(later + width / 2);
            for (i64 j = 0; j < width; j++) sums[j] += data[i] * own[j];
        }
    return 0;
}
