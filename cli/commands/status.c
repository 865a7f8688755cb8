#include "cli/control/daemon_watch.h"
#include "cli/control/status_text.h"

/* The properties, and the three members that Waybar reads. Its tooltip is Pango markup. */
static char *status_json(const struct daemon_link *link)
{
    const char *word = status_word(link ? link->properties : NULL);
    g_autoptr(json_object) status =
        link ? json_object_get(link->properties) : json_object_new_object();
    g_autofree char *report = link ? status_report(status) : g_strdup("Clean Mic is not running");
    g_autofree char *tooltip = g_markup_escape_text(report, -1);
    if (!link)
        json_object_object_add(status, "state", json_object_new_string(word));
    json_object_object_add(status, "text", json_object_new_string(word));
    json_object_object_add(status, "class", json_object_new_string(word));
    json_object_object_add(status, "tooltip", json_object_new_string(tooltip));
    return g_strdup(json_line(status));
}

static void follow(bool system_only, bool as_json)
{
    struct daemon_watch watch = {.system_only = system_only};
    g_autofree char *shown = NULL;
    do {
        daemon_watch_subscribe(&watch);
        autofree(daemon_link) link = daemon_link_open(system_only, NULL);
        char *line =
            as_json ? status_json(link) : g_strdup(status_word(link ? link->properties : NULL));
        if (g_strcmp0(line, shown) != 0)
            puts(line);
        g_free(shown);
        shown = line;
    } while (fflush(stdout) == 0 && daemon_watch_wait(&watch));
    daemon_watch_clear(&watch);
}

static bool run(const struct command *command, char **arguments, GError **error)
{
    gboolean as_json = false, follows = false, system_only = false;
    const GOptionEntry options[] = {
        FLAG_OPTION("json", &as_json, "Print one line of JSON, for scripts and Waybar"),
        FLAG_OPTION("follow", &follows, "Print a line at each change, for a status bar"),
        SYSTEM_OPTION(&system_only),
        {0},
    };
    g_auto(GStrv) operands = command_parse(command, arguments, options, 0, 0, error);
    if (!operands)
        return false;
    if (follows) {
        follow(system_only, as_json);
        return true;
    }

    autofree(daemon_link) link = daemon_link_open(system_only, error);
    if (link || as_json) {
        g_autofree char *text = as_json ? status_json(link) : status_report(link->properties);
        puts(text);
    }
    return link != NULL;
}

const struct command status_command = {"status", NULL, "Show what Clean Mic is doing", run};
