#include "cli/files/tags/chunk_tags.h"

#define FILE_HEADER_BYTES 8
#define FILE_SIZE_OFFSET 4
#define RF64_FILE_SIZE_OFFSET 20

#define SAMPLE_CHUNKS "dataSSND"
/* Peaks, a waveform overview and a checksum. */
#define STALE_CHUNKS "PEAKlevlMD5 "
#define PADDING_CHUNKS "JUNKjunkPAD FLLRfree"
/* libsndfile writes these anew, for WAV, AIFF and CAF. */
#define REWRITTEN_CHUNKS \
    "fmt factds64bext"   \
    "COMMFVERCHAN"       \
    "desckukipaktchanpeak"

static bool is_riff(const SF_INFO *info)
{
    return (is_wav(info) || container_of(info) == SF_FORMAT_RF64) &&
           (info->format & SF_FORMAT_ENDMASK) != SF_ENDIAN_BIG;
}

bool chunk_tags_fit(const struct byte_source *source, const SF_INFO *info)
{
    if (is_riff(info))
        return byte_source_starts_with(source, "RIFF") || byte_source_starts_with(source, "RF64");
    if (container_of(info) == SF_FORMAT_AIFF)
        return byte_source_starts_with(source, "FORM") && source->magic[8] == 'A';
    return container_of(info) == SF_FORMAT_CAF && byte_source_starts_with(source, "caff");
}

static void pad(const SF_INFO *info, struct byte_sink *sink)
{
    byte_sink_write(sink, "", container_of(info) == SF_FORMAT_CAF ? 0 : sink->length % 2);
}

static void store_file_size(const SF_INFO *info, struct byte_sink *sink)
{
    bool is_rf64 = container_of(info) == SF_FORMAT_RF64;
    if (container_of(info) == SF_FORMAT_CAF)
        return;
    pad(info, sink);
    byte_sink_seek(sink, is_rf64 ? RF64_FILE_SIZE_OFFSET : FILE_SIZE_OFFSET);
    byte_sink_write_number(sink, sink->length - FILE_HEADER_BYTES, is_rf64 ? 8 : 4, !is_riff(info));
}

void chunk_tags_append(const struct byte_source *source, bool is_open_ended, const SF_INFO *info,
                       struct byte_sink *sink)
{
    for (struct chunk chunk = {0}; chunk_next(source, &chunk);) {
        if (is_open_ended && chunk_is_among(&chunk, SAMPLE_CHUNKS))
            break;
        if (chunk_is_among(&chunk, SAMPLE_CHUNKS STALE_CHUNKS PADDING_CHUNKS REWRITTEN_CHUNKS))
            continue;
        pad(info, sink);
        byte_sink_copy(sink, source, chunk.start, chunk.end);
    }
    store_file_size(info, sink);
}

void chunk_tags_append_id3(const struct byte_source *source, const struct chunk *tag,
                           const SF_INFO *info, struct byte_sink *sink)
{
    bool is_aiff = container_of(info) == SF_FORMAT_AIFF;
    if (!is_aiff && !is_riff(info))
        return;
    pad(info, sink);
    byte_sink_write(sink, is_aiff ? "ID3 " : "id3 ", sizeof tag->id);
    byte_sink_write_number(sink, tag->end - tag->body, 4, is_aiff);
    byte_sink_copy(sink, source, tag->body, tag->end);
    store_file_size(info, sink);
}

void chunk_tags_blank_stale(const struct byte_source *source, struct byte_sink *sink)
{
    for (struct chunk chunk = {0}; chunk_next(source, &chunk);) {
        if (!chunk_is_among(&chunk, STALE_CHUNKS))
            continue;
        byte_sink_seek(sink, chunk.start);
        byte_sink_write(sink, "JUNK", sizeof chunk.id);
    }
}
