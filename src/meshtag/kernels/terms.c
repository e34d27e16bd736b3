/* Finding terms in tokens. The hashes are those of text/terms.py and models/supplementary/index.py. */
#include "kernels.h"

#define STEP 0x9E3779B97F4A7C15
#define LONGEST 8
#define LOOSE_LONGEST 6
#define CONCEPT_LONGEST 12
#define CONCEPT_LOW ((1ULL << 23) - 1)
#define SIEVE_BITS 17

typedef struct { u64 key; i32 start, end; } Phrase;

static inline u64 mixed(u64 hash) {
    u64 spread = hash * STEP;
    return (spread ^ spread >> 29) * 0xBF58476D1CE4E5B9;
}

/* The sieve is a Bloom filter with three bits of one word for each hash. */
static inline u64 marks(u64 hash) { return 1ULL << (hash >> 41 & 63) | 1ULL << (hash >> 35 & 63) | 1ULL << (hash >> 29 & 63); }
static inline int passes(const u64 *sieve, u64 hash) { return !(marks(hash) & ~sieve[hash >> (64 - SIEVE_BITS)]); }

i64 fill_sieve(const u64 *entries, i64 n, u64 *sieve) {
    for (i64 i = 0; i < n; i++) sieve[entries[i] >> (64 - SIEVE_BITS)] |= marks(entries[i]);
    return 0;
}

static i64 longest_record(const i64 *bounds, i64 records) {
    i64 longest = 0;
    for (i64 row = 0; row < records; row++) longest = MAX(longest, bounds[2 * row + 2] - bounds[2 * row]);
    return longest;
}

/* A record's phrases that may be terms: exact before loose, then by start, the longer first. */
static i64 phrases_of(const Token *tokens, i64 n, const u8 *ignored, const u64 *sieve, i64 label_bits, u64 *hashes,
                      i32 *places, Phrase *phrases) {
    i64 count = 0, content = 0;
    u64 high = ~0ULL << (label_bits + 1), own[LONGEST];
    for (i64 i = 0; i < n; i++) hashes[i] = mixed(tokens[i].word);
    for (i64 start = 0; start < n; start++) {
        i64 length = 0;
        for (u64 hash = 0; length < LONGEST && start + length < n && !(tokens[start + length].flags & BREAK); length++)
            own[length] = hash = hash * STEP + hashes[start + length];
        if (length && tokens[start].flags & CAPITALS) own[0] = ~own[0];
        for (; length > ignored[start]; length--) phrases[count++] = (Phrase){own[length - 1] & high, start, start + length};
    }
    for (i64 i = 0; i < n; i++) {
        places[content] = i, hashes[content] = mixed(tokens[i].stem) * STEP;
        content += is_content(tokens[i]);
    }
    for (i64 first = 0; first < content; first++) {
        i64 length = 0, start = places[first];
        for (u64 hash = 0; length < LOOSE_LONGEST && first + length < content && !(tokens[places[first + length]].flags & BREAK); length++)
            own[length] = hash += hashes[first + length];
        for (; length > ignored[start]; length--)
            phrases[count++] = (Phrase){(own[length - 1] & high) | 1ULL << label_bits, start, places[first + length - 1] + 1};
    }
    i64 kept = 0;
    for (i64 i = 0; i < count; i++) {
        __builtin_prefetch(sieve + (phrases[MIN(i + 24, count - 1)].key >> (64 - SIEVE_BITS)));
        Phrase phrase = phrases[kept] = phrases[i];
        kept += passes(sieve, phrase.key);
    }
    return kept;
}

/* The mentions of descriptors, by record and label. `ignored` is 1 for a token that is no term by itself. */
i64 find_terms(const Token *tokens, const i64 *bounds, i64 records, const u8 *ignored, const u64 *entries,
               const i32 *directory, i64 shift, const u64 *sieve, i64 label_bits, i64 labels, i64 room,
               i64 *found, i64 *starts, i64 *ends, u8 *covered) {
    i64 longest = longest_record(bounds, records), total = 0;
    u64 low = (1ULL << label_bits) - 1;
    SCRATCH(u64, hashes, longest);
    SCRATCH(i32, places, longest);
    SCRATCH(i32, reach, longest);  /* the furthest end of an exact term that starts at each token */
    SCRATCH(i32, before, longest); /* the same of those that start before it */
    SCRATCH(Phrase, phrases, longest * (LONGEST + LOOSE_LONGEST));
    SCRATCH(i64, next, labels); /* at first a label's mentions in the record, then where its next one goes */
    SCRATCH(u8, exact, labels);
    SCRATCH(u64, seen, labels / 64);
    SCRATCH(i32, touched, labels);
    for (i64 row = 0; row < records; row++) {
        i64 origin = bounds[2 * row], n = bounds[2 * row + 2] - origin, mentioned = 0;
        i64 count = phrases_of(tokens + origin, n, ignored + origin, sieve, label_bits, hashes, places, phrases);
        memset(reach, 0, n * sizeof *reach);
        for (i64 i = 0; i < count; i++) __builtin_prefetch(directory + (phrases[i].key >> shift));
        for (i64 i = 0; i < count; i++) __builtin_prefetch(entries + directory[phrases[i].key >> shift]);
        for (int writing = 0; writing < 2; writing++) { /* the first pass counts */
            Phrase *kept = phrases;
            for (Phrase *phrase = phrases; phrase < phrases + count; phrase++) {
                int loose = phrase->key >> label_bits & 1, is_term = 0;
                for (i64 entry = directory[phrase->key >> shift]; entry < directory[(phrase->key >> shift) + 1]; entry++) {
                    i64 label = entries[entry] & low;
                    if ((entries[entry] & ~low) != phrase->key || (loose && exact[label])) continue;
                    i64 at = next[label]++;
                    is_term = 1;
                    if (!writing) {
                        insert(seen, label);
                        if (!loose) exact[label] = 1, reach[phrase->start] = MAX(reach[phrase->start], phrase->end);
                    } else if (at < room) {
                        found[at] = entry, starts[at] = origin + phrase->start, ends[at] = origin + phrase->end;
                        covered[at] = reach[phrase->start] > phrase->end || before[phrase->start] >= phrase->end;
                    }
                }
                *kept = *phrase, kept += is_term;
            }
            if (writing) break;
            count = kept - phrases;
            for (i64 i = 0; i < n; i++) before[i + 1] = MAX(before[i], reach[i]);
            mentioned = drain(seen, labels, touched);
            for (i64 i = 0; i < mentioned; i++) {
                i64 own = next[touched[i]];
                next[touched[i]] = total, total += own;
            }
        }
        for (i64 i = 0; i < mentioned; i++) next[touched[i]] = 0, exact[touched[i]] = 0;
    }
    return total;
}

