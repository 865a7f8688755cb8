#include "cli/control/daemon_link.h"
#include "cli/control/status_text.h"
#include "cli/printable.h"

#include <string.h>

static bool choose(struct daemon_link *link, const char *name, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(strcmp(name, "default") == 0 ? "" : name, -1);
    return daemon_link_call(link, error, "SetMicrophone", "s", valid);
}

static bool run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) operands = NULL;
    autofree(daemon_link) link = daemon_link_open_for(command, arguments, 1, &operands, error);
    if (!link || (operands[0] && !choose(link, operands[0], error)))
        return false;
    g_autofree char *microphone = describe_microphone(link->properties);
    print_line(stdout, "%s", microphone);
    return true;
}

const struct command microphone_command = {"microphone", "[NAME|default]",
                                           "Show or choose the microphone to clean", run};
