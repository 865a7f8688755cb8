#include "cli/files/companion_reader.h"

#include <string.h>

struct companion_reader *companion_reader_open(const char *path, unsigned channel, unsigned rate,
                                               bool salvages, GError **error)
{
    autofree(companion_reader) reader = g_new0(struct companion_reader, 1);
    reader->channel = channel;
    reader->audio = audio_reader_open(path, salvages, error);
    if (!reader->audio || !audio_reader_check_channel(reader->audio, channel, error))
        return NULL;

    unsigned own_rate = reader->audio->info.samplerate;
    soxr_error_t problem = NULL;
    if (own_rate != rate)
        reader->resampler = soxr_create(own_rate, rate, 1, &problem, NULL, NULL, NULL);
    if (problem) {
        (void)fail(error, "cannot resample %s: %s", path, problem);
        return NULL;
    }
    return g_steal_pointer(&reader);
}

void companion_reader_free(struct companion_reader *reader)
{
    if (reader->resampler)
        soxr_delete(reader->resampler);
    if (reader->audio)
        audio_reader_free(reader->audio);
    g_free(reader);
}

static bool read_mono(struct companion_reader *reader, float *mono, size_t *frames, GError **error)
{
    float samples[AUDIO_BLOCK_SAMPLES];
    if (!audio_reader_read(reader->audio, samples, NULL, frames, error))
        return false;
    mix_to_mono(samples, *frames, reader->audio->info.channels, reader->channel, mono);
    return true;
}

static bool read_resampled(struct companion_reader *reader, float *samples, size_t *frames,
                           GError **error)
{
    *frames = 0;
    while (*frames < AUDIO_BLOCK_FRAMES) {
        if (reader->mono_start == reader->mono_end) {
            reader->mono_start = 0;
            if (!read_mono(reader, reader->mono, &reader->mono_end, error))
                return false;
        }
        size_t waiting = reader->mono_end - reader->mono_start, taken = 0, made = 0;
        /* No input asks for what the filter still holds. */
        soxr_error_t problem =
            soxr_process(reader->resampler, waiting ? reader->mono + reader->mono_start : NULL,
                         waiting, &taken, samples + *frames, AUDIO_BLOCK_FRAMES - *frames, &made);
        if (problem)
            return fail(error, "cannot resample %s: %s", reader->audio->source->name, problem);
        reader->mono_start += taken;
        *frames += made;
        if (!waiting && !made)
            break;
    }
    return true;
}

bool companion_reader_read(struct companion_reader *reader, float *samples, size_t *frames,
                           GError **error)
{
    if (!(reader->resampler ? read_resampled : read_mono)(reader, samples, frames, error))
        return false;
    memset(samples + *frames, 0, (AUDIO_BLOCK_FRAMES - *frames) * sizeof *samples);
    return true;
}
