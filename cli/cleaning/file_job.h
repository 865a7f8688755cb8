/* Cleans one recording into its outputs, all of which appear whole or not at all. */
#pragma once

#include "cli/cleaning/cleaning_pass.h"
#include "cli/cleaning/job_options.h"

/* `strokes`, unless NULL, collects struct stroke. Warnings go to standard error. */
bool file_job_run(const struct file_job *job, GArray *strokes, struct cleaning_outcome *outcome,
                  GError **error);
