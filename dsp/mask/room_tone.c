#include "dsp/mask/room_tone.h"

#include "dsp/simd.h"

#include <math.h>
#include <stdlib.h>

/* In octaves of power. For one bin of steady noise the mean logarithm lies 0.83 under that of the
 * mean, and the quietest frames a little lower. A wider band varies less. */
#define LEVEL_BIAS 1.2F
/* Overlapping frames of unrelated phases add up to half their power. */
#define SCRAMBLING_LOSS 2.0F
/* A bin that keeps this much of its power needs nothing. */
#define UNTOUCHED_SHARE 0.6F
#define GOLDEN_RATIO_32 2654435769U

void room_tone_init(struct room_tone *tone)
{
    for (size_t band = 0; band < MASK_BANDS; band++)
        tone->level_bias[band] = LEVEL_BIAS / sqrtf((float)(band_edge(band + 1) - band_edge(band)));
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < ROOM_TONE_PHASES + ROOM_TONE_BINS; i++)
        tone->phases[i] = cexpf(2 * I * (float)(M_PI * erand48(seed)));
}

SIMD_INLINE void estimate_tone(float *restrict power, const struct room_tone *tone,
                               const float *levels)
{
    float bands[MASK_BANDS];
    bands[0] = levels[0];
    bands[MASK_BANDS - 1] = levels[MASK_BANDS - 1];
    for (size_t band = 1; band + 1 < MASK_BANDS; band++)
        bands[band] = (levels[band - 1] + 2 * levels[band] + levels[band + 1]) / 4;
    for (size_t band = 0; band < MASK_BANDS; band++)
        bands[band] = fast_exp2(bands[band] + tone->level_bias[band]);

    memcpy(power, bands, MASK_FINE_BANDS * sizeof *power);
    for (size_t band = MASK_FINE_BANDS, k = band; k < ROOM_TONE_BINS; band++)
        for (const size_t end = band_edge(band + 1); k < end; k++)
            power[k] = bands[band];
}

SIMD_CLONES static void fill(const struct room_tone *tone, const float *levels,
                             const float complex *phases, const float complex *heard,
                             const float *heard_power, struct stft_shape shape,
                             float complex *restrict repaired)
{
    const size_t bins = shape.bins < ROOM_TONE_BINS ? shape.bins : ROOM_TONE_BINS;
    const float share = 1.0F / (float)shape.channels;
    float surplus[ROOM_TONE_BINS] = {0}; /* of what is left over the room tone */
    float missing[ROOM_TONE_BINS];
    estimate_tone(missing, tone, levels);
    for (size_t channel = 0; channel < shape.channels; channel++)
        for (size_t k = 0; k < bins; k++)
            surplus[k] += share * squared_magnitude(repaired[channel * shape.bins + k]);
    for (size_t k = 0; k < bins; k++) {
        const float left = surplus[k];
        surplus[k] = left - missing[k];
        missing[k] = greater(lesser(missing[k], UNTOUCHED_SHARE * heard_power[k]) - left, 0);
    }

    /* Noise varies from bin to bin, so only the whole frame can be said to fall short. */
    const float shortfall = -sum_of(surplus, bins);
    if (shortfall <= 0)
        return;
    const float needed = lesser(1, shortfall / (sum_of(missing, bins) + STFT_LEAST_POWER));
    float gain[ROOM_TONE_BINS];
    for (size_t k = 0; k < bins; k++)
        gain[k] = sqrtf(SCRAMBLING_LOSS * needed * missing[k] / heard_power[k]);
    for (size_t channel = 0; channel < shape.channels; channel++)
        for (size_t k = 0; k < bins; k++)
            repaired[channel * shape.bins + k] +=
                gain[k] * phases[k] * heard[channel * shape.bins + k];
}

void room_tone_restore(const struct room_tone *tone, const struct ambience *ambience,
                       struct stft *stft, struct stft_shape shape, int64_t frame,
                       float complex *repaired)
{
    const uint32_t scattered = (uint32_t)frame * GOLDEN_RATIO_32;
    const size_t first_phase = scattered / (UINT32_MAX / ROOM_TONE_PHASES + 1);
    float levels[MASK_BANDS];
    ambience_room_tone(ambience, levels);
    fill(tone, levels, tone->phases + first_phase, stft_spectra(stft, frame),
         stft_power(stft, frame), shape, repaired);
}
