#include "dsp/mask/window.h"

#include "dsp/mask/candidates.h"

/* In hops. A stroke rings this long after it begins. */
#define STROKE_TAIL 32
#define LONGEST_LAG 30
/* The network, not this threshold, tells clicks from speech, so it errs on the side of waking. */
#define WAKING_RISE_DB 4.0F
/* What a label covers: the loud part of a stroke. */
#define LABEL_LEAD 1
#define LABEL_LENGTH 8

void stroke_window_init(struct stroke_window *window, unsigned hop)
{
    *window = (struct stroke_window){.hop = hop, .end = INT64_MIN};
}

void stroke_window_log(const struct stroke_window *window, struct stroke_log *log, int64_t onset)
{
    const int64_t hop = window->hop;
    stroke_log_add(log, onset - LABEL_LEAD * hop, onset + LABEL_LENGTH * hop);
}

static void extend(struct stroke_window *window, int64_t onset)
{
    const int64_t end = onset + (int64_t)STROKE_TAIL * window->hop;
    if (end > window->end)
        window->end = end;
}

static void follow_events(struct stroke_window *window, const struct remover_input *input)
{
    const int64_t hop = window->hop;
    const int64_t lag = lag_tracker_samples(input->lag);
    const int64_t longest = LONGEST_LAG * hop;
    const int64_t allowance = !input->lag->sure || lag > longest ? longest : lag > 0 ? lag : 0;
    for (; window->next_event < input->keys->reached; window->next_event++)
        extend(window, key_timeline_event(input->keys, window->next_event).sample + allowance);

    for (; window->next_to_log < input->keys->reached; window->next_to_log++) {
        const int64_t onset = key_timeline_event(input->keys, window->next_to_log).sample + lag;
        if (onset > (input->frame + MASK_LOOKAHEAD + 1) * hop)
            break;
        stroke_window_log(window, input->strokes, onset);
    }
}

static void follow_clicks(struct stroke_window *window, const struct onset_meter *onsets)
{
    for (int64_t tick = onsets->ticks - TICKS_PER_HOP; tick < onsets->ticks; tick++)
        if (onsets->rise_db[onset_slot(tick)] > WAKING_RISE_DB)
            extend(window, tick * window->hop / TICKS_PER_HOP);
}

bool stroke_window_update(struct stroke_window *window, const struct remover_input *input)
{
    follow_events(window, input);
    if (!input->has_key_times)
        follow_clicks(window, &input->lag->onsets);
    return input->frame >= 0 && (input->frame + 1) * window->hop <= window->end;
}
