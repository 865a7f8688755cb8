#include "cli/cleaning/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define REDRAW_US 100000

struct progress progress_begin(double total_seconds)
{
    return (struct progress){.is_wanted = isatty(STDERR_FILENO), .total_seconds = total_seconds};
}

void progress_update(struct progress *progress, double seconds)
{
    if (!progress->is_wanted || g_get_monotonic_time() < progress->next_draw_us)
        return;
    progress->next_draw_us = g_get_monotonic_time() + REDRAW_US;
    progress->is_drawn = true;

    static const char bar[] = "##############################";
    const int width = sizeof bar - 1;
    g_autofree char *done = format_duration(seconds);
    if (progress->total_seconds <= 0) {
        fprintf(stderr, "\r%s\033[K", done);
        return;
    }
    double share = MIN(seconds / progress->total_seconds, 1);
    fprintf(stderr, "\r[%-*.*s] %3.0f%%  %s\033[K", width, (int)(share * width), bar, 100 * share,
            done);
}

void progress_end(struct progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}

char *format_duration(double seconds)
{
    long whole = (long)(seconds + 0.5);
    if (whole < 60)
        return g_strdup_printf("%.1f s", seconds);
    if (whole < 3600)
        return g_strdup_printf("%ld:%02ld", whole / 60, whole % 60);
    return g_strdup_printf("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}
