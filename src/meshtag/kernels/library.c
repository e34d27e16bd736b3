_Static_assert(sizeof(void *) == 8, "addresses are passed as 64-bit integers");

int is_wide; /* see kernels.h */

/* On x86-64 the other files are compiled for AVX2 and FMA. */
int runs_here(void) {
#ifdef __x86_64__
    is_wide = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
              __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return 1;
#endif
}
