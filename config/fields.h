/* Each setting's name, and the values that it allows. */
#pragma once

#include <libconfig.h>

#include "config/settings.h"

struct field {
    const char *name;
    const char *allowed; /* completes "NAME must be" */
    size_t offset;       /* in struct settings */
    bool (*read)(const char *text, void *value);
    bool is_list; /* of struct settings_names, with read() called for each item */
};

/* The field spelt most like `name`, ignoring letter case and "-" for "_". `distance` gets the
 * number of letters that differ, so 0 is a match. */
const struct field *field_nearest(const char *name, size_t *distance);

/* Stores the value. Returns NULL, or the part of `value` that is not allowed. */
const config_setting_t *field_read(const struct field *field, const config_setting_t *value,
                                   struct settings *settings);
