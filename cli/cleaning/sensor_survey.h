/* Listens to a bone sensor's recording before it is used. A call cannot wait for a late sensor, and
 * must trust one for some words after it was taken off; with files neither is needed. */
#pragma once

#include "cli/cleaning/cleaning_pass.h"
#include "cli/cleaning/job_options.h"

struct sensor_survey {
    bool follows_voice;
    double skipped_seconds; /* of its start, to line it up */
    GArray *unworn;         /* the caller's, to collect struct stretch */
};

/* Opens the job's files anew, so they must not be pipes. */
bool sensor_survey_take(const struct file_job *job, struct sensor_survey *survey, GError **error);

/* The job's sensor from `skipped_seconds` on, be it a file or a channel of the input. */
struct companion_reader *sensor_open(const struct file_job *job, unsigned rate,
                                     double skipped_seconds, GError **error);
