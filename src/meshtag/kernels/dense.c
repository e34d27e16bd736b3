/* Small dense products. Each result is added up in one fixed order, whatever else is in the batch. */
#include "kernels.h"

#ifdef __FMA__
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

#ifdef WIDE
/* The same sums in the same order, for several panels at once. */
WIDE __attribute__((always_inline))
static inline void multiply_panels(int panels, const float *const inputs[ROWS], i64 stride, i64 depth,
                                   const float *weights, i64 width, float *outputs) {
    __m512 sums[ROWS][4];
    UNROLLED(row, ROWS) UNROLLED(panel, panels) sums[row][panel] = _mm512_setzero_ps();
    for (i64 i = 0; i < depth; i++, weights += PANEL)
        UNROLLED(row, ROWS) UNROLLED(panel, panels)
            sums[row][panel] = _mm512_fmadd_ps(_mm512_set1_ps(inputs[row][i * stride]),
                                               _mm512_loadu_ps(weights + panel * depth * PANEL), sums[row][panel]);
    UNROLLED(row, ROWS) UNROLLED(panel, panels) _mm512_storeu_ps(outputs + row * width + panel * PANEL, sums[row][panel]);
}

WIDE static void multiply_wide(const float *const inputs[ROWS], i64 stride, i64 depth, const float *weights,
                               i64 width, float *outputs) {
    for (i64 column = 0; column < width; column += 4 * PANEL)
        UNROLLED(fewer, 4)
            if (MIN((width - column) / PANEL, 4) == 4 - fewer)
                multiply_panels(4 - fewer, inputs, stride, depth, weights + column * depth, width, outputs + column);
}
#endif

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
            WIDEST(multiply)(rows, layer ? 1 : strides[2], depth, weights, width, values);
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

/* For each record, the products of the first `leaders` of its chosen rows of a table with all of them. */
i64 mutual_products(const i8 *table, i64 width, const i64 *chosen, i64 records, i64 leaders, i64 count,
                    float *products) {
    SCRATCH(int16_t, rows, (count + 3) * width);
    for (i64 record = 0; record < records; record++, chosen += count) {
        for (i64 i = 0; i < count; i++)
            for (i64 j = 0; j < width; j += 64) __builtin_prefetch(table + chosen[i] * width + j);
        for (i64 i = 0; i < count; i++)
            for (i64 j = 0; j < width; j++) rows[i * width + j] = table[chosen[i] * width + j];
        for (i64 leader = 0; leader < leaders; leader++, products += count)
            for (i64 first = 0; first < count; first += 4) {
                i32 sums[4] = {0};
                for (i64 j = 0; j < width; j++) UNROLLED(i, 4) sums[i] += rows[leader * width + j] * rows[(first + i) * width + j];
                UNROLLED(i, 4) if (first + i < count) products[first + i] = sums[i];
            }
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
