/* The usual spectrum of the air while the wearer is not speaking. Frames close to speech are left
 * out, since the sensor does not hear the consonants that begin and end words. */
#pragma once

#include "dsp/fusion/band.h"

#define INTERFERER_MARGIN 16 /* frames either side of speech */

struct interferer {
    float power[BAND_BINS];
    float peak[BAND_BINS]; /* over the bins around, and slowly fading */
    float waiting[INTERFERER_MARGIN][BAND_BINS];
    uint64_t pause; /* its length so far */
    unsigned learned;
};

void interferer_init(struct interferer *interferer);
/* Takes each frame in turn. */
void interferer_update(struct interferer *interferer, const struct observation *observation);
