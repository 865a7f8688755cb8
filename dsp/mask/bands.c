#include "dsp/mask/bands.h"

#include "dsp/simd.h"
#include "dsp/stft.h"

static const uint16_t wide_edges[MASK_BANDS - MASK_FINE_BANDS + 1] = {
    64,  66,  68,  70,  72,  75,  78,  81,  84,  88,  92,  96,  100, 106, 112, 118, 124,
    130, 136, 142, 148, 154, 160, 176, 192, 212, 236, 264, 296, 332, 376, 424, 481,
};

size_t band_edge(size_t band)
{
    return band < MASK_FINE_BANDS ? band : wide_edges[band - MASK_FINE_BANDS];
}

SIMD_CLONES static void measure_bands(float *restrict levels, const float *restrict power,
                                      size_t bins)
{
    memcpy(levels, power, MASK_FINE_BANDS * sizeof *levels);
    for (size_t band = MASK_FINE_BANDS; band < MASK_BANDS; band++) {
        const size_t start = band_edge(band);
        const size_t end = band_edge(band + 1) < bins ? band_edge(band + 1) : bins;
        levels[band] = start < end ? sum_of(power + start, end - start) / (float)(end - start)
                                   : STFT_LEAST_POWER;
    }
    for (size_t band = 0; band < MASK_BANDS; band++)
        levels[band] = fast_log2(levels[band]);
}

void band_levels(float levels[MASK_BANDS], const float *power, size_t bins)
{
    measure_bands(levels, power, bins);
}
