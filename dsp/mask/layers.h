/* The two kinds of arithmetic that the network is made of. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PANEL_OUTPUTS 16
#define TILE_ROWS 6

/* Weights are bfloat16, as in training, which halves what a cold cache must fetch. They lie in
 * panels of 16 outputs; for each input, word j holds output j below output j + 8. */
#define DENSE_WEIGHTS(inputs, outputs, bias_rows)                              \
    struct {                                                                   \
        uint32_t panels[(outputs) / PANEL_OUTPUTS][inputs][PANEL_OUTPUTS / 2]; \
        float bias[bias_rows][outputs];                                        \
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
        .inputs = COUNT_OF((weights).panels[0]),                                       \
        .outputs = COUNT_OF((weights).bias[0]),                                        \
        .bias_stride = COUNT_OF((weights).bias) > 1 ? COUNT_OF((weights).bias[0]) : 0, \
    })

enum activation {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_ADD_RELU, /* output += relu(result) */
    ACTIVATION_RELU_SUM, /* output = relu(output + result) */
};

/* Applies a layer to each row of the input; the output's rows lie end to end. Input rows that
 * overlap make it a convolution. `rows` is a multiple of TILE_ROWS, or 1 for a layer with a
 * multiple of four panels. */
void dense_apply(const struct dense *layer, const float *input, size_t input_stride, size_t rows,
                 enum activation activation, float *output);

/* One step of an LSTM. Each row of `gates` holds the input, forget, cell and output gates. */
void lstm_update(const float *gates, size_t rows, size_t width, float *cell, float *hidden);
