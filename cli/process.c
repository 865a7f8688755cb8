#include "cli/command.h"
#include "dsp/cleaner.h"

#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float *read_all(const char *path, SF_INFO *info, size_t spare, GError **error)
{
    SNDFILE *file = sf_open(path, SFM_READ, info);
    if (!file) {
        (void)fail(error, "%s: %s", path, sf_strerror(NULL));
        return NULL;
    }
    float *samples = g_new0(float, (info->frames + spare) * info->channels);
    sf_readf_float(file, samples, info->frames);
    sf_close(file);
    return samples;
}

static bool run(const struct command *command, char **arguments, GError **error)
{
    g_autofree char *keys = NULL, *bone_path = NULL, *method_name = NULL, *fusion_name = NULL;
    gboolean leakage = true, clacks = true;
    const GOptionEntry options[] = {
        {"keys", 0, 0, G_OPTION_ARG_FILENAME, &keys, "Key times", "FILE"},
        {"bone", 0, 0, G_OPTION_ARG_FILENAME, &bone_path, "Bone sensor", "FILE"},
        {"method", 0, 0, G_OPTION_ARG_STRING, &method_name, "mask, lmap or map", "NAME"},
        {"fusion", 0, 0, G_OPTION_ARG_STRING, &fusion_name, "tracking or direct", "NAME"},
        {"no-leakage", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &leakage, "No leakage", NULL},
        {"no-clack-removal", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &clacks, "Keep", NULL},
        {0},
    };
    g_auto(GStrv) paths = command_parse(command, arguments, options, 2, 2, error);
    int method = 0, fusion = 0;
    if (!paths ||
        !command_choose("method", method_name, (const char *[]){"mask", "lmap", "map", NULL},
                        &method, error) ||
        !command_choose("fusion", fusion_name, (const char *[]){"tracking", "direct", NULL},
                        &fusion, error))
        return false;

    SF_INFO info = {0}, bone_info = {0};
    g_autofree float *audio = read_all(paths[0], &info, CLEANER_MAX_RATE, error);
    if (!audio)
        return false;
    size_t frames = info.frames;
    g_autofree float *bone = NULL;
    if (bone_path && !(bone = read_all(bone_path, &bone_info, frames + CLEANER_MAX_RATE, error)))
        return false;
    if (bone && (bone_info.samplerate != info.samplerate || bone_info.channels != 1))
        return fail(error, "the bone file must be mono, at the input's rate");

    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct cleaner_event));
    g_autofree char *text = NULL;
    if (keys && !g_file_get_contents(keys, &text, NULL, error))
        return false;
    for (char *line = text ? strtok(text, "\n") : NULL; line; line = strtok(NULL, "\n")) {
        struct cleaner_event event = {llround(strtod(line, NULL) * info.samplerate),
                                      strstr(line, "down") != NULL};
        g_array_append_val(events, event);
    }

    struct cleaner *cleaner =
        cleaner_create(&(struct cleaner_setup){.rate = info.samplerate,
                                               .channels = info.channels,
                                               .method = method,
                                               .fusion = bone ? fusion + 1 : 0,
                                               .models_leakage = leakage,
                                               .removes_clacks = clacks});
    if (!cleaner)
        return fail(error, "unsupported rate or channels");
    size_t delay = cleaner_delay(cleaner), next = 0;
    for (size_t at = 0; at < frames + delay; at += 1024) {
        size_t first = next;
        struct cleaner_event *all = (void *)events->data;
        while (next < events->len && all[next].sample < (int64_t)at + 1024)
            next++;
        float *block = audio + at * info.channels;
        cleaner_process(cleaner, &(struct cleaner_block){.frames = 1024,
                                                         .input = block,
                                                         .bone = bone ? bone + at : NULL,
                                                         .output = block,
                                                         .events = all ? all + first : NULL,
                                                         .event_count = next - first,
                                                         .has_key_times = keys != NULL,
                                                         .strength = 1});
    }
    cleaner_destroy(cleaner);

    SNDFILE *output = sf_open(paths[1], SFM_WRITE, &info);
    if (!output)
        return fail(error, "%s: %s", paths[1], sf_strerror(NULL));
    float *cleaned = audio + delay * info.channels;
    if ((info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16) {
        for (size_t i = 0; i < frames * info.channels; i++)
            cleaned[i] = rintf(cleaned[i] * 32768) / 32768;
    }
    sf_command(output, SFC_SET_CLIPPING, NULL, SF_TRUE);
    sf_writef_float(output, cleaned, frames);
    return sf_close(output) == 0 || fail(error, "cannot write %s", paths[1]);
}

const struct command process_command = {"process", "IN OUT", "Clean a recording", run};
