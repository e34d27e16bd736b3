/* Gathering values for each record's candidates; see models/common/candidates.py. */
#include "kernels.h"

i64 scatter(const i64 *cells, const float *values, i64 n, i64 largest, float *result) {
    if (largest) for (i64 i = 0; i < n; i++) result[cells[i]] = MAX(result[cells[i]], values[i]);
    else for (i64 i = 0; i < n; i++) result[cells[i]] += values[i];
    return 0;
}

/* Each pair's cell. `places` is filled for one record at a time, so pairs in order of record are quickest. */
i64 cells(const i64 *labels, const u8 *mask, i64 size, i64 width, const i64 *rows, const i64 *sought, i64 n,
          i64 *found) {
    SCRATCH(uint16_t, places, width);
    for (i64 i = 0; i < n;) {
        i64 row = rows[i];
        for (i64 j = 0; j < size; j++)
            if (mask[row * size + j]) places[labels[row * size + j]] = j + 1;
        for (; i < n && rows[i] == row; i++) found[i] = row * (size + 1) + places[sought[i]];
        for (i64 j = 0; j < size; j++) places[labels[row * size + j]] = 0;
    }
    return 0;
}

i64 links(const i64 *labels, const u8 *mask, i64 size, i64 width, i64 records, const i32 *starts,
          const i32 *columns, i64 room, i64 *sources, i64 *targets, i64 *entries) {
    SCRATCH(uint16_t, places, width);
    i64 count = 0;
    for (i64 row = 0; row < records; row++, labels += size, mask += size) {
        for (i64 j = 0; j < size; j++) {
            if (mask[j]) places[labels[j]] = j + 1;
            __builtin_prefetch(columns + starts[labels[j]]);
        }
        for (i64 j = 0; j < size; j++)
            for (i64 entry = starts[labels[j]], end = mask[j] ? starts[labels[j] + 1] : 0; entry < end; entry++) {
                i64 at = MIN(count, room - 1), place = places[columns[entry]];
                sources[at] = row * (size + 1) + j + 1, targets[at] = row * (size + 1) + place, entries[at] = entry;
                count += place > 0;
            }
        for (i64 j = 0; j < size; j++) places[labels[j]] = 0;
    }
    return count + 1; /* the last item is only written over */
}

/* From records by features by candidates, to records by chosen candidates by features. */
i64 chosen_features(const float *values, i64 records, i64 features, i64 size, const i64 *places, i64 count,
                    float *chosen) {
    for (i64 row = 0; row < records; row++, values += features * size, places += count)
        for (i64 i = 0; i < count; i++, chosen += features)
            for (i64 feature = 0; feature < features; feature++) chosen[feature] = values[feature * size + places[i]];
    return 0;
}
