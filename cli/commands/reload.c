#include "cli/control/daemon_link.h"

static bool run(const struct command *command, char **arguments, GError **error)
{
    autofree(daemon_link) link = daemon_link_open_for(command, arguments, 0, NULL, error);
    return link && daemon_link_call(link, error, "Reload", "");
}

const struct command reload_command = {"reload", NULL, "Apply the settings files, even mid-call",
                                       run};
