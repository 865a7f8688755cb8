#include "cli/files/audio_format.h"

#include <stdint.h>
#include <string.h>

#define ROOM_FOR_TAGS (1 << 24)

/* Plain formats come first, from narrow to wide. */
static const struct sample_format lossless_formats[] = {
    {SF_FORMAT_PCM_U8, 8, 1, false, false},   {SF_FORMAT_PCM_S8, 8, 1, false, false},
    {SF_FORMAT_PCM_16, 16, 2, false, false},  {SF_FORMAT_PCM_24, 24, 3, false, false},
    {SF_FORMAT_PCM_32, 32, 4, false, false},  {SF_FORMAT_FLOAT, 24, 4, true, false},
    {SF_FORMAT_DOUBLE, 53, 8, true, false},   {SF_FORMAT_ULAW, 16, 1, false, false},
    {SF_FORMAT_ALAW, 16, 1, false, false},    {SF_FORMAT_ALAC_16, 16, 0, false, false},
    {SF_FORMAT_ALAC_20, 20, 0, false, false}, {SF_FORMAT_ALAC_24, 24, 0, false, false},
    {SF_FORMAT_ALAC_32, 32, 0, false, false}, {SF_FORMAT_DWVW_12, 12, 0, false, false},
    {SF_FORMAT_DWVW_16, 16, 0, false, false}, {SF_FORMAT_DWVW_24, 24, 0, false, false},
};

static const struct {
    const char *suffix;
    int format;
} containers[] = {
    {"wav", SF_FORMAT_WAV},
    {"wave", SF_FORMAT_WAV},
    {"bwf", SF_FORMAT_WAV},
    {"rf64", SF_FORMAT_RF64},
    {"w64", SF_FORMAT_W64},
    {"flac", SF_FORMAT_FLAC},
    {"aif", SF_FORMAT_AIFF},
    {"aiff", SF_FORMAT_AIFF},
    {"aifc", SF_FORMAT_AIFF},
    {"caf", SF_FORMAT_CAF},
    {"au", SF_FORMAT_AU},
    {"ogg", SF_FORMAT_OGG},
    {"oga", SF_FORMAT_OGG},
    {"opus", SF_FORMAT_OGG | SF_FORMAT_OPUS},
    {"mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
};

int container_of(const SF_INFO *info)
{
    return info->format & SF_FORMAT_TYPEMASK;
}

bool is_wav(const SF_INFO *info)
{
    return container_of(info) == SF_FORMAT_WAV || container_of(info) == SF_FORMAT_WAVEX;
}

bool is_mpeg(const SF_INFO *info)
{
    int subtype = info->format & SF_FORMAT_SUBMASK;
    return subtype >= SF_FORMAT_MPEG_LAYER_I && subtype <= SF_FORMAT_MPEG_LAYER_III;
}

int plain_frame_bytes(const SF_INFO *info)
{
    switch (container_of(info)) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
    case SF_FORMAT_RF64:
    case SF_FORMAT_W64:
    case SF_FORMAT_AIFF:
    case SF_FORMAT_CAF:
    case SF_FORMAT_AU:
    case SF_FORMAT_NIST:
        return sample_format_of(info).bytes * info->channels;
    default:
        return 0;
    }
}

struct sample_format sample_format_of(const SF_INFO *info)
{
    int subtype = info->format & SF_FORMAT_SUBMASK;
    for (size_t i = 0; i < G_N_ELEMENTS(lossless_formats); i++) {
        if (lossless_formats[i].subtype == subtype)
            return lossless_formats[i];
    }
    bool is_perceptual = container_of(info) == SF_FORMAT_OGG || is_mpeg(info);
    return (struct sample_format){subtype, 16, 0, is_perceptual, true};
}

bool fits_container(const SF_INFO *info, sf_count_t frames)
{
    sf_count_t frame_bytes = plain_frame_bytes(info);
    bool counts_in_32_bits = is_wav(info) || container_of(info) == SF_FORMAT_AIFF;
    return !counts_in_32_bits || !frame_bytes ||
           frames <= ((sf_count_t)UINT32_MAX - ROOM_FOR_TAGS) / frame_bytes;
}

const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

/* 0 if there is none. */
static int format_named(const char *suffix)
{
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++) {
        if (g_ascii_strcasecmp(suffix, containers[i].suffix) == 0)
            return containers[i].format;
    }
    return 0;
}

static int wav_variant(const SF_INFO *input, const SF_INFO *output, bool is_pipe)
{
    if (is_wav(input) || (container_of(input) == SF_FORMAT_RF64 && !is_pipe))
        return container_of(input);
    return output->channels > 2 ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
}

static bool try_subtype(SF_INFO *output, int subtype)
{
    output->format = (output->format & ~SF_FORMAT_SUBMASK) | subtype;
    return sf_format_check(output);
}

/* The input's own, else the narrowest that holds it, else the widest. A block codec would pad the
 * length and add its noise a second time, so ADPCM and its like become plain samples. */
