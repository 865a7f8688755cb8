#include "cli/files/tags.h"

#include "dsp/cleaner.h"

#include <FLAC/metadata.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>

#define CHUNK_HEADER_BYTES 8
#define FIRST_CHUNK_OFFSET 12
#define MAX_BROADCAST_BYTES 16384 /* libsndfile limits a header to some tens of kilobytes */

static bool copies_verbatim(const struct audio_reader *input, const SF_INFO *info,
                            const struct pending_file *file)
{
    const char *magic = input->source->magic;
    if (input->source->length < 0 || !file->draft || input->samples != input->file)
        return false;
    return (is_wav(info) && !memcmp(magic, "RIFF", 4)) ||
           (container_of(info) == SF_FORMAT_AIFF && container_of(&input->info) == SF_FORMAT_AIFF) ||
           (container_of(info) == SF_FORMAT_FLAC && !memcmp(magic, "fLaC", 4));
}

static void copy_record(SNDFILE *input, int get, SNDFILE *output, int set, size_t size)
{
    g_autofree void *record = g_malloc0(size);
    if (sf_command(input, get, record, (int)size) == SF_TRUE)
        sf_command(output, set, record, (int)size);
}

/* Editors look for a broadcast wave's time code ahead of the samples. */
static void copy_broadcast_chunk(SNDFILE *input, SNDFILE *output)
{
    SF_CHUNK_INFO chunk = {.id = "bext", .id_size = 4};
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(input, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR)
        return;
    chunk.datalen = MIN(chunk.datalen, MAX_BROADCAST_BYTES);
    g_autofree void *data = chunk.data = g_malloc0(MAX_BROADCAST_BYTES);
    if (sf_get_chunk_data(found, &chunk) == SF_ERR_NO_ERROR)
        sf_set_chunk(output, &chunk);
}

void tags_begin(const struct audio_reader *input, SNDFILE *output, const SF_INFO *info,
                const struct pending_file *file)
{
    if (info->channels == input->info.channels)
        copy_record(input->file, SFC_GET_CHANNEL_MAP_INFO, output, SFC_SET_CHANNEL_MAP_INFO,
                    info->channels * sizeof(int));
    if (copies_verbatim(input, info, file)) {
        copy_broadcast_chunk(input->file, output);
        return;
    }

    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++) {
        const char *text = sf_get_string(input->file, kind);
        if (text && *text)
            sf_set_string(output, kind, text);
    }
    copy_record(input->file, SFC_GET_BROADCAST_INFO, output, SFC_SET_BROADCAST_INFO,
                sizeof(SF_BROADCAST_INFO));
    copy_record(input->file, SFC_GET_CUE, output, SFC_SET_CUE, sizeof(SF_CUES));
}

/* These describe the samples or pad them, so they hold only for the old file. */
static bool is_structural(const char *id)
{
    static const char ids[][4] = {"fmt ", "data", "fact", "PEAK", "levl", "JUNK", "junk",
                                  "PAD ", "FLLR", "MD5 ", "COMM", "SSND", "FVER", "CHAN"};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        if (!memcmp(id, ids[i], 4))
            return true;
    }
    return false;
}

static bool copy_bytes(const struct byte_source *source, sf_count_t offset, sf_count_t count,
                       FILE *stream)
{
    char bytes[1 << 14];
    for (sf_count_t done = 0; done < count; done += sizeof bytes) {
        size_t size = MIN(count - done, (sf_count_t)sizeof bytes);
        if (!byte_source_peek(source, offset + done, bytes, size) ||
            fwrite(bytes, 1, size, stream) != size)
            return false;
    }
    return true;
}

/* Converts a chunk's size between the file's byte order and ours, in either direction. */
static uint32_t reorder(uint32_t size, bool is_riff)
{
    return is_riff ? GUINT32_FROM_LE(size) : GUINT32_FROM_BE(size);
}

static bool append_chunks(const struct byte_source *source, bool is_riff, FILE *stream)
{
    if (fseeko(stream, 0, SEEK_END) != 0)
        return false;
    struct {
        char id[4];
        uint32_t size;
    } chunk;
    sf_count_t offset = FIRST_CHUNK_OFFSET;
    while (byte_source_peek(source, offset, &chunk, sizeof chunk) && g_ascii_isgraph(chunk.id[0])) {
        sf_count_t size = CHUNK_HEADER_BYTES + (sf_count_t)reorder(chunk.size, is_riff);
        if (offset + size > source->length)
            break;
        if (!is_structural(chunk.id) && memcmp(chunk.id, "bext", 4) != 0 &&
            !(copy_bytes(source, offset, size, stream) && (size % 2 == 0 || !fputc(0, stream))))
            return false;
        offset += size + size % 2;
    }

    off_t length = ftello(stream);
    if (length > UINT32_MAX) {
        errno = EFBIG;
        return false;
    }
    uint32_t total = reorder(length - CHUNK_HEADER_BYTES, is_riff);
    return fseeko(stream, 4, SEEK_SET) == 0 && fwrite(&total, sizeof total, 1, stream) == 1;
}

/* The decoder's own copy of the file is read, so that a pipe's spool serves as well. */
static bool replace_flac_blocks(const struct byte_source *source, const char *path)
{
    g_autofree char *input_path = g_strdup_printf("/proc/self/fd/%d", fileno(source->stream));
    FLAC__Metadata_Chain *old = FLAC__metadata_chain_new(), *new = FLAC__metadata_chain_new();
    FLAC__Metadata_Iterator *from = FLAC__metadata_iterator_new();
    FLAC__Metadata_Iterator *to = FLAC__metadata_iterator_new();
    bool done = FLAC__metadata_chain_read(old, input_path) && FLAC__metadata_chain_read(new, path);
    if (done) {
        FLAC__metadata_iterator_init(from, old);
        FLAC__metadata_iterator_init(to, new);
        while (done && FLAC__metadata_iterator_next(to))
            done = FLAC__metadata_iterator_delete_block(to, false);
    }
    while (done && FLAC__metadata_iterator_next(from)) {
        const FLAC__StreamMetadata *block = FLAC__metadata_iterator_get_block(from);
        if (block->type != FLAC__METADATA_TYPE_SEEKTABLE &&
            block->type != FLAC__METADATA_TYPE_PADDING)
            done =
                FLAC__metadata_iterator_insert_block_after(to, FLAC__metadata_object_clone(block));
    }
    done = done && FLAC__metadata_chain_write(new, true, false);
    FLAC__metadata_iterator_delete(to);
    FLAC__metadata_iterator_delete(from);
    FLAC__metadata_chain_delete(new);
    FLAC__metadata_chain_delete(old);
    return done;
}

bool tags_finish(const struct audio_reader *input, const SF_INFO *info, struct pending_file *file,
                 GError **error)
{
    if (!copies_verbatim(input, info, file))
        return true;
    bool done = container_of(info) == SF_FORMAT_FLAC
                    ? replace_flac_blocks(input->source, file->draft)
                    : append_chunks(input->source, is_wav(info), file->stream);
    return done || fail(error, "cannot copy the tags to %s: %s", file->name, g_strerror(errno));
}
