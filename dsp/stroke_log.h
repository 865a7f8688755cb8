/* Counts the strokes that are treated, and tells the caller of each. */
#pragma once

#include <stdint.h>

struct stroke_log {
    uint64_t count;
    int64_t last_start;
    void (*on_stroke)(void *context, int64_t start, int64_t end);
    void *context;
};

static inline void stroke_log_add(struct stroke_log *log, int64_t start, int64_t end)
{
    /* Callers are promised order, which a change of lag could upset. */
    if (start > log->last_start)
        log->last_start = start;
    log->count++;
    if (log->on_stroke && end > log->last_start)
        log->on_stroke(log->context, log->last_start, end);
}
