#include "cli/cleaning/sensor_survey.h"

#include <errno.h>

#define LATE_SECONDS 0.015f
#define SECONDS_TO_SETTLE 10 /* before the offset is believed */

DEFINE_CLEANUP_WITH(cleaner, cleaner_destroy)

struct companion_reader *sensor_open(const struct file_job *job, unsigned rate,
                                     double skipped_seconds, GError **error)
{
    struct companion_reader *sensor = companion_reader_open(
        job->bone ? job->bone : job->input, job->bone_channel, rate, job->salvages, error);
    if (sensor)
        audio_reader_skip(sensor->audio, skipped_seconds);
    return sensor;
}

/* Runs to the end, or until the sensor is in use or, with `stops_if_late`, is seen to be late. */
static bool listen(const struct file_job *job, double skipped_seconds, bool stops_if_late,
                   struct cleaner_report *report, GError **error)
{
    autofree(audio_reader) air = audio_reader_open(job->input, job->salvages, error);
    if (!air)
        return false;
    unsigned rate = air->info.samplerate;
    autofree(companion_reader) sensor = sensor_open(job, rate, skipped_seconds, error);
    if (!sensor)
        return false;
    struct cleaner_setup setup = file_job_setup(job, rate, 1);
    autofree(cleaner) cleaner = cleaner_create(&setup);
    if (!cleaner)
        return fail(error, "cannot start cleaning: %s", g_strerror(errno));

    /* The mean must leave out the sensor, which would follow itself. */
    unsigned air_channel = job->bone ? 0 : 1 + (job->bone_channel == 1);
    float samples[AUDIO_BLOCK_SAMPLES];
    float mono[AUDIO_BLOCK_FRAMES], bone[AUDIO_BLOCK_FRAMES];
    struct cleaner_block block = {
        .input = mono, .bone = bone, .output = mono, .has_key_times = true, .strength = 1};
    size_t bone_frames;
    bool is_late;
    do {
        if (!audio_reader_read(air, samples, NULL, &block.frames, error) ||
            !companion_reader_read(sensor, bone, &bone_frames, error))
            return false;
        mix_to_mono(samples, block.frames, air->info.channels, air_channel, mono);
        cleaner_process(cleaner, &block);
        *report = cleaner_report(cleaner);
        is_late = report->bone_offset_seconds > LATE_SECONDS &&
                  air->frames_read > (sf_count_t)SECONDS_TO_SETTLE * rate;
    } while (!air->has_ended && bone_frames > 0 && report->bone_state != CLEANER_BONE_IN_USE &&
             !(stops_if_late && is_late));
    return true;
}

bool sensor_survey_take(const struct file_job *job, struct sensor_survey *survey, GError **error)
{
    struct cleaner_report report;
    *survey = (struct sensor_survey){0};
    if (!listen(job, 0, true, &report, error))
        return false;
    if (report.bone_offset_seconds > LATE_SECONDS) {
        survey->skipped_seconds = report.bone_offset_seconds;
        if (!listen(job, survey->skipped_seconds, false, &report, error))
            return false;
    }
    survey->follows_voice = report.bone_state == CLEANER_BONE_IN_USE;
    return true;
}
