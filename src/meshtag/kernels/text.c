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

/* Abbreviations that a text defines, by the rules of text/abbreviations.py. */
#define REACH 120
static inline int is_lower(u32 code) { return code - 'a' < 26; }
static inline int is_upper(u32 code) { return code - 'A' < 26; }
static inline int is_alnum(u32 code) { return is_lower(code) || is_upper(code) || code - '0' < 10; }
static inline int is_space(u32 code) { return code == ' ' || code - 9 < 5 || code - 28 < 4; }
static inline u32 lowered(u32 code) { return is_upper(code) ? code + 32 : code; }
static inline int among(u32 code, const char *listed) { return code && code < 128 && strchr(listed, code); }

/* The length of the short form after a bracket, without a final "s", or 0. */
static i64 short_form(const u32 *codes, i64 n) {
    i64 capital = 0, end;
    while (capital < MIN(n, 3) && is_lower(codes[capital])) capital++;
    if (capital == n || !is_upper(codes[capital])) return 0;
    for (end = capital + 1; end < MIN(n, capital + 9) && is_alnum(codes[end]);) end++;
    return end > capital + 1 && end < n && among(codes[end], "),;") ? end - (codes[end - 1] == 's') : 0;
}

static i64 long_form(const u32 *codes, i64 bracket, i64 length) {
    i64 first = MAX(bracket - REACH, 0), at = bracket, end = bracket, spaces = 0;
    for (i64 letter = length; letter; letter--) {
        u32 sought = lowered(codes[bracket + letter]);
        do at--;
        while (at >= first && (lowered(codes[at]) != sought || (letter == 1 && at > first && is_alnum(codes[at - 1]))));
        if (at < first) return -1;
    }
    while (is_space(codes[end - 1])) end--;
    for (i64 i = at; i < end; i++) {
        if (!codes[i] || among(codes[i], "()[]")) return -1;
        if (codes[i] == ' ' && (spaces++, among(codes[i - 1], ".;:,"))) return -1;
    }
    return end - at > length + 2 && spaces < MIN(length + 5, 2 * length) ? at : -1;
}

i64 definitions(const u32 *codes, i64 n, i64 room, i64 *long_starts, i64 *short_starts) {
    i64 count = 0;
    for (i64 bracket = 0; bracket < n; bracket++) {
        if (codes[bracket] != '(') continue;
        i64 length = short_form(codes + bracket + 1, n - bracket - 1);
        i64 start = length > 1 ? long_form(codes, bracket, length) : -1;
        if (start >= 0 && count++ < room) long_starts[count - 1] = start, short_starts[count - 1] = bracket + 1;
    }
    return count;
}
