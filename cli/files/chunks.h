/* Walks the chunks of a WAV, RF64, W64, AIFF or CAF file. A pipe or another format has none. */
#pragma once

#include "cli/files/byte_source.h"

struct chunk {
    char id[4];
    sf_count_t start, body, end; /* `end` is before any padding */
    sf_count_t next;
};

/* Start from a zeroed chunk. False, with `chunk` as it was, where no whole chunk follows. */
bool chunk_next(const struct byte_source *source, struct chunk *chunk);
bool chunk_find(const struct byte_source *source, const char *id, struct chunk *chunk);
/* Where the last whole chunk ends, or 0. */
sf_count_t chunks_end(const struct byte_source *source);

/* `ids` is a run of four-letter names. */
bool chunk_is_among(const struct chunk *chunk, const char *ids);
