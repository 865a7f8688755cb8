/* While one client binds the session manager's metadata, PipeWire tells no other of changes to it.
 * So after each new client, this reads it again. */
#pragma once

#include "daemon/graph.h"

struct rereader {
    struct graph *graph;
    /* A connection of its own. The server ignores a binding client until the session manager has
     * answered, and ignores that while it waits for a client's node: on ours, both would hang. */
    struct pw_core *core;
    struct pw_registry *registry;
    struct pw_proxy *metadata;
    struct spa_hook listener;
    uint64_t clients_seen;
    int64_t due_ns; /* or 0 */
};

/* Returns false on failure. A zeroed or failed one may be finished too. */
bool rereader_init(struct rereader *rereader, struct graph *graph);
void rereader_finish(struct rereader *rereader);

/* Returns when to call it again, or 0. */
int64_t rereader_update(struct rereader *rereader);
