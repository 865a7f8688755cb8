#include "dsp/mask/layers.h"

#include "dsp/simd.h"

#include <math.h>

#define LANES 8
#define ROW_PANELS 4
#define LOG2_E ((float)M_LOG2E)

/* One register with AVX2, two with NEON or SSE. */
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#define RELU(x) ((floats)((words)(x) & (words)((x) > 0)))

SIMD_INLINE void activate(floats *output, const floats *result, enum activation activation)
{
    switch (activation) {
    case ACTIVATION_NONE:
        *output = *result;
        break;
    case ACTIVATION_RELU:
        *output = RELU(*result);
        break;
    case ACTIVATION_ADD_RELU:
        *output += RELU(*result);
        break;
    case ACTIVATION_RELU_SUM:
        *output = RELU(*output + *result);
        break;
    }
}

/* With constant `rows` and `panels` the small loops unroll, and the sums stay in registers. */
SIMD_INLINE void apply_tile(const struct dense *layer, const float *input, size_t input_stride,
                            size_t first_row, size_t first_output, const size_t rows,
                            const size_t panels, enum activation activation, float *output)
{
    const size_t inputs = layer->inputs;
    const words *weights = (const words *)layer->panels + first_output / PANEL_OUTPUTS * inputs;
    const float *bias = layer->bias + first_row * layer->bias_stride + first_output;
    input += first_row * input_stride;
    output += first_row * layer->outputs + first_output;

    floats sums[TILE_ROWS][2 * ROW_PANELS];
    for (size_t row = 0; row < rows; row++)
        for (size_t part = 0; part < 2 * panels; part++)
            sums[row][part] = ((const floats *)(bias + row * layer->bias_stride))[part];

    for (size_t i = 0; i < inputs; i++) {
        for (size_t panel = 0; panel < panels; panel++) {
            const words pair = weights[panel * inputs + i];
            const floats low = (floats)(pair << 16);
            const floats high = (floats)(pair & 0xffff0000U);
            for (size_t row = 0; row < rows; row++) {
                sums[row][2 * panel] += input[row * input_stride + i] * low;
                sums[row][2 * panel + 1] += input[row * input_stride + i] * high;
            }
        }
    }

#pragma GCC unroll 6
    for (size_t row = 0; row < rows; row++)
#pragma GCC unroll 8
        for (size_t part = 0; part < 2 * panels; part++)
            activate((floats *)(output + row * layer->outputs) + part, &sums[row][part],
                     activation);
}

SIMD_CLONES static void apply_to_rows(struct dense layer, const float *input, size_t input_stride,
                                      size_t rows, enum activation activation, float *output)
{
    for (size_t out = 0; out < layer.outputs; out += PANEL_OUTPUTS)
        for (size_t row = 0; row < rows; row += TILE_ROWS)
            apply_tile(&layer, input, input_stride, row, out, TILE_ROWS, 1, activation, output);
}

SIMD_CLONES static void apply_to_one_row(struct dense layer, const float *input,
                                         enum activation activation, float *output)
{
    for (size_t out = 0; out < layer.outputs; out += (size_t)ROW_PANELS * PANEL_OUTPUTS)
        apply_tile(&layer, input, 0, 0, out, 1, ROW_PANELS, activation, output);
}

void dense_apply(const struct dense *layer, const float *input, size_t input_stride, size_t rows,
                 enum activation activation, float *output)
{
    if (rows == 1)
        apply_to_one_row(*layer, input, activation, output);
    else
        apply_to_rows(*layer, input, input_stride, rows, activation, output);
}

/* e to the -x, small enough that a product of three is finite. */
SIMD_INLINE float decay(float x)
{
    return fast_exp2(lesser(-LOG2_E * x, 30));
}

SIMD_CLONES static void update_cells(const float *restrict gates, size_t rows, size_t width,
                                     float *restrict cell, float *restrict hidden)
{
    /* A cell that is never cleared would otherwise grow for as long as the call lasts. */
    const float largest_cell = 100;
    for (size_t row = 0; row < rows; row++, gates += 4 * width, cell += width, hidden += width) {
        for (size_t i = 0; i < width; i++) {
            const float admit = 1 + decay(gates[i]);
            const float keep = 1 + decay(gates[width + i]);
            const float news = decay(2 * gates[2 * width + i]);
            const float next = cell[i] / keep + (1 - news) / (admit * (1 + news));
            cell[i] = clamp(next, -largest_cell, largest_cell);
        }
        for (size_t i = 0; i < width; i++) {
            const float held = decay(2 * cell[i]);
            hidden[i] = (1 - held) / ((1 + held) * (1 + decay(gates[3 * width + i])));
        }
    }
}

void lstm_update(const float *gates, size_t rows, size_t width, float *cell, float *hidden)
{
    update_cells(gates, rows, width, cell, hidden);
}
