/* Small dense products. Each result is added up in one fixed order, whatever else is in the batch. */
#include "kernels.h"

typedef float Lanes __attribute__((vector_size(32), aligned(4)));
#ifdef __FMA__
#include <immintrin.h>
#define MULTIPLY_ADD(a, b, c) _mm256_fmadd_ps(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#define ROWS 6   /* with two vectors each, as many sums as the registers hold */
#define PANEL 16 /* a layer's weights are stored in panels of this many columns */

static void multiply(const float *const inputs[ROWS], i64 stride, i64 depth, const float *weights, i64 width,
                     float *outputs) {
    for (i64 column = 0; column < width; column += PANEL) {
        Lanes sums[ROWS][2] = {0};
        for (i64 i = 0; i < depth; i++, weights += PANEL) {
            Lanes left = *(const Lanes *)weights, right = *(const Lanes *)(weights + 8);
            for (int row = 0; row < ROWS; row++) {
                float x = inputs[row][i * stride];
                Lanes input = {x, x, x, x, x, x, x, x};
                sums[row][0] = MULTIPLY_ADD(input, left, sums[row][0]);
                sums[row][1] = MULTIPLY_ADD(input, right, sums[row][1]);
            }
        }
        for (int row = 0; row < ROWS; row++) {
            *(Lanes *)(outputs + row * width + column) = sums[row][0];
            *(Lanes *)(outputs + row * width + column + 8) = sums[row][1];
        }
    }
}

/* `inputs` is records by candidates by features, with `strides` in items. `sizes` has the number of features
   and then each layer's width. Each layer is stored as its panels followed by its biases. */
i64 mlp(const float *inputs, const i64 *strides, i64 records, i64 candidates, const i64 *categories,
        const float *category_vectors, const float *parameters, const i64 *sizes, i64 layers, i64 wanted,
        float *outputs) {
    i64 widest = 0, total = records * candidates;
    for (i64 layer = 1; layer <= layers; layer++) widest = MAX(widest, sizes[layer]);
    SCRATCH(float, hidden, 2 * ROWS * widest);
    for (i64 first = 0; first < total; first += ROWS) {
        const float *rows[ROWS], *weights = parameters;
        i64 count = MIN(ROWS, total - first);
        for (i64 row = 0; row < ROWS; row++) {
            i64 own = first + MIN(row, count - 1);
            rows[row] = inputs + own / candidates * strides[0] + own % candidates * strides[1];
        }
        for (i64 layer = 0; layer < layers; layer++) {
            i64 depth = sizes[layer], width = sizes[layer + 1];
            float *values = hidden + layer % 2 * ROWS * widest, least = layer + 1 < layers ? 0 : -INFINITY;
            const float *biases = weights + depth * width;
            multiply(rows, layer ? 1 : strides[2], depth, weights, width, values);
            for (i64 row = 0; row < ROWS; row++) {
                float *restrict own = values + row * width;
                if (!layer && row < count) {
                    const i64 *pair = categories + 2 * (first + row);
                    const float *one = category_vectors + pair[0] * width, *other = category_vectors + pair[1] * width;
                    for (i64 i = 0; i < width; i++) own[i] += one[i] + other[i];
                }
                for (i64 i = 0; i < width; i++) own[i] = MAX(own[i] + biases[i], least);
                rows[row] = own;
            }
            weights = biases + width;
        }
        for (i64 row = 0; row < count; row++)
            for (i64 i = 0; i < wanted; i++) outputs[(first + row) * wanted + i] = rows[row][i];
    }
    return 0;
}

/* For each record, the products of its vector with the chosen rows of a table. Both hold bytes. */
i64 chosen_products(const i8 *table, i64 width, const i64 *chosen, i64 records, i64 count, const i8 *vectors,
                    float *products) {
    for (i64 i = 0; i < records * count; i++) {
        const i8 *row = table + chosen[i] * width, *vector = vectors + i / count * width;
        const i8 *later = table + chosen[MIN(i + 8, records * count - 1)] * width;
        __builtin_prefetch(later), __builtin_prefetch(later + width - 1);
        i32 sum = 0;
        for (i64 j = 0; j < width; j++) sum += row[j] * vector[j];
        products[i] = sum;
    }
    return 0;
}

