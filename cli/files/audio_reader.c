#include "cli/files/audio_reader.h"

#include "cli/printable.h"
#include "dsp/cleaner.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define MP3_BIT_RATE_RANGE 40 /* from 8 to 320 kbit/s */

static bool fail_to_decode(const struct byte_source *source, GError **error)
{
    if (source->error_number)
        return fail(error, "cannot read %s: %s", source->name, g_strerror(source->error_number));
    /* Before a colon ffmpeg would see the name of a protocol. */
    g_autofree char *path =
        g_strconcat(strchr(source->name, ':') ? "file:" : "", source->name, NULL);
    g_autofree char *word = shell_word(source->is_standard ? "FILE" : path);
    return fail(error,
                "cannot read %s: %s\nIf it is M4A, AAC, WMA or a video, convert it first:\n"
                "  ffmpeg -i %s -vn converted.flac",
                source->name, sf_strerror(NULL), word);
}

static bool check_limits(const struct audio_reader *reader, GError **error)
{
    const SF_INFO *info = &reader->info;
    if (info->channels > CLEANER_MAX_CHANNELS)
        return fail(error, "%s has %d channels; the limit is %d", reader->source->name,
                    info->channels, CLEANER_MAX_CHANNELS);
    if (info->samplerate < CLEANER_MIN_RATE || info->samplerate > CLEANER_MAX_RATE)
        return fail(error, "%s has a rate of %d Hz; the limits are %d and %d Hz",
                    reader->source->name, info->samplerate, CLEANER_MIN_RATE, CLEANER_MAX_RATE);
    return true;
}

/* Programs that write to a pipe put about 2 or 4 GiB in place of the size. */
static bool is_placeholder(uint32_t size)
{
    return (size >= 0x7fff0000 && size <= 0x80000024) || size >= 0xffff0000;
}

static bool starts_a_tag(const struct byte_source *source, sf_count_t offset)
{
    char name[3];
    if (!byte_source_peek(source, offset, name, sizeof name))
        return true; /* a stray byte */
    return !memcmp(name, "TAG", 3) || !memcmp(name, "APE", 3) || !memcmp(name, "LIS", 3) ||
           !g_ascii_strncasecmp(name, "ID3", 3);
}

/* Whether the samples run on to the end, whatever the header says: it was written to a pipe, its
 * recorder died, or its sizes wrapped at 4 GiB. */
static bool is_open_ended_wav(const struct audio_reader *reader)
{
    const struct byte_source *source = reader->source;
    SF_CHUNK_INFO data = {.id = "data", .id_size = 4};
    if (memcmp(source->magic, "RIFF", 4) != 0 || !sample_format_of(&reader->info).bytes ||
        sf_get_chunk_size(sf_get_chunk_iterator(reader->file, &data), &data) != SF_ERR_NO_ERROR)
        return false;

    uint32_t riff_size;
    memcpy(&riff_size, source->magic + 4, sizeof riff_size);
    sf_count_t riff_end = (sf_count_t)GUINT32_FROM_LE(riff_size) + 8;
    sf_count_t data_end = source->position + data.datalen + data.datalen % 2;
    if (riff_end == source->length && data_end <= riff_end)
        return false;
    if (is_placeholder(data.datalen) || data.datalen == 0)
        return true;
    return riff_end <= data_end && data_end < source->length && !starts_a_tag(source, data_end);
}

static bool open_bare_samples(struct audio_reader *reader, GError **error)
{
    SF_INFO bare = {
        .samplerate = reader->info.samplerate,
        .channels = reader->info.channels,
        .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | sample_format_of(&reader->info).subtype,
    };
    reader->samples = byte_source_decode(reader->source, reader->source->position, &bare);
    reader->info.frames = reader->source->length < 0 ? AUDIO_LENGTH_UNKNOWN : bare.frames;
    return reader->samples || fail_to_decode(reader->source, error);
}

/* An encoder puts the length in the first frame, which follows any ID3 tag. */
static bool is_mp3_without_length(const struct audio_reader *reader)
{
    if (container_of(&reader->info) != SF_FORMAT_MPEG)
        return false;
    const unsigned char *tag = (const unsigned char *)reader->source->magic;
    sf_count_t start =
        memcmp(tag, "ID3", 3) == 0 ? 10 + (tag[6] << 21 | tag[7] << 14 | tag[8] << 7 | tag[9]) : 0;
    char frame[64];
    return !byte_source_peek(reader->source, start, frame, sizeof frame) ||
           !(memmem(frame, sizeof frame, "Xing", 4) || memmem(frame, sizeof frame, "Info", 4));
}

/* The decoder guesses the length from the file's size and the first frame's bit rate, and
 * libsndfile stops at the guess. So the guess is made too long. */
static bool open_to_the_end(struct audio_reader *reader, GError **error)
{
    reader->source->feigned_bytes = MP3_BIT_RATE_RANGE * reader->source->length;
    reader->samples = byte_source_decode(reader->source, 0, &(SF_INFO){0});
    reader->info.frames = AUDIO_LENGTH_UNKNOWN;
    return reader->samples || fail_to_decode(reader->source, error);
}

