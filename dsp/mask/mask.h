/* The default method: around each stroke, a small network says what to keep of each bin. */
#pragma once

#include "dsp/remover.h"

struct remover *mask_create(struct stft_shape shape);
