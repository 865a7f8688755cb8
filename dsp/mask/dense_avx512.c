#define DENSE_KERNEL dense_avx512
#define LANES 16
#include "dsp/mask/dense_kernel.h"
