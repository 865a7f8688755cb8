#include "cli/command.h"

#include <string.h>

/* GLib leaves "--" among the operands when one that follows it starts with a dash. */
static GStrv copy_operands(char **words)
{
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    bool separator_seen = false;
    for (; *words; words++) {
        if (!separator_seen && strcmp(*words, "--") == 0)
            separator_seen = true;
        else
            g_strv_builder_add(operands, *words);
    }
    return g_strv_builder_end(operands);
}

GStrv command_parse(const struct command *command, char **arguments, const GOptionEntry *options,
                    unsigned min_operands, unsigned max_operands, GError **error)
{
    g_autofree char *program = g_strconcat("cleanmic ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);

    g_auto(GStrv) words = g_strdupv(arguments);
    g_autoptr(GError) mistake = NULL;
    if (g_option_context_parse_strv(context, &words, &mistake)) {
        g_auto(GStrv) operands = copy_operands(words + 1);
        unsigned count = g_strv_length(operands);
        if (count >= min_operands && count <= max_operands)
            return g_steal_pointer(&operands);
        (void)fail_usage(&mistake, "%s takes %s", command->name,
                         command->operands ? command->operands : "no operands");
    }
    (void)fail_usage(error, "%s\nSee '%s --help'.", mistake->message, program);
    return NULL;
}

bool command_choose(const char *what, const char *word, const char *const *choices, int *index,
                    GError **error)
{
    if (!word)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(word, choices[i]) == 0) {
            *index = i;
            return true;
        }
    }
    g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
    return fail_usage(error, "there is no %s '%s'; choose from %s", what, word, allowed);
}
