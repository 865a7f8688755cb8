/* Every kernel that this processor can run, against the product worked out term by term. */
#include "dsp/mask/dense.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define INPUTS 30
#define OUTPUTS 256
#define ROWS 24
#define STRIDE 7 /* rows overlap, and are misaligned */

static DENSE_WEIGHTS(INPUTS, OUTPUTS, ROWS) weights;
static float matrix[OUTPUTS][INPUTS];
static float input[ROWS * STRIDE + INPUTS];
static float before[ROWS][OUTPUTS];

static int fill_at_random(void **state)
{
    (void)state;
    unsigned short seed[3] = {5};
    for (size_t i = 0; i < COUNT_OF(input); i++)
        input[i] = (float)erand48(seed) - 0.5F;
    for (size_t out = 0; out < OUTPUTS; out++) {
        for (size_t in = 0; in < INPUTS; in++) {
            matrix[out][in] = (float)(nrand48(seed) % 256 - 128) / 64; /* exact in bfloat16 */
            uint32_t bits;
            memcpy(&bits, &matrix[out][in], sizeof bits);
            weights.panels[out / PANEL_OUTPUTS][in / 2][out % PANEL_OUTPUTS] |=
                in % 2 ? bits : bits >> 16;
        }
        for (size_t row = 0; row < ROWS; row++) {
            weights.bias[row][out] = (float)erand48(seed) - 0.5F;
            before[row][out] = (float)erand48(seed) - 0.5F;
        }
    }
    return 0;
}

static float expected(size_t row, size_t out, enum activation activation)
{
    double sum = weights.bias[row][out];
    for (size_t in = 0; in < INPUTS; in++)
        sum += (double)matrix[out][in] * input[row * STRIDE + in];
    const double results[] = {
        [ACTIVATION_NONE] = sum,
        [ACTIVATION_RELU] = fmax(sum, 0),
        [ACTIVATION_ADD_RELU] = before[row][out] + fmax(sum, 0),
        [ACTIVATION_RELU_SUM] = fmax(before[row][out] + sum, 0),
    };
    return (float)results[activation];
}

static void check(dense_kernel *kernel, size_t rows, enum activation activation)
{
    static float output[ROWS][OUTPUTS];
    memcpy(output, before, sizeof output);
    struct read_ahead ahead = {(const char *)&weights, (const char *)(&weights + 1)};
    kernel(DENSE(weights), input, STRIDE, rows, activation, (float *)output, &ahead);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t out = 0; out < OUTPUTS; out++) {
            const float wanted = row < rows ? expected(row, out, activation) : before[row][out];
            assert_float_equal(output[row][out], wanted, 1e-5F);
        }
    }
}

static void all_kernels_multiply_alike(void **state)
{
    (void)state;
    dense_kernel *kernels[DENSE_MOST_KERNELS];
    const size_t count = dense_kernels(kernels);
    assert_true(count >= 1);
    for (size_t i = 0; i < count; i++) {
        for (enum activation activation = 0; activation <= ACTIVATION_RELU_SUM; activation++) {
            check(kernels[i], 1, activation);
            check(kernels[i], ROWS, activation);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_kernels_multiply_alike)};
    return cmocka_run_group_tests(tests, fill_at_random, NULL);
}
