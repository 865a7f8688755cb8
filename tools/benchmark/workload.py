"""The audio and the settings that are timed, and the peers' cost on the same audio."""

import functools
import subprocess
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sandbox import BUILD
from scipy.signal import butter, sosfilt
from typing_scene import Samples, Scene, make_scene

KEYS_PER_SECOND = 8  # about 100 words a minute, without a pause


@dataclass(frozen=True)
class Case:
    name: str
    method: str = "mask"
    types: bool = True
    has_key_times: bool = True
    fuses: bool = False


TYPING = Case("mask, typing")
TALKING = Case("mask, no typing", types=False)
BY_SOUND = Case("mask by sound, typing", has_key_times=False)
BY_SOUND_TALKING = Case("mask by sound, no typing", types=False, has_key_times=False)
LMAP = Case("lmap, typing", "lmap")
MAP = Case("map, typing", "map")
FUSION = Case("mask + fusion, typing", fuses=True)
FUSION_TALKING = Case("mask + fusion, no typing", types=False, fuses=True)
METHODS = (TYPING, LMAP, MAP, FUSION)


@dataclass(frozen=True)
class Audio:
    seconds: int
    rate: int = 48000
    channels: int = 1

    @property
    def format(self) -> str:
        return f"{self.rate / 1000:g} kHz {'mono' if self.channels == 1 else 'stereo'}"

    def scene(self, types: bool) -> Scene:
        return _scene(self.seconds, self.rate, types)

    def heard(self, types: bool) -> Samples:
        return np.asarray(self.scene(types).heard[:, None] * [1, 0.7][: self.channels], np.float32)

    def bone(self) -> Samples:
        """As a throat sensor hears the voice: without its treble, and with some hiss."""
        voice = self.scene(types=False).voice
        muffled = sosfilt(butter(2, 1500, fs=self.rate, output="sos"), voice)
        return np.asarray(
            muffled + np.random.default_rng(0).normal(0, 1e-4, len(voice)), np.float32
        )


@functools.cache
def _scene(seconds: int, rate: int, types: bool) -> Scene:
    return make_scene(seconds, rate, KEYS_PER_SECOND if types else 0)


def to_16_bits(samples: Samples) -> NDArray[np.int16]:
    return np.asarray(np.clip(np.round(samples * 32768), -32768, 32767), np.int16)


def has_peer(name: str) -> bool:
    return (BUILD / f"bin/peer-{name}").exists()


def peer_load(name: str, audio: Audio, paced: bool = False) -> float:
    """CPU seconds for each second of talking and typing."""
    times = [str(time) for time, _ in audio.scene(types=True).events]
    arguments = [str(audio.rate), str(audio.channels), "paced" if paced else "fast", *times]
    samples = to_16_bits(audio.heard(types=True)).tobytes()
    spent = subprocess.check_output([str(BUILD / f"bin/peer-{name}"), *arguments], input=samples)
    return float(spent) / audio.seconds
