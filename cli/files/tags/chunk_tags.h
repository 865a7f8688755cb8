/* The tags of WAV, RF64, AIFF and CAF, each of which is a chunk. */
#pragma once

#include "cli/files/audio_format.h"
#include "cli/files/byte_sink.h"
#include "cli/files/chunks.h"

/* Whether the source's chunks can stand as they are in a file of this format. */
bool chunk_tags_fit(const struct byte_source *source, const SF_INFO *info);

/* These add to a finished file. Nothing follows the samples of a source that `is_open_ended`. */
void chunk_tags_append(const struct byte_source *source, bool is_open_ended, const SF_INFO *info,
                       struct byte_sink *sink);
/* Does nothing where the format has no such chunk. */
void chunk_tags_append_id3(const struct byte_source *source, const struct chunk *tag,
                           const SF_INFO *info, struct byte_sink *sink);

/* In a copy of the source with other samples, makes padding of what described the old ones. */
void chunk_tags_blank_stale(const struct byte_source *source, struct byte_sink *sink);