/* See LabelNetwork.lifts_from_others. `size` and `width` are multiples of 8. */
i64 lifts_from_others(const i64 *labels, const float *weights, i64 records, i64 count, const i8 *inputs,
                      const i8 *outputs, i64 size, const float *to_hidden, const float *from_hidden,
                      const float *biases, i64 width, float *lifts) {
    SCRATCH(float, sums, size);
    SCRATCH(float, hidden, width);
    for (i64 row = 0; row < records; row++, labels += count, weights += count, lifts += count) {
        memset(sums, 0, size * sizeof *sums), memcpy(hidden, biases, width * sizeof *hidden);
        for (i64 i = 0; i < count; i++) {
            for (i64 j = 0; j < width; j += 16) __builtin_prefetch(from_hidden + labels[i] * width + j);
            for (i64 j = 0; j < size; j++) sums[j] += weights[i] * inputs[labels[i] * size + j];
            for (i64 j = 0; j < width; j++) hidden[j] += weights[i] * to_hidden[labels[i] * width + j];
        }
        for (i64 i = 0; i < count; i++) {
            float terms[size + width];
            const i8 *in = inputs + labels[i] * size, *out = outputs + labels[i] * size;
            const float *to = to_hidden + labels[i] * width, *from = from_hidden + labels[i] * width;
            for (i64 j = 0; j < size; j++) terms[j] = (sums[j] - weights[i] * in[j]) * out[j];
            for (i64 j = 0; j < width; j++) {
                float value = hidden[j] - weights[i] * to[j];
                terms[size + j] = (value + fabsf(value)) / 2 * from[j];
            }
            Lanes total = {0};
            for (i64 j = 0; j < size + width; j += 8) total += *(Lanes *)(terms + j);
            lifts[i] = total[0] + total[1] + total[2] + total[3] + total[4] + total[5] + total[6] + total[7];
        }
    }
    return 0;
}

#ifdef __AVX2__
typedef i32 Sums __attribute__((vector_size(32)));

/* The k best of the scaled and biased products of each vector of bytes with a table of integers from -8 to 7.
   The table holds them plus 8, in blocks of 8 rows by 4 dimensions. `rows` is a multiple of 4, `width` of 8
   and `size` of 32. */
i64 nearest(const i8 *vectors, const float *row_scales, i64 rows, i64 size, const u8 *table,
            const float *scales, const float *biases, i64 width, i64 used, i64 k, i32 *columns, float *values) {
    SCRATCH(float, merits, 4 * width);
    SCRATCH(i32, work, BEST_WORK(width));
    for (i64 first = 0; first < rows; first += 4, vectors += 4 * size) {
        i32 excess[4] = {0};
        for (i64 row = 0; row < 4; row++)
            for (i64 i = 0; i < size; i++) excess[row] += 8 * vectors[row * size + i];
        for (i64 column = 0; column < width; column += 8) {
            const u8 *blocks = table + column * size;
            Sums sums[4] = {0};
            for (i64 start = 0; start < size; start += 32) { /* 16 bits hold a sum of 16 such products */
                __m256i pairs[4] = {0};
                for (i64 i = start; i < start + 32; i += 4) {
                    __m256i block = _mm256_loadu_si256((const __m256i *)(blocks + 8 * i));
                    for (int row = 0; row < 4; row++) {
                        __m256i four = _mm256_set1_epi32(*(const i32 *)(vectors + row * size + i));
                        pairs[row] = _mm256_add_epi16(pairs[row], _mm256_maddubs_epi16(block, four));
                    }
                }
                for (int row = 0; row < 4; row++) sums[row] += (Sums)_mm256_madd_epi16(pairs[row], _mm256_set1_epi16(1));
            }
            for (int row = 0; row < 4; row++) {
                Lanes products = __builtin_convertvector(sums[row] - excess[row], Lanes);
                *(Lanes *)(merits + row * width + column) =
                    products * *(const Lanes *)(scales + column) * row_scales[first + row] + *(const Lanes *)(biases + column);
            }
        }
        for (i64 row = 0; row < 4; row++, columns += k, values += k) {
            best(merits + row * width, used, k, columns, work);
            for (i64 i = 0; i < k; i++) values[i] = merits[row * width + columns[i]];
        }
    }
    return 0;
}
#endif