/* libsndfile shortens the length to what is there, and says so only in its log. */
static bool log_shows_damage(const struct audio_reader *reader)
{
    static const char *const signs[] = {
        "lacks an end-of-stream bit", "ended unexpectedly", "reports a hole",
        "Corrupted bitstream",        "Hole found",
    };
    static const char *const sizes[] = {
        "data :", "SSND :", "Data Size   :", "Riff size :", "riff :"};
    char log[1 << 14] = "";
    sf_command(reader->file, SFC_GET_LOG_INFO, log, sizeof log);

    for (size_t i = 0; container_of(&reader->info) == SF_FORMAT_OGG && i < G_N_ELEMENTS(signs);
         i++) {
        if (strstr(log, signs[i]))
            return true;
    }
    for (size_t i = 0; reader->samples == reader->file && i < G_N_ELEMENTS(sizes); i++) {
        const char *line = strstr(log, sizes[i]);
        char *rest = NULL;
        gint64 declared = line ? g_ascii_strtoll(line + strlen(sizes[i]), &rest, 10) : 0;
        if (line && g_str_has_prefix(rest, " (should be ") && !is_placeholder(declared) &&
            declared > g_ascii_strtoll(rest + strlen(" (should be "), NULL, 10) + 1)
            return true;
    }
    return false;
}

static bool report_damage(struct audio_reader *reader, sf_count_t frames, GError **error)
{
    reader->is_damaged = true;
    return reader->salvages || fail(error,
                                    "%s is truncated or damaged: only %.2f s can be read. "
                                    "'cleanmic process --salvage' cleans that much.",
                                    reader->source->name, (double)frames / reader->info.samplerate);
}

struct audio_reader *audio_reader_open(const char *path, bool salvages, GError **error)
{
    autofree(audio_reader) reader = g_new0(struct audio_reader, 1);
    reader->salvages = salvages;
    reader->source = byte_source_open(path, error);
    if (!reader->source)
        return NULL;
    reader->samples = reader->file = byte_source_decode(reader->source, 0, &reader->info);
    if (!reader->file) {
        fail_to_decode(reader->source, error);
        return NULL;
    }
    if (!check_limits(reader, error) ||
        (is_open_ended_wav(reader) && !open_bare_samples(reader, error)))
        return NULL;
    if (is_mp3_without_length(reader) && !open_to_the_end(reader, error))
        return NULL;
    byte_source_end_header(reader->source);

    if (reader->info.frames == SF_COUNT_MAX)
        reader->info.frames = AUDIO_LENGTH_UNKNOWN;
    else if (log_shows_damage(reader) && !report_damage(reader, reader->info.frames, error))
        return NULL;
    reader->is_wide = sample_format_of(&reader->info).bits > FLT_MANT_DIG;
    return g_steal_pointer(&reader);
}

void audio_reader_free(struct audio_reader *reader)
{
    if (reader->samples && reader->samples != reader->file)
        sf_close(reader->samples);
    if (reader->file)
        sf_close(reader->file);
    if (reader->source)
        byte_source_free(reader->source);
    g_free(reader);
}

static size_t decode(struct audio_reader *reader, float *samples, double *exact)
{
    size_t channels = reader->info.channels;
    if (exact) {
        size_t frames = sf_readf_double(reader->samples, exact, AUDIO_BLOCK_FRAMES);
        for (size_t i = 0; i < frames * channels; i++)
            samples[i] = (float)exact[i];
        return frames;
    }
    if (sample_format_of(&reader->info).subtype != SF_FORMAT_PCM_16)
        return sf_readf_float(reader->samples, samples, AUDIO_BLOCK_FRAMES);

    /* The common case: this loop is vectorised, and libsndfile's is not. */
    short whole[AUDIO_BLOCK_FRAMES * CLEANER_MAX_CHANNELS];
    size_t frames = sf_readf_short(reader->samples, whole, AUDIO_BLOCK_FRAMES);
    for (size_t i = 0; i < frames * channels; i++)
        samples[i] = (float)whole[i] * 0x1p-15f;
    return frames;
}

bool audio_reader_read(struct audio_reader *reader, float *samples, double *exact, size_t *frames,
                       GError **error)
{
    *frames = 0;
    if (reader->has_ended)
        return true;
    *frames = decode(reader, samples, exact);
    reader->frames_read += (sf_count_t)*frames;
    reader->has_ended = *frames < AUDIO_BLOCK_FRAMES;
    if (reader->source->error_number)
        return fail_to_decode(reader->source, error);

    bool is_cut = reader->has_ended &&
                  (reader->frames_read < reader->info.frames || log_shows_damage(reader));
    if (is_cut || sf_error(reader->samples) != SF_ERR_NO_ERROR)
        return report_damage(reader, reader->frames_read, error);
    return true;
}

void audio_reader_skip(struct audio_reader *reader, double seconds)
{
    float frame[CLEANER_MAX_CHANNELS];
    for (long left = lround(seconds * reader->info.samplerate); left > 0; left--)
        reader->frames_read += sf_readf_float(reader->samples, frame, 1);
}

void mix_to_mono(const float *samples, size_t frames, unsigned channels, unsigned channel,
                 float *mono)
{
    unsigned first = channel ? channel - 1 : 0;
    unsigned count = channel ? 1 : channels;
    for (size_t i = 0; i < frames; i++) {
        float sum = 0;
        for (unsigned c = first; c < first + count; c++)
            sum += samples[i * channels + c];
        mono[i] = sum / (float)count;
    }
}
