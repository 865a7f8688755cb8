/* Makes the most of a file with mistakes, for when there are no older settings to keep. */
#pragma once

#include "config/settings.h"

/* Lays over `settings` all of `text` but the lines that are wrong. A wrong line that was meant to
 * name the microphone still does, since otherwise another would be opened unasked. */
void salvage_settings_text(struct settings *settings, const char *text, size_t size);
