#include "clock/sample_clock.h"

#include <math.h>
#include <pipewire/stream.h>
#include <spa/node/io.h>
#include <time.h>

/* More than the longest cycle: a graph clock further than this from ours is frozen or foreign. */
#define MAX_WAKE_UP_SKEW_NS (500 * SPA_NSEC_PER_MSEC)
#define MAX_CAPTURE_DELAY_SECONDS 2.0

int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return SPA_TIMESPEC_TO_NSEC(&now);
}

int64_t capture_time_ns(struct pw_stream *stream, const struct spa_io_position *position,
                        uint32_t source_id, unsigned rate)
{
    int64_t now = monotonic_ns();
    struct pw_time time;
    if (pw_stream_get_time_n(stream, &time, sizeof time) < 0 || time.rate.denom == 0)
        return now;
    if (time.now > now - MAX_WAKE_UP_SKEW_NS && time.now < now + MAX_WAKE_UP_SKEW_NS)
        now = time.now;

    /* The stream's delay is only declared. The clock's is measured, but it is the driver's. */
    bool source_drives = position && position->clock.id == source_id && position->clock.delay > 0;
    int64_t ticks = source_drives ? position->clock.delay : time.delay;
    double seconds = (double)ticks * time.rate.num / time.rate.denom + (double)time.buffered / rate;
    return now - llround(SPA_CLAMP(seconds, 0.0, MAX_CAPTURE_DELAY_SECONDS) * SPA_NSEC_PER_SEC);
}

void sample_clock_add_block(struct sample_clock *clock, int64_t captured_ns, uint32_t frames)
{
    clock->block_sample += clock->block_frames;
    clock->block_frames = frames;
    clock->block_ns = captured_ns;
}

int64_t sample_clock_sample_at(const struct sample_clock *clock, int64_t time_ns)
{
    /* In floating point, so that no time, however absurd, overflows. */
    double seconds = ((double)time_ns - (double)clock->block_ns) / SPA_NSEC_PER_SEC;
    return clock->block_sample + llround(seconds * clock->rate);
}
