/* Carries a recording's tags over to its cleaned copy. libsndfile knows only the common ones, so
 * between two WAV, two AIFF or two FLAC files they are all copied as they stand: cover art,
 * markers and a field recorder's notes would otherwise be lost when cleaning in place.
 *
 * A failure shows as the sink's. */
#pragma once

#include "cli/files/audio_reader.h"
#include "cli/files/byte_sink.h"

/* Call before the first sample is written. */
void tags_begin(const struct audio_reader *input, SNDFILE *output, const SF_INFO *info,
                struct byte_sink *sink);
/* Call once libsndfile has closed the output. */
void tags_finish(const struct audio_reader *input, const SF_INFO *info, struct byte_sink *sink);
