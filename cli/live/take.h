/* A short mono recording of a PipeWire source, with the key times on its own time line. */
#pragma once

#include "cli/live/key_listener.h"

#define TAKE_RATE 48000

struct take {
    float *samples;
    size_t frames;
    GArray *key_times; /* of struct key_time; NULL unless they are known throughout */
};

/* Blocks for that long. `keys` may be NULL. */
struct take *take_record(const char *source, double seconds, struct key_listener *keys,
                         GError **error);
void take_free(struct take *take);

DEFINE_CLEANUP(take)