static bool choose_subtype(const SF_INFO *input, SF_INFO *output, bool is_pipe)
{
    struct sample_format wanted = sample_format_of(input);
    if (container_of(output) == SF_FORMAT_OGG)
        return try_subtype(output,
                           wanted.subtype == SF_FORMAT_OPUS ? SF_FORMAT_OPUS : SF_FORMAT_VORBIS);
    if (container_of(output) == SF_FORMAT_MPEG)
        return try_subtype(output, SF_FORMAT_MPEG_LAYER_III);
    if (!wanted.is_lossy && (wanted.bytes || !is_pipe) && try_subtype(output, wanted.subtype))
        return true;

    int widest = 0;
    for (size_t i = 0; lossless_formats[i].subtype != SF_FORMAT_ULAW; i++) {
        const struct sample_format *format = &lossless_formats[i];
        if (!try_subtype(output, format->subtype))
            continue;
        if (format->bits >= wanted.bits)
            return true;
        widest = format->subtype;
    }
    return try_subtype(output, widest);
}

static bool is_mp3_rate(int rate)
{
    for (int times = 1; times <= 4; times *= 2) {
        if (rate * times == 32000 || rate * times == 44100 || rate * times == 48000)
            return true;
    }
    return false;
}

static bool check_codec_limits(const SF_INFO *output, const char *path, GError **error)
{
    int rate = output->samplerate;
    const char *limit = NULL;
    if (sample_format_of(output).subtype == SF_FORMAT_OPUS && (48000 % rate != 0 || rate == 9600))
        limit = "Opus holds only 8, 12, 16, 24 and 48 kHz";
    else if (container_of(output) == SF_FORMAT_MPEG && (!is_mp3_rate(rate) || output->channels > 2))
        limit = "MP3 holds at most 2 channels, at the usual rates up to 48 kHz";
    return !limit || fail(error,
                          "cannot write %s: %s, and this is %d-channel audio at %d Hz. "
                          "Name the output .flac, .wav or .ogg.",
                          path, limit, output->channels, rate);
}

bool choose_output_format(const SF_INFO *input, const char *input_path, const char *path,
                          bool is_pipe, SF_INFO *output, GError **error)
{
    const char *suffix = suffix_of(path);
    int named = format_named(suffix);
    if (is_pipe && named && named != SF_FORMAT_WAV)
        return fail_usage(error, "%s is a pipe or a device, and only WAV can go there", path);
    if (is_pipe || named == SF_FORMAT_WAV)
        output->format = wav_variant(input, output, is_pipe);
    else if (named)
        output->format = named;
    else if (!*suffix || g_ascii_strcasecmp(suffix, suffix_of(input_path)) == 0)
        output->format = container_of(input);
    else
        return fail_usage(error,
                          "cannot write .%s files. Name the output .wav, .flac, .ogg, .opus, "
                          ".mp3, .aiff, .caf, .au, .w64 or .rf64.",
                          suffix);

    if (!(output->format & SF_FORMAT_SUBMASK) && !choose_subtype(input, output, is_pipe) &&
        container_of(output) != SF_FORMAT_MPEG)
        return fail(error, "cannot write %s: its format cannot hold this audio", path);

    bool may_overflow =
        output->frames == AUDIO_LENGTH_UNKNOWN || !fits_container(output, output->frames);
    if (is_wav(output) && may_overflow && !is_pipe)
        output->format = SF_FORMAT_RF64 | (output->format & SF_FORMAT_SUBMASK);
    return check_codec_limits(output, path, error);
}

const guint8 *channel_order_between(const SF_INFO *input, const SF_INFO *output)
{
    /* By number of channels. Ogg has left, centre, right, the surrounds and then the low-frequency
     * channel; the rest have left, right, centre, low frequency and then the surrounds. */
    static const guint8 to_ogg[][8] = {
        [3] = {0, 2, 1},
        [5] = {0, 2, 1, 3, 4},
        [6] = {0, 2, 1, 4, 5, 3},
        [7] = {0, 2, 1, 5, 6, 4, 3},
        [8] = {0, 2, 1, 6, 7, 4, 5, 3},
    };
    static const guint8 from_ogg[][8] = {
        [3] = {0, 2, 1},
        [5] = {0, 2, 1, 3, 4},
        [6] = {0, 2, 1, 5, 3, 4},
        [7] = {0, 2, 1, 6, 5, 3, 4},
        [8] = {0, 2, 1, 7, 5, 6, 3, 4},
    };
    int channels = output->channels;
    bool is_from_ogg = container_of(input) == SF_FORMAT_OGG;
    if (is_from_ogg == (container_of(output) == SF_FORMAT_OGG) || channels != input->channels ||
        channels < 3 || channels == 4)
        return NULL;
    return is_from_ogg ? from_ogg[channels] : to_ogg[channels];
}
