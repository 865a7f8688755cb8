/* Decides which source is the microphone. docs/daemon.md gives the rules. */
#pragma once

#include "daemon/graph.h"
#include "daemon/store.h"

enum selection_outcome {
    SELECTION_NOTHING, /* there is no source at all */
    SELECTION_MADE,
    SELECTION_MISSING, /* the one asked for is not there */
    SELECTION_LOOPS,   /* the one asked for records from Clean Mic */
    SELECTION_HELD,    /* the muted one has gone, and a live one must not take its place */
};

struct selection {
    enum selection_outcome outcome;
    const struct graph_node *source; /* if MADE or LOOPS */
    bool is_muted;                   /* the microphone is, or was when it went */
    int64_t ask_again_ns;            /* if not 0, the outcome may change by itself at this time */
};

struct selector {
    struct stored_name last_default;
    struct stored_name muted_microphone;
    char configured_source[SETTINGS_NAME_SIZE];
    bool knows_configured_source;
    int64_t clean_mic_unmuted_ns; /* as last seen */
};

void selector_init(struct selector *selector);
/* The user has chosen a microphone, so an earlier mute no longer binds. */
void selector_release(struct selector *selector);

/* Both need graph_trace_clean_mic() first. */
struct selection selector_choose(struct selector *selector, const struct graph *graph,
                                 const struct settings *settings);
/* The user's default, with no regard to a request or a mute. NULL if there is none. */
const struct graph_node *selector_find_default(const struct selector *selector,
                                               const struct graph *graph,
                                               const struct settings *settings);
