"""What the network is asked for, measured on the waveform that its filter would give."""

import functools

import numpy as np
import torch
from torch import Tensor

from training.batches import Batch
from training.examples import (
    BANDS,
    FINE_BANDS,
    SPEECH_BINS,
    TREBLE_BANDS,
    band_of_each_speech_bin,
)

HOP = SPEECH_BINS - 1  # the loss works at 16 kHz
FULL_BAND_BINS = 3 * HOP
ANALYSIS = 512
TINY = 1e-12

WEIGHTS = {
    "waveform": 1.2,
    "spectrum": 5.0,
    "loudness": 3.2,
    "treble": 0.1,
    "level": 0.6,
    "leak": 5.0,
    "presence": 0.3,
}


@functools.cache
def spreading() -> Tensor:
    """From the wide bands to their bins."""
    bands = torch.tensor(band_of_each_speech_bin()[FINE_BANDS:]) - FINE_BANDS
    return torch.eye(BANDS - FINE_BANDS)[:, bands]


def filtered(outputs: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The spectra up to 8 kHz, and the gains above, as dsp/mask/filter.c applies them."""
    fine, wide = outputs.split([FINE_BANDS, BANDS - FINE_BANDS], 2)
    gain, shape, neighbours, _ = fine.transpose(2, 3).contiguous().float().split([1, 2, 4, 1], 2)
    gain, wide_gain = gain.sigmoid(), wide[..., 0].float().sigmoid()
    weights = (1 - gain) * torch.cat([2 * gain * shape, neighbours.sigmoid()], 2)
    added = (weights[:, :, :, None] * batch["views"]).sum(2)
    added = torch.nn.functional.pad(added, (0, SPEECH_BINS - FINE_BANDS)).transpose(2, 3)
    gains = torch.cat([gain[:, :, 0], wide_gain @ spreading()], 2)
    spectra = gains[..., None] * torch.view_as_real(batch["heard"]) + added
    return torch.view_as_complex(spectra.contiguous()), wide_gain[..., -TREBLE_BANDS:]


def waveform(spectra: Tensor) -> Tensor:
    """[example, sample], without the two half frames at the ends."""
    window = (
        torch.sin(torch.pi * (torch.arange(2 * HOP) + 0.5) / (2 * HOP)) * HOP / FULL_BAND_BINS**0.5
    )
    first, second = (torch.fft.irfft(spectra.transpose(0, 1)) * window).split(HOP, 2)
    return (first[:, 1:] + second[:, :-1]).flatten(1)


def power_of(spectra: Tensor) -> Tensor:
    real, imaginary = torch.view_as_real(spectra).unbind(-1)
    return real * real + imaginary * imaginary


def spectrogram(samples: Tensor) -> Tensor:
    """Power, scaled so that a frame's bins add up to its mean square."""
    window = torch.hann_window(ANALYSIS) * (16 / 3) ** 0.5 / ANALYSIS
    return power_of(torch.fft.rfft(samples.unfold(1, ANALYSIS, ANALYSIS // 2) * window))


@functools.cache
def critical_bands() -> tuple[Tensor, Tensor, Tensor]:
    """The matrix from bins to power per Bark, each band's width, and its threshold of hearing."""
    hertz = np.arange(ANALYSIS // 2 + 1) * 16000 / ANALYSIS
    bark = 13 * np.arctan(0.00076 * hertz) + 3.5 * np.arctan((hertz / 7500) ** 2)
    member = np.unique((bark / 0.45).astype(int), return_inverse=True)[1]
    matrix = np.eye(member.max() + 1)[member]
    widths = np.gradient(bark) @ matrix
    kilohertz = np.maximum(hertz @ matrix / matrix.sum(0), 30) / 1000
    threshold_db = 3.64 * kilohertz**-0.8 - 6.5 * np.exp(-0.6 * (kilohertz - 3.3) ** 2)
    rumble_filter = 1 / (1 + (100 / np.maximum(hertz, 1)) ** 4)
    weighted = matrix * rumble_filter[:, None] / widths
    threshold = 10 ** (np.maximum(threshold_db - 3, -6) / 10)
    return (
        torch.tensor(weighted).float(),
        torch.tensor(widths).float(),
        torch.tensor(threshold).float(),
    )


def loudness_error(output: Tensor, wanted: Tensor) -> Tensor:
    """Differences in Zwicker's loudness, with a unit-power voice heard at about 85 dB.

    As in ITU-T P.862, small differences are masked, added sound counts more than lost sound, and
    the worst moments count most.
    """
    matrix, widths, threshold = critical_bands()
    densities = [4e8 * (power @ matrix) for power in (output, wanted)]
    loud_output, loud_wanted = (
        0.187 * (2 * threshold) ** 0.23 * ((0.5 + 0.5 * x / threshold).clamp(min=1) ** 0.23 - 1)
        for x in densities
    )
    audible = ((loud_output - loud_wanted).abs() - 0.2 * loud_output.minimum(loud_wanted)).relu()
    excess = ((densities[0] + 50) / (densities[1] + 50)).clamp(max=8) ** 1.2
    added = (audible * excess * (excess - 2).clamp(0, 1)) @ widths
    changed = (((audible * widths) ** 2).sum(2) * widths.sum() + TINY).sqrt()
    emphasis = ((densities[1].sum(2) + 1e5) / 1e7) ** -0.04

    def over_time(frames: Tensor) -> Tensor:
        bounded = 45 * torch.log1p(frames * emphasis / 45)
        syllables = ((bounded + 0.01) ** 6).unfold(1, 20, 10).mean(2)
        return (syllables ** (1 / 3)).mean(1).sqrt()

    return 0.1 * over_time(changed) + 0.031 * over_time(added)


def level_error(output: Tensor, wanted: Tensor) -> Tensor:
    """Grows with the deepest holes in the room tone, and with the loudest clicks left over it."""
    energy, wanted_energy = (
        (x**2).unflatten(1, (-1, HOP)).mean(2) + 1e-7 for x in (output, wanted)
    )
    ratio = (energy / wanted_energy) ** 0.7
    return torch.log((ratio + 1 / ratio).mean(1) - 1)


def audible_stroke(batch: Batch) -> Tensor:
    """Whether each frame has noise within 15 dB of the wanted sound, in any of four ranges."""
    noise, wanted = (
        power_of(x[..., 1:]).unflatten(2, (4, -1)).sum(3)
        for x in (batch["heard"] - batch["wanted"], batch["wanted"])
    )
    return (noise > 0.03 * wanted + 1e-5).any(2).float()


def losses(outputs: Tensor, presence: Tensor, batch: Batch) -> dict[str, Tensor]:
    spectra, treble_gains = filtered(outputs, batch)
    output, wanted = waveform(spectra), waveform(batch["wanted"])
    output_power, wanted_power = spectrogram(output), spectrogram(wanted)
    noise = batch["noise_power"]

    # Logarithms and roots keep the loudest examples from drowning the others.
    error = ((output - wanted) ** 2).mean(1)
    compressed = ((output_power + 1e-9) ** 0.2 - (wanted_power + 1e-9) ** 0.2) ** 2

    treble_wanted = batch["treble_wanted"] / FULL_BAND_BINS
    treble_output = treble_gains**2 * batch["treble_heard"] / FULL_BAND_BINS
    treble_error = ((treble_output + 1e-9) ** 0.2 - (treble_wanted + 1e-9) ** 0.2) ** 2

    return {
        "waveform": torch.log(error + 0.01 * noise + 1e-4).mean(),
        "spectrum": (10 * (compressed.mean((1, 2)) + 1e-7).sqrt()).mean(),
        "loudness": loudness_error(output_power, wanted_power).mean(),
        "treble": torch.log(treble_error.mean((0, 2)) + 3e-6).mean(),
        "level": level_error(output, wanted).mean(),
        "leak": torch.log((output**2).mean(1) / ((wanted**2).mean(1) + TINY) + TINY).relu().mean(),
        "presence": torch.nn.functional.binary_cross_entropy_with_logits(
            presence.float(), audible_stroke(batch)
        ),
    }


def total(parts: dict[str, Tensor]) -> Tensor:
    return torch.stack([WEIGHTS[name] * value for name, value in parts.items()]).sum()
