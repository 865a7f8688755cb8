/* The daemon's properties in words. */
#pragma once

#include "cli/control/json_fields.h"

/* One of not-running, no-pipewire, no-microphone, muted, off, idle and on. `properties` is NULL
 * if the daemon is not running. */
const char *status_word(const json_object *properties);

/* The caller frees these. */
char *status_report(const json_object *properties);
char *describe_microphone(const json_object *properties);
char *describe_recorders(const json_object *properties);
