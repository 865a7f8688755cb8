#include "config/fields.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "config/text.h"

#define MAX_FIELD_NAME 32
#define MAX_DEVICE_NAME 127 /* what the key service takes */

const char *const settings_method_names[] = {"mask", "lmap", "map", NULL};
const char *const settings_bone_method_names[] = {"tracking", "direct", NULL};

static bool is_blank(const char *text)
{
    return text[strspn(text, " ")] == '\0';
}

int settings_find_choice(const char *const *choices, const char *name)
{
    name += strspn(name, " ");
    for (int i = 0; choices[i]; i++) {
        size_t length = strlen(choices[i]);
        if (strncasecmp(name, choices[i], length) == 0 && is_blank(name + length))
            return i;
    }
    return -1;
}

static bool read_switch(const char *text, void *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = settings_find_choice(words, text);
    *(bool *)value = index % 2 == 1;
    return index >= 0;
}

static bool read_method(const char *text, void *value)
{
    int index = settings_find_choice(settings_method_names, text);
    *(enum settings_method *)value = index;
    return index >= 0;
}

static bool read_bone_method(const char *text, void *value)
{
    int index = settings_find_choice(settings_bone_method_names, text);
    *(enum settings_bone_method *)value = index;
    return index >= 0;
}

/* Takes a decimal point or comma, whatever the locale, as libconfig has no say in it. */
static bool read_number(const char *text, double *number, const char **rest)
{
    char copy[64];
    if (!memccpy(copy, text, '\0', sizeof copy))
        return false;
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end = NULL;
    *number = strtod_l(copy, &end, plain);
    freelocale(plain);
    *rest = text + (end - copy);
    *rest += strspn(*rest, " ");
    return end != copy;
}

static bool read_share(const char *text, void *value)
{
    double share = 0;
    if (!read_number(text, &share, &text))
        return false;
    if (*text == '%') {
        share /= 100;
        text++;
    }
    *(double *)value = fabs(share);
    return is_blank(text) && share >= 0 && share <= 1;
}

static bool read_channel(const char *text, void *value)
{
    double channel = 0;
    if (!read_number(text, &channel, &text) || *text || channel != floor(channel) || channel < 0 ||
        channel > SETTINGS_MAX_BONE_CHANNEL)
        return false;
    *(unsigned *)value = (unsigned)channel;
    return true;
}

static bool read_name(const char *text, void *value)
{
    return text_is_printable(text) && memccpy(value, text, '\0', SETTINGS_NAME_SIZE);
}

static bool read_microphone(const char *text, void *value)
{
    static const char *const unnamed[] = {"default", NULL};
    return read_name(settings_find_choice(unnamed, text) < 0 ? text : "", value);
}

static bool read_device(const char *text, void *value)
{
    struct settings_names *list = value;
    if (is_blank(text))
        return true;
    return list->count < SETTINGS_MAX_IGNORED_DEVICES && strlen(text) <= MAX_DEVICE_NAME &&
           read_name(text, list->names[list->count++]);
}

#define FIELD(name, read, allowed)                                   \
    {                                                                \
#name, allowed, offsetof(struct settings, name), read, false \
    }
#define SWITCH(name) FIELD(name, read_switch, "true or false")
#define SOURCE(name, read) \
    FIELD(name, read, "a name from `cleanmic sources`, in UTF-8 and of at most 255 bytes")

static const struct field fields[] = {
    SWITCH(enabled),
    SOURCE(microphone, read_microphone),
    SWITCH(make_default),
    FIELD(method, read_method, "mask, lmap or map"),
    FIELD(strength, read_share, "a number from 0 to 1"),
    SWITCH(mouse_buttons),
    {"ignore_devices",
     "a list such as [\"name\", \"name\"], of at most 32 UTF-8 names of at most 127 bytes",
     offsetof(struct settings, ignore_devices), read_device, true},
    SOURCE(bone_source, read_name),
    FIELD(bone_channel, read_channel, "a whole number from 1 to 8, or 0 for none"),
    FIELD(bone_method, read_bone_method, "tracking or direct"),
    SWITCH(bone_leakage),
    SWITCH(bone_clack_removal),
};

/* Levenshtein's. */
static size_t edit_distance(const char *typed, const char *name)
{
    size_t length = strlen(name);
    size_t row[MAX_FIELD_NAME + 1] = {0};
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        int letter = *typed == '-' ? '_' : tolower((unsigned char)*typed);
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (letter != name[j - 1]);
            size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

const struct field *field_nearest(const char *name, size_t *distance)
{
    const struct field *nearest = fields;
    size_t best_score = SIZE_MAX;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        size_t edits = edit_distance(name, fields[i].name);
        /* "mic" is nearer to "microphone" than to "method", whatever the count of letters says. */
        size_t score = edits > 0 && strcasestr(fields[i].name, name) ? 1 : edits;
        if (score < best_score) {
            best_score = score;
            nearest = &fields[i];
            *distance = edits;
        }
    }
    return nearest;
}

const config_setting_t *field_read(const struct field *field, const config_setting_t *value,
                                   struct settings *settings)
{
    void *target = (char *)settings + field->offset;
    if (field->is_list)
        memset(target, 0, sizeof(struct settings_names));

    const char *text = config_setting_get_string(value);
    if (text) {
        /* Without brackets, a comma could part two names or belong to one. */
        bool ambiguous = field->is_list && strchr(text, ',');
        return !ambiguous && field->read(text, target) ? NULL : value;
    }
    if (!field->is_list)
        return value;
    for (int i = 0; i < config_setting_length(value); i++) {
        if (!field->read(config_setting_get_string_elem(value, i), target))
            return config_setting_get_elem(value, i);
    }
    return NULL;
}
