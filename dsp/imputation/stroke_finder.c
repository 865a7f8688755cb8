#include "dsp/imputation/stroke_finder.h"

#include "dsp/simd.h"

#include <math.h>

#define PREDICTOR_DISTANCE 2 /* the paper's tau */
#define STROKE_REACH 1       /* the paper's l */
#define EVENT_SEARCH_FRAMES 6
#define SOUND_SEARCH_FRAMES 3
#define WEIGHED_BINS (16000 / STFT_BIN_HZ)
/* The paper's T, for one bin. Steady noise has about -0.3. */
#define SOUND_THRESHOLD (-20.0F)

void stroke_finder_init(struct stroke_finder *finder, struct stft_shape shape)
{
    *finder = (struct stroke_finder){.shape = shape};
}

/* Equation 5 without its constant, averaged over the bins. */
SIMD_CLONES static float mean_log_likelihood(const float *power, const float *before,
                                             const float *after, size_t bins)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < bins; k++) {
        const float error = sqrtf(power[k]) - (sqrtf(before[k]) + sqrtf(after[k])) / 2;
        sum += error * error / (before[k] + after[k]);
    }
    return -sum / (float)bins;
}

static float likelihood_of(const struct stroke_finder *finder, struct stft *stft, int64_t frame)
{
    return mean_log_likelihood(
        stft_power(stft, frame), stft_power(stft, frame - PREDICTOR_DISTANCE),
        stft_power(stft, frame + PREDICTOR_DISTANCE),
        finder->shape.bins < WEIGHED_BINS ? finder->shape.bins : WEIGHED_BINS);
}

static bool is_claimed(const struct stroke_finder *finder, size_t search_count, int64_t frame)
{
    for (size_t i = 0; i < search_count; i++) {
        const struct stroke_search *search = &finder->searches[i];
        if (search->found && frame >= search->centre - STROKE_REACH &&
            frame <= search->centre + STROKE_REACH)
            return true;
    }
    return false;
}

bool stroke_finder_is_corrupted(const struct stroke_finder *finder, int64_t frame)
{
    return is_claimed(finder, finder->search_count, frame);
}

static void open_search(struct stroke_finder *finder, int64_t first, int64_t last)
{
    if (finder->search_count < STROKE_FINDER_MOST_SEARCHES && first <= last)
        finder->searches[finder->search_count++] =
            (struct stroke_search){.next = first, .last = last};
}

static void open_event_searches(struct stroke_finder *finder, const struct remover_input *input,
                                int64_t newest_weighable)
{
    const int64_t oldest = input->frame - STROKE_FINDER_HISTORY + STROKE_REACH;
    const int64_t lag = lag_tracker_samples(input->lag);
    for (; finder->next_event < input->keys->reached; finder->next_event++) {
        const int64_t heard = key_timeline_event(input->keys, finder->next_event).sample + lag;
        const int64_t last = heard / finder->shape.hop + EVENT_SEARCH_FRAMES / 2;
        const int64_t first = last - EVENT_SEARCH_FRAMES + 1;
        if (first > newest_weighable)
            break;
        if (input->has_key_times)
            open_search(finder, first > oldest ? first : oldest, last);
    }
}

static void open_sound_search(struct stroke_finder *finder, struct stft *stft, int64_t frame)
{
    const bool searching =
        finder->search_count > 0 && finder->searches[finder->search_count - 1].last >= frame;
    if (!searching && !stroke_finder_is_corrupted(finder, frame) &&
        likelihood_of(finder, stft, frame) < SOUND_THRESHOLD)
        open_search(finder, frame, frame + SOUND_SEARCH_FRAMES - 1);
}

static void continue_search(struct stroke_finder *finder, size_t index, struct stft *stft,
                            int64_t newest_weighable)
{
    struct stroke_search *search = &finder->searches[index];
    for (; search->next <= search->last && search->next <= newest_weighable; search->next++) {
        if (is_claimed(finder, index, search->next))
            continue;
        const float likelihood = likelihood_of(finder, stft, search->next);
        if (!search->found || likelihood < search->likelihood) {
            search->found = true;
            search->centre = search->next;
            search->likelihood = likelihood;
        }
    }
}

static void log_and_retire(struct stroke_finder *finder, const struct remover_input *input)
{
    const int64_t hop = finder->shape.hop;
    size_t kept = 0;
    for (size_t i = 0; i < finder->search_count; i++) {
        struct stroke_search search = finder->searches[i];
        if (search.found && !search.logged && search.centre - STROKE_REACH <= input->frame) {
            search.logged = true;
            stroke_log_add(input->strokes, (search.centre - STROKE_REACH - 1) * hop,
                           (search.centre + STROKE_REACH + 1) * hop);
        }
        if (search.last + STROKE_REACH + STROKE_FINDER_HISTORY >= input->frame)
            finder->searches[kept++] = search;
    }
    finder->search_count = kept;
}

void stroke_finder_advance(struct stroke_finder *finder, const struct remover_input *input)
{
    const int64_t newest_weighable = input->frame + STROKE_FINDER_LOOKAHEAD - PREDICTOR_DISTANCE;
    open_event_searches(finder, input, newest_weighable);
    if (!input->has_key_times)
        open_sound_search(finder, input->stft, newest_weighable);
    for (size_t i = 0; i < finder->search_count; i++)
        continue_search(finder, i, input->stft, newest_weighable);
    log_and_retire(finder, input);
}
