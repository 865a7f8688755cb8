#include "dsp/mask/ambience.h"

#include "dsp/simd.h"

#define UPDATES_PER_SPAN 40
#define PEAK_SPANS 4
#define SMOOTHING 0.35F
#define BEYOND_ANY_LEVEL 100.0F

static void clear(struct ambience_extremes *extremes)
{
    for (size_t band = 0; band < MASK_BANDS; band++)
        extremes->floor[band] = BEYOND_ANY_LEVEL;
    extremes->peak = -BEYOND_ANY_LEVEL;
}

SIMD_INLINE void include(struct ambience_extremes *extremes, const float *floor, float peak)
{
    for (size_t band = 0; band < MASK_BANDS; band++)
        extremes->floor[band] = lesser(extremes->floor[band], floor[band]);
    extremes->peak = greater(extremes->peak, peak);
}

void ambience_init(struct ambience *ambience)
{
    *ambience = (struct ambience){0};
    for (size_t span = 0; span < AMBIENCE_SPANS; span++)
        clear(&ambience->spans[span]);
}

static void start_span(struct ambience *ambience, size_t newest)
{
    clear(&ambience->spans[newest]);
    ambience->spans[(newest + AMBIENCE_SPANS - PEAK_SPANS) % AMBIENCE_SPANS].peak =
        -BEYOND_ANY_LEVEL;
    clear(&ambience->overall);
    for (size_t span = 0; span < AMBIENCE_SPANS; span++)
        include(&ambience->overall, ambience->spans[span].floor, ambience->spans[span].peak);
}

SIMD_CLONES static void follow(struct ambience *ambience, struct ambience_extremes *span,
                               const float *restrict levels)
{
    const float rate = ambience->updates == 0 ? 1 : SMOOTHING;
    float power[MASK_BANDS];
    for (size_t band = 0; band < MASK_BANDS; band++) {
        ambience->smoothed[band] += rate * (levels[band] - ambience->smoothed[band]);
        power[band] = fast_exp2(levels[band]);
    }
    const float loudness = fast_log2(sum_of(power, MASK_BANDS) / MASK_BANDS);
    include(span, ambience->smoothed, loudness);
    include(&ambience->overall, ambience->smoothed, loudness);
}

void ambience_update(struct ambience *ambience, const float levels[MASK_BANDS])
{
    const size_t span = ambience->updates / UPDATES_PER_SPAN % AMBIENCE_SPANS;
    if (ambience->updates % UPDATES_PER_SPAN == 0)
        start_span(ambience, span);
    follow(ambience, &ambience->spans[span], levels);
    ambience->updates++;
}
