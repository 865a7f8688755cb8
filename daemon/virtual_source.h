/* Clean Mic itself: the node that applications record from.
 *
 * It lives in the server, not in this process. If it vanished with us, the session manager would
 * move a muted call to a live microphone. */
#pragma once

#include "daemon/graph.h"

/* Zero it to start. */
struct virtual_source {
    struct pw_proxy *creation;
    int64_t create_after_ns;
    bool had_session_manager;
    bool has_made_default;
};

/* Leaves the node in place. */
void virtual_source_finish(struct virtual_source *source);

/* Call while the graph has no Clean Mic. Returns when to call again, or 0. */
int64_t virtual_source_create(struct virtual_source *source, struct graph *graph);
/* Call while it has. */
void virtual_source_update(struct virtual_source *source, const struct graph_node *node,
                           bool make_default);
void virtual_source_remove(const struct graph_node *node);

bool virtual_source_has_recorder(const struct graph_node *node);
