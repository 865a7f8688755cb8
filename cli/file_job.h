/* Cleans one recording into its outputs, all of which appear whole or not at all. */
#pragma once

#include "cli/cleaning_pass.h"
#include "config/settings.h"

G_STATIC_ASSERT((int)SETTINGS_METHOD_MASK == (int)CLEANER_METHOD_MASK &&
                (int)SETTINGS_METHOD_LMAP == (int)CLEANER_METHOD_LMAP &&
                (int)SETTINGS_METHOD_MAP == (int)CLEANER_METHOD_MAP);

struct file_job {
    const char *input, *output;
    const char *keys, *bone, *labels, *plot; /* each may be NULL */
    unsigned bone_channel;                   /* of `bone`, or else of `input`; 0 for none */
    enum cleaner_method method;
    enum cleaner_fusion fusion; /* used if there is a sensor */
    bool models_leakage, removes_clacks;
    float strength;
    bool salvages;
};

struct cleaner_setup file_job_setup(const struct file_job *job, unsigned rate, unsigned channels);

/* `strokes`, unless NULL, collects struct stroke. Warnings go to standard error. */
bool file_job_run(const struct file_job *job, GArray *strokes, struct cleaning_outcome *outcome,
                  GError **error);
