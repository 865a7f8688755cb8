/* The methods of Subramanya, Seltzer and Acero, "Automatic Removal of Typed Keystrokes from Speech
 * Signals": a stroke's frames count as missing, and are rebuilt from their clean neighbours. */
#pragma once

#include "dsp/remover.h"

/* `local` chooses LMAP over MAP. */
struct remover *imputer_create(struct stft_shape shape, bool local);
