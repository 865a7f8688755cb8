#include "dsp/mask/mask.h"

#include "dsp/mask/filter.h"
#include "dsp/mask/room_tone.h"
#include "dsp/mask/window.h"

#include <stdlib.h>

#define STFT_DEPTH 16
/* On waking, the network first hears this many earlier frames. */
#define WARM_UP_FRAMES 4

/* A frame is left alone, bit for bit, unless the network's logit for a stroke has just passed
 * this. Without an event to vouch for the stroke, it must be surer. */
#define PRESENCE_WITH_KEY_TIMES (-2.0F)
#define PRESENCE_IF_INAUDIBLE 4.0F /* when the events have had no sound to go with them */
#define PRESENCE_BY_SOUND 1.5F
#define HOLD_FRAMES 12

/* By sound, a new stroke amid the tail of another shows as a rise of this much. */
#define NEW_STROKE_RISE_DB 9.0F
#define LEAST_FRAMES_BETWEEN_STROKES 4

struct mask {
    struct remover remover;
    struct stft_shape shape;
    struct network *network;
    struct stroke_window window;
    struct feature_extractor extractor;
    struct room_tone room_tone;
    int64_t next_unheard; /* the first frame that the network has not been given */
    int64_t hold_end;     /* the first frame after the last stroke's presence has lapsed */
    int64_t last_logged;

    struct features features;
    struct verdict verdict;
    struct candidates other_channel;
};

static float presence_needed(const struct remover_input *input)
{
    if (!input->has_key_times)
        return PRESENCE_BY_SOUND;
    const float doubt = input->lag->inaudible;
    return (1 - doubt) * PRESENCE_WITH_KEY_TIMES + doubt * PRESENCE_IF_INAUDIBLE;
}

/* Runs the network on a frame, and returns whether to repair it. */
static bool judge(struct mask *mask, const struct remover_input *input, int64_t frame)
{
    feature_extractor_extract(&mask->extractor, input, frame, &mask->features);
    network_run(mask->network, &mask->features, &mask->verdict);
    mask->next_unheard = frame + 1;
    if (mask->verdict.presence > presence_needed(input))
        mask->hold_end = frame + HOLD_FRAMES;
    return frame < mask->hold_end;
}

static void filter_channels(struct mask *mask, struct stft *stft, int64_t frame,
                            float complex *repaired)
{
    const struct feature_extractor *extractor = &mask->extractor;
    for (size_t channel = 0; channel < mask->shape.channels; channel++) {
        const size_t offset = channel * mask->shape.bins;
        const struct candidates *candidates = &extractor->candidates;
        if (channel != extractor->loudest_channel) {
            candidates_build(&mask->other_channel, stft, frame, offset, &extractor->turns);
            candidates = &mask->other_channel;
        }
        filter_apply(&mask->verdict, candidates, stft_spectra(stft, frame) + offset,
                     mask->shape.bins, repaired + offset);
    }
    room_tone_restore(&mask->room_tone, &extractor->ambience, stft, mask->shape, frame, repaired);
}

static void log_stroke_by_sound(struct mask *mask, const struct remover_input *input,
                                bool was_repairing)
{
    const int64_t frame = input->frame;
    bool begins = !was_repairing;
    for (int64_t tick = (frame - 1) * TICKS_PER_HOP; tick < frame * TICKS_PER_HOP; tick++)
        begins |= input->lag->onsets.rise_db[onset_slot(tick)] > NEW_STROKE_RISE_DB;
    if (!begins || mask->verdict.presence <= PRESENCE_BY_SOUND ||
        frame < mask->last_logged + LEAST_FRAMES_BETWEEN_STROKES)
        return;
    mask->last_logged = frame;
    stroke_window_log(&mask->window, input->strokes, frame * mask->shape.hop);
}

/* An event may come after its sound has begun, so the frame before can need repair as well. */
static void wake(struct mask *mask, const struct remover_input *input, struct repair *repair)
{
    int64_t frame = input->frame - WARM_UP_FRAMES;
    for (frame = frame > mask->next_unheard ? frame : mask->next_unheard; frame < input->frame;
         frame++)
        repair->has_previous = judge(mask, input, frame);
    if (repair->has_previous)
        filter_channels(mask, input->stft, input->frame - 1, repair->previous);
}

static void repair_frame(struct remover *remover, const struct remover_input *input,
                         struct repair *repair)
{
    struct mask *mask = (struct mask *)remover;
    const bool was_repairing = input->frame <= mask->hold_end;
    feature_extractor_listen(&mask->extractor, input, was_repairing);
    if (!stroke_window_update(&mask->window, input))
        return;
    /* Muted, the network would conclude that the keys make no sound. */
    if (lag_tracker_seems_muted(input->lag) ||
        input->lag->onsets.silent_ticks >= (MASK_LOOKAHEAD + 2) * TICKS_PER_HOP)
        return;

    if (mask->next_unheard < input->frame)
        wake(mask, input, repair);
    repair->has_frame = judge(mask, input, input->frame);
    if (repair->has_frame)
        filter_channels(mask, input->stft, input->frame, repair->frame);
    if (!input->has_key_times)
        log_stroke_by_sound(mask, input, was_repairing);
}

static void reset(struct remover *remover)
{
    struct mask *mask = (struct mask *)remover;
    network_reset(mask->network);
    stroke_window_init(&mask->window, mask->shape.hop);
    feature_extractor_init(&mask->extractor, mask->shape);
    mask->next_unheard = 0;
    mask->hold_end = -1;
    mask->last_logged = -LEAST_FRAMES_BETWEEN_STROKES;
}

static void destroy(struct remover *remover)
{
    struct mask *mask = (struct mask *)remover;
    network_destroy(mask->network);
    free(mask);
}

struct remover *mask_create(struct stft_shape shape)
{
    struct mask *mask = calloc(1, sizeof *mask);
    if (!mask)
        return NULL;
    mask->remover = (struct remover){
        .lookahead = MASK_LOOKAHEAD,
        .stft_depth = STFT_DEPTH,
        .repair = repair_frame,
        .reset = reset,
        .destroy = destroy,
    };
    mask->shape = shape;
    room_tone_init(&mask->room_tone);
    mask->network = network_create();
    if (!mask->network) {
        free(mask);
        return NULL;
    }
    return &mask->remover;
}
