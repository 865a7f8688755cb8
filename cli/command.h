/* What the commands share: their shape, and how they read their arguments. */
#pragma once

#include "cli/failure.h"

struct command {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *summary;
    /* `arguments` begins with the command's name. */
    bool (*run)(const struct command *command, char **arguments, GError **error);
};

/* Stores the options, and returns the operands. Prints the help and exits on --help. */
GStrv command_parse(const struct command *command, char **arguments, const GOptionEntry *options,
                    unsigned min_operands, unsigned max_operands, GError **error);

/* Finds `word` among the NULL-terminated `choices`. A NULL word leaves `index` alone. */
bool command_choose(const char *what, const char *word, const char *const *choices, int *index,
                    GError **error);

extern const struct command process_command;
