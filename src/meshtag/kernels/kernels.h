/* What the kernels share. Every kernel returns a count, or NO_MEMORY. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int8_t i8;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float Lanes __attribute__((vector_size(32), aligned(4)));
typedef i32 Integers __attribute__((vector_size(32), aligned(4)));

/* On x86-64, a function NAME may have a twin NAME_wide that gives the same results with AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>
#define WIDE __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#define WIDEST(name) (is_wide ? name##_wide : name)
#else
#define WIDEST(name) name
#endif
extern int is_wide;

#define UNROLLED(name, count) _Pragma("GCC unroll 16") for (int name = 0; name < (count); name++)
#define NO_MEMORY (-1)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Declares a zeroed array that is freed when the function returns. */
static inline void release(void *pointer) { free(*(void **)pointer); }
#define SCRATCH(type, name, count)                                                   \
    type *name __attribute__((cleanup(release))) = calloc((count) + 1, sizeof(type)); \
    if (!name) return NO_MEMORY

/* Writes the places of the k largest of n values, largest first and equal ones in their own order.
   Returns how many there are. `work` has BEST_WORK(n) items. */
#define BEST_WORK(n) (5 * (n) + 64)
i64 best(const float *values, i64 n, i64 k, i32 *places, i32 *work);

/* A set of small numbers as bits. `drain` writes the members in rising order, and empties the set. */
static inline void insert(u64 *set, i64 number) { set[number >> 6] |= 1ULL << (number & 63); }
static inline i64 drain(u64 *set, i64 width, i32 *members) {
    i64 count = 0;
    for (i64 word = 0; word <= width >> 6; word++) {
        for (u64 bits = set[word]; bits; bits &= bits - 1) members[count++] = word << 6 | __builtin_ctzll(bits);
        set[word] = 0;
    }
    return count;
}

/* The place of a hash among sorted ones, or -1. See `directory` in library.py. */
static inline i32 look_up(const u32 *hashes, const i32 *directory, i64 shift, u32 sought) {
    i32 found = -1;
    for (i32 place = directory[sought >> shift]; place < directory[(sought >> shift) + 1]; place++)
        found = hashes[place] == sought ? place : found;
    return found;
}

/* As in text/tokens.py. */
typedef struct { u32 word, stem, flags; } Token;
enum { STOP = 1, NUMBER = 2, CAPITALS = 4, BREAK = 8, CONTINUED = 32 };
static inline int is_content(Token token) { return (token.flags & (STOP | CAPITALS)) != STOP; }
