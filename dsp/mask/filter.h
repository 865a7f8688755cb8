/* Applies the network's verdict on a frame to its spectrum. */
#pragma once

#include "dsp/mask/candidates.h"
#include "dsp/mask/network.h"

/* For one channel, whose candidates these are. training/loss.py does the same for gradients. */
void filter_apply(const struct verdict *verdict, const struct candidates *candidates,
                  const float complex *heard, size_t bins, float complex *repaired);
