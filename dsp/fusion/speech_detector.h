/* Tells from the sensor whether its wearer is speaking. */
#pragma once

#include "dsp/fusion/channel_model.h"
#include "dsp/fusion/noise_floor.h"

/* Starts as all zeros. Levels are mean powers in the voice's band. */
struct speech_detector {
    struct noise_floor floor;
    float floor_in_speech; /* the usual floor while the wearer speaks */
    bool is_active;        /* the sensor holds more than its noise: its wearer, or a leak */
};

/* Levels of the wearer's speech, or what is assumed of them. Zero rules nothing out. */
struct wearer_levels {
    float air;
    float bone;
    bool is_known;
};

/* Takes each frame in turn, and sets its `is_speech`. */
void speech_detector_update(struct speech_detector *detector, const struct channel_model *model,
                            struct wearer_levels wearer, struct observation *observation);
/* Returns 1, or once, the share of its power that the sensor's own noise has kept if it has fallen
 * far. Nothing else tells a sensor that was turned down from a leak. */
float speech_detector_take_fade(struct speech_detector *detector);
