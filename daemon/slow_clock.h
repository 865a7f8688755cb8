/* The one place where figures that typing moves are read. It ticks on multiples of 5 s, so neither
 * a reader nor a start or stop can make a figure tell when a stroke fell. */
#pragma once

#include "daemon/status.h"

struct slow_clock {
    struct slow_figures figures;

    struct engine *engine;
    const struct key_feed *keys;
    struct callback changed;
    struct timer timer;
    bool is_running;
};

int slow_clock_init(struct slow_clock *clock, sd_event *loop, struct engine *engine,
                    const struct key_feed *keys, struct callback changed);
void slow_clock_finish(struct slow_clock *clock);

/* It ticks while a recording runs, and once more. */
void slow_clock_update(struct slow_clock *clock, bool is_running);
