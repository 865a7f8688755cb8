/* What `cleanmic doctor` knows, and its checks, each of which prints its findings. */
#pragma once

#include "cli/diagnosis/graph_survey.h"
#include "config/settings.h"

enum verdict { OK, UNKNOWN, WARNING, FAILURE };

struct examination {
    const json_object *daemon; /* its properties; NULL if it is not running */
    bool is_system;
    const struct graph_survey *graph;
    struct settings settings;
    unsigned failures;
};

/* `remedy` is a command, or NULL. */
G_GNUC_PRINTF(5, 6)
void report(struct examination *examination, enum verdict verdict, const char *subject,
            const char *remedy, const char *format, ...);

/* From the sound server to the applications. `absence` says why there is no daemon. */
void check_sound(struct examination *examination, const GError *absence);
/* The key service and the seat. Call it after check_sound(), which reads the settings. */
void check_keys(struct examination *examination);
