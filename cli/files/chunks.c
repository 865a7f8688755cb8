#include "cli/files/chunks.h"

#include <string.h>

#define ID_BYTES 4
#define RF64_DATA_SIZE_OFFSET 28

static const struct layout {
    const char *magic;
    int first_offset, size_offset, size_bytes, alignment;
    bool is_big_endian, size_counts_header;
} layouts[] = {
    {"RIFF", 12, 4, 4, 2, false, false}, {"RF64", 12, 4, 4, 2, false, false},
    {"RIFX", 12, 4, 4, 2, true, false},  {"FORM", 12, 4, 4, 2, true, false},
    {"riff", 40, 16, 8, 8, false, true}, {"caff", 8, 4, 8, 1, true, false},
};

static const struct layout *layout_of(const struct byte_source *source)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (byte_source_starts_with(source, layouts[i].magic))
            return &layouts[i];
    }
    return NULL;
}

static bool read_id(const struct byte_source *source, sf_count_t offset, char id[ID_BYTES])
{
    return byte_source_peek(source, offset, id, ID_BYTES) && g_ascii_isgraph(id[0]) &&
           g_ascii_isprint(id[1]) && g_ascii_isprint(id[2]) && g_ascii_isprint(id[3]);
}

bool chunk_next(const struct byte_source *source, struct chunk *chunk)
{
    const struct layout *layout = layout_of(source);
    if (!layout)
        return false;
    struct chunk found = {.start = MAX(chunk->next, source->start + layout->first_offset)};
    /* Some programs leave the padding out. */
    if (chunk->end + 1 == chunk->next && read_id(source, chunk->end, found.id))
        found.start = chunk->end;
    if (!read_id(source, found.start, found.id))
        return false;

    guint64 size = byte_source_number(source, found.start + layout->size_offset, layout->size_bytes,
                                      layout->is_big_endian);
    if (size == G_MAXUINT32 && byte_source_starts_with(source, "RF64"))
        size = byte_source_number(source, source->start + RF64_DATA_SIZE_OFFSET, 8, false);
    size = MIN(size, (guint64)source->length + 1);
    found.body = found.start + layout->size_offset + layout->size_bytes;
    found.end = (layout->size_counts_header ? found.start : found.body) + (sf_count_t)size;
    if (found.end < found.body || found.end > source->length)
        return false;
    found.next = found.end + (sf_count_t)(-size % layout->alignment);
    *chunk = found;
    return true;
}

bool chunk_find(const struct byte_source *source, const char *id, struct chunk *chunk)
{
    for (*chunk = (struct chunk){0}; chunk_next(source, chunk);) {
        if (chunk_is_among(chunk, id))
            return true;
    }
    return false;
}

sf_count_t chunks_end(const struct byte_source *source)
{
    struct chunk chunk = {0};
    while (chunk_next(source, &chunk))
        continue;
    return chunk.end;
}

bool chunk_is_among(const struct chunk *chunk, const char *ids)
{
    for (; *ids; ids += ID_BYTES) {
        if (memcmp(chunk->id, ids, ID_BYTES) == 0)
            return true;
    }
    return false;
}
