/* Where a repair leaves less than the room's own sound, this makes up the difference. */
#pragma once

#include "dsp/mask/ambience.h"
#include "dsp/stft.h"

#define ROOM_TONE_BINS 160 /* up to 8 kHz */
#define ROOM_TONE_PHASES 512

struct room_tone {
    float level_bias[MASK_BANDS];
    float complex phases[ROOM_TONE_PHASES + ROOM_TONE_BINS];
};

void room_tone_init(struct room_tone *tone);

/* The filling is what was heard, turned down and with its phases scrambled so that it no longer
 * clicks. It is thus one filter for all channels, and silence stays silence. */
void room_tone_restore(const struct room_tone *tone, const struct ambience *ambience,
                       struct stft *stft, struct stft_shape shape, int64_t frame,
                       float complex *repaired);