/* The mentions of supplementary concepts. `sieve` has 1 for the beginning of a term and 2 for a whole one. */
i64 find_concepts(const Token *tokens, const i64 *bounds, i64 records, const u64 *entries, const i32 *directory,
                  i64 shift, const u8 *sieve, i64 room, i64 *found, i64 *starts, i64 *ends) {
    i64 longest = longest_record(bounds, records), total = 0;
    SCRATCH(Phrase, growing, longest);
    SCRATCH(Phrase, whole, longest * (CONCEPT_LONGEST + 1));
    for (i64 row = 0; row < records; row++) {
        const Token *own = tokens + bounds[2 * row];
        i64 n = bounds[2 * row + 2] - bounds[2 * row], count = 0, alive = 0;
        for (i64 i = 0; i < n; i++) {
            const u32 suffix = NUMBER | CONTINUED, next = i + 1 < n ? own[i + 1].flags : BREAK;
            if ((next & suffix) == suffix && i + 2 < n && (own[i + 2].flags & suffix) == NUMBER)
                whole[count++] = (Phrase){mixed(mixed(own[i].word) ^ own[i + 2].word), i, i + 3};
            growing[alive] = (Phrase){0, i, i};
            alive += ((own[i].flags & (BREAK | CONTINUED)) == 0) & (is_content(own[i]) | !!(next & CONTINUED));
        }
        for (i64 length = 1; length <= CONCEPT_LONGEST && alive; length++) {
            i64 kept = 0;
            for (i64 i = 0; i < alive; i++) {
                growing[i].key = mixed(growing[i].key ^ own[growing[i].end++].word);
                __builtin_prefetch(sieve + (growing[i].key >> 42));
            }
            for (i64 i = 0; i < alive; i++) {
                Phrase phrase = whole[count] = growing[kept] = growing[i];
                u32 mark = sieve[phrase.key >> 42], next = phrase.end < n ? own[phrase.end].flags : BREAK;
                count += mark >> 1 & !(next & CONTINUED);
                kept += mark & !(next & BREAK);
            }
            alive = kept;
        }
        for (i64 i = 0; i < count; i++) __builtin_prefetch(entries + directory[whole[i].key >> shift]);
        for (Phrase *phrase = whole; phrase < whole + count; phrase++)
            for (i64 entry = directory[phrase->key >> shift]; entry < directory[(phrase->key >> shift) + 1]; entry++)
                if (!((entries[entry] ^ phrase->key) & ~CONCEPT_LOW) && total++ < room) {
                    found[total - 1] = entry;
                    starts[total - 1] = bounds[2 * row] + phrase->start, ends[total - 1] = bounds[2 * row] + phrase->end;
                }
    }
    return total;
}

/* The terms that have all four of their stems in a record; see models/dictionary/scattered.py. */
i64 find_scattered(const Token *tokens, const i64 *bounds, i64 records, const u32 *stems, const i32 *directory,
                   i64 shift, i64 width, const i32 *firsts, const i32 (*terms)[4], u8 *presence, i64 room,
                   i64 *rows, i64 *found, u8 *fields) {
    i64 total = 0;
    SCRATCH(i32, present, longest_record(bounds, records));
    for (i64 row = 0; row < records; row++, presence += width) {
        i64 count = 0;
        memset(presence, 0, width);
        presence[0] = 2;
        for (i64 i = bounds[2 * row]; i < bounds[2 * row + 2]; i++) {
            i32 stem = is_content(tokens[i]) ? look_up(stems, directory, shift, tokens[i].stem) : -1;
            if (stem < 0 || presence[stem]) continue;
            presence[stem] = i < bounds[2 * row + 1] ? 2 : 1;
            present[count++] = stem;
            __builtin_prefetch(terms + firsts[stem]);
        }
        for (i64 i = 0; i < count; i++)
            for (i64 term = firsts[present[i]]; term < firsts[present[i] + 1]; term++) {
                const i32 *own = terms[term];
                if (!presence[own[1]]) continue;
                u8 met = MIN(MIN(presence[own[0]], presence[own[1]]), MIN(presence[own[2]], presence[own[3]]));
                if (met && total++ < room) rows[total - 1] = row, found[total - 1] = term, fields[total - 1] = met;
            }
    }
    return total;
}
