/* A progress bar on standard error, when that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_wanted, is_drawn;
    double total_seconds; /* negative if unknown */
    int64_t next_draw_us;
};

struct progress progress_begin(double total_seconds);
void progress_update(struct progress *progress, double seconds);
/* Wipes the bar. */
void progress_end(struct progress *progress);

/* "12.3 s", "4:05" or "1:02:03". The caller frees it. */
char *format_duration(double seconds);
