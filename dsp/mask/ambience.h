/* How loud the last three seconds were, and how quiet the last eight. The network sees levels only
 * against these, so the microphone's gain cannot matter. Levels are base-2 logarithms of power. */
#pragma once

#include "dsp/mask/bands.h"

#define AMBIENCE_SPANS 10
/* Every second frame covers all the samples, at half the cost while nobody types. */
#define AMBIENCE_STRIDE 2

struct ambience_extremes {
    float floor[MASK_BANDS]; /* the room tone */
    float peak;              /* the loudest frame */
};

struct ambience {
    struct ambience_extremes overall;
    struct ambience_extremes spans[AMBIENCE_SPANS];
    float smoothed[MASK_BANDS];
    uint64_t updates;
};

void ambience_init(struct ambience *ambience);
void ambience_update(struct ambience *ambience, const float levels[MASK_BANDS]);
