/* Matrix products, where the network spends its time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PANEL_OUTPUTS 16

/* Weights are bfloat16, as in training, which halves what a cold cache must fetch. They lie in
 * panels of 16 outputs; each word holds an even input's weight below the next input's. */
#define DENSE_WEIGHTS(inputs, outputs, bias_rows)                                \
    struct {                                                                     \
        uint32_t panels[(outputs) / PANEL_OUTPUTS][(inputs) / 2][PANEL_OUTPUTS]; \
        float bias[bias_rows][outputs];                                          \
    }

struct dense {
    const uint32_t *panels;
    const float *bias;
    size_t inputs;
    size_t outputs;
    size_t bias_stride; /* 0 where all rows share one bias */
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define DENSE(weights)                                                                 \
    (&(struct dense){                                                                  \
        .panels = (const uint32_t *)(weights).panels,                                  \
        .bias = (const float *)(weights).bias,                                         \
        .inputs = 2 * COUNT_OF((weights).panels[0]),                                   \
        .outputs = COUNT_OF((weights).bias[0]),                                        \
        .bias_stride = COUNT_OF((weights).bias) > 1 ? COUNT_OF((weights).bias[0]) : 0, \
    })

enum activation {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_ADD_RELU, /* output += relu(result) */
    ACTIVATION_RELU_SUM, /* output = relu(output + result) */
};

/* Live, the caches go cold between frames. A layer of many rows is busy with arithmetic, so it
 * fetches weights for those to come meanwhile. */
struct read_ahead {
    const char *next;
    const char *end;
};

/* Applies a layer to each row of the input; the output's rows lie end to end. Input rows that
 * overlap make it a convolution. `rows` is a multiple of 12, or 1 for a layer with a multiple of
 * eight panels. */
typedef void dense_kernel(const struct dense *layer, const float *input, size_t input_stride,
                          size_t rows, enum activation activation, float *output,
                          struct read_ahead *ahead);

/* All are dense_kernel.h, compiled for vectors of another width. */
dense_kernel dense_baseline;
#ifdef __x86_64__
dense_kernel dense_avx2;
dense_kernel dense_avx512;
#endif

#define DENSE_MOST_KERNELS 3
/* Lists those that this processor can run, slowest first, and returns how many there are. */
size_t dense_kernels(dense_kernel *kernels[DENSE_MOST_KERNELS]);
