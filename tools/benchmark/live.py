"""The daemon and a stock pw-loopback, each between a fake microphone and pw-record."""

import contextlib
import itertools
import math
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sandbox import (
    CLEAN_MIC,
    FAKE_MIC,
    RATE,
    Daemon,
    FakeKeyService,
    Player,
    Probe,
    Recorder,
    Sandbox,
    wait_until,
)
from scipy.signal import correlate

from .offline import CLEANMIC, cpu_seconds
from .workload import Audio, Case

AUDIO = Audio(30)
SLOW_CLOCK_SECONDS = 5  # the daemon publishes its figures at multiples of this
DELAY_ATTEMPTS = 8
BONE_MIC = "bone_mic"
LOOPBACK = "loopback"


@dataclass
class Live:
    load: float  # CPU seconds a second, of the filter's whole process
    server_load: float  # and of PipeWire, which does part of the work for either filter
    mebibytes: float
    delay: float
    published_delay: float = math.nan
    cycle_shares: tuple[float, ...] = ()  # median, 99.9th percentile and worst
    cycles: int = 0
    missed_cycles: int = 0


def _cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def _resident_mebibytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def _delay(box: Sandbox, source: str) -> float:
    """A dropped cycle may spoil a reading, so two must agree. NaN if none do."""
    readings = []
    for _ in range(DELAY_ATTEMPTS):
        with Probe(box, [FAKE_MIC, source], 0.4) as probe:
            probe.start()
            probe.finish()
        samples = probe.samples()
        raw, filtered = np.diff(samples[samples.any(axis=1)], axis=0).T  # without skipped cycles
        frames = int(np.argmax(correlate(filtered, raw))) - len(raw) + 1
        if frames in readings:
            return frames / RATE
        readings.append(frames)
    return math.nan


def _measure(box: Sandbox, pid: int, source: str, spend_time: Callable[[], None]) -> Live:
    pids = (pid, box.servers["pipewire"].pid)
    began, before = time.monotonic(), [_cpu_seconds(each) for each in pids]
    spend_time()
    after, elapsed = [_cpu_seconds(each) for each in pids], time.monotonic() - began
    load, server_load = np.subtract(after, before) / elapsed
    return Live(load, server_load, _resident_mebibytes(pid), _delay(box, source))


def loopback(quantum: int, seconds: float) -> Live:
    with Sandbox(quantum) as box:
        process = box.spawn(
            *("pw-loopback", "-c", 1, "-m", "[ MONO ]", "-C", FAKE_MIC),
            f"--playback-props={{ media.class=Audio/Source node.name={LOOPBACK} }}",
        )
        wait_until(lambda: box.ports(LOOPBACK, "output"), "pw-loopback")
        with Player(box, AUDIO.heard(types=True), loop=True) as player, Recorder(box, LOOPBACK):
            player.start()
            return _measure(box, process.pid, LOOPBACK, lambda: time.sleep(seconds))


def daemon(case: Case, quantum: int, seconds: float) -> Live:
    """A new daemon, for at least so long, so that its cycle times include its first stroke."""
    with contextlib.ExitStack() as stack:
        box = stack.enter_context(Sandbox(quantum))
        keys = stack.enter_context(FakeKeyService(box)) if case.has_key_times else None
        samples, microphones = AUDIO.heard(case.types), [FAKE_MIC]
        cleaner = Daemon(box)
        bone_setting = f'bone_source = "{BONE_MIC}";' if case.fuses else ""
        cleaner.configure(f'method = "{case.method}";\n{bone_setting}\n')
        if case.fuses:
            box.add_microphone(BONE_MIC, priority=1)
            samples, microphones = np.column_stack([samples, AUDIO.bone()]), [FAKE_MIC, BONE_MIC]
        stack.enter_context(cleaner)
        player = stack.enter_context(Player(box, samples, microphones, loop=True))
        stack.enter_context(Recorder(box))
        cleaner.wait_for(Detection="keys" if keys else "sound")

        start = player.start() / 1e9
        end = math.ceil((start + seconds) / SLOW_CLOCK_SECONDS) * SLOW_CLOCK_SECONDS + 0.1
        figures = {}

        def type_until_figures_are_published() -> None:
            events = AUDIO.scene(case.types).events
            if keys:
                player.type(keys, itertools.takewhile(lambda e: start + e[0] < end, events))
            time.sleep(max(0, end - time.monotonic()))
            figures.update(cleaner.properties())

        live = _measure(box, cleaner.process.pid, CLEAN_MIC, type_until_figures_are_published)

    if case.types and not figures["Strokes"]:
        raise RuntimeError(f"{case.name}: the daemon treated no strokes")
    live.published_delay, live.cycles = figures["Delay"], figures["Cycles"]
    live.missed_cycles = figures["MissedCycles"]
    names = ("CycleMedian", "CycleP999", "CycleWorst")
    live.cycle_shares = tuple(figures[name] * RATE / quantum for name in names)
    return live


def start_and_status(runs: int) -> tuple[float, float]:
    """Median seconds until applications are told of Clean Mic, and CPU seconds of `status`."""
    starts, statuses = [], []
    with Sandbox() as box:
        events = box.spawn("stdbuf", "--output=L", "pactl", "subscribe", stdout=subprocess.PIPE)
        assert events.stdout
        time.sleep(0.5)
        for _ in range(runs):
            cleaner, began = Daemon(box), time.monotonic()
            cleaner.start(wait=False)
            next(line for line in events.stdout if b"'new' on source #" in line)
            starts.append(time.monotonic() - began)
            cleaner.wait_for(State="idle")
            statuses.append(cpu_seconds([CLEANMIC, "status"], env=box.env))
            cleaner.stop()
            wait_until(lambda: not box.nodes(CLEAN_MIC), "Clean Mic to go")
    return statistics.median(starts), statistics.median(statuses)
