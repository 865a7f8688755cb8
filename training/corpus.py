"""Reads the training material: a corpus folder, and voices and music from Debian's packages."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from dsp_binding import Samples
from numpy.typing import NDArray

STAMPS = Path("/usr/share/tuxpaint/stamps")
TUBERLING = Path("/usr/share/ktuberling/sounds")
FILLETS = Path("/usr/share/games/fillets-ng")
HEDGEWARS = Path("/usr/share/games/hedgewars/Data")

# How often each source is drawn. Studio voices are few, but teach more than home recordings.
SHARES = {
    "vctk": 0.12,
    "librispeech": 0.32,
    "commonvoice": 0.30,
    "words": 0.15,
    "acted": 0.05,
    "laughs": 0.015,
    "animals": 0.01,
}
OTHER_SHARE = 0.25  # for each source in the corpus that is not named above


@dataclass
class Voice:
    """Anything that should come through untouched, at about unit power."""

    source: str
    samples: NDArray[np.float16]
    rate: int
    weight: float


@dataclass
class Stroke:
    samples: Samples  # at 48 kHz, with the onset 30 ms in
    release: float | None  # seconds after the press, where one take holds both


Keyboard = dict[str, list[Stroke]]  # by kind: down, up, both


@dataclass
class Corpus:
    voices: list[Voice]
    music: list[Voice]
    keyboards: list[Keyboard]
    rooms: list[Samples]


def read_mono(path: Path) -> tuple[Samples, int]:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return samples[:, 0], rate


def make_voice(source: str, samples: Samples, rate: int) -> Voice:
    """The quieter its pauses, the more a voice weighs: its noise would be taught as wanted."""
    frame = rate // 50
    power = np.mean(samples[: len(samples) // frame * frame].reshape(-1, frame) ** 2, axis=1)
    quiet, loud = np.percentile(power[power > 0], [10, 95])
    cleanness = np.clip((10 * np.log10(loud / quiet) - 22) / 20, 0.1, 1) ** 2
    weight = float(cleanness * np.sqrt(len(samples) / rate))
    return Voice(source, (samples / np.sqrt(power.mean())).astype(np.float16), rate, weight)


def join_clips(source: str, paths: Iterable[Path], seconds: float) -> list[Voice]:
    """Up to `seconds` of clips, evenly loud and with silence trimmed; a voice for each rate."""
    in_order = sorted(paths)
    shuffled = [in_order[i] for i in np.random.default_rng(0).permutation(len(in_order))]
    by_rate = defaultdict(list)
    for path in shuffled:
        if seconds <= 0:
            break
        clip, rate = read_mono(path)
        sounding = np.flatnonzero(np.abs(clip) > 0.02 * np.abs(clip).max(initial=0))
        if len(sounding) and rate >= 22050:
            clip = clip[max(0, sounding[0] - rate // 20) : sounding[-1] + rate // 12]
            edge = np.minimum(np.arange(len(clip)), np.arange(len(clip))[::-1])
            by_rate[rate].append(clip * np.minimum(1, edge / (0.02 * rate)) / clip.std())
            seconds -= len(clip) / rate
    joined = {rate: np.concatenate(clips) for rate, clips in by_rate.items()}
    return [make_voice(source, x, rate) for rate, x in joined.items() if len(x) > 8 * rate]


def debian_voices() -> list[Voice]:
    for folder in (STAMPS, TUBERLING, FILLETS / "music", FILLETS / "sound", HEDGEWARS):
        if not folder.is_dir():
            raise FileNotFoundError(f"{folder} is missing: docs/model.md names the packages")
    speakers = defaultdict(list)
    for path in sorted(STAMPS.rglob("*_desc_*.ogg")):
        speakers["stamps-" + path.stem.split("_desc_")[1]].append(path)
    for path in sorted(TUBERLING.glob("*/*")):
        speakers["tuberling-" + path.parent.name].append(path)
    animals = [
        path for path in STAMPS.glob("animals/**/*.ogg") if not re.search("_desc", path.name)
    ]

    voices = [voice for paths in speakers.values() for voice in join_clips("words", paths, 150)]
    voices += join_clips("acted", FILLETS.glob("sound/*/cs/*.ogg"), 1200)
    voices += join_clips("animals", animals, 300)
    voices += join_clips("acted", HEDGEWARS.glob("Sounds/voices/*/*.ogg"), 600)
    return voices + join_clips("laughs", HEDGEWARS.glob("Sounds/voices/*/Laugh.ogg"), 100)


def debian_music() -> list[Voice]:
    paths = sorted([*FILLETS.glob("music/*.ogg"), *HEDGEWARS.glob("Music/*.ogg")])
    return [piece for path in paths for piece in join_clips("music", [path], 1)]


def read_keyboard(path: Path) -> Keyboard:
    audio, _ = read_mono(path)
    keyboard = defaultdict(list)
    with path.with_suffix(".tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            samples = audio[int(row["start"]) :][: int(row["length"])]
            release = float(row["release"]) if row["release"] else None
            keyboard[row["kind"]].append(Stroke(samples, release))
    return dict(keyboard)


def read_corpus(folder: Path) -> Corpus:
    """`folder` holds speech/SOURCE-*, strokes/*.flac with their indexes, and rooms/*.flac."""
    speech = sorted(folder.glob("speech/*"))
    keyboards = [read_keyboard(path) for path in sorted(folder.glob("strokes/*.flac"))]
    rooms = [read_mono(path)[0] for path in sorted(folder.glob("rooms/*.flac"))]
    if not (speech and keyboards and rooms):
        raise FileNotFoundError(f"{folder} must hold speech/, strokes/ and rooms/")
    voices = [make_voice(path.name.split("-")[0], *read_mono(path)) for path in speech]
    voices += debian_voices()

    totals: dict[str, float] = defaultdict(float)
    for voice in voices:
        totals[voice.source] += voice.weight
    for voice in voices:
        voice.weight *= SHARES.get(voice.source, OTHER_SHARE) / totals[voice.source]
    return Corpus(voices, debian_music(), keyboards, rooms)
