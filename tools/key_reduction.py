"""How far the keys fell in a live recording of a scene whose clean voice is known."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

PIECE = 24000


def align(voice: Samples, recording: Samples) -> Samples:
    """Cut the scene out of a longer recording, piece by piece, so a dropout spoils only one."""
    size = 1 << (len(recording) + PIECE).bit_length()
    padded = np.pad(recording, (0, size - len(recording)))
    spectrum = np.fft.rfft(padded)
    energy = np.cumsum(np.square(padded, dtype=np.float64))
    level = np.sqrt(energy[PIECE:] - energy[:-PIECE] + 1e-6)
    pieces = []
    for piece in _pieces(voice):
        match = np.fft.irfft(spectrum * np.conj(np.fft.rfft(piece, size)))
        found = int(np.argmax(match[: len(level)] / level))
        pieces.append(padded[found : found + PIECE])
    return np.concatenate(pieces)


def keys_fell_db(voice: Samples, heard: Samples, aligned: Samples) -> float:
    """The median over the pieces. Harm to the voice counts as key sound."""
    before, after = (np.square(_pieces(x) - _pieces(voice)).sum(axis=1) for x in (heard, aligned))
    return float(np.median(10 * np.log10(before / after)))


def _pieces(samples: Samples) -> Samples:
    return samples[: len(samples) // PIECE * PIECE].reshape(-1, PIECE)
