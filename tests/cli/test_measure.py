import numpy as np
import pytest
import soundfile
from cli_runner import cleanmic, refusal
from scipy.signal import butter, sosfilt, stft
from typing_scene import make_scene


def figures(*arguments):
    return [float(line.split()[0]) for line in cleanmic("measure", *arguments).text.splitlines()]


def bursts(rate, decibels):
    """White noise that is so much louder in every other two seconds."""
    loud = np.arange(16 * rate) // (2 * rate) % 2
    return np.random.default_rng(0).normal(0, 0.1, len(loud)) * 10 ** (decibels / 20 * (loud - 1))


@pytest.mark.parametrize(("rate", "decibels"), [(8000, 30), (44100, 15), (48000, 30)])
def test_a_known_ratio_is_found(rate, decibels):
    soundfile.write("in.wav", bursts(rate, decibels), rate, "FLOAT")
    assert figures("in.wav") == pytest.approx([decibels], abs=0.7)


def test_several_files_get_their_mean_and_a_channel_can_be_chosen():
    soundfile.write("a.wav", np.stack([bursts(16000, 30), bursts(16000, 20)], 1), 16000)
    soundfile.write("b.wav", np.stack([bursts(16000, 20), bursts(16000, 30)], 1), 16000)
    assert figures("a.wav", "b.wav", "--channel", 2) == pytest.approx([20, 30, 25], abs=0.7)


def test_agrees_with_equation_12_when_speech_is_told_from_another_file():
    voice = make_scene(10, keys_per_second=0).voice * (np.arange(480000) % 96000 > 30000)
    noise = np.random.default_rng(0).normal(0, 0.03, len(voice))
    noisy = voice + sosfilt(butter(1, 500, fs=48000, output="sos"), noise)
    soundfile.write("voice.wav", voice, 48000, "FLOAT")
    soundfile.write("noisy.wav", noisy, 48000, "FLOAT")

    guide, power = (np.abs(stft(x, nperseg=960)[2]) ** 2 for x in (voice, noisy))
    edges = np.round((np.geomspace(800, 8700, 21) - 700) / 50).astype(int)
    level = guide[edges[0] : edges[-1]].sum(0)
    bands = np.add.reduceat(power, edges)[:-1]
    speech = bands[:, level > 0.03 * level.mean()].mean(1)
    silence = bands[:, level < 0.003 * level.mean()].mean(1)
    expected = np.mean(10 * np.log10(speech / silence))
    assert figures("noisy.wav", "--speech-from", "voice.wav") == pytest.approx([expected], abs=0.1)


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(48000), bursts(48000, 0)], ids=len)
def test_a_recording_without_pauses_has_no_figure(samples):
    soundfile.write("in.wav", samples, 48000)
    assert "both speech and pauses" in refusal("measure", "in.wav")
