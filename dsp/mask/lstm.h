#pragma once

#include <stddef.h>

/* One step of an LSTM. Each row of `gates` holds the input, forget, cell and output gates. */
void lstm_update(const float *gates, size_t rows, size_t width, float *cell, float *hidden);
