#include "config/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/fields.h"
#include "config/salvage.h"
#include "config/text.h"
#include "config/tidy.h"

#define REPORT(error, ...) text_format((error)->message, sizeof(error)->message, __VA_ARGS__)

struct settings settings_defaults(void)
{
    return (struct settings){
        .enabled = true,
        .method = SETTINGS_METHOD_MASK,
        .strength = 1,
        .mouse_buttons = true,
        .bone_method = SETTINGS_BONE_TRACKING,
        .bone_leakage = true,
        .bone_clack_removal = true,
    };
}

/* libconfig finds only the repeats that are spelt alike. */
static bool repeats_earlier(const config_setting_t *root, int index, const struct field *field)
{
    for (int i = 0; i < index; i++) {
        size_t distance = 0;
        if (field_nearest(config_setting_get_elem(root, i)->name, &distance) == field)
            return true;
    }
    return false;
}

static bool read_setting(struct settings *settings, const config_setting_t *root, int index,
                         const char *origin, struct settings_error *error)
{
    const config_setting_t *value = config_setting_get_elem(root, index);
    size_t distance = 0;
    const struct field *field = field_nearest(value->name, &distance);
    if (distance > 0) {
        REPORT(error, "%s:%u: there is no setting \"%.64s\"; did you mean \"%s\"?", origin,
               value->line, value->name, field->name);
        return false;
    }
    if (repeats_earlier(root, index, field)) {
        REPORT(error, "%s:%u: duplicate setting name", origin, value->line);
        return false;
    }
    const config_setting_t *wrong = field_read(field, value, settings);
    if (!wrong)
        return true;
    const char *text = config_setting_get_string(wrong);
    REPORT(error, "%s:%u: %s must be %s, not \"%.64s\"", origin, value->line, field->name,
           field->allowed, text ? text : "[...]");
    return false;
}

bool settings_read_text(struct settings *settings, const char *text, size_t size,
                        const char *origin, struct settings_error *error)
{
    if (size > SETTINGS_MAX_FILE_BYTES) {
        REPORT(error, "%s: larger than the limit of %d KiB", origin,
               SETTINGS_MAX_FILE_BYTES / 1024);
        return false;
    }
    struct tidy_error untidy;
    char *tidied = tidy_settings_text(text, size, &untidy);
    if (!tidied) {
        REPORT(error, "%s:%u: %s", origin, untidy.line, untidy.reason);
        return false;
    }

    config_t parsed;
    config_init(&parsed);
    bool valid = config_read_string(&parsed, tidied);
    if (!valid)
        REPORT(error, "%s:%d: %s", origin, config_error_line(&parsed), config_error_text(&parsed));
    struct settings changed = *settings;
    const config_setting_t *root = config_root_setting(&parsed);
    for (int i = 0; valid && i < config_setting_length(root); i++)
        valid = read_setting(&changed, root, i, origin, error);
    if (valid)
        *settings = changed;
    config_destroy(&parsed);
    free(tidied);
    return valid;
}

enum reading {
    READ_OPTIONAL = 1, /* the file may be missing */
    READ_SALVAGING = 2,
};

static bool read_file(struct settings *settings, const char *path, enum reading how,
                      struct settings_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file && (how & READ_OPTIONAL) && (errno == ENOENT || errno == ENOTDIR))
        return true;
    char *text = file ? malloc(SETTINGS_MAX_FILE_BYTES + 1) : NULL;
    size_t size = text ? fread(text, 1, SETTINGS_MAX_FILE_BYTES + 1, file) : 0;
    bool valid = text && !ferror(file);
    if (valid)
        valid = settings_read_text(settings, text, size, path, error);
    else
        REPORT(error, "%s: %s", path, strerror(errno));
    if (!valid && text && (how & READ_SALVAGING))
        salvage_settings_text(settings, text, size);
    free(text);
    if (file)
        (void)fclose(file);
    return valid;
}

bool settings_read_file(struct settings *settings, const char *path, struct settings_error *error)
{
    return read_file(settings, path, 0, error);
}

char *settings_user_path(void)
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    bool has_folder = folder && folder[0] == '/';
    const char *base = has_folder ? folder : getenv("HOME");
    char *path = NULL;
    if (!base ||
        asprintf(&path, "%s%s/cleanmic/cleanmic.conf", base, has_folder ? "" : "/.config") < 0)
        return NULL;
    return path;
}

bool settings_load(struct settings *settings, bool system_only, struct settings_error *error)
{
    struct settings loaded = settings_defaults();
    char *user_path = system_only ? NULL : settings_user_path();
    bool valid = read_file(&loaded, SETTINGS_SYSTEM_PATH, READ_OPTIONAL, error) &&
                 (!user_path || read_file(&loaded, user_path, READ_OPTIONAL, error));
    free(user_path);
    if (valid)
        *settings = loaded;
    return valid;
}

struct settings settings_salvage(const char *path, bool system_only)
{
    struct settings settings = settings_defaults();
    struct settings_error ignored;
    read_file(&settings, path ? path : SETTINGS_SYSTEM_PATH, READ_SALVAGING, &ignored);
    char *user_path = path || system_only ? NULL : settings_user_path();
    if (user_path)
        read_file(&settings, user_path, READ_SALVAGING, &ignored);
    free(user_path);
    return settings;
}
