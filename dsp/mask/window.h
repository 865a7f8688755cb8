/* When the network runs: around each event, or after each click when there are no key times. */
#pragma once

#include "dsp/remover.h"

struct stroke_window {
    unsigned hop;
    int64_t end; /* the sample after which nothing may change */
    uint64_t next_event;
    uint64_t next_to_log;
};

void stroke_window_init(struct stroke_window *window, unsigned hop);
/* Logs the stroke that begins at the sample `onset`. */
void stroke_window_log(const struct stroke_window *window, struct stroke_log *log, int64_t onset);
/* For each frame in turn. Returns whether the frame lies in a window. */
bool stroke_window_update(struct stroke_window *window, const struct remover_input *input);
