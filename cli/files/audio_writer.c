#include "cli/files/audio_writer.h"

#include <errno.h>
#include <math.h>

/* From 0, the best, to 1. A second lossy generation should cost little. */
#define LOSSY_COMPRESSION_LEVEL 0.25
#define MAX_CLIPPED_LEVEL 1.125 /* 1 dB over, as a mix or a resampler may leave */
/* libsndfile takes 16 KiB of a broadcast wave's history, and 100 KiB of header in all. */
#define MAX_BROADCAST_BYTES 16000
#define MAX_NOTES_BYTES 30000

static bool check_length(const struct audio_writer *writer, sf_count_t frames, GError **error)
{
    return !writer->sink.file->draft || fits_container(&writer->info, frames) ||
           fail(error, "cannot write %s: its format ends at 4 GiB. Name the output .wav or .flac.",
                writer->sink.file->name);
}

static void begin_pipe(struct audio_writer *writer)
{
    const SF_INFO *info = &writer->info;
    bool is_known = info->frames != AUDIO_LENGTH_UNKNOWN && fits_container(info, info->frames);
    sf_command(writer->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    byte_sink_send_wav_header(&writer->sink,
                              is_known ? info->frames * plain_frame_bytes(info) : -1);
}

static void copy_record(SNDFILE *input, int get, SNDFILE *output, int set, size_t size)
{
    g_autofree void *record = g_malloc0(size);
    if (sf_command(input, get, record, (int)size) == SF_TRUE)
        sf_command(output, set, record, (int)size);
}

static void copy_recorder_notes(SNDFILE *input, SNDFILE *output)
{
    copy_record(input, SFC_GET_BROADCAST_INFO, output, SFC_SET_BROADCAST_INFO,
                sizeof(SF_BROADCAST_INFO_VAR(MAX_BROADCAST_BYTES)));
    char text[MAX_NOTES_BYTES];
    SF_CHUNK_INFO notes = {.id = "iXML", .id_size = 4, .data = text};
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(input, &notes);
    if (found && sf_get_chunk_size(found, &notes) == SF_ERR_NO_ERROR &&
        notes.datalen <= sizeof text && sf_get_chunk_data(found, &notes) == SF_ERR_NO_ERROR)
        sf_set_chunk(output, &notes);
}

static void begin_tags(struct audio_writer *writer, const struct audio_reader *original)
{
    const SF_INFO *info = &writer->info;
    const struct byte_source *source = original->source;
    SNDFILE *input = original->decoder.file;
    writer->tags =
        tags_read(input, source->length < 0 ? -1 : fileno(source->stream), original->info.format);
    tags_begin(writer->tags, writer->file, info->format);
    copy_record(input, SFC_GET_CUE, writer->file, SFC_SET_CUE, sizeof(SF_CUES));
    if (info->channels == original->info.channels)
        copy_record(input, SFC_GET_CHANNEL_MAP_INFO, writer->file, SFC_SET_CHANNEL_MAP_INFO,
                    info->channels * sizeof(int));
    if (is_wav(info) || container_of(info) == SF_FORMAT_RF64)
        copy_recorder_notes(input, writer->file);
}

struct audio_writer *audio_writer_open(struct pending_file *file, const SF_INFO *info,
                                       const struct audio_reader *original, GError **error)
{
    autofree(audio_writer) writer = g_new0(struct audio_writer, 1);
    writer->info = *info;
    byte_sink_init(&writer->sink, file);
    if (original) {
        writer->channel_order = channel_order_between(&original->info, info);
        struct sample_format own = sample_format_of(&original->info);
        writer->refuses_overs = own.is_float && !own.is_lossy && !sample_format_of(info).is_float;
        writer->spliced = file->draft && can_splice(original, info) ? original : NULL;
    }
    writer->file = writer->spliced ? splice_begin(original, *info, &writer->sink)
                                   : byte_sink_encode(&writer->sink, *info);
    if (!writer->file) {
        (void)fail(error, "cannot write %s: %s", file->name, sf_strerror(NULL));
        return NULL;
    }
    if (!check_length(writer, info->frames, error))
        return NULL;

    /* The peak chunk holds the time of day, and a pipe could not fill it in. */
    if (container_of(&writer->info) != SF_FORMAT_RF64)
        sf_command(writer->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    else if (info->frames == AUDIO_LENGTH_UNKNOWN)
        sf_command(writer->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    struct sample_format format = sample_format_of(info);
    if (format.is_lossy && format.subtype != SF_FORMAT_OPUS)
        sf_command(writer->file, SFC_SET_COMPRESSION_LEVEL, &(double){LOSSY_COMPRESSION_LEVEL},
                   sizeof(double));
    if (original && !writer->spliced)
        begin_tags(writer, original);

    if (!file->draft)
        begin_pipe(writer);
    return g_steal_pointer(&writer);
}

void audio_writer_free(struct audio_writer *writer)
{
    if (writer->file)
        sf_close(writer->file);
    if (writer->tags)
        tags_free(writer->tags);
    byte_sink_clear(&writer->sink);
    g_free(writer);
}

static bool check_sink(const struct audio_writer *writer, GError **error)
{
    return !writer->sink.error_number || fail(error, "cannot write %s: %s", writer->sink.file->name,
                                              g_strerror(writer->sink.error_number));
}

static bool check_written(struct audio_writer *writer, sf_count_t written, size_t frames,
                          GError **error)
{
    writer->frames_written += written;
    if (!check_sink(writer, error) || !check_length(writer, writer->frames_written, error))
        return false;
    return (size_t)written == frames ||
           fail(error, "cannot write %s: %s", writer->sink.file->name, sf_strerror(writer->file));
}

/* libsndfile scales by one step less when it writes than when it reads, and rounds down when it
 * clips, so whole numbers are made here. */
static sf_count_t write_whole_numbers(struct audio_writer *writer, const double *samples,
                                      size_t frames)
{
    int bits = sample_format_of(&writer->info).bits;
    double full_scale = ldexp(1, bits - 1), to_32_bits = ldexp(1, 32 - bits);
    int whole[AUDIO_BLOCK_SAMPLES];
    for (size_t i = 0; i < frames * writer->info.channels; i++) {
        double scaled = MIN(MAX(samples[i] * full_scale, -full_scale), full_scale - 1);
        whole[i] = (int)((int)(scaled + copysign(0.5, scaled)) * to_32_bits);
    }
    return sf_writef_int(writer->file, whole, (sf_count_t)frames);
}

/* The common case, which spares two conversions. */
static sf_count_t write_16_bits(struct audio_writer *writer, const float *samples, size_t frames)
{
    short whole[AUDIO_BLOCK_SAMPLES];
    for (size_t i = 0; i < frames * writer->info.channels; i++) {
        float scaled = MIN(MAX(samples[i] * 32768, -32768.0f), 32767.0f);
        whole[i] = (short)(scaled + copysignf(0.5f, scaled));
    }
    return sf_writef_short(writer->file, whole, (sf_count_t)frames);
}

/* Recorders that write floats need no gain control, and go far beyond full scale. */
static bool check_overs(const struct audio_writer *writer, const double *samples, size_t frames,
                        GError **error)
{
    size_t channels = writer->info.channels;
    for (size_t i = 0; writer->refuses_overs && i < frames * channels; i++) {
        size_t frame = writer->frames_written + i / channels;
        if (fabs(samples[i]) > MAX_CLIPPED_LEVEL)
            return fail(error,
                        "cannot write %s: the input passes full scale at %.2f s, and this format "
                        "would clip it. Name the output .wav.",
                        writer->sink.file->name, (double)frame / writer->info.samplerate);
    }
    return true;
}

bool audio_writer_write_exact(struct audio_writer *writer, const double *samples, size_t frames,
                              GError **error)
{
    if (!check_overs(writer, samples, frames, error))
        return false;
    double reordered[AUDIO_BLOCK_SAMPLES];
    size_t channels = writer->info.channels;
    if (writer->channel_order) {
        for (size_t i = 0; i < frames * channels; i++)
            reordered[i] = samples[i - i % channels + writer->channel_order[i % channels]];
        samples = reordered;
    }
    sf_count_t written = sample_format_of(&writer->info).is_float
                             ? sf_writef_double(writer->file, samples, (sf_count_t)frames)
                             : write_whole_numbers(writer, samples, frames);
    return check_written(writer, written, frames, error);
}

bool audio_writer_write(struct audio_writer *writer, const float *samples, size_t frames,
                        GError **error)
{
    struct sample_format format = sample_format_of(&writer->info);
    if (!writer->channel_order && format.is_float)
        return check_written(writer, sf_writef_float(writer->file, samples, (sf_count_t)frames),
                             frames, error);
    if (!writer->channel_order && format.bits == 16)
        return check_written(writer, write_16_bits(writer, samples, frames), frames, error);

    double exact[AUDIO_BLOCK_SAMPLES];
    for (size_t i = 0; i < frames * writer->info.channels; i++)
        exact[i] = samples[i];
    return audio_writer_write_exact(writer, exact, frames, error);
}

bool audio_writer_finish(struct audio_writer *writer, GError **error)
{
    int codec = writer->info.format & SF_FORMAT_SUBMASK;
    if (writer->frames_written == 0 &&
        (codec == SF_FORMAT_OPUS || codec == SF_FORMAT_MPEG_LAYER_III))
        return fail(error, "cannot write %s: the input has no samples, and this format needs some",
                    writer->sink.file->name);
    /* FLAC gets its header with the first sample, if there is one. */
    if (writer->frames_written == 0 && container_of(&writer->info) == SF_FORMAT_FLAC)
        sf_command(writer->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    int code = sf_close(g_steal_pointer(&writer->file));
    struct byte_sink *sink = &writer->sink;
    if (writer->spliced)
        splice_finish(writer->spliced, sink);
    else if (writer->tags && sink->file->draft && !sink->error_number)
        sink->error_number =
            fflush(sink->file->stream) != 0
                ? errno
                : tags_finish(writer->tags, fileno(sink->file->stream), writer->info.format);
    return check_sink(writer, error) &&
           (code == SF_ERR_NO_ERROR ||
            fail(error, "cannot write %s: %s", writer->sink.file->name, sf_error_number(code)));
}
