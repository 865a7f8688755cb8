#include "cli/files/tags.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#define FIRST_CHUNK_OFFSET 12
#define FILE_SIZE_OFFSET 4
#define RF64_FILE_SIZE_OFFSET 20
#define MAX_BROADCAST_BYTES 16000 /* of its history; libsndfile takes less than 16 KiB */

#define FLAC_TAGS_OFFSET 42 /* behind the magic and the stream's description */
enum { FLAC_PADDING = 1, FLAC_SEEK_TABLE = 3, FLAC_LAST_BLOCK = 0x80 };
#define FLAC_PADDING_BYTES 255 /* covers the encoder's own empty tags */

enum kinship { UNRELATED, BOTH_WAV, BOTH_AIFF, BOTH_FLAC };

struct chunk {
    char id[4];
    uint32_t size;
};

static enum kinship kinship_of(const struct audio_reader *input, const SF_INFO *info,
                               const struct byte_sink *sink)
{
    const char *magic = input->source->magic;
    if (input->source->length < 0 || !sink->file->draft)
        return UNRELATED;
    if ((is_wav(info) || container_of(info) == SF_FORMAT_RF64) &&
        (!memcmp(magic, "RIFF", 4) || !memcmp(magic, "RF64", 4)))
        return BOTH_WAV;
    if (container_of(info) == SF_FORMAT_AIFF && !memcmp(magic, "FORM", 4) &&
        container_of(&input->info) == SF_FORMAT_AIFF)
        return BOTH_AIFF;
    return container_of(info) == SF_FORMAT_FLAC && !memcmp(magic, "fLaC", 4) ? BOTH_FLAC
                                                                             : UNRELATED;
}

static void copy_bytes(const struct byte_source *source, sf_count_t offset, sf_count_t count,
                       struct byte_sink *sink)
{
    char bytes[1 << 14];
    for (sf_count_t done = 0; done < count && !sink->error_number; done += sizeof bytes) {
        sf_count_t size = MIN(count - done, (sf_count_t)sizeof bytes);
        if (byte_source_peek(source, offset + done, bytes, size))
            byte_sink_write(sink, bytes, size);
        else
            sink->error_number = EIO;
    }
}

static void copy_record(SNDFILE *input, int get, SNDFILE *output, int set, size_t size)
{
    g_autofree void *record = g_malloc0(size);
    if (sf_command(input, get, record, (int)size) == SF_TRUE)
        sf_command(output, set, record, (int)size);
}

static void copy_common_tags(SNDFILE *input, SNDFILE *output)
{
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++) {
        const char *text = sf_get_string(input, kind);
        if (text && *text)
            sf_set_string(output, kind, text);
    }
    copy_record(input, SFC_GET_CUE, output, SFC_SET_CUE, sizeof(SF_CUES));
}

/* Editors look for a broadcast wave's time code ahead of the samples, so libsndfile writes it. */
static void copy_broadcast_chunk(SNDFILE *input, SNDFILE *output)
{
    copy_record(input, SFC_GET_BROADCAST_INFO, output, SFC_SET_BROADCAST_INFO,
                sizeof(SF_BROADCAST_INFO_VAR(MAX_BROADCAST_BYTES)));
}

/* The encoder later goes back only to the stream's description, so the rest is ours to replace. */
static void replace_flac_blocks(const struct byte_source *source, SNDFILE *output,
                                struct byte_sink *sink)
{
    sf_command(output, SFC_UPDATE_HEADER_NOW, NULL, 0);
    byte_sink_seek(sink, FLAC_TAGS_OFFSET);
    guint8 header[4] = {0};
    for (sf_count_t offset = 4; !(header[0] & FLAC_LAST_BLOCK) &&
                                byte_source_peek(source, offset, header, sizeof header);) {
        guint8 type = header[0] & ~FLAC_LAST_BLOCK;
        sf_count_t size = header[1] << 16 | header[2] << 8 | header[3];
        if (type > FLAC_PADDING && type != FLAC_SEEK_TABLE) {
            byte_sink_write(sink, &type, 1);
            copy_bytes(source, offset + 1, size + 3, sink);
        }
        offset += (sf_count_t)sizeof header + size;
    }
    const guint8 padding[sizeof header + FLAC_PADDING_BYTES] = {FLAC_LAST_BLOCK | FLAC_PADDING, 0,
                                                                0, FLAC_PADDING_BYTES};
    byte_sink_write(sink, padding, sizeof padding);
}

