/* The frequency scale of the mask: single bins where a voice has harmonics, wider bands above. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MASK_BANDS 96
#define MASK_FINE_BANDS 64 /* one bin each, up to 3.2 kHz */

/* The first bin of each band, and the end of the last at 24 kHz. */
size_t band_edge(size_t band);

/* The mean power in each band, as a base-2 logarithm. Bands beyond `bins` are silent. */
void band_levels(float levels[MASK_BANDS], const float *power, size_t bins);
