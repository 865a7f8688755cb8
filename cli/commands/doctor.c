/* Walks the chain from the sound server to the application, and says how to mend each link. */
#include "cli/control/daemon_link.h"
#include "cli/diagnosis/examination.h"

static bool run(const struct command *command, char **arguments, GError **error)
{
    gboolean system_only = false;
    const GOptionEntry options[] = {SYSTEM_OPTION(&system_only), {0}};
    g_auto(GStrv) operands = command_parse(command, arguments, options, 0, 0, error);
    if (!operands)
        return false;

    g_autoptr(GError) absence = NULL;
    autofree(daemon_link) link = daemon_link_open(system_only, &absence);
    autofree(graph_survey) graph = graph_survey_take();
    struct examination examination = {
        .daemon = link ? link->properties : NULL,
        .is_system = link ? link->is_system : system_only,
        .graph = graph,
        .settings = settings_defaults(),
    };
    check_sound(&examination, absence);
    check_keys(&examination);

    fflush(stdout);
    return examination.failures == 0 || fail(error, "%u check%s failed", examination.failures,
                                             examination.failures == 1 ? "" : "s");
}

const struct command doctor_command = {"doctor", NULL, "Find what is wrong, and say how to mend it",
                                       run};
