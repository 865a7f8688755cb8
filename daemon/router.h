/* Keeps the graph as the settings want it, for the length of one connection:
 *
 *     microphone, bone sensor -> filter -> Clean Mic -> applications
 */
#pragma once

#include "daemon/filter.h"
#include "daemon/selector.h"

/* What router_update() found. Its pointers are the graph's. */
struct route {
    const struct graph *graph;
    const struct graph_node *clean_mic; /* NULL until it is listed */
    struct selection selection;
    const struct graph_node *microphone; /* NULL unless the selection was made */
    bool has_bone;
    bool is_recorded; /* an application is linked to Clean Mic, and the graph runs */
    unsigned rate;    /* the graph's; 0 until it has run */
};

struct router;

/* `changed` asks for router_update(). Returns NULL on failure. */
struct router *router_create(struct pw_core *core, sd_event *loop, struct engine *engine,
                             struct selector *selector, struct callback changed);
/* Leaves Clean Mic in place. */
void router_destroy(struct router *router);

/* Unsettles the router until it has heard all that the server has to say now. */
void router_sync(struct router *router);
bool router_is_settled(const struct router *router);
bool router_has_failed(const struct router *router);
/* The route is all zero until the graph has been read for the first time. */
struct route router_update(struct router *router, const struct settings *settings);
void router_set_delay(struct router *router, int64_t delay_ns);

/* For an orderly exit: removes Clean Mic, unless a muted call depends on it. That has happened once
 * the router is settled again. */
void router_leave(struct router *router, const struct settings *settings);

bool route_is_muted(const struct route *route);
