"""Decides what is timed, and lays it out as Markdown tables."""

import functools
import os
import platform
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import live, offline, workload
from .workload import Audio, Case

Row = Sequence[str]

FORMATS = [(rate, channels) for rate in (48000, 44100, 16000) for channels in (1, 2)]
TARGET_QUANTUM = 256


@dataclass(frozen=True)
class Plan:
    runs: int  # of each short timing, of which the least counts
    minute: int  # the seconds that stand for one
    live_seconds: float
    target_live_seconds: float
    target_rounds: int
    is_wide: bool  # every format and quantum, and an hour
    times_every_hour: bool = False


QUICK = Plan(
    runs=2, minute=10, live_seconds=2, target_live_seconds=3, target_rounds=1, is_wide=False
)
FULL = Plan(
    runs=3, minute=60, live_seconds=4, target_live_seconds=20, target_rounds=11, is_wide=True
)


def table(header: Row, rows: Iterable[Row]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    pipewire = subprocess.check_output(["pipewire", "--version"], text=True).split()[-1]
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    cores = len(os.sched_getaffinity(0))
    return f"{(model or [platform.machine()])[0]}, {cores} core(s), {system}, PipeWire {pipewire}"


def _target(name: str, value: float, unit: str, must: float, aim: float | None = None) -> Row:
    verdict = "aim met" if aim and value <= aim else "met" if value <= must else "**missed**"
    shown = f"{value:.2f}" if unit == "x" else f"{value:.1f}"
    return name, shown + unit, f"{must:g}{unit}", f"{aim:g}{unit}" if aim else "", verdict


class Report:
    """Each figure is measured when it is first needed, and once."""

    def __init__(self, plan: Plan, peers: dict[str, str]) -> None:
        self.plan = plan
        self.peers = peers
        self.minute = Audio(plan.minute)
        self.peer_load = functools.cache(self._peer_load)
        self.file_seconds = functools.cache(
            lambda case, audio, peer: offline.file_seconds(case, audio, plan.runs, peer)
        )
        self.dsp_ratio = functools.cache(self._dsp_ratio)
        self.live = functools.cache(self._live)
        self.start_and_status = functools.cache(lambda: live.start_and_status(3 * plan.runs))
        self.paced_speex = functools.cache(self._paced_speex)

    def _peer_load(self, name: str, audio: Audio) -> float:
        return min(workload.peer_load(name, audio) for _ in range(self.plan.runs))

    def _second_and_minute(self, case: Case, audio: Audio, peer: str | None = None) -> list[float]:
        """The CPU seconds that a file of each length takes."""
        return [self.file_seconds(case, each, peer) for each in (replace(audio, seconds=1), audio)]

    def _dsp_ratio(self, case: Case, audio: Audio) -> float:
        load = min(offline.dsp_load(case, audio) for _ in range(self.plan.runs))
        return load / self.peer_load("speexdsp", audio)

    def _live(self, case: Case | None, quantum: int) -> live.Live:
        """With no case, pw-loopback."""
        print(f"live: {case.name if case else 'pw-loopback'} at {quantum}", file=sys.stderr)
        is_target = quantum == TARGET_QUANTUM and case in (None, workload.TYPING)
        seconds = self.plan.target_live_seconds if is_target else self.plan.live_seconds
        return live.daemon(case, quantum, seconds) if case else live.loopback(quantum, seconds)

    def _paced_speex(self) -> float:
        return workload.peer_load("speexdsp", Audio(int(2 * self.plan.live_seconds)), paced=True)

    def live_ratio(self, case: Case, quantum: int) -> float:
        return (self.live(case, quantum).load - self.live(None, quantum).load) / self.paced_speex()

    def _live_round(self) -> tuple[float, float]:
        """The CPU above pw-loopback, without and with PipeWire's own process."""
        print("live: a round for the CPU target", file=sys.stderr)
        stock = live.loopback(TARGET_QUANTUM, self.plan.live_seconds)
        ours = live.daemon(workload.TYPING, TARGET_QUANTUM, self.plan.live_seconds)
        extra, speex = ours.load - stock.load, self._paced_speex()
        return extra / speex, (extra + ours.server_load - stock.server_load) / speex

    def file_targets(self) -> Iterator[Row]:
        def ratio(case: Case) -> float:
            second, minute = self._second_and_minute(case, self.minute)
            load = (minute - second) / (self.minute.seconds - 1)
            return load / self.peer_load("speexdsp", self.minute)

        yield _target("CPU, typing nonstop", ratio(workload.TYPING), "x", 1.4, 0.6)
        yield _target("CPU, talking without typing", ratio(workload.TALKING), "x", 0.25, 0.1)
        yield _target("CPU, typing, without key times", ratio(workload.BY_SOUND), "x", 1.4)
        yield _target("CPU of lmap, typing", ratio(workload.LMAP), "x", 0.5)
        added = ratio(workload.FUSION_TALKING) - ratio(workload.TALKING)
        yield _target("CPU that fusion adds", added, "x", 0.5)

    def live_targets(self) -> Iterator[Row]:
        ours, stock = self.live(workload.TYPING, TARGET_QUANTUM), self.live(None, TARGET_QUANTUM)
        # The cost of waking up drifts by as much as the difference that is sought.
        rounds = [self._live_round() for _ in range(self.plan.target_rounds)]
        names = "Live CPU above `pw-loopback`, typing", "The same, counting PipeWire's process too"
        for name, ratios in zip(names, zip(*rounds, strict=True), strict=True):
            spread = f"median of {len(ratios)}, from {min(ratios):.2f}x to {max(ratios):.2f}x"
            yield _target(f"{name} ({spread})", statistics.median(ratios), "x", 1.4, 0.6)
        name = f"A cycle's time at quantum {TARGET_QUANTUM}, 99.9th percentile"
        yield _target(name, 100 * ours.cycle_shares[1], "%", 20, 5)
        name = f"Added delay (published: {1000 * ours.published_delay:.1f} ms)"
        yield _target(name, 1000 * ours.delay, " ms", 40, 30)
        yield _target("Memory above `pw-loopback`", ours.mebibytes - stock.mebibytes, " MiB", 6, 3)
        yield _target(
            'Start to "Clean Mic" listed', 1000 * self.start_and_status()[0], " ms", 150, 50
        )

    def _hour(self, case: Case, audio: Audio) -> str:
        is_usual = case == workload.TALKING or (audio == self.minute and case in workload.METHODS)
        if not (self.plan.is_wide and (is_usual or self.plan.times_every_hour)):
            return ""
        load = offline.long_load(case, audio, 3600 // audio.seconds)
        return f"{load / self.peer_load('speexdsp', audio):.2f}x"

    def _file_row(self, case: Case, audio: Audio, peer_name: str | None = None) -> Row:
        peer = self.peers[peer_name] if peer_name else None
        second, whole = self._second_and_minute(case, audio, peer)
        minute = whole / audio.seconds / self.peer_load("speexdsp", audio)
        dsp, hour = (
            ("", "") if peer else (f"{self.dsp_ratio(case, audio):.2f}x", self._hour(case, audio))
        )
        return (
            audio.format,
            peer_name or case.name,
            dsp,
            f"{1000 * second:.1f} ms",
            f"{minute:.2f}x",
            hour,
        )

    def file_table(self) -> str:
        rows: list[Row] = []
        for rate, channels in FORMATS if self.plan.is_wide else FORMATS[:1]:
            audio = Audio(self.plan.minute, rate, channels)
            print(f"files: {audio.format}", file=sys.stderr)
            speex = self.peer_load("speexdsp", audio)
            rows.append(
                (audio.format, f"SpeexDSP ({100 * speex:.2f}% of a core)", "1.00x", "", "", "")
            )
            if workload.has_peer("webrtc"):
                webrtc = self.peer_load("webrtc", audio) / speex
                rows.append(
                    (audio.format, "WebRTC's transient suppressor", f"{webrtc:.2f}x", "", "", "")
                )
            cases = [workload.TALKING, *workload.METHODS]
            if audio == self.minute:
                rows += [self._file_row(workload.TYPING, audio, name) for name in self.peers]
                cases += [workload.BY_SOUND, workload.BY_SOUND_TALKING, workload.FUSION_TALKING]
            rows += [self._file_row(case, audio) for case in cases]
        lengths = ("1 s", "1 min" if self.plan.minute == 60 else f"{self.plan.minute} s", "1 h")
        return table(("Audio", "Filter", "DSP alone", *(f"`process`, {n}" for n in lengths)), rows)

    def _live_row(self, case: Case | None, quantum: int) -> Row:
        run = self.live(case, quantum)
        shares = " / ".join(f"{100 * share:.1f}%" for share in run.cycle_shares)
        return (
            *(str(quantum), case.name if case else "`pw-loopback`"),
            f"{100 * run.load:.2f}% + {100 * run.server_load:.2f}%",
            f"{self.live_ratio(case, quantum):.2f}x" if case else "",
            *(f"{run.mebibytes:.1f} MiB", f"{1000 * run.delay:.1f} ms"),
            *((shares, f"{run.missed_cycles} of {run.cycles}") if case else ("", "")),
        )

    def live_table(self) -> str:
        rows = []
        for quantum in (64, TARGET_QUANTUM, 1024) if self.plan.is_wide else [TARGET_QUANTUM]:
            cases = [None, *(workload.METHODS if self.plan.is_wide else [workload.TYPING])]
            if self.plan.is_wide and quantum == TARGET_QUANTUM:
                cases += [workload.TALKING, workload.BY_SOUND]
            rows += [self._live_row(case, quantum) for case in cases]
        header = (
            "Quantum",
            "Filter",
            "CPU, own + PipeWire's",
            "Above `pw-loopback`",
            "Memory",
            "Delay",
        )
        version = min(offline.cpu_seconds([offline.CLEANMIC, "--version"]) for _ in range(9))
        return (
            f"{table((*header, 'Cycle: median / 99.9th / worst', 'Missed'), rows)}\n\n"
            f"Paced in real time, SpeexDSP takes {100 * self.paced_speex():.2f}% of a core. "
            f"`cleanmic --version` takes {1000 * version:.1f} ms of CPU, "
            f"and `cleanmic status` {1000 * self.start_and_status()[1]:.1f} ms."
        )
