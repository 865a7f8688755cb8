/* Loops are written once, in plain C that the compiler vectorises, from the helpers here. */
#pragma once

#include <complex.h>
#include <stdint.h>
#include <string.h>

/* Compiles a static function for AVX2 with FMA as well as for the baseline; the loader picks.
 * NEON is part of arm64's baseline. Clang cannot choose by level, and ThreadSanitizer is not yet
 * running when the loader picks. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SIMD_CLONES __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define SIMD_CLONES
#endif

/* A helper must be compiled into each clone that calls it. */
#define SIMD_INLINE static inline __attribute__((always_inline))

/* Unlike fminf() and fmaxf(), these are one instruction. */
SIMD_INLINE float lesser(float a, float b)
{
    return a < b ? a : b;
}

SIMD_INLINE float greater(float a, float b)
{
    return a > b ? a : b;
}

SIMD_INLINE float clamp(float x, float low, float high)
{
    return lesser(greater(x, low), high);
}

SIMD_INLINE float squared_magnitude(float complex z)
{
    return crealf(z) * crealf(z) + cimagf(z) * cimagf(z);
}

SIMD_INLINE float sum_of(const float *values, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* For positive, normal x; within 2e-5. */
SIMD_INLINE float fast_log2(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t exponent = (bits >> 23) - 127;
    bits = (bits & 0x007fffff) | 0x3f800000;
    float m;
    memcpy(&m, &bits, sizeof m);
    m -= 1;
    return (float)exponent +
           m * (1.4419656F +
                m * (-0.7096624F + m * (0.4175939F + m * (-0.1962670F + m * 0.0463842F))));
}

/* Within 1e-5 of the result, for x from -60 to 60; it saturates beyond. */
SIMD_INLINE float fast_exp2(float x)
{
    const float biased = clamp(x, -60, 60) + 127;
    const int32_t whole = (int32_t)biased;
    const float f = biased - (float)whole;
    const int32_t bits = whole << 23;
    float scale;
    memcpy(&scale, &bits, sizeof scale);
    return scale * (1 + f * (0.6930448F + f * (0.2412804F + f * (0.0522420F + f * 0.0134270F))));
}
