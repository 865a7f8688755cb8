"""Mixes tracks into scenes with known answers. The voice has unit power in all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from dsp_binding import Event, Samples
from scipy import fft

from training.corpus import Corpus
from training.tracks import LENGTH, RATE, SECONDS, Studio, decibels

Track = TypeVar("Track")


@dataclass
class Scene:
    heard: Samples
    wanted: Samples
    rate: int
    events: list[Event] | None


class Pool(Generic[Track]):
    """Making a track costs more than learning from it, so each is used in several scenes."""

    def __init__(self, studio: Studio, make: Callable[[], Track], size: int, uses: int) -> None:
        self.studio, self.make, self.size, self.uses = studio, make, size, uses
        self.tracks: list[Track] = []

    def draw(self) -> Track:
        if len(self.tracks) < self.size:
            self.tracks.append(self.make())
            return self.tracks[-1]
        index = self.studio.rng.integers(self.size)
        if self.studio.chance(1 / self.uses):
            self.tracks[index] = self.make()
        return self.tracks[index]


class Mixer:
    def __init__(self, corpus: Corpus, rng: np.random.Generator) -> None:
        self.rng = rng
        self.studio = Studio(corpus, rng)
        self.voices = Pool(self.studio, self.studio.voice, 150, 2)
        self.pieces = Pool(self.studio, self.studio.music, 40, 2)
        self.typings = Pool(self.studio, self.studio.typing, 150, 4)
        self.tones = Pool(self.studio, self.studio.room_tone, 30, 20)
        self.rumbles = Pool(self.studio, self.studio.rumble, 30, 20)

    def rolled(self, loop: Samples, gain_db: float) -> Samples:
        shifted: Samples = np.roll(loop, self.rng.integers(LENGTH))
        shifted *= decibels(gain_db)
        return shifted

    def with_a_pause(self, track: Samples) -> Samples:
        voice = self.rolled(track, 0)
        if self.studio.chance(0.35):
            start = 0 if self.studio.chance(0.5) else self.rng.integers(LENGTH // 2)
            pause = voice[start : start + int(self.rng.uniform(0.3, 2.5) * RATE)]
            fade = np.linspace(1, 0, RATE // 20) ** 2
            pause[: len(fade)] *= fade if start else 0
            pause[len(fade) : -len(fade)] = 0
            pause[-len(fade) :] *= fade[::-1]
        return voice

    def lag(self) -> float:
        late = self.studio.chance(0.25)
        return self.rng.uniform(0.01, 0.3) if late else self.rng.uniform(-0.026, 0.012)

    def events(self, strokes: list[tuple[float, bool]], rate: int) -> list[Event]:
        lags, jitter = (self.lag(), self.lag()), self.rng.uniform(0.001, 0.005)
        change = self.rng.uniform(1, SECONDS) if self.studio.chance(0.04) else np.inf
        presses_only = self.studio.chance(0.04)
        return sorted(
            (int(rate * (time - lags[int(time > change)] + self.rng.normal(0, jitter))), down)
            for time, down in strokes
            if down or not presses_only
        )

    def scene(self) -> Scene:
        chance = self.studio.chance
        noisy = chance(0.3)
        tone_db = self.rng.uniform(-38, -15) if noisy else self.rng.uniform(-62, -38)
        wanted = self.rolled(self.tones.draw(), tone_db)
        if chance(0.4):
            wanted += self.rolled(self.rumbles.draw(), self.rng.uniform(-40, -10))
        speaks, musical = chance(0.91), chance(0.06)
        if speaks:
            wanted += self.with_a_pause((self.pieces if musical else self.voices).draw())

        typing = self.typings.draw()
        types = not speaks or chance(0.35 if musical else 0.88)
        has_key_times = chance(0.78 if types else 0.45)
        heard = wanted
        if types:
            heard = wanted + decibels(-self.rng.triangular(-14, 1, 28)) * typing.samples
        if speaks and chance(0.15):
            ceiling = np.abs(wanted).max() * self.rng.uniform(1, 1.6)
            heard = np.clip(heard, -ceiling, ceiling)

        rate = RATE
        if chance(0.06):
            # A headset or a file with less bandwidth, at its own rate or resampled.
            narrow = int(self.rng.choice([8000, 16000, 16000, 24000, 32000]))
            rate = narrow if chance(0.5) else RATE
            heard, wanted = (
                fft.irfft(fft.rfft(x)[: narrow * SECONDS // 2], rate * SECONDS)
                * (rate / RATE) ** 0.5
                for x in (heard, wanted)
            )
        return Scene(
            heard, wanted, rate, self.events(typing.strokes, rate) if has_key_times else None
        )
