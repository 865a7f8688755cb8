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

struct graph_node *graph_find_source(const struct graph *graph, const char *name)
{
    struct graph_node *described = NULL;
    struct graph_node *node = NULL;
    spa_list_for_each (node, &graph->nodes, list) {
        if (node->kind != NODE_SOURCE || !node->is_known || !name[0])
            continue;
        if (spa_streq(node->name, name))
            return node;
        if (!described && strcasecmp(node->description, name) == 0)
            described = node;
    }
    return described;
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
