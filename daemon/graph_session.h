/* The session manager's part of the graph: its metadata, which holds the default source and where
 * each stream is to go. */
#pragma once

#include "daemon/graph.h"

/* For graph.c, as the metadata comes and goes. */
void graph_bind_session(struct graph *graph, uint32_t id);
void graph_unbind_session(struct graph *graph);
/* Takes in one entry. With `is_repeat`, it may be no news. */
void graph_learn_metadata(struct graph *graph, uint32_t subject, const char *key, const char *value,
                          bool is_repeat);

/* Requests to the session manager, which must be there. */
void graph_make_clean_mic_default(struct graph *graph);
/* Sets `left_ns`, for as long as the stream and the session manager last. */
void graph_note_left(struct graph *graph, struct graph_node *stream, int64_t time_ns);
void graph_move_stream(struct graph *graph, const struct graph_node *stream,
                       const struct graph_node *target);
