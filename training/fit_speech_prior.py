#!/usr/bin/env python3
"""Fit the Gaussian model of clean speech that the lmap and map methods use.

dsp/imputation/speech_prior.h describes the file that this writes.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Array = NDArray[np.float64]

BINS = 300
WIDE_BINS = 165
BLOCK_BINS = 5
LONGEST_LAG = 12
RATE = 48000
UNITS = 1024

LEAST_RATE = 32000  # a take at a lower rate leaves the upper bins empty
SPEECH_RMS = 10 ** (-30 / 20)
FLOOR_RMS = 10 ** (-85 / 20)  # fills the holes that codecs and noise gates leave
AUDIO_SUFFIXES = (".flac", ".ogg", ".opus", ".wav")


def log_spectra(samples: Array, rate: int) -> Array:
    """Log2 magnitudes by frame and bin, at the level that the DSP's STFT has at RATE."""
    hop = rate // 100
    window = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)) * np.sqrt(RATE / rate / hop)
    frames = np.lib.stride_tricks.sliding_window_view(samples, 2 * hop)[::hop]
    return np.log2(np.abs(np.fft.rfft(frames * window)[:, :BINS]))


def read_takes(folder: Path) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    for path in sorted(folder.rglob("*")):
        if path.suffix not in AUDIO_SUFFIXES or soundfile.info(path).samplerate < LEAST_RATE:
            continue
        channels, rate = soundfile.read(path, always_2d=True)
        samples = channels.mean(axis=1)
        if len(samples) >= rate and samples.any():
            samples *= SPEECH_RMS / np.sqrt(np.mean(samples**2))
            yield log_spectra(samples + rng.normal(0, FLOOR_RMS, len(samples)), rate)


def fit(takes: Iterable[Array]) -> tuple[Array, Array]:
    """The mean, and the covariance at each lag, averaged over both directions of time."""
    centred = [take.astype(np.float32) for take in takes]
    if not centred:
        raise ValueError(f"no recording of a second or more at {LEAST_RATE} Hz or more")
    frames = sum(len(take) for take in centred)
    mean = np.sum([take.sum(axis=0, dtype=np.float64) for take in centred], axis=0) / frames
    covariance = np.zeros((LONGEST_LAG + 1, BINS, BINS))
    for take in centred:
        take -= mean
        for lag in range(LONGEST_LAG + 1):
            covariance[lag] += take[lag:].T @ take[: len(take) - lag]
    # One divisor for all lags keeps the joint covariance of any frames positive definite.
    return mean, (covariance + covariance.transpose(0, 2, 1)) / (2 * frames)


def pack(mean: Array, covariance: Array) -> bytes:
    rows, columns = np.tril_indices(BINS)
    kept = (rows < WIDE_BINS) | (rows // BLOCK_BINS == columns // BLOCK_BINS)
    values = np.concatenate([mean, covariance[:, rows[kept], columns[kept]].ravel()]) * UNITS
    if np.abs(values).max() > np.iinfo(np.int16).max:
        raise ValueError("the recordings vary too much to be clean speech")
    return np.round(values).astype("<i2").tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of clean speech")
    parser.add_argument("output", type=Path, help="such as dsp/imputation/speech_prior.bin")
    arguments = parser.parse_args()
    try:
        arguments.output.write_bytes(pack(*fit(read_takes(arguments.speech))))
    except ValueError as error:
        parser.error(f"{arguments.speech}: {error}")


if __name__ == "__main__":
    main()
