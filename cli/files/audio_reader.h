/* Reads a recording, from start to end, as floats with full scale 1. */
#pragma once

#include "cli/files/audio_format.h"
#include "cli/files/byte_source.h"

#define AUDIO_BLOCK_FRAMES 2048 /* the most that is read or written at once */

struct audio_reader {
    struct byte_source *source;
    SNDFILE *file;
    SNDFILE *samples; /* `file`, or a second decoder where the first has a false length */
    SF_INFO info;     /* frames may be AUDIO_LENGTH_UNKNOWN */
    bool is_wide;     /* a float cannot hold every sample */
    bool salvages;
    bool is_damaged; /* seen only when salvaging */
    bool has_ended;
    sf_count_t frames_read;
};

/* A file that is cut short or damaged is an error, unless `salvages`. */
struct audio_reader *audio_reader_open(const char *path, bool salvages, GError **error);
void audio_reader_free(struct audio_reader *reader);

/* Gives AUDIO_BLOCK_FRAMES frames until the end. `exact`, unless NULL, gets them at full
 * precision too. */
bool audio_reader_read(struct audio_reader *reader, float *samples, double *exact, size_t *frames,
                       GError **error);

/* Passes over the start. Any damage there shows at the next read. */
void audio_reader_skip(struct audio_reader *reader, double seconds);

/* Takes the mean of the channels, or with `channel` from 1 up, that channel. */
void mix_to_mono(const float *samples, size_t frames, unsigned channels, unsigned channel,
                 float *mono);

DEFINE_CLEANUP(audio_reader)
