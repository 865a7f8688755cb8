/* A mirror of what we need to know about PipeWire's graph: nodes, ports, links and the default
 * source. Pointers into it hold until the main loop next runs. */
#pragma once

#include <pipewire/pipewire.h>

#include "config/settings.h"
#include "daemon/timer.h"

#define CLEAN_MIC_NODE_NAME "clean_mic"

enum node_kind { NODE_OTHER, NODE_SOURCE, NODE_CLEAN_MIC, NODE_RECORDER, NODE_PLAYER };

struct graph_node {
    struct spa_list list;
    struct graph *graph;
    uint32_t id;
    uint64_t serial; /* unlike an id, never used again */
    enum node_kind kind;
    char name[SETTINGS_NAME_SIZE];
    char description[SETTINGS_NAME_SIZE]; /* of a recorder, its application */
    char link_group[SETTINGS_NAME_SIZE];  /* shared by the two ends of a filter */
    int priority;
    bool is_known; /* its mute has had time to arrive; until then it counts as no source */
    bool muted;
    bool switches_headset; /* recording from it puts a Bluetooth headset in call mode */
    bool hears_clean_mic;  /* as of the last graph_trace_clean_mic() */
    bool was_unpinned;     /* the session manager has made this recorder follow the default */
    bool was_ever_unpinned;
    int64_t appeared_ns;
    int64_t unmuted_ns; /* or 0 */
    int64_t left_ns;    /* when an earlier daemon took Clean Mic from this recorder, or 0 */
    struct pw_proxy *proxy;
    struct spa_hook listener;
};

struct graph_port {
    struct spa_list list;
    uint32_t id;
    uint32_t node_id;
    uint32_t index; /* orders the node's ports of this direction */
    enum pw_direction direction;
};

struct graph_link {
    struct spa_list list;
    uint32_t id;
    uint32_t from_node;
    uint32_t to_node;
};

struct graph {
    struct spa_list nodes, ports, links;
    char default_source[SETTINGS_NAME_SIZE];    /* the one in effect */
    char configured_source[SETTINGS_NAME_SIZE]; /* the one that the user chose, present or not */
    uint64_t clients_seen;
    bool is_mirrored; /* it has been settled once */
    bool settled;     /* every question to the server is answered */

    struct pw_core *core;
    struct pw_registry *registry;
    struct pw_metadata *defaults; /* NULL without a session manager */
    uint32_t defaults_id;
    int awaited_sync;
    struct spa_hook core_listener, registry_listener, defaults_listener;
    struct callback changed;
};

/* Returns NULL on failure. */
struct graph *graph_create(struct pw_core *core, struct callback changed);
void graph_destroy(struct graph *graph);

/* Clears `settled` until the server has dealt with all that was sent so far. */
void graph_sync(struct graph *graph);

struct graph_node *graph_find_node(const struct graph *graph, uint32_t id);
struct graph_node *graph_clean_mic(const struct graph *graph);
/* Also if the session manager has since renamed it. */
bool graph_is_named(const struct graph_node *node, const char *name);
/* By node name, or else by description. Never Clean Mic. */
struct graph_node *graph_find_source(const struct graph *graph, const char *name);
/* The id of a node's port at `position`, counted from 0, or SPA_ID_INVALID. */
uint32_t graph_find_port(const struct graph *graph, uint32_t node_id, enum pw_direction direction,
                         unsigned position);
bool graph_is_linked(const struct graph *graph, uint32_t from_node, uint32_t to_node);
/* Marks each node that Clean Mic's sound reaches, through any chain of links and filters. */
void graph_trace_clean_mic(struct graph *graph);
