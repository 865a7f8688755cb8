#include "cli/control/daemon_link.h"
#include "config/settings.h"

static bool run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) operands = NULL;
    autofree(daemon_link) link = daemon_link_open_for(command, arguments, 1, &operands, error);
    int method = 0;
    if (!link || !command_choose("method", operands[0], settings_method_names, &method, error))
        return false;
    if (operands[0] &&
        !daemon_link_call(link, error, "SetMethod", "s", settings_method_names[method]))
        return false;
    puts(text_of(link->properties, "method"));
    return true;
}

const struct command method_command = {"method", "[mask|lmap|map]", "Show or choose the method",
                                       run};
