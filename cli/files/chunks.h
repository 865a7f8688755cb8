/* Finds the chunks of a WAV, RF64, W64, AIFF or CAF file, which is how tags behind the samples are
 * told from more audio. Neither libsndfile nor TagLib says where they lie. A pipe has none. */
#pragma once

#include "cli/files/byte_source.h"

struct chunk {
    char id[4];
    sf_count_t start, body, end;
};

/* Moves to the whole chunk that follows `chunk->end`, if one does. An end of 0 finds the first. */
bool chunk_next(const struct byte_source *source, struct chunk *chunk);
bool chunk_is(const struct chunk *chunk, const char *id);
