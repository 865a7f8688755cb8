/* Reads a second recording, such as a bone sensor's, as one channel at the first one's rate. */
#pragma once

#include "cli/files/audio_reader.h"

#include <soxr.h>

struct companion_reader {
    struct audio_reader *audio;
    unsigned channel;
    soxr_t resampler; /* NULL at equal rates */
    float mono[AUDIO_BLOCK_FRAMES];
    size_t mono_start, mono_end;
};

/* `channel` is as for mix_to_mono(). */
struct companion_reader *companion_reader_open(const char *path, unsigned channel, unsigned rate,
                                               bool salvages, GError **error);
void companion_reader_free(struct companion_reader *reader);

/* Fills AUDIO_BLOCK_FRAMES samples, with zeros after the `frames` that the file still had. */
bool companion_reader_read(struct companion_reader *reader, float *samples, size_t *frames,
                           GError **error);

DEFINE_CLEANUP(companion_reader)
