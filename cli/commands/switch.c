/* on, off and toggle. */
#include "cli/control/daemon_link.h"

static bool run(const struct command *command, char **arguments, GError **error)
{
    autofree(daemon_link) link = daemon_link_open_for(command, arguments, 0, NULL, error);
    if (!link)
        return false;
    bool is_done = command == &toggle_command
                       ? daemon_link_call(link, error, "Toggle", "")
                       : daemon_link_call(link, error, "SetEnabled", "b", command == &on_command);
    if (is_done)
        printf("Clean Mic is %s\n", flag_of(link->properties, "enabled") ? "on" : "off");
    return is_done;
}

const struct command on_command = {"on", NULL, "Start cleaning", run};
const struct command off_command = {"off", NULL, "Pass the sound through, with the same delay",
                                    run};
const struct command toggle_command = {"toggle", NULL, "Switch between on and off", run};
