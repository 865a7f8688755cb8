#include "daemon/graph_session.h"

#include <pipewire/extensions/metadata.h>

#include "config/text.h"
#include "daemon/proxy.h"

#define LEFT_KEY "cleanmic.left-ns"
#define CONFIGURED_SOURCE_KEY "default.configured.audio.source"

/* The value is JSON, { "name": "NODE" }, or NULL. */
static void read_node_name(char name[SETTINGS_NAME_SIZE], const char *value)
{
    struct pw_properties *object = pw_properties_new_string(value ? value : "");
    text_copy(name, SETTINGS_NAME_SIZE, object ? pw_properties_get(object, "name") : NULL);
    pw_properties_free(object);
}

void graph_learn_metadata(struct graph *graph, uint32_t subject, const char *key, const char *value,
                          bool is_repeat)
{
    struct graph_node *node = graph_find_node(graph, subject);
    if (node && spa_streq(key, LEFT_KEY) && !is_repeat)
        spa_atoi64(value, &node->left_ns, 10);
    if (node && node->kind == NODE_RECORDER && spa_streq(key, "target.node") &&
        spa_streq(value, "-1")) {
        node->was_unpinned |= !is_repeat || !node->was_ever_unpinned;
        node->was_ever_unpinned = true;
    }
    bool is_global = subject == PW_ID_CORE;
    if (is_global && (!key || spa_streq(key, "default.audio.source")))
        read_node_name(graph->default_source, value);
    if (is_global && (!key || spa_streq(key, CONFIGURED_SOURCE_KEY)))
        read_node_name(graph->configured_source, value);
    callback_run(graph->changed);
}

static int on_default_changed(void *data, uint32_t subject, const char *key, const char *type,
                              const char *value)
{
    (void)type;
    graph_learn_metadata(data, subject, key, value, false);
    return 0;
}

void graph_bind_session(struct graph *graph, uint32_t id)
{
    static const struct pw_metadata_events events = {PW_VERSION_METADATA_EVENTS,
                                                     .property = on_default_changed};
    graph->defaults =
        pw_registry_bind(graph->registry, id, PW_TYPE_INTERFACE_Metadata, PW_VERSION_METADATA, 0);
    if (!graph->defaults)
        return;
    graph->defaults_id = id;
    pw_metadata_add_listener(graph->defaults, &graph->defaults_listener, &events, graph);
    graph_sync(graph);
}

void graph_unbind_session(struct graph *graph)
{
    proxy_drop((struct pw_proxy *)graph->defaults, &graph->defaults_listener);
    graph->defaults = NULL;
}

void graph_make_clean_mic_default(struct graph *graph)
{
    pw_metadata_set_property(graph->defaults, PW_ID_CORE, CONFIGURED_SOURCE_KEY, "Spa:String:JSON",
                             "{ \"name\": \"" CLEAN_MIC_NODE_NAME "\" }");
}

void graph_note_left(struct graph *graph, struct graph_node *stream, int64_t time_ns)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%" PRId64, time_ns);
    stream->left_ns = time_ns;
    pw_metadata_set_property(graph->defaults, stream->id, LEFT_KEY, NULL, time_ns ? text : NULL);
}

void graph_move_stream(struct graph *graph, const struct graph_node *stream,
                       const struct graph_node *target)
{
    char serial[32];
    (void)snprintf(serial, sizeof serial, "%" PRIu64, target->serial);
    pw_metadata_set_property(graph->defaults, stream->id, PW_KEY_TARGET_OBJECT, "Spa:Id", serial);
}
