#include "dsp/mask/dense.h"

#if defined(__x86_64__)
#include <sys/platform/x86.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

size_t dense_kernels(dense_kernel *kernels[DENSE_MOST_KERNELS])
{
    size_t count = 0;
    kernels[count++] = dense_portable;
#if defined(__x86_64__)
    if (CPU_FEATURE_ACTIVE(SSSE3))
        kernels[count++] = dense_ssse3;
    if (!CPU_FEATURE_ACTIVE(AVX2) || !CPU_FEATURE_ACTIVE(FMA))
        return count;
    kernels[count++] = dense_avx2;
    if (CPU_FEATURE_ACTIVE(AVX_VNNI))
        kernels[count++] = dense_avx_vnni;
    if (CPU_FEATURE_ACTIVE(AVX512_VNNI) && CPU_FEATURE_ACTIVE(AVX512BW))
        kernels[count++] = dense_avx512_vnni;
#elif defined(__aarch64__)
    kernels[count++] = dense_neon;
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        kernels[count++] = dense_neon_dot;
#endif
    return count;
}
