"""A microphone on snd-aloop, which PipeWire opens like any sound card, and a recording program."""

import re
import subprocess
import time
from pathlib import Path

import guest
import numpy as np

RATE = 48000
MICROPHONE = "alsa_input.platform-snd_aloop.0.analog-stereo"
CAPTURE_STATUS = Path("/proc/asound/Loopback/pcm0c/sub0/status")
PLAYBACK_STATUS = Path("/proc/asound/Loopback/pcm1p/sub0/status")
BLOCK = RATE // 10
# After a stall, the key service would merge events that were sent together.
LEAST_KEY_GAP = 0.003


def sources(user="alice"):
    listed = guest.attempt("pactl list short sources", user).stdout
    return [line.split("\t")[1] for line in listed.splitlines()]


def microphone_is_open():
    return CAPTURE_STATUS.read_text() != "closed\n"


def play(samples, keyboard=None, events=()):
    """Play into the microphone, and send a real key event at each (seconds, value)."""
    padded = np.pad(samples, (RATE // 2, RATE // 2))
    np.repeat(padded * 32768, 2).astype(np.int16).tofile("/tmp/played")
    command = (
        "chrt 30 aplay -q -t raw -f dat --buffer-time 2000000 -D plughw:Loopback,1 /tmp/played"
    )
    with subprocess.Popen(command.split()) as player, guest.realtime():
        running = guest.wait_until(
            lambda: re.search(r"RUNNING.*trigger_time: (\S+)", PLAYBACK_STATUS.read_text(), re.S)
        )
        for seconds, value in events:
            time.sleep(max(LEAST_KEY_GAP, float(running[1]) + 0.5 + seconds - time.monotonic()))
            keyboard.emit(int(value), keyboard.usual_code)
    assert player.returncode == 0


class Recorder:
    """pw-record on Clean Mic, inside a `with`."""

    def __init__(self, user="alice"):
        # Until the session manager has set Clean Mic up, it would give us the raw microphone.
        guest.wait_until(
            lambda: "-> clean_mic:input" in guest.run("pw-link --links", user), "Clean Mic's ports"
        )
        self._path = Path("/tmp/recording.f32")
        command = f"exec pw-record --target clean_mic --rate {RATE} --channels 1 --format f32 -"
        with self._path.open("wb") as output:
            self._process = subprocess.Popen(
                ["chrt", "10", *guest.as_user(user, command)], stdout=output, cwd="/"
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def frames(self):
        return self._path.stat().st_size // 4

    def wait(self, seconds):
        wanted = self.frames() + seconds * RATE
        guest.wait_until(lambda: self.frames() >= wanted, "more sound")

    def since(self, start):
        return np.fromfile(self._path, np.float32, self.frames() - start, offset=4 * start)

    def take(self, *scene):
        """What is recorded while play() runs."""
        self.wait(0.5)
        start = self.frames()
        play(*scene)
        self.wait(0.5)
        return self.since(start)


def share_unchanged(played, recorded):
    """Of all tenths of a second. A stalled guest may drop a few."""
    recording = (recorded + np.float32(0)).tobytes()  # adding zero clears the sign of -0
    blocks = (played[: len(played) // BLOCK * BLOCK] + np.float32(0)).reshape(-1, BLOCK)
    return np.mean([block.tobytes() in recording for block in blocks])
