"""Playing into fake microphones, with key events to match, and recording."""

import itertools
import subprocess
import time
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .keys import FakeKeyService
from .server import BUILD, CLEAN_MIC, FAKE_MIC, Sandbox, stop, wait_until

Samples = NDArray[np.float32]
Events = Iterable[tuple[float, bool]]

# A fake microphone has no capture delay, so a block is handed over before its last sample's time
# has come. Events go out this far ahead of their stamps, or they would all be late.
_EVENT_LEAD_SECONDS = 0.25
_AU_HEADER_BYTES = 24
_numbers = itertools.count()
_P = TypeVar("_P", bound="_Probe")


class _Probe:
    """One run of probe.c, which joins the graph as a realtime node."""

    def __init__(self, box: Sandbox, mode: str, channels: int, samples: Samples) -> None:
        self.box = box
        self.name = f"probe{next(_numbers)}"
        self.path = box.folder / f"{self.name}.f32"
        samples.astype(np.float32).tofile(self.path)
        self.process = box.spawn(
            *(BUILD / "bin/cleanmic-probe", mode, self.name, channels, self.path),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            urgent=True,
        )
        direction = "input" if mode == "record" else "output"
        self.ports = wait_until(
            lambda: ports if len(ports := box.ports(self.name, direction)) == channels else None,
            "the probe's ports",
        )

    def __enter__(self: _P) -> _P:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _read_number(self) -> int:
        assert self.process.stdout
        return int(self.process.stdout.readline())

    def start(self) -> int:
        """Begin, and return the time of the first sample, in ns of CLOCK_MONOTONIC."""
        assert self.process.stdin
        self.process.stdin.close()
        self.start_ns = self._read_number()
        return self.start_ns

    def finish(self) -> int:
        """Wait for the last sample, and return how often the graph skipped meanwhile."""
        self.skips = self._read_number()
        self.box.late_probes += self.skips
        self.stop()
        return self.skips

    def stop(self) -> None:
        stop(self.process)
        assert self.process.stdout
        self.process.stdout.close()


class Player(_Probe):
    """Feeds the columns of `samples` to the channels of `microphones`, in order, from start()."""

    def __init__(
        self,
        box: Sandbox,
        samples: Samples,
        microphones: Sequence[str] = (FAKE_MIC,),
        loop: bool = False,
    ) -> None:
        inputs = [port for name in microphones for port in box.ports(name, "input")]
        super().__init__(box, "loop" if loop else "play", len(inputs), samples)
        box.link(self.ports, inputs)

    def type(self, keys: FakeKeyService, events: Events) -> None:
        """Send each (seconds from the first sample, down) in step with the sound."""
        for seconds, down in events:
            stamp = self.start_ns + round(seconds * 1e9)
            time.sleep(max(0.0, (stamp - time.monotonic_ns()) / 1e9 - _EVENT_LEAD_SECONDS))
            keys.send(stamp, down)
            self.box.late_probes += (stamp - time.monotonic_ns()) / 1e9 < _EVENT_LEAD_SECONDS / 2


class Probe(_Probe):
    """Records `seconds` of several sources side by side, from the very same cycles."""

    def __init__(self, box: Sandbox, sources: Sequence[str], seconds: float) -> None:
        self._shape = (round(seconds * box.rate), len(sources))
        super().__init__(box, "record", len(sources), np.zeros(self._shape, np.float32))
        box.link([box.ports(name, "output")[0] for name in sources], self.ports)

    def samples(self) -> Samples:
        return np.fromfile(self.path, np.float32).reshape(self._shape)


def play(
    box: Sandbox,
    samples: Samples,
    microphones: Sequence[str] = (FAKE_MIC,),
    keys: FakeKeyService | None = None,
    events: Events = (),
) -> int:
    """Play to the end, and a moment longer. Return how often the graph skipped."""
    with Player(box, samples, microphones) as player:
        player.start()
        if keys:
            player.type(keys, events)
        return player.finish()


def measure_delay(box: Sandbox) -> int | None:
    """Frames from the microphone to Clean Mic while noise plays, or None after a dropout."""
    with Probe(box, [FAKE_MIC, CLEAN_MIC], 0.6) as probe:
        probe.start()
        probe.finish()
    raw, clean = probe.samples().T
    matches = np.flatnonzero((raw[1:] == clean[-1]) & (raw[:-1] == clean[-2]))
    return int(len(raw) - 2 - matches[0]) if len(matches) == 1 and not probe.skips else None


class Recorder:
    """An ordinary application, pw-record or parec, recording mono until stop()."""

    def __init__(
        self, box: Sandbox, source: str | None = CLEAN_MIC, program: str = "pw-record"
    ) -> None:
        self.box = box
        self.name = f"recorder{next(_numbers)}"
        self._path = box.folder / f"{self.name}.f32"
        if program == "parec":
            options = ["--format=float32le", "--latency-msec=50", f"--client-name={self.name}"]
            options += [f"--device={source}"] if source else []
        else:
            names = f"{{ node.name={self.name} application.name={self.name} }}"
            options = ["--format=f32", "--properties", names]
            options += ["--target", source, "-"] if source else ["-"]
        with self._path.open("wb") as output:
            self.process = box.spawn(
                *("stdbuf", "--output=0", program, f"--rate={box.rate}", "--channels=1", *options),
                stdout=output,
                urgent=True,
            )
        wait_until(lambda: self._path.stat().st_size > _AU_HEADER_BYTES, f"sound from {program}")
        # Newer versions of pw-record write an AU header even to a pipe.
        self._header = _AU_HEADER_BYTES if self._path.read_bytes().startswith(b"dns.") else 0

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        stop(self.process)

    def frames(self) -> int:
        return (self._path.stat().st_size - self._header) // 4

    def samples(self, start: int = 0) -> Samples:
        """What has been recorded so far, from frame `start`."""
        offset = self._header + 4 * start
        return np.fromfile(self._path, np.float32, self.frames() - start, offset=offset)

    def listen(self, frames: int) -> Samples:
        """Wait for the next `frames`, and return them."""
        start = self.frames()
        wait_until(lambda: self.frames() >= start + frames, "more sound")
        return self.samples(start)[:frames]
