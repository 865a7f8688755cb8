#include "cli/files/decoder.h"

#include "cli/files/chunks.h"

#include <stdint.h>
#include <string.h>

/* An MP3's last frames may go unread, and some programs leave a note behind the samples. */
#define MAX_STRAY_BYTES 4096
#define MP3_BIT_RATE_RANGE 40 /* from 8 to 320 kbit/s */
#define EXTENSIBLE_TAG 0xfffe
#define FLOAT_TAG 3
#define EXTENSIBLE_SUBTYPE_OFFSET 24

/* Programs that write to a pipe put about 2 or 4 GiB in place of the size. */
static bool is_placeholder(uint32_t size)
{
    return (size >= 0x7fff0000 && size <= 0x80000024) || size >= 0xffff0000;
}

static sf_count_t riff_end_of(const struct byte_source *source)
{
    uint32_t size;
    memcpy(&size, source->magic + 4, sizeof size);
    return source->start + GUINT32_FROM_LE(size) + 8;
}

static bool starts_a_tag(const struct byte_source *source, sf_count_t offset)
{
    char name[3];
    if (!byte_source_peek(source, offset, name, sizeof name))
        return true; /* a stray byte */
    return !memcmp(name, "TAG", 3) || !memcmp(name, "APE", 3) || !memcmp(name, "LIS", 3) ||
           !g_ascii_strncasecmp(name, "ID3", 3);
}

/* It was written to a pipe, its recorder died, or its sizes wrapped at 4 GiB. */
static bool is_open_ended_wav(const struct decoder *decoder)
{
    const struct byte_source *source = decoder->source;
    SF_CHUNK_INFO data = {.id = "data", .id_size = 4};
    if (sf_get_chunk_size(sf_get_chunk_iterator(decoder->file, &data), &data) != SF_ERR_NO_ERROR)
        return false;

    sf_count_t riff_end = riff_end_of(source);
    sf_count_t data_end = decoder->samples_start + data.datalen + data.datalen % 2;
    if ((riff_end == source->length || riff_end == source->end) && data_end <= riff_end)
        return false;
    if (is_placeholder(data.datalen) || data.datalen == 0)
        return true;
    return riff_end <= data_end && data_end < source->length && !starts_a_tag(source, data_end);
}

static sf_count_t skip_chunks(const struct byte_source *source, sf_count_t offset)
{
    struct chunk chunk = {.end = offset};
    while (chunk_next(source, &chunk))
        continue;
    return chunk.end;
}

static bool is_open_ended(const struct decoder *decoder)
{
    const struct byte_source *source = decoder->source;
    sf_count_t end = decoder->samples_end;
    if (byte_source_starts_with(source, "RIFF"))
        return is_open_ended_wav(decoder);
    char next[16] = "";
    byte_source_peek(source, end, next, sizeof next);
    bool is_joined = memmem(next, sizeof next, source->magic, 4);
    return !is_joined && skip_chunks(source, end) == end && source->end > end + MAX_STRAY_BYTES &&
           !starts_a_tag(source, end);
}

/* In W64, libsndfile takes the chunks behind the samples for more of them, and the floats that
 * ffmpeg writes for whole numbers. */
static void correct_w64(struct decoder *decoder, SF_INFO *info)
{
    const struct byte_source *source = decoder->source;
    struct chunk chunk = {0};
    while (!chunk_is(&chunk, "data") && chunk_next(source, &chunk)) {
        if (chunk_is(&chunk, "fmt ") && sample_format_of(info).subtype == SF_FORMAT_PCM_32 &&
            byte_source_number(source, chunk.body, 2, false) == EXTENSIBLE_TAG &&
            byte_source_number(source, chunk.body + EXTENSIBLE_SUBTYPE_OFFSET, 2, false) ==
                FLOAT_TAG)
            info->format = SF_FORMAT_W64 | SF_FORMAT_FLOAT;
    }
    if (chunk_is(&chunk, "data"))
        decoder->samples_end = chunk.end;
}

