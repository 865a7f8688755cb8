/* The body of every dense kernel. Its includer defines the name, DENSE_KERNEL, and LANES. */
#include "dsp/mask/dense.h"
#include "dsp/simd.h"

#define CACHE_LINE 64
#define PARTS (PANEL_OUTPUTS / LANES) /* vectors in a panel */
/* Tiles are shaped for twelve sums, or eight, to stay in registers. */
#define TILE_ROWS (12 / PARTS)
#define ONE_ROW_PANELS (8 / PARTS)

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

struct operands {
    struct dense layer;
    const float *input;
    size_t input_stride;
    enum activation activation;
    float *output;
};

SIMD_INLINE floats widen(words pairs, size_t odd)
{
    if (odd)
        return (floats)(pairs & 0xffff0000U);
    return (floats)(pairs << 16);
}

SIMD_INLINE floats relu(floats x)
{
    return (floats)((words)x & (words)(x > 0));
}

SIMD_INLINE void activate(floats *output, floats result, enum activation activation)
{
    switch (activation) {
    case ACTIVATION_NONE:
        *output = result;
        break;
    case ACTIVATION_RELU:
        *output = relu(result);
        break;
    case ACTIVATION_ADD_RELU:
        *output += relu(result);
        break;
    case ACTIVATION_RELU_SUM:
        *output = relu(*output + result);
        break;
    }
}

/* With constant `rows` and `vectors` the small loops unroll. It fetches `ahead_step` bytes from
 * `ahead` on for each input. */
SIMD_INLINE void apply_tile(const struct operands *operands, size_t first_row, size_t first_output,
                            const size_t rows, const size_t vectors, const char *ahead,
                            size_t ahead_step)
{
    const struct dense *layer = &operands->layer;
    const size_t pairs = layer->inputs / 2;
    const size_t stride = operands->input_stride;
    const words *weights = (const words *)(layer->panels + first_output * pairs);
    const float *bias = layer->bias + first_row * layer->bias_stride + first_output;
    const float *input = operands->input + first_row * stride;
    float *output = operands->output + first_row * layer->outputs + first_output;

    floats sums[12];
#pragma GCC unroll 12
    for (size_t i = 0; i < rows * vectors; i++)
        sums[i] = ((const floats *)(bias + i / vectors * layer->bias_stride))[i % vectors];

    for (size_t pair = 0; pair < pairs; pair++) {
#pragma GCC unroll 2
        for (size_t odd = 0; odd < 2; odd++) {
            if (rows > 1)
                __builtin_prefetch(ahead + (2 * pair + odd) * ahead_step, 0, 2);
#pragma GCC unroll 12
            for (size_t i = 0; i < rows * vectors; i++) {
                const size_t vector = i % vectors;
                const words both =
                    weights[(vector / PARTS * pairs + pair) * PARTS + vector % PARTS];
                sums[i] += input[i / vectors * stride + 2 * pair + odd] * widen(both, odd);
            }
        }
    }

#pragma GCC unroll 12
    for (size_t i = 0; i < rows * vectors; i++)
        activate((floats *)(output + i / vectors * layer->outputs) + i % vectors, sums[i],
                 operands->activation);
}

void DENSE_KERNEL(const struct dense *layer, const float *input, size_t input_stride, size_t rows,
                  enum activation activation, float *output, struct read_ahead *ahead)
{
    const struct operands operands = {*layer, input, input_stride, activation, output};
    if (rows == 1) {
        for (size_t out = 0; out < layer->outputs; out += ONE_ROW_PANELS * PANEL_OUTPUTS)
            apply_tile(&operands, 0, out, 1, ONE_ROW_PANELS * PARTS, NULL, 0);
        return;
    }
    for (size_t out = 0; out < layer->outputs; out += PANEL_OUTPUTS) {
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            const size_t left = (size_t)(ahead->end - ahead->next);
            const size_t step = left >= layer->inputs * CACHE_LINE ? CACHE_LINE : 0;
            apply_tile(&operands, row, out, TILE_ROWS, PARTS, ahead->next, step);
            ahead->next += layer->inputs * step;
        }
    }
}
