#include "dsp/fusion/moments.h"

void moments_clear(struct moments_window *window)
{
    memset(window, 0, sizeof *window);
    for (size_t k = 0; k < BAND_BINS; k++)
        window->mean.air[k] = window->mean.bone[k] = BAND_LEAST_POWER;
}

SIMD_INLINE void accumulate(struct moments *restrict sum, const struct moments *restrict term)
{
    for (size_t k = 0; k < BAND_BINS; k++) {
        sum->air[k] += term->air[k];
        sum->bone[k] += term->bone[k];
    }
    for (size_t k = 0; k < BAND_BINS; k++)
        sum->cross[k] += term->cross[k];
}

/* Sums the parts anew, because subtracting a loud one would leave its rounding error behind. */
SIMD_INLINE void start_part(struct moments_window *window)
{
    window->part = (window->part + 1) % MOMENTS_PARTS;
    memset(&window->parts[window->part], 0, sizeof *window->parts);
    if (window->frames == MOMENTS_PARTS * MOMENTS_PART_FRAMES)
        window->frames -= MOMENTS_PART_FRAMES;
    memset(&window->sum, 0, sizeof window->sum);
    for (size_t part = 0; part < MOMENTS_PARTS; part++)
        accumulate(&window->sum, &window->parts[part]);
}

SIMD_CLONES static void add(struct moments_window *restrict window,
                            const struct observation *restrict observation)
{
    if (window->frames % MOMENTS_PART_FRAMES == 0)
        start_part(window);
    struct moments frame;
    memcpy(frame.air, observation->air_power, sizeof frame.air);
    memcpy(frame.bone, observation->bone_power, sizeof frame.bone);
    for (size_t k = 0; k < BAND_BINS; k++)
        frame.cross[k] = observation->bone[k] * conjf(observation->air[k]);
    accumulate(&window->parts[window->part], &frame);
    accumulate(&window->sum, &frame);

    const float share = 1 / (float)++window->frames;
    for (size_t k = 0; k < BAND_BINS; k++) {
        window->mean.air[k] = share * window->sum.air[k];
        window->mean.bone[k] = share * window->sum.bone[k];
    }
    for (size_t k = 0; k < BAND_BINS; k++)
        window->mean.cross[k] = share * window->sum.cross[k];
}

void moments_add(struct moments_window *window, const struct observation *observation)
{
    add(window, observation);
}

void moments_realign(struct moments_window *window, float hops)
{
    band_realign(window->mean.cross, hops);
    band_realign(window->sum.cross, hops);
    for (size_t part = 0; part < MOMENTS_PARTS; part++)
        band_realign(window->parts[part].cross, hops);
}
