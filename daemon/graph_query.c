/* Questions about the mirror that graph.c keeps. */
#include "daemon/graph.h"

struct graph_node *graph_find_node(const struct graph *graph, uint32_t id)
{
    struct graph_node *node = NULL;
    spa_list_for_each (node, &graph->nodes, list) {
        if (node->id == id)
            return node;
    }
    return NULL;
}

struct graph_node *graph_clean_mic(const struct graph *graph)
{
    struct graph_node *node = NULL;
    spa_list_for_each (node, &graph->nodes, list) {
        if (node->kind == NODE_CLEAN_MIC)
            return node;
    }
    return NULL;
}

/* WirePlumber may append ".2" or more to a sound card's node that returns quickly, as at a switch
 * of users. A second card of the same model differs earlier in the name. */
static size_t length_without_counter(const char *name)
{
    const char *dot = strrchr(name, '.');
    uint32_t counter = 0;
    bool has_counter =
        spa_strstartswith(name, "alsa_input.") && spa_atou32(dot + 1, &counter, 10) && counter >= 2;
    return has_counter ? (size_t)(dot - name) : strlen(name);
}

bool graph_is_named(const struct graph_node *node, const char *name)
{
    size_t length = length_without_counter(name);
    return length == length_without_counter(node->name) && strncmp(node->name, name, length) == 0;
}

struct graph_node *graph_find_source(const struct graph *graph, const char *name)
{
    struct graph_node *similar = NULL;
    struct graph_node *node = NULL;
    spa_list_for_each (node, &graph->nodes, list) {
        if (node->kind != NODE_SOURCE || !node->is_known || !name[0])
            continue;
        if (spa_streq(node->name, name))
            return node;
        if (!similar && (graph_is_named(node, name) || strcasecmp(node->description, name) == 0))
            similar = node;
    }
    return similar;
}

uint32_t graph_find_port(const struct graph *graph, uint32_t node_id, enum pw_direction direction,
                         unsigned position)
{
    const struct graph_port *port = NULL;
    spa_list_for_each (port, &graph->ports, list) {
        if (port->node_id == node_id && port->direction == direction && position-- == 0)
            return port->id;
    }
    return SPA_ID_INVALID;
}

bool graph_is_linked(const struct graph *graph, uint32_t from_node, uint32_t to_node)
{
    const struct graph_link *link = NULL;
    spa_list_for_each (link, &graph->links, list) {
        if (link->from_node == from_node && link->to_node == to_node)
            return true;
    }
    return false;
}

static void trace_from(struct graph *graph, struct graph_node *node)
{
    if (!node || node->hears_clean_mic)
        return;
    node->hears_clean_mic = true;
    const struct graph_link *link = NULL;
    spa_list_for_each (link, &graph->links, list) {
        if (link->from_node == node->id)
            trace_from(graph, graph_find_node(graph, link->to_node));
    }
    if (node->kind != NODE_RECORDER || !node->link_group[0])
        return;
    struct graph_node *other = NULL;
    spa_list_for_each (other, &graph->nodes, list) {
        if (spa_streq(other->link_group, node->link_group))
            trace_from(graph, other);
    }
}

void graph_trace_clean_mic(struct graph *graph)
{
    struct graph_node *node = NULL;
    spa_list_for_each (node, &graph->nodes, list)
        node->hears_clean_mic = false;
    trace_from(graph, graph_clean_mic(graph));
}
