/* Opens libsndfile on all of a recording's samples, and on nothing else. Left alone, it believes
 * a header that was never finished, and stops without a word where the first of two joined files
 * ends. */
#pragma once

#include "cli/files/audio_format.h"
#include "cli/files/byte_source.h"

struct decoder {
    struct byte_source *source;
    SNDFILE *file;    /* knows the header and the tags */
    SNDFILE *samples; /* `file`, or a second one where the first would misread */
    bool is_ogg;
    bool is_open_ended; /* the samples run on to the end, whatever the header says */
    /* Only where the format has plain_frame_bytes(); otherwise 0: */
    sf_count_t samples_start, samples_end;
    int raw_format;
    bool states_wrong_size;
};

/* `info` may get AUDIO_LENGTH_UNKNOWN. On a failure, sf_strerror(NULL) or the source says why. */
bool decoder_open(struct decoder *decoder, struct byte_source *source, SF_INFO *info);
void decoder_close(struct decoder *decoder);

bool decoder_saw_damage(const struct decoder *decoder);
/* After the last sample: whether the file holds more that is neither tags nor padding. */
bool decoder_left_audio(const struct decoder *decoder);
