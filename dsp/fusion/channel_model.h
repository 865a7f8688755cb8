/* The model of Liu, Subramanya, Zhang, Droppo and Acero, "Leakage Model and Teeth Clack Removal for
 * Air- and Bone-Conductive Integrated Microphones". In each bin, with the voice X and the
 * background V, the air is Y = X + V + U and the bone is B = H X + G V + W. */
#pragma once

#include "dsp/fusion/moments.h"

struct channel_model {
    float complex transfer[BAND_BINS];  /* H0 */
    float complex leakage[BAND_BINS];   /* G0 */
    float transfer_variance[BAND_BINS]; /* of H about H0 */
    float leakage_variance[BAND_BINS];  /* of G about G0 */
    float background[BAND_BINS];        /* the variance of V */
    float air_noise[BAND_BINS];         /* of U */
    float bone_noise[BAND_BINS];        /* of W */
};

/* G0 and the three noises. A leak whose power gain is well above `largest_leak` is taken to be the
 * wearer's own faint sounds, and left out. With 0 there, G is 0 and what leaks counts as W. */
void channel_model_fit_pauses(struct channel_model *model, const struct moments_window *pauses,
                              float largest_leak);
/* H0, given the noises. While there is no speech, it is taken to be 1. */
void channel_model_fit_speech(struct channel_model *model, const struct moments_window *speech);
