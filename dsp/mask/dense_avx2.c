#define DENSE_KERNEL dense_avx2
#define LANES 8
#include "dsp/mask/dense_kernel.h"
