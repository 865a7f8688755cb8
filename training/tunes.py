"""Plucked and struck notes: the wanted sounds that are most like keystrokes."""

import numpy as np
from numpy.typing import NDArray

TUNE_RATE = 32000
TUNE_SECONDS = 7
SCALE = (0, 2, 4, 7, 9, 12, 14, 16, 19, 24)


def plucked_tune(rng: np.random.Generator) -> NDArray[np.float16]:
    time = np.arange(int(1.5 * TUNE_RATE), dtype=np.float32) / TUNE_RATE
    tonic, sustain = 65 * 2 ** rng.uniform(0, 2.7), 0.15 * 2 ** rng.uniform(0, 3)
    stiffness, dullness = 10 ** rng.uniform(-5, -1.5), rng.uniform(0.3, 1.6)
    pick, pick_seconds = 10 ** rng.uniform(-1.7, -0.1), rng.uniform(0.002, 0.015)

    def note(hertz: float) -> NDArray[np.float32]:
        sound = np.zeros_like(time)
        for n in range(1, 25):
            partial = hertz * n * (1 + stiffness * n**2) ** 0.5
            if partial < 0.45 * TUNE_RATE:
                fading = np.exp(time * -((1 + partial / 1500) / sustain))
                sound += rng.normal() / n**dullness * fading * np.sin(2 * np.pi * partial * time)
        sound += (
            pick
            * np.abs(sound).max()
            * rng.normal(0, 0.4, len(time))
            * np.exp(-time / pick_seconds)
        )
        sound *= 1 - time / time[-1]
        return sound

    notes = [note(tonic * 2 ** (int(step) / 12)) for step in rng.choice(SCALE, 5, replace=False)]
    tune = np.zeros((TUNE_SECONDS + 2) * TUNE_RATE, np.float32)
    now, beat, voices, strum = 0.0, rng.uniform(0.1, 0.4), rng.integers(1, 6), rng.uniform(0, 0.02)
    while now < TUNE_SECONDS:
        for place, index in enumerate(rng.permutation(len(notes))[: rng.integers(1, voices + 1)]):
            start = int((now + place * strum) * TUNE_RATE)
            tune[start : start + len(time)] += rng.lognormal(0, 0.3) * notes[index]
        now += beat * rng.integers(1, 4)
    return (tune[: TUNE_SECONDS * TUNE_RATE] / tune.std()).astype(np.float16)
