/* Direct filtering as published. */
#pragma once

#include "dsp/fusion/channel_model.h"

/* Equation 8: the likeliest voice, if the channels are `transfer` and `leakage`. */
void direct_filter_estimate(float complex *voice, const struct channel_model *model,
                            const float complex *transfer, const float complex *leakage,
                            const float complex *air, const float complex *bone);

/* Estimates the voice, fits H and G to this frame (equation 9), and estimates it again. */
void direct_filter_design(struct band_filter *filter, const struct channel_model *model,
                          const struct observation *observation);
