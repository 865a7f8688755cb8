#include "dsp/fusion/interferer.h"

#define MEMORY_FRAMES 200
#define PEAK_PAST 0.98F
#define BLUR 0.2F

void interferer_init(struct interferer *interferer)
{
    /* No speech lies before the start. */
    *interferer = (struct interferer){.pause = INTERFERER_MARGIN};
    for (size_t k = 0; k < BAND_BINS; k++)
        interferer->power[k] = interferer->peak[k] = BAND_LEAST_POWER;
}

SIMD_CLONES static void learn(struct interferer *interferer, const float *power)
{
    const float share = 1 / (float)interferer->learned;
    float around[BAND_BINS];
    memcpy(around, power, sizeof around);
    band_spread(around);
    for (size_t k = 0; k < BAND_BINS; k++) {
        interferer->power[k] = (1 - share) * interferer->power[k] + share * power[k];
        interferer->peak[k] = greater(PEAK_PAST * interferer->peak[k], around[k]);
    }
}

void interferer_update(struct interferer *interferer, const struct observation *observation)
{
    if (observation->is_speech) {
        interferer->pause = 0;
        return;
    }
    float *slot = interferer->waiting[interferer->pause % INTERFERER_MARGIN];
    if (interferer->pause++ >= 2 * (uint64_t)INTERFERER_MARGIN) {
        interferer->learned += interferer->learned < MEMORY_FRAMES;
        learn(interferer, slot);
    }
    band_blur(slot, observation->air_power, 1, BLUR);
}
