/* Four lanes are NEON on arm64 and SSE on x86-64, and plain arithmetic where there are no vectors.
 */
#define DENSE_KERNEL dense_baseline
#define LANES 4
#include "dsp/mask/dense_kernel.h"

size_t dense_kernels(dense_kernel *kernels[DENSE_MOST_KERNELS])
{
    size_t count = 0;
    kernels[count++] = dense_baseline;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        kernels[count++] = dense_avx2;
    if (__builtin_cpu_supports("avx512f"))
        kernels[count++] = dense_avx512;
#endif
    return count;
}
