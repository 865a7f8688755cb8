#include "cli/files/tags/carrier.h"

#include "cli/files/chunks.h"
#include "cli/files/tags/chunk_tags.h"
#include "cli/files/tags/flac_tags.h"
#include "cli/files/tags/ogg_tags.h"

#define MAX_BROADCAST_BYTES 16000 /* of its history; libsndfile takes less than 16 KiB */

enum route {
    ROUTE_COMMON,  /* what libsndfile knows, and any ID3 tag where it can be a chunk */
    ROUTE_SAMPLES, /* the input's file, with only its samples replaced */
    ROUTE_CHUNKS,
    ROUTE_FLAC_BLOCKS,
    ROUTE_COMMENTS, /* among FLAC, Vorbis and Opus */
    ROUTE_ID3,      /* into MP3 */
};

struct tag_carrier {
    const struct audio_reader *input;
    SF_INFO info;
    struct byte_sink *sink;
    enum route route;
    sf_count_t tail_start; /* from here on, the input's bytes follow the encoder's */
    struct ogg_retagger *retagger;
};

static bool has_comments(const SF_INFO *info)
{
    return container_of(info) == SF_FORMAT_FLAC || container_of(info) == SF_FORMAT_OGG;
}

static bool header_still_holds(const struct audio_reader *input, const SF_INFO *info)
{
    const struct decoder *decoder = &input->decoder;
    sf_count_t stated_end = chunks_end(input->source);
    return plain_frame_bytes(info) && !((info->format ^ input->info.format) & ~SF_FORMAT_ENDMASK) &&
           info->channels == input->info.channels && !decoder->is_open_ended &&
           !input->is_damaged && (!stated_end || stated_end >= decoder->samples_end);
}

/* From an MP3's start, or from a chunk. */
static bool find_id3(const struct byte_source *source, struct chunk *tag)
{
    if (source->start == 0)
        return chunk_find(source, "id3 ID3 ", tag);
    *tag = (struct chunk){.end = source->start};
    return true;
}

static enum route choose_route(const struct audio_reader *input, const SF_INFO *info)
{
    const struct byte_source *source = input->source;
    bool has_same_container = container_of(info) == container_of(&input->info);
    if (source->length < 0)
        return ROUTE_COMMON;
    if (header_still_holds(input, info))
        return ROUTE_SAMPLES;
    if (chunk_tags_fit(source, info))
        return ROUTE_CHUNKS;
    if (has_comments(info) && has_comments(&input->info))
        return has_same_container && container_of(info) == SF_FORMAT_FLAC ? ROUTE_FLAC_BLOCKS
                                                                          : ROUTE_COMMENTS;
    if (container_of(info) == SF_FORMAT_MPEG &&
        (has_same_container ||
         (!has_comments(&input->info) && find_id3(source, &(struct chunk){0}))))
        return ROUTE_ID3;
    return ROUTE_COMMON;
}

bool tags_survive_in_place(const struct audio_reader *input)
{
    const struct byte_source *source = input->source;
    enum route route = choose_route(input, &input->info);
    bool has_glued_tags = source->start > 0 || source->end < source->length;
    return route != ROUTE_COMMON && !(route == ROUTE_CHUNKS && has_glued_tags);
}

struct tag_carrier *tag_carrier_create(const struct audio_reader *input, SF_INFO *info,
                                       struct byte_sink *sink)
{
    const struct byte_source *source = input->source;
    struct tag_carrier *carrier = g_new0(struct tag_carrier, 1);
    carrier->input = input;
    carrier->info = *info;
    carrier->sink = sink;
    carrier->route = sink->file->draft ? choose_route(input, info) : ROUTE_COMMON;
    carrier->tail_start = source->length;

    struct chunk id3;
    if (carrier->route == ROUTE_SAMPLES) {
        info->format = input->decoder.raw_format;
        byte_sink_copy(sink, source, 0, input->decoder.samples_start);
        carrier->tail_start = input->decoder.samples_end;
    } else if (carrier->route == ROUTE_ID3 || carrier->route == ROUTE_FLAC_BLOCKS) {
        if (find_id3(source, &id3))
            byte_sink_copy(sink, source, id3.body, id3.end);
        carrier->tail_start = source->end;
    }
    return carrier;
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

static void copy_comments(struct tag_carrier *carrier, SNDFILE *output)
{
    const struct byte_source *source = carrier->input->source;
    g_autoptr(GPtrArray) comments =
        carrier->input->decoder.is_ogg ? ogg_tags_read(source) : flac_tags_read(source);
    if (container_of(&carrier->info) == SF_FORMAT_FLAC)
        flac_tags_write(comments, output, carrier->sink);
    else
        carrier->retagger = ogg_retagger_attach(comments, carrier->sink);
}

void tag_carrier_begin(struct tag_carrier *carrier, SNDFILE *output)
{
    const SF_INFO *info = &carrier->info;
    SNDFILE *input = carrier->input->decoder.file;
    if (carrier->route == ROUTE_SAMPLES)
        return;
    if (info->channels == carrier->input->info.channels)
        copy_record(input, SFC_GET_CHANNEL_MAP_INFO, output, SFC_SET_CHANNEL_MAP_INFO,
                    info->channels * sizeof(int));
    /* Editors look for a broadcast wave's time code ahead of the samples. */
    if (is_wav(info) || container_of(info) == SF_FORMAT_RF64)
        copy_record(input, SFC_GET_BROADCAST_INFO, output, SFC_SET_BROADCAST_INFO,
                    sizeof(SF_BROADCAST_INFO_VAR(MAX_BROADCAST_BYTES)));

    if (carrier->route == ROUTE_COMMON)
        copy_common_tags(input, output);
    else if (carrier->route == ROUTE_FLAC_BLOCKS)
        flac_tags_copy(carrier->input->source, output, carrier->sink);
    else if (carrier->route == ROUTE_COMMENTS)
        copy_comments(carrier, output);
}

void tag_carrier_finish(struct tag_carrier *carrier)
{
    const struct byte_source *source = carrier->input->source;
    struct byte_sink *sink = carrier->sink;
    if (!sink->file->draft)
        return;
    byte_sink_seek(sink, sink->length);
    byte_sink_copy(sink, source, carrier->tail_start, source->length);

    struct chunk id3;
    if (carrier->route == ROUTE_SAMPLES)
        chunk_tags_blank_stale(source, sink);
    else if (carrier->route == ROUTE_CHUNKS)
        chunk_tags_append(source, carrier->input->decoder.is_open_ended, &carrier->info, sink);
    else if (carrier->route == ROUTE_COMMON && find_id3(source, &id3))
        chunk_tags_append_id3(source, &id3, &carrier->info, sink);
}

void tag_carrier_free(struct tag_carrier *carrier)
{
    if (carrier->retagger)
        ogg_retagger_free(carrier->retagger);
    g_free(carrier);
}
