"""The cost of the DSP alone, of `cleanmic process`, and of other programs that clean files."""

import itertools
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import soundfile
from dsp_binding import Cleaner
from sandbox import BUILD
from typing_scene import key_file_text

from .workload import Audio, Case, to_16_bits

CLEANMIC = str(BUILD / "bin/cleanmic")


def cpu_seconds(
    command: Sequence[str], feed: Iterable[bytes] = (), env: dict[str, str] | None = None
) -> float:
    """Of a whole program, user and system, from its start to its end."""
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=env
    ) as child:
        assert child.stdin
        child.stdin.writelines(feed)
        child.stdin.close()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return usage.ru_utime + usage.ru_stime


def dsp_load(case: Case, audio: Audio) -> float:
    """CPU seconds for each second of audio, given to the DSP half a second at a time."""
    cleaner = Cleaner(audio.rate, audio.channels, case.method, "tracking" if case.fuses else "off")
    heard, bone = audio.heard(case.types), audio.bone() if case.fuses else None
    events = [
        (round(seconds * audio.rate), down) for seconds, down in audio.scene(case.types).events
    ]
    spent, size = 0.0, audio.rate // 2
    for start in range(0, len(heard), size):
        due = [event for event in events if start <= event[0] < start + size]
        sensed = None if bone is None else bone[start : start + size]
        began = time.thread_time()
        cleaner.process(heard[start : start + size], due if case.has_key_times else None, sensed)
        spent += time.thread_time() - began
    return spent / audio.seconds


def _write_keys(folder: Path, case: Case, audio: Audio, repeats: int = 1) -> Path:
    events = audio.scene(case.types).events
    tiled = [(n * audio.seconds + at, down) for n in range(repeats) for at, down in events]
    (folder / "keys.tsv").write_text(key_file_text(tiled))
    return folder / "keys.tsv"


def _process(case: Case, source: object, output: object, keys: Path) -> list[str]:
    command = [CLEANMIC, "process", str(source), str(output), "--quiet", "--method", case.method]
    return command + (["--keys", str(keys)] if case.has_key_times else [])


def file_seconds(case: Case, audio: Audio, runs: int, peer: str | None = None) -> float:
    """The least CPU time to clean one 16-bit WAV file into another, for us or for a peer."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, output, keys = (
            folder / "in.wav",
            folder / "out.wav",
            _write_keys(folder, case, audio),
        )
        soundfile.write(source, audio.heard(case.types), audio.rate)
        command = _process(case, source, output, keys)
        if case.fuses:
            soundfile.write(folder / "bone.wav", audio.bone(), audio.rate)
            command += ["--bone", str(folder / "bone.wav")]
        if peer:
            command = [
                word.format(input=source, output=output, keys=keys) for word in shlex.split(peer)
            ]

        times = []
        for _ in range(runs):
            output.unlink(missing_ok=True)
            times.append(cpu_seconds(command))
        return min(times)


def long_load(case: Case, audio: Audio, repeats: int) -> float:
    """CPU seconds for each second of the audio over and over, piped so as to need no disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = _process(case, "-", "-", _write_keys(folder, case, audio, repeats))
        samples = audio.heard(case.types)
        if case.fuses:
            samples = np.column_stack([samples, audio.bone()])
            command += ["--bone-channel", str(samples.shape[1])]
        soundfile.write(folder / "header.wav", samples[:0], audio.rate)
        endless_header = (folder / "header.wav").read_bytes()[:-4] + b"\xff" * 4
        feed = itertools.chain([endless_header], [to_16_bits(samples).tobytes()] * repeats)
        return cpu_seconds(command, feed) / (audio.seconds * repeats)
