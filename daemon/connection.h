/* The connection to PipeWire, made again whenever it is lost. */
#pragma once

#include "daemon/router.h"

struct connection {
    struct router *router; /* NULL while there is no connection */
    int error;             /* then, the errno that says why */

    sd_event *loop;
    struct engine *engine;
    struct selector *selector;
    struct callback changed;
    struct pw_loop *pipewire_loop;
    sd_event_source *pipewire_source;
    struct pw_context *context;
    struct pw_core *core;
    struct spa_hook core_listener;
    struct timer retry;
    pid_t realtime_thread;
};

/* Returns 0, even while PipeWire is away, or a negative errno. Finish it either way. */
int connection_init(struct connection *connection, sd_event *loop, struct engine *engine,
                    struct selector *selector, struct callback changed);
void connection_finish(struct connection *connection);

/* Drops a broken connection. Call it outside PipeWire's callbacks, after `changed`. */
void connection_check(struct connection *connection);
/* Runs router_leave(), but waits no more than a second for a server that hangs. */
void connection_leave(struct connection *connection, const struct settings *settings);

bool connection_is_realtime(const struct connection *connection);
