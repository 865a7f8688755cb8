"""Random variations of voices, typing and room tone, each a loop of fixed length and unit power."""

from dataclasses import dataclass

import numpy as np
from dsp_binding import Samples
from numpy.typing import NDArray
from scipy import fft
from scipy.signal import butter, sosfilt

from training.corpus import Corpus, Keyboard, Stroke, Voice
from training.tunes import TUNE_RATE, plucked_tune

RATE = 48000
SECONDS = 6
LENGTH = RATE * SECONDS
BINS = LENGTH // 2 + 1
STROKE_LEAD = 1440  # samples before the onset

Spectrum = NDArray[np.complex64]
OCTAVES = np.log2(np.maximum(np.arange(BINS) / SECONDS, 20) / 1000).astype(np.float32)


@dataclass
class Typing:
    samples: Samples
    strokes: list[tuple[float, bool]]  # seconds, down


def decibels(gain: float) -> float:
    return float(10 ** (gain / 20))


def unit_power(samples: Samples) -> Samples:
    scaled: Samples = samples / np.float32(np.sqrt(np.dot(samples, samples) / len(samples)) + 1e-9)
    return scaled


class Studio:
    def __init__(self, corpus: Corpus, rng: np.random.Generator) -> None:
        self.corpus, self.rng = corpus, rng
        self.rooms = [fft.rfft(room[int(np.abs(room).argmax()) :], LENGTH) for room in corpus.rooms]
        self.rooms = [room / np.sqrt(np.mean(np.abs(room) ** 2)) for room in self.rooms]
        weights = np.array([voice.weight for voice in corpus.voices])
        self.voice_odds = weights / weights.sum()
        takes = np.array([sum(map(len, keyboard.values())) for keyboard in corpus.keyboards])
        self.keyboard_odds = takes**0.5 / np.sum(takes**0.5)

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def log_uniform(self, low: float, high: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def colouring(self, spread_db: float, knots: int, tilt_db: float) -> Samples:
        """A smooth random frequency response; the tilt is per octave."""
        places = np.linspace(OCTAVES[0], OCTAVES[-1], knots)
        gains = self.rng.normal(0, spread_db, knots) + tilt_db * places
        coarse = 10 ** (np.interp(OCTAVES[::8], places, gains) / 20)
        return np.repeat(coarse.astype(np.float32), 8)[:BINS]

    def high_pass(self, hertz: float) -> Samples:
        response: Samples = 1 / (1 + np.exp2(2 * (np.float32(np.log2(hertz / 1000)) - OCTAVES)))
        return response

    def room(self, least_db: float, most_db: float) -> Spectrum:
        """The direct sound, plus a room's response at a level between the two."""
        response = self.rooms[self.rng.integers(len(self.rooms))]
        mixed: Spectrum = 1 + decibels(self.rng.uniform(least_db, most_db)) * response
        return mixed

    def stretched_length(self, rate: int, spread: float) -> int:
        speed = np.exp(np.clip(self.rng.normal(0, spread), -2 * spread, 2 * spread))
        return int(fft.next_fast_len(int(SECONDS * rate * speed), real=True))

    @staticmethod
    def spectrum_of(loop: Samples) -> Spectrum:
        """Whatever its length, the loop will last SECONDS, which changes its speed and pitch."""
        spectrum = fft.rfft(loop)[:BINS]
        return np.pad(spectrum, (0, BINS - len(spectrum)))

    def voice(self) -> Samples:
        return self.vary(
            self.corpus.voices[self.rng.choice(len(self.voice_odds), p=self.voice_odds)]
        )

    def music(self) -> Samples:
        if self.chance(0.4):
            return self.vary(Voice("music", plucked_tune(self.rng), TUNE_RATE, 1))
        return self.vary(self.corpus.music[self.rng.integers(len(self.corpus.music))])

    def vary(self, voice: Voice) -> Samples:
        length = self.stretched_length(voice.rate, 0.09)
        start = self.rng.integers(len(voice.samples))
        loop = np.resize(
            np.concatenate([voice.samples[start:][:length], voice.samples[:start][:length]]), length
        ).astype(np.float32)
        fade = np.linspace(0, 1, voice.rate // 30)
        loop[: len(fade)] *= fade
        loop[-len(fade) :] *= fade[::-1]

        spectrum = self.spectrum_of(loop)
        if voice.rate < 32000 and self.chance(0.75):
            # Treble that follows the fricatives, lest the network take all treble for keys.
            top = int(0.47 * length)
            level = self.rng.uniform(-10, 0)
            for edge in range(top, BINS - top // 2, top // 2):
                spectrum[edge : edge + top // 2] = decibels(level) * spectrum[top - top // 2 : top]
                level -= self.rng.uniform(3, 12)
        spectrum *= self.colouring(3, 9, self.rng.normal(0, 1))
        if self.chance(0.2):
            spectrum *= self.high_pass(self.log_uniform(50, 300))
        if self.chance(0.18):
            spectrum *= self.room(-12, 12)
        return unit_power(fft.irfft(spectrum))

    def room_tone(self) -> Samples:
        spectrum = self.rng.standard_normal(2 * BINS, np.float32).view(np.complex64)
        if self.chance(0.7):
            spectrum *= self.colouring(self.rng.uniform(0, 4), 12, self.rng.uniform(-7, 0))
            spectrum *= self.high_pass(self.log_uniform(20, 300))
        if self.chance(0.2):
            hum = int(self.log_uniform(50, 400) * SECONDS)
            spectrum[hum : 8 * hum : hum] *= self.rng.uniform(0, 40)
        return unit_power(fft.irfft(spectrum))

    def rumble(self) -> Samples:
        """Traffic and ventilation, which a microphone hears and a speech codec throws away."""
        spectrum = self.rng.standard_normal(2 * BINS, np.float32).view(np.complex64)
        spectrum *= (1 - self.high_pass(self.log_uniform(20, 110))) ** self.rng.uniform(0.7, 2)
        swell = np.interp(
            np.arange(LENGTH) / LENGTH, np.arange(24) / 24, self.rng.normal(size=24), period=1
        )
        return unit_power(
            fft.irfft(spectrum) * np.exp(self.rng.uniform(0, 0.6) * swell, dtype=np.float32)
        )

    def invented_keyboard(self) -> Keyboard:
        """Each stroke is a few impacts on one body, whose resonances ring and die away."""
        time = np.arange(RATE // 5, dtype=np.float32) / RATE
        ringing = self.log_uniform(0.002, 0.02)
        modes = [self.log_uniform(70, 9000) for _ in range(self.rng.integers(3, 12))]
        rattle = self.log_uniform(0.05, 3)

        def stroke(gain: float) -> Stroke:
            body = self.rng.standard_normal(len(time), np.float32) * rattle
            body *= np.exp(-time / (ringing / 3)) + 0.08 * np.exp(-time / (ringing * 1.5))
            for hertz in modes:
                decay = min(0.035, ringing * (1000 / hertz) ** 0.4 * self.rng.lognormal(0, 0.3))
                tone = np.sin(float(2 * np.pi * hertz * self.rng.lognormal(0, 0.04)) * time)
                body += self.rng.normal() * tone * np.exp(-time / decay)
            samples = np.zeros(RATE // 4 + STROKE_LEAD, np.float32)
            delays = self.rng.uniform(0, 0.035, self.rng.integers(0, 4))
            for delay, level in [(0, 1), *((late, self.rng.normal(0, 0.6)) for late in delays)]:
                samples[STROKE_LEAD + int(delay * RATE) :][: len(body)] += gain * level * body
            return Stroke(samples, None)

        release = self.log_uniform(0.1, 1)
        return {"down": [stroke(1) for _ in range(5)], "up": [stroke(release) for _ in range(3)]}

    def after_sounds(self) -> list[Samples]:
        """What a stroke sets off and the corpus cuts short: a ringing case or spring, or a desk."""
        time = np.arange(RATE // 3, dtype=np.float32) / RATE
        fade = np.minimum(1, time / 0.002) * np.minimum(1, time[::-1] / 0.05)
        if self.chance(0.5):
            modes = [(self.log_uniform(60, 6000), self.log_uniform(0.02, 0.15)) for _ in range(4)]
            tones = [
                np.sin(2 * np.pi * hertz * time) * np.exp(-time / decay) for hertz, decay in modes
            ]
            return [fade * sum(self.rng.normal() ** 2 * tone for tone in tones) for _ in range(3)]
        dull = butter(2, self.log_uniform(50, 400), fs=RATE, output="sos")
        decay = np.exp(-time / self.log_uniform(0.03, 0.6))
        thuds = sosfilt(dull, self.rng.standard_normal((8, len(time)))).astype(np.float32)
        return [fade * decay * unit_power(thud) for thud in thuds]

    def press_times(self, seconds: float) -> list[float]:
        gap = self.log_uniform(0.08, 0.2) if self.chance(0.55) else self.log_uniform(0.2, 0.6)
        times, now = [], self.rng.uniform(0.1, 0.9)
        while now < seconds - 0.15:
            times.append(now)
            now += max(0.04, gap * self.rng.lognormal(0, 0.4))
            if self.chance(0.06):
                now += self.rng.uniform(0.2, 1.3)
        return times

    def keyboard(self) -> Keyboard:
        if self.chance(0.12):
            return self.invented_keyboard()
        return self.corpus.keyboards[self.rng.choice(len(self.keyboard_odds), p=self.keyboard_odds)]

    def typing(self) -> Typing:
        keyboard, length = self.keyboard(), self.stretched_length(RATE, 0.17)
        sound = np.zeros(length + RATE, np.float32)
        strokes, unevenness = [], self.rng.uniform(1.5, 5)
        # Some are damped, and some lose their release, like keyboards that are not in the corpus.
        damping = self.log_uniform(0.015, 0.2) if self.chance(0.2) else np.inf
        envelope = np.exp(-np.maximum(np.arange(RATE // 2) - STROKE_LEAD, 0) / (RATE * damping))
        after_sounds = self.after_sounds() if self.chance(0.4) else []
        after_share, after_level = self.rng.choice([0.25, 1]), self.log_uniform(0.003, 0.08)

        def play(kind: str, time: float, gain: float) -> float | None:
            stroke = keyboard[kind][self.rng.integers(len(keyboard[kind]))]
            samples = stroke.samples[: len(envelope)]
            start = int(time * RATE) - STROKE_LEAD
            sound[start : start + len(samples)] += gain * samples * envelope[: len(samples)]
            if after_sounds and kind != "up" and self.chance(after_share):
                after = after_sounds[self.rng.integers(len(after_sounds))]
                level = float(gain * after_level * np.abs(samples).max())
                sound[start + STROKE_LEAD :][: len(after)] += level * after
            return stroke.release

        for press in self.press_times(length / RATE):
            gain = decibels(self.rng.normal(0, unevenness)) * self.rng.choice([-1, 1])
            hold = float(np.clip(self.rng.lognormal(np.log(0.095), 0.25), 0.04, 0.3))
            hold = play("both" if "both" in keyboard else "down", press, gain) or hold
            if "up" in keyboard:
                play("up", press + hold, gain * decibels(self.rng.normal(0, 2)))
            strokes += [(press, True), (press + hold, False)]

        spectrum = self.spectrum_of(sound[:length])
        spectrum *= self.colouring(
            self.rng.uniform(1, 7), self.rng.integers(6, 30), self.rng.normal(-0.3, 1.8)
        )
        spectrum *= self.high_pass(self.log_uniform(25, 200))
        if self.chance(0.25):
            spectrum *= self.room(-20, 3)
        stretch = LENGTH / length
        return Typing(unit_power(fft.irfft(spectrum)), [(t * stretch, down) for t, down in strokes])
