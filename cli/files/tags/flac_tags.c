#include "cli/files/tags/flac_tags.h"

#include "cli/files/tags/comments.h"

#include <string.h>

#define MAGIC_BYTES 4
#define SIZE_BYTES 3
#define TAGS_OFFSET 42    /* behind the magic and the stream's description */
#define PADDING_BYTES 255 /* covers the encoder's own empty tags */

enum { PADDING = 1, SEEK_TABLE = 3, COMMENTS = 4, PICTURE = 6, LAST_BLOCK = 0x80 };

struct block {
    guint8 type;
    bool is_last;
    sf_count_t body, end;
};

/* Start from a zeroed block. */
static bool next_block(const struct byte_source *source, struct block *block)
{
    sf_count_t start = MAX(block->end, source->start + MAGIC_BYTES);
    guint8 type;
    if (block->is_last || !byte_source_peek(source, start, &type, 1))
        return false;
    block->type = type & ~LAST_BLOCK;
    block->is_last = type & LAST_BLOCK;
    block->body = start + 1 + SIZE_BYTES;
    block->end = block->body + (sf_count_t)byte_source_number(source, start + 1, SIZE_BYTES, true);
    return block->end <= source->length;
}

GPtrArray *flac_tags_read(const struct byte_source *source)
{
    GPtrArray *comments = g_ptr_array_new_with_free_func(g_free);
    for (struct block block = {0}; next_block(source, &block);) {
        size_t size = block.end - block.body;
        g_autofree guint8 *bytes = g_malloc(size);
        if (size == 0 || !byte_source_peek(source, block.body, bytes, size))
            continue;
        if (block.type == COMMENTS)
            comments_unpack(bytes, size, comments);
        if (block.type == PICTURE) {
            g_autofree char *picture = g_base64_encode(bytes, size);
            g_ptr_array_add(comments, g_strconcat(PICTURE_COMMENT, picture, NULL));
        }
    }
    return comments;
}

/* The encoder later goes back only to the stream's description, so the rest is ours to replace. */
static void begin_blocks(SNDFILE *output, struct byte_sink *sink)
{
    sf_command(output, SFC_UPDATE_HEADER_NOW, NULL, 0);
    byte_sink_seek(sink, sink->origin + TAGS_OFFSET);
}

static void write_header(struct byte_sink *sink, guint8 type, sf_count_t size)
{
    byte_sink_write(sink, &type, 1);
    byte_sink_write_number(sink, size, SIZE_BYTES, true);
}

static void write_block(struct byte_sink *sink, guint8 type, const guint8 *bytes, size_t size)
{
    write_header(sink, type, (sf_count_t)size);
    byte_sink_write(sink, bytes, (sf_count_t)size);
}

static void end_blocks(struct byte_sink *sink)
{
    write_block(sink, LAST_BLOCK | PADDING, (guint8[PADDING_BYTES]){0}, PADDING_BYTES);
}

void flac_tags_write(const GPtrArray *comments, SNDFILE *output, struct byte_sink *sink)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GPtrArray) pictures = g_ptr_array_new();
    for (size_t i = 0; i < comments->len; i++) {
        char *comment = comments->pdata[i];
        if (g_ascii_strncasecmp(comment, PICTURE_COMMENT, strlen(PICTURE_COMMENT)) == 0)
            g_ptr_array_add(pictures, comment + strlen(PICTURE_COMMENT));
        else
            g_ptr_array_add(texts, comment);
    }

    begin_blocks(output, sink);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    comments_pack(texts, packed);
    write_block(sink, COMMENTS, packed->data, packed->len);
    for (size_t i = 0; i < pictures->len; i++) {
        gsize size;
        g_autofree guint8 *picture = g_base64_decode(pictures->pdata[i], &size);
        if (size > 0)
            write_block(sink, PICTURE, picture, size);
    }
    end_blocks(sink);
}

void flac_tags_copy(const struct byte_source *source, SNDFILE *output, struct byte_sink *sink)
{
    begin_blocks(output, sink);
    for (struct block block = {0}; next_block(source, &block);) {
        if (block.type <= PADDING || block.type == SEEK_TABLE)
            continue;
        write_header(sink, block.type, block.end - block.body);
        byte_sink_copy(sink, source, block.body, block.end);
    }
    end_blocks(sink);
}
