/* Turns a file as people type it into strict libconfig syntax, line for line.
 *
 * Every value comes out as a string, whether it was bare or in straight, single or curly quotes,
 * so libconfig never reads "0,5" as two things or wraps a large number. Comments, a byte-order
 * mark, no-break spaces and carriage returns go. What libconfig would misread in silence (an open
 * quote or comment) or act on (@include) is refused. */
#pragma once

#include <stddef.h>

struct tidy_error {
    unsigned line;
    const char *reason;
};

/* Returns text that the caller frees, or NULL with `error` filled in. */
char *tidy_settings_text(const char *text, size_t size, struct tidy_error *error);
