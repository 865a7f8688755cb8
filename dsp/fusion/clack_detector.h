/* Finds teeth clacks: sudden sounds in the sensor that the air does not explain. */
#pragma once

#include "dsp/fusion/channel_model.h"

struct clack_detector {
    unsigned bins; /* that the statistic sums, from bin 1: bin 0 is real */
    float threshold;
    float usual_treble;
    unsigned run; /* of clack frames */
};

void clack_detector_init(struct clack_detector *detector, unsigned hop);

/* Equations 16 to 18 alone. True for 1% of the frames that follow the model. */
bool clack_detector_rejects_model(const struct clack_detector *detector,
                                  const struct channel_model *model,
                                  const struct observation *observation);

/* Takes each frame in turn. Sets `is_clack`, and leaves in a clack's bone only the low harmonics
 * that stand out of it. */
void clack_detector_update(struct clack_detector *detector, const struct channel_model *model,
                           struct observation *observation);
