#include "cli/files/chunks.h"

#include <string.h>

#define MAX_PADDING_BYTES 7

static const struct layout {
    const char *magic;
    int first_offset, size_offset, size_bytes;
    bool is_big_endian, size_counts_header;
} layouts[] = {
    {"RIFF", 12, 4, 4, false, false}, {"RF64", 12, 4, 4, false, false},
    {"RIFX", 12, 4, 4, true, false},  {"FORM", 12, 4, 4, true, false},
    {"riff", 40, 16, 8, false, true}, {"caff", 8, 4, 8, true, false},
};

bool chunk_is(const struct chunk *chunk, const char *id)
{
    return memcmp(chunk->id, id, sizeof chunk->id) == 0;
}

static bool read_chunk(const struct byte_source *source, const struct layout *layout,
                       struct chunk *chunk)
{
    const char *id = chunk->id;
    guint64 size = byte_source_number(source, chunk->start + layout->size_offset,
                                      layout->size_bytes, layout->is_big_endian);
    chunk->body = chunk->start + layout->size_offset + layout->size_bytes;
    chunk->end = (layout->size_counts_header ? chunk->start : chunk->body) +
                 (sf_count_t)MIN(size, (guint64)source->length + 1);
    return chunk->body <= chunk->end && chunk->end <= source->length &&
           byte_source_peek(source, chunk->start, chunk->id, sizeof chunk->id) &&
           g_ascii_isgraph(id[0]) && g_ascii_isprint(id[1]) && g_ascii_isprint(id[2]) &&
           g_ascii_isprint(id[3]) && !chunk_is(chunk, layout->magic); /* a second file, joined on */
}

bool chunk_next(const struct byte_source *source, struct chunk *chunk)
{
    for (const struct layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts);
         layout++) {
        if (!byte_source_starts_with(source, layout->magic))
            continue;
        for (int padding = 0; padding <= MAX_PADDING_BYTES; padding++) {
            struct chunk found = {.start = MAX(chunk->end, source->start + layout->first_offset) +
                                           padding};
            if (read_chunk(source, layout, &found)) {
                *chunk = found;
                return true;
            }
        }
    }
    return false;
}
