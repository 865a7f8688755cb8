#include "cli/control/daemon_link.h"
#include "cli/printable.h"

static void print_source(const json_object *source, bool is_chosen)
{
    g_autofree char *name = make_printable(g_strdup(text_of(source, "name")));
    g_autofree char *description = make_printable(g_strdup(text_of(source, "description")));
    printf("%s\t%s%s%s\n", name, description, is_chosen ? " (in use)" : "",
           flag_of(source, "muted") ? " (muted)" : "");
}

static bool run(const struct command *command, char **arguments, GError **error)
{
    autofree(daemon_link) link = daemon_link_open_for(command, arguments, 0, NULL, error);
    if (!link)
        return false;
    const json_object *properties = link->properties;
    if (text_is(properties, "state", "no-pipewire"))
        return fail(error, "PipeWire is not running. See 'cleanmic doctor'.");
    if (count_of(properties, "sources") == 0)
        warn("there is no microphone");
    for (size_t i = 0; i < count_of(properties, "sources"); i++) {
        const json_object *source = item_of(properties, "sources", i);
        print_source(source, text_is(properties, "microphone", text_of(source, "name")));
    }
    return true;
}

const struct command sources_command = {"sources", NULL, "List the microphones", run};
