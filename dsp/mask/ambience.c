#include "dsp/mask/ambience.h"

#include "dsp/simd.h"
#include "dsp/stft.h"

#include <sys/param.h>

#define UPDATES_PER_SPAN 40
/* Strokes can ring from one to the next, so the floor from before them is kept this much longer. */
#define SLOWING_BY_STROKES 8
#define SPAN_LENGTH (UPDATES_PER_SPAN * SLOWING_BY_STROKES) /* on the floor's clock */
#define SMOOTHING 0.35F
#define BEYOND_ANY_LEVEL 100.0F

/* In octaves of power, on average over the bands. */
#define LULL_TOLERANCE 0.35F
#define LULL_MOST_OVER_FLOOR 3.0F /* in any band */
#define LULL_MEMORY 30

/* In updates. Silence between words and strokes is a noise gate's room tone. A dropout, or the
 * time before an unmute, says nothing about the room, and must soon be forgotten. */
#define HUSH_FOR_EACH_SILENCE 4
#define LONGEST_HUSH 25

static void set_all(float *levels, size_t count, float level)
{
    for (size_t i = 0; i < count; i++)
        levels[i] = level;
}

void ambience_init(struct ambience *ambience)
{
    *ambience = (struct ambience){0};
    set_all(ambience->span_peaks, PEAK_SPANS, -BEYOND_ANY_LEVEL);
    set_all(ambience->floor, MASK_BANDS, BEYOND_ANY_LEVEL);
    set_all((float *)ambience->span_floors, FLOOR_SPANS * MASK_BANDS, BEYOND_ANY_LEVEL);
}

SIMD_CLONES static float loudness_of(const float *levels)
{
    float power[MASK_BANDS];
    for (size_t band = 0; band < MASK_BANDS; band++)
        power[band] = fast_exp2(levels[band]);
    return fast_log2(sum_of(power, MASK_BANDS) / MASK_BANDS);
}

static void follow_peak(struct ambience *ambience, float loudness, unsigned elapsed)
{
    float *span = &ambience->span_peaks[ambience->peak_clock / UPDATES_PER_SPAN % PEAK_SPANS];
    *span = ambience->peak_clock % UPDATES_PER_SPAN == 0 ? loudness : greater(*span, loudness);
    ambience->peak_clock += elapsed;
    ambience->peak = *span;
    for (size_t i = 0; i < PEAK_SPANS; i++)
        ambience->peak = greater(ambience->peak, ambience->span_peaks[i]);
}

SIMD_INLINE void lower(float *restrict floor, const float *restrict levels)
{
    for (size_t band = 0; band < MASK_BANDS; band++)
        floor[band] = lesser(floor[band], levels[band]);
}

SIMD_CLONES static void follow_floor(struct ambience *ambience, const float *restrict levels,
                                     unsigned elapsed)
{
    const float rate = ambience->floor_clock == 0 ? 1 : SMOOTHING;
    for (size_t band = 0; band < MASK_BANDS; band++)
        ambience->smoothed[band] += rate * (levels[band] - ambience->smoothed[band]);

    ambience->floor_clock += elapsed;
    float *span = ambience->span_floors[ambience->floor_clock / SPAN_LENGTH % FLOOR_SPANS];
    if (ambience->floor_clock % SPAN_LENGTH < elapsed) {
        set_all(span, MASK_BANDS, BEYOND_ANY_LEVEL);
        set_all(ambience->floor, MASK_BANDS, BEYOND_ANY_LEVEL);
        for (size_t i = 0; i < FLOOR_SPANS; i++)
            lower(ambience->floor, ambience->span_floors[i]);
    }
    lower(span, ambience->smoothed);
    lower(ambience->floor, ambience->smoothed);
}

SIMD_CLONES static void follow_lull(struct ambience *ambience)
{
    const float *levels = ambience->smoothed;
    const float excess =
        (sum_of(levels, MASK_BANDS) - sum_of(ambience->lull, MASK_BANDS)) / MASK_BANDS;
    if (excess < -LULL_TOLERANCE ||
        ambience->floor_clock - ambience->lull_heard > FLOOR_SPANS * SPAN_LENGTH)
        ambience->lull_frames = 0;
    if (ambience->lull_frames > 0 && excess > LULL_TOLERANCE)
        return;
    ambience->lull_heard = ambience->floor_clock;
    ambience->lull_frames = lesser(ambience->lull_frames + 1, LULL_MEMORY);
    const float rate = 1 / ambience->lull_frames;
    for (size_t band = 0; band < MASK_BANDS; band++)
        ambience->lull[band] += rate * (levels[band] - ambience->lull[band]);
}

void ambience_update(struct ambience *ambience, const float levels[MASK_BANDS],
                     enum ambience_cover cover)
{
    follow_peak(ambience, loudness_of(levels), cover != COVER_SILENCE);
    if (cover == COVER_SILENCE) {
        ambience->hush = MIN(ambience->hush + HUSH_FOR_EACH_SILENCE, LONGEST_HUSH);
        return;
    }
    ambience->hush -= ambience->hush > 0;
    follow_floor(ambience, levels, cover == COVER_STROKE ? 1 : SLOWING_BY_STROKES);
    follow_lull(ambience);
}

void ambience_floor(const struct ambience *ambience, float levels[MASK_BANDS])
{
    if (ambience->hush > 0)
        set_all(levels, MASK_BANDS, fast_log2(STFT_LEAST_POWER));
    else
        memcpy(levels, ambience->floor, sizeof ambience->floor);
}

void ambience_room_tone(const struct ambience *ambience, float levels[MASK_BANDS])
{
    ambience_floor(ambience, levels);
    for (size_t band = 0; band < MASK_BANDS; band++)
        levels[band] = lesser(ambience->lull[band], levels[band] + LULL_MOST_OVER_FLOOR);
}
