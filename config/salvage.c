#include "config/salvage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/fields.h"
#include "config/text.h"

/* Each attempt reads the file from its start, so a huge one must not get as many as it needs. */
#define MAX_ATTEMPTS 4096
#define MAX_WRONG_LETTERS 2

struct salvage {
    struct settings before;
    char *text;
    unsigned attempts;
};

static char *next_line(char *line)
{
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n");
}

/* A list or a comment is valid only once it ends. Returns that end, or NULL if there is none. */
static char *read_through(struct salvage *salvage, char *line, struct settings *settings)
{
    struct settings_error ignored;
    while (*line && salvage->attempts++ < MAX_ATTEMPTS) {
        line = next_line(line);
        struct settings read = salvage->before;
        if (settings_read_text(&read, salvage->text, line - salvage->text, "", &ignored)) {
            *settings = read;
            return line;
        }
    }
    return NULL;
}

static bool means_microphone(const char *word)
{
    size_t distance = 0;
    return strcmp(field_nearest(word, &distance)->name, "microphone") == 0 &&
           (distance <= MAX_WRONG_LETTERS || strcasecmp(word, "mic") == 0);
}

/* Leaves `settings` alone unless the line looks like `microphone = name`. */
static void guess_microphone(const char *line, struct settings *settings)
{
    char word[16];
    int opening = 0;
    if (sscanf(line, " %15[A-Za-z] %*[=:]%n", word, &opening) != 1 || opening == 0 ||
        !means_microphone(word))
        return;
    const char *value = line + opening + strspn(line + opening, " \t\"'");
    size_t length = strcspn(value, "\";\r\n");
    while (length > 0 && strchr(" \t'", value[length - 1]))
        length--;
    char mended[2 * SETTINGS_NAME_SIZE];
    struct settings_error ignored;
    text_format(mended, sizeof mended, "microphone = \"%.*s\"", (int)length, value);
    settings_read_text(settings, mended, strlen(mended), "", &ignored);
}

void salvage_settings_text(struct settings *settings, const char *text, size_t size)
{
    struct salvage salvage = {.before = *settings, .text = strndup(text, size)};
    for (char *line = salvage.text; line && *line && salvage.attempts < MAX_ATTEMPTS;) {
        char *end = read_through(&salvage, line, settings);
        if (end) {
            line = end;
        } else {
            /* The line is read again, blank, and a line that is right overrules the guess. */
            guess_microphone(line, &salvage.before);
            memset(line, ' ', strcspn(line, "\r\n"));
        }
    }
    free(salvage.text);
}
