/* Where an output has its input's format, only the audio is replaced and the bytes around it are
 * copied. That keeps what no library carries: a field recorder's chunks, a FLAC's cue sheet, text
 * in an old encoding. A failure shows as the sink's. */
#pragma once

#include "cli/files/audio_reader.h"
#include "cli/files/byte_sink.h"

bool can_splice(const struct audio_reader *input, const SF_INFO *output);
/* Writes what comes before the audio, and opens an encoder behind it. */
SNDFILE *splice_begin(const struct audio_reader *input, SF_INFO output, struct byte_sink *sink);
/* Call once the encoder is closed. */
void splice_finish(const struct audio_reader *input, struct byte_sink *sink);
