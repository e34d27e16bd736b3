/* Cutting a text into chunks, as text/chunks.py describes them. */
#include "kernels.h"

enum { OTHER, LETTER, PUNCTUATION, SPACE, END };

i64 chunks(const u32 *codes, const u8 *classes, i64 n, const u64 *base, i64 room, i64 *starts, i64 *ends,
           u64 *hashes, u64 *bare) {
    i64 count = 0;
    for (i64 i = 0; i < n;) {
        i64 start = i++;
        u8 kind = classes[start];
        if (kind != LETTER && kind != END && !(kind == PUNCTUATION && i < n && classes[i] >= SPACE)) continue;
        u64 hash = codes[start], shorter = 0, power = *base;
        for (; kind == LETTER && i < n && classes[i] == LETTER; i++, power *= *base)
            shorter = hash, hash += codes[i] * power;
        if (count < room) {
            starts[count] = start, ends[count] = i;
            hashes[count] = hash, bare[count] = codes[i - 1] == 's' ? shorter : hash;
        }
        count++;
    }
    return count;
}

/* Numbers the distinct hashes as they first occur: `which` for each place, and `firsts` for each number. */
i64 distinct(const u64 *hashes, i64 n, i64 *which, i64 *firsts) {
    i64 count = 0, bits = 64 - __builtin_clzll(n + n / 2 + 1), last = (1LL << bits) - 1;
    SCRATCH(i32, slots, last);
    for (i64 i = 0; i < n; i++) {
        i64 slot = (hashes[i] ^ hashes[i] >> 32) * 0xBF58476D1CE4E5B9 >> (64 - bits);
        while (slots[slot] && hashes[firsts[slots[slot] - 1]] != hashes[i]) slot = (slot + 1) & last;
        if (!slots[slot]) firsts[count++] = i, slots[slot] = count;
        which[i] = slots[slot] - 1;
    }
    return count;
}

/* start, start + 1, and so on for each pair, end to end. */
i64 ranges(const i64 *starts, const i64 *lengths, i64 n, i64 *joined) {
    for (i64 i = 0; i < n; i++)
        for (i64 j = 0; j < lengths[i]; j++) *joined++ = starts[i] + j;
    return 0;
}
