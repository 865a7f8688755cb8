/* WirePlumber 0.5 puts a Bluetooth headset in call mode only for a stream that it has linked
 * itself. This is such a stream. Its sound is thrown away. */
#pragma once

#include "daemon/graph.h"

/* Zero it to start. */
struct headset_request {
    struct pw_stream *stream;
    struct spa_hook listener;
    uint64_t source_serial;
};

/* NULL withdraws the request. */
void headset_request_set(struct headset_request *request, const struct graph_node *source);
