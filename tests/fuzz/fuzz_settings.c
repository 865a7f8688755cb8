/* Any text gives settings within their limits, or one printable message and no change. What
 * is salvaged from it is within the limits too. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "config/salvage.h"
#include "config/text.h"

#define MAX_SALVAGED_BYTES 100 /* its time grows with the cube of the lines */

static bool is_within_limits(const struct settings *settings)
{
    bool valid = settings->method <= SETTINGS_METHOD_MAP && settings->strength >= 0 &&
                 settings->strength <= 1 && settings->bone_method <= SETTINGS_BONE_DIRECT &&
                 settings->bone_channel <= SETTINGS_MAX_BONE_CHANNEL &&
                 text_is_printable(settings->microphone) &&
                 text_is_printable(settings->bone_source) &&
                 settings->ignore_devices.count <= SETTINGS_MAX_IGNORED_DEVICES;
    for (unsigned i = 0; valid && i < settings->ignore_devices.count; i++) {
        const char *name = settings->ignore_devices.names[i];
        valid = name[0] && text_is_printable(name);
    }
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings settings = settings_defaults();
    struct settings_error error;
    bool holds = settings_read_text(&settings, (const char *)data, size, "file", &error)
                     ? is_within_limits(&settings)
                     : strncmp(error.message, "file:", strlen("file:")) == 0 &&
                           text_is_printable(error.message) && settings.strength == 1 &&
                           settings.enabled && !settings.microphone[0];
    struct settings salvaged = settings_defaults();
    salvage_settings_text(&salvaged, (const char *)data, MIN(size, MAX_SALVAGED_BYTES));
    if (!holds || !is_within_limits(&salvaged))
        abort();
    return 0;
}
