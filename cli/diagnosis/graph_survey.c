#include "cli/diagnosis/graph_survey.h"

#include <string.h>
#include <sys/wait.h>

#define EXIT_NOT_FOUND 127

/* Returns the exit status. The time limit is for a server that hangs. */
static int run_tool(const char *program, const char *argument, char **output)
{
    const char *arguments[] = {"env", "LC_ALL=C", "timeout", "10", program, argument, NULL};
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, output, NULL,
                      &status, NULL))
        return EXIT_NOT_FOUND;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static enum pulse_server find_pulse_server(void)
{
    g_autofree char *info = NULL;
    int status = run_tool("pactl", "info", &info);
    if (status != 0)
        return status == EXIT_NOT_FOUND ? PULSE_SERVER_UNKNOWN : PULSE_SERVER_NONE;
    return strstr(info, "on PipeWire") ? PULSE_SERVER_PIPEWIRE : PULSE_SERVER_PULSEAUDIO;
}

struct graph_survey *graph_survey_take(void)
{
    struct graph_survey *survey = g_new0(struct graph_survey, 1);
    survey->pulse_server = find_pulse_server();
    g_autofree char *dump = NULL;
    g_autoptr(json_object) parsed =
        run_tool("pw-dump", "--no-colors", &dump) == 0 ? json_tokener_parse(dump) : NULL;
    if (json_object_is_type(parsed, json_type_array))
        survey->objects = g_steal_pointer(&parsed);
    return survey;
}

void graph_survey_free(struct graph_survey *survey)
{
    json_object_put(survey->objects);
    g_free(survey);
}

static size_t object_count(const struct graph_survey *survey)
{
    return survey->objects ? json_object_array_length(survey->objects) : 0;
}

static const json_object *info_at(const struct graph_survey *survey, size_t index)
{
    return json_object_object_get(json_object_array_get_idx(survey->objects, index), "info");
}

static const json_object *props_of(const json_object *info)
{
    return json_object_object_get(info, "props");
}

/* Returns its "info", or NULL. */
static const json_object *find_node(const struct graph_survey *survey, const char *name)
{
    for (size_t i = 0; *name && i < object_count(survey); i++) {
        if (text_is(props_of(info_at(survey, i)), "node.name", name))
            return info_at(survey, i);
    }
    return NULL;
}

bool graph_survey_is_muted(const struct graph_survey *survey, const char *node_name)
{
    const json_object *params = json_object_object_get(find_node(survey, node_name), "params");
    return count_of(params, "Props") > 0 && flag_of(item_of(params, "Props", 0), "mute");
}

static bool is_linked(const struct graph_survey *survey, const json_object *from,
                      const json_object *to)
{
    for (size_t i = 0; i < object_count(survey); i++) {
        const json_object *link = info_at(survey, i);
        if (text_is(link, "output-node-id", text_of(props_of(from), "object.id")) &&
            text_is(link, "input-node-id", text_of(props_of(to), "object.id")))
            return true;
    }
    return false;
}

/* A mixer's level meter, and the inner end of a filter, are not what people listen to. */
static bool is_application(const json_object *props)
{
    return text_is(props, "media.class", "Stream/Input/Audio") &&
           !flag_of(props, "stream.monitor") && !*text_of(props, "node.link-group");
}

char *graph_survey_listeners(const struct graph_survey *survey, const char *node_name)
{
    GString *names = g_string_new(NULL);
    const json_object *source = find_node(survey, node_name);
    for (size_t i = 0; source && i < object_count(survey); i++) {
        const json_object *node = info_at(survey, i), *props = props_of(node);
        if (!is_application(props) || !is_linked(survey, source, node))
            continue;
        const char *name = text_of(props, "application.name");
        g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                               *name ? name : text_of(props, "node.name"));
    }
    return g_string_free(names, false);
}