void tags_begin(const struct audio_reader *input, SNDFILE *output, const SF_INFO *info,
                struct byte_sink *sink)
{
    if (info->channels == input->info.channels)
        copy_record(input->file, SFC_GET_CHANNEL_MAP_INFO, output, SFC_SET_CHANNEL_MAP_INFO,
                    info->channels * sizeof(int));
    if (is_wav(info) || container_of(info) == SF_FORMAT_RF64)
        copy_broadcast_chunk(input->file, output);
    enum kinship kinship = kinship_of(input, info, sink);
    if (kinship == UNRELATED)
        copy_common_tags(input->file, output);
    if (kinship == BOTH_FLAC)
        replace_flac_blocks(input->source, output, sink);
}

/* The others describe or pad the old samples, or have been written already. */
static bool is_to_be_copied(const struct chunk *chunk)
{
    static const char others[][5] = {"fmt ", "data", "fact", "ds64", "PEAK", "levl",
                                     "JUNK", "junk", "PAD ", "FLLR", "MD5 ", "bext",
                                     "COMM", "SSND", "FVER", "CHAN"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (!memcmp(chunk->id, others[i], 4))
            return false;
    }
    return true;
}

static void append_chunks(const struct audio_reader *input, bool is_aiff, struct byte_sink *sink)
{
    const struct byte_source *source = input->source;
    struct chunk chunk;
    sf_count_t offset = FIRST_CHUNK_OFFSET;
    while (byte_source_peek(source, offset, &chunk, sizeof chunk) && g_ascii_isgraph(chunk.id[0])) {
        sf_count_t size = is_aiff ? GUINT32_FROM_BE(chunk.size) : GUINT32_FROM_LE(chunk.size);
        /* In RF64, or where the header was never finished, only the decoder knows. */
        if (!memcmp(chunk.id, "data", 4) && (size == UINT32_MAX || input->samples != input->file))
            size = input->frames_read * input->info.channels * sample_format_of(&input->info).bytes;
        size += sizeof chunk;
        if (offset + size > source->length)
            return;
        if (is_to_be_copied(&chunk)) {
            byte_sink_write(sink, "", sink->length % 2);
            copy_bytes(source, offset, size, sink);
        }
        offset += size + size % 2;
    }
}

static void store_file_size(const SF_INFO *info, struct byte_sink *sink)
{
    sf_count_t size = sink->length - (sf_count_t)sizeof(struct chunk);
    if (container_of(info) == SF_FORMAT_RF64) {
        byte_sink_seek(sink, RF64_FILE_SIZE_OFFSET);
        byte_sink_write(sink, &(uint64_t){GUINT64_TO_LE(size)}, sizeof(uint64_t));
    } else if (size > UINT32_MAX) {
        sink->error_number = EFBIG;
    } else {
        byte_sink_seek(sink, FILE_SIZE_OFFSET);
        byte_sink_write(sink, &(uint32_t){is_wav(info) ? GUINT32_TO_LE(size) : GUINT32_TO_BE(size)},
                        sizeof(uint32_t));
    }
}

void tags_finish(const struct audio_reader *input, const SF_INFO *info, struct byte_sink *sink)
{
    enum kinship kinship = kinship_of(input, info, sink);
    if (kinship != BOTH_WAV && kinship != BOTH_AIFF)
        return;
    byte_sink_seek(sink, sink->length);
    append_chunks(input, kinship == BOTH_AIFF, sink);
    byte_sink_write(sink, "", sink->length % 2);
    store_file_size(info, sink);
}