static void open_plain_samples(struct decoder *decoder, SF_INFO *info)
{
    struct byte_source *source = decoder->source;
    bool is_w64 = container_of(info) == SF_FORMAT_W64;
    sf_seek(decoder->file, 0, SEEK_SET);
    decoder->samples_start = source->position;
    decoder->samples_end = source->position + info->frames * plain_frame_bytes(info);
    if (is_w64)
        correct_w64(decoder, info);
    bool swaps = sf_command(decoder->file, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    bool is_little = (G_BYTE_ORDER == G_LITTLE_ENDIAN) != swaps;
    decoder->raw_format = SF_FORMAT_RAW | sample_format_of(info).subtype |
                          (is_little ? SF_ENDIAN_LITTLE : SF_ENDIAN_BIG);

    decoder->is_open_ended = is_open_ended(decoder);
    bool has_chunks =
        is_w64 || container_of(info) == SF_FORMAT_AIFF || container_of(info) == SF_FORMAT_CAF;
    decoder->states_wrong_size = decoder->is_open_ended || decoder_saw_damage(decoder) ||
                                 (has_chunks && skip_chunks(source, 0) < decoder->samples_end);
    if (!decoder->is_open_ended && !is_w64)
        return;
    SF_INFO raw = *info;
    raw.format = decoder->raw_format;
    decoder->samples =
        byte_source_decode(source, decoder->samples_start,
                           decoder->is_open_ended ? source->end : decoder->samples_end, &raw);
    info->frames = source->length < 0 ? AUDIO_LENGTH_UNKNOWN : raw.frames;
    decoder->samples_end = decoder->samples_start + raw.frames * plain_frame_bytes(info);
}

/* An encoder puts the length in the first frame. Without it the decoder guesses from the file's
 * size and that frame's bit rate, and libsndfile stops at the guess. So it is made too long. */
static void open_mpeg_samples(struct decoder *decoder, SF_INFO *info)
{
    struct byte_source *source = decoder->source;
    char frame[64];
    if (byte_source_peek(source, source->start, frame, sizeof frame) &&
        (memmem(frame, sizeof frame, "Xing", 4) || memmem(frame, sizeof frame, "Info", 4)))
        return;
    source->feigned_bytes = MP3_BIT_RATE_RANGE * source->length;
    decoder->samples = byte_source_decode(source, source->start, source->end, &(SF_INFO){0});
    info->frames = AUDIO_LENGTH_UNKNOWN;
}

bool decoder_open(struct decoder *decoder, struct byte_source *source, SF_INFO *info)
{
    *decoder = (struct decoder){.source = source};
    decoder->samples = decoder->file =
        byte_source_decode(source, source->start, source->length, info);
    if (!decoder->file)
        return false;
    decoder->is_ogg = container_of(info) == SF_FORMAT_OGG;
    if (info->frames == SF_COUNT_MAX)
        info->frames = AUDIO_LENGTH_UNKNOWN;
    if (plain_frame_bytes(info))
        open_plain_samples(decoder, info);
    else if (container_of(info) == SF_FORMAT_MPEG)
        open_mpeg_samples(decoder, info);
    byte_source_end_header(source);
    return decoder->samples != NULL;
}

void decoder_close(struct decoder *decoder)
{
    if (decoder->samples && decoder->samples != decoder->file)
        sf_close(decoder->samples);
    if (decoder->file)
        sf_close(decoder->file);
}

/* libsndfile shortens the length to what is there, and says so only in its log. */
bool decoder_saw_damage(const struct decoder *decoder)
{
    static const char *const signs[] = {
        "lacks an end-of-stream bit", "ended unexpectedly", "reports a hole",
        "Corrupted bitstream",        "Hole found",
    };
    static const char *const sizes[] = {
        "data :", "SSND :", "Data Size   :", "Riff size :", "riff :"};
    char log[1 << 14] = "";
    sf_command(decoder->file, SFC_GET_LOG_INFO, log, sizeof log);

    for (size_t i = 0; decoder->is_ogg && i < G_N_ELEMENTS(signs); i++) {
        if (strstr(log, signs[i]))
            return true;
    }
    for (size_t i = 0; !decoder->is_open_ended && i < G_N_ELEMENTS(sizes); i++) {
        const char *line = strstr(log, sizes[i]);
        char *rest = NULL;
        gint64 declared = line ? g_ascii_strtoll(line + strlen(sizes[i]), &rest, 10) : 0;
        if (line && g_str_has_prefix(rest, " (should be ") && !is_placeholder(declared) &&
            declared > g_ascii_strtoll(rest + strlen(" (should be "), NULL, 10) + 1)
            return true;
    }
    return false;
}

bool decoder_left_audio(const struct decoder *decoder)
{
    struct byte_source *source = decoder->source;
    if (decoder->is_open_ended)
        return false;
    sf_count_t end = decoder->raw_format ? decoder->samples_end : source->position;
    if (source->length < 0 && byte_source_starts_with(source, "RIFF"))
        end = MAX(end, riff_end_of(source));
    /* Compressed samples have no known end, so there the chunks are walked from the first. */
    end = MAX(end, skip_chunks(source, decoder->samples_end));
    bool is_tag = decoder->raw_format && source->length >= 0 && starts_a_tag(source, end + end % 2);
    return !is_tag && byte_source_holds_more(source, end, MAX_STRAY_BYTES);
}
