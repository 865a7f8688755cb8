"""A headless PipeWire, WirePlumber, pipewire-pulse and bus that touch no real device."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from build_tree import build_folder

BUILD = build_folder()
CLEAN_MIC = "clean_mic"
FAKE_MIC = "fake_mic"
RATE = 48000
PATIENCE_SECONDS = 30.0

_NO_HARDWARE = {
    "0.4": {
        "main.lua.d/60-headless.lua": "for _, monitor in ipairs{alsa_monitor, v4l2_monitor,"
        " libcamera_monitor} do monitor.enable = function() end end",
        "bluetooth.lua.d/90-enable-all.lua": "",
    },
    "0.5": {
        "wireplumber.conf.d/headless.conf": "wireplumber.profiles = { main = {"
        " hardware.audio = disabled, hardware.bluetooth = disabled,"
        " hardware.video-capture = disabled, support.logind = disabled } }",
    },
}
# What PipeWire 0.3 and 1.4 log when a cycle is not finished in time, at most once in this long.
_DROPOUT = re.compile(r"client too slow|xrun", re.IGNORECASE)
DROPOUT_BLIND_SECONDS = 2.0
_LOG_LINES_SHOWN = 25
_INHERITED = ("PATH", "LANG", "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS")

T = TypeVar("T")
Argument = str | Path | int
Process = subprocess.Popen[bytes]


def wait_until(
    condition: Callable[[], T | None], what: str = "a condition", patience: float = PATIENCE_SECONDS
) -> T:
    """Return the first true value of `condition`. The limit only catches hangs."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.03)
    return value


def stop(process: Process) -> int:
    """End a process, politely at first, and return its exit status."""
    # In this order: a later SIGCONT would hang the leak check at the exit of a sanitized build.
    process.send_signal(signal.SIGCONT)
    process.terminate()
    try:
        return process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        return process.wait()


class Sandbox:
    """Starts on entry, with one mono microphone. Programs reach it through `env`."""

    def __init__(self, quantum: int = 1024, rate: int = RATE) -> None:
        self.rate = rate
        self.folder = Path(tempfile.mkdtemp(prefix="cleanmic-"))
        self.bus_address = f"unix:path={self.folder}/bus"
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.folder),
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "XDG_STATE_HOME": str(self.folder / "state"),
            "DBUS_SESSION_BUS_ADDRESS": self.bus_address,
            "DBUS_SYSTEM_BUS_ADDRESS": self.bus_address,
            "PULSE_SERVER": f"unix:{self.folder}/pulse/native",
            "CLEANMIC_KEYS_SOCKET": str(self.folder / "keys"),
        }
        self.servers: dict[str, Process] = {}
        self.late_probes = 0  # skips, and key events that were sent too late
        self._quantum = quantum
        self._processes: list[Process] = []

    def __enter__(self) -> "Sandbox":
        try:
            self._configure()
            self.start_bus()
            self.start_pipewire()
            self.add_microphone()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            stop(process)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _configure(self) -> None:
        version = "0.4" if " 0.4." in self.run("wireplumber", "--version") else "0.5"
        for name, text in _NO_HARDWARE[version].items():
            self.write_config(f"wireplumber/{name}", text)
        self.write_config(
            "pipewire/pipewire.conf.d/sandbox.conf",
            f"context.properties = {{ default.clock.rate = {self.rate}"
            f" default.clock.quantum = {self._quantum} default.clock.min-quantum = {self._quantum}"
            f" default.clock.max-quantum = {self._quantum} clock.power-of-two-quantum = false"
            " log.level = 3 vm.overrides = {} }",
        )

    def write_config(self, name: str, text: str) -> Path:
        path = self.folder / "config" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def spawn(
        self,
        *command: Argument,
        urgent: bool = False,
        stdin: int = subprocess.DEVNULL,
        stdout: int | IO[bytes] | None = None,
    ) -> Process:
        """Start a program that ends with the sandbox. Its output goes to `log()`.

        An `urgent` one gets realtime priority where that is allowed, so that a busy machine does
        not make it drop audio.
        """
        with (self.folder / f"{Path(str(command[0])).name}.log").open("ab") as log:
            process = subprocess.Popen(
                list(map(str, command)), env=self.env, stdin=stdin, stdout=stdout or log, stderr=log
            )
        if urgent:
            with contextlib.suppress(PermissionError, ProcessLookupError):
                os.sched_setscheduler(process.pid, os.SCHED_FIFO, os.sched_param(5))
        self._processes.append(process)
        return process

    def log(self, program: str) -> str:
        return (self.folder / f"{program}.log").read_text(errors="replace")

    def describe(self) -> str:
        """The graph's links and defaults, and the end of each log."""
        parts = [
            self.run("timeout", 5, *command, check=False)
            for command in (("pw-link", "--links"), ("pw-metadata",))
        ]
        for path in sorted(self.folder.glob("*.log")):
            parts += [f"{path.name}:", *self.log(path.stem).splitlines()[-_LOG_LINES_SHOWN:]]
        return "\n".join(parts)

    def dropouts(self) -> int:
        """A count that rises whenever the machine has not kept up with the sound."""
        return self.late_probes + len(_DROPOUT.findall(self.log("pipewire")))

    def run(self, *command: Argument, check: bool = True) -> str:
        """Run a program to its end, and return its output."""
        return subprocess.run(
            list(map(str, command)),
            env=self.env,
            check=check,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        ).stdout

    def start_bus(self) -> None:
        (self.folder / "bus").unlink(missing_ok=True)
        self.servers["bus"] = self.spawn(
            "dbus-daemon", "--session", "--nofork", f"--address={self.bus_address}"
        )
        wait_until((self.folder / "bus").exists, "the bus")

    def start_pipewire(self) -> None:
        """Start all three audio servers, with no microphone."""
        self.servers["pipewire"] = self.spawn("pipewire")
        wait_until(lambda: self.run("pw-cli", "info", 0, check=False), "PipeWire")
        self.servers["pipewire-pulse"] = self.spawn("pipewire-pulse", urgent=True)
        self.start_wireplumber()
        wait_until(lambda: self.run("pactl", "info", check=False), "pipewire-pulse")

    def start_wireplumber(self) -> None:
        self.servers["wireplumber"] = self.spawn("wireplumber")
        wait_until(lambda: "Found" in self.run("pw-metadata", "-n", "default"), "WirePlumber")

    def kill(self, *servers: str) -> None:
        """Crash "bus", "pipewire", "pipewire-pulse" or "wireplumber"."""
        for name in servers:
            self.servers[name].kill()
            self.servers.pop(name).wait()

    def kill_pipewire(self) -> None:
        self.kill("pipewire", "pipewire-pulse", "wireplumber")

    @staticmethod
    def halt(process: Process) -> None:
        """Returns once every thread has stopped. SIGCONT ends it."""
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def freeze(self, process: Process, seconds: float) -> None:
        self.halt(process)
        time.sleep(seconds)
        process.send_signal(signal.SIGCONT)

    def set_quantum(self, frames: int, forced: bool = False) -> None:
        """Forcing it pauses the graph on PipeWire 1.4, and overrules later unforced changes."""
        for key in ["force-quantum"] if forced else ["max-quantum", "min-quantum"]:
            self.run("pw-metadata", "-n", "settings", 0, f"clock.{key}", frames)

    def add_device(self, name: str, channels: int, properties: dict[str, object]) -> None:
        properties = {
            "factory.name": "support.null-audio-sink",
            "node.name": name,
            "audio.position": "MONO" if channels == 1 else "FL,FR",
            "object.linger": True,
            "monitor.channel-volumes": True,
            "priority.driver": 2000,
        } | properties
        self.run("pw-cli", "create-node", "adapter", json.dumps(properties))
        wait_until(lambda: len(self.ports(name, "output")) == channels, f"the ports of {name}")

    def add_microphone(
        self,
        name: str = FAKE_MIC,
        priority: int = 2000,
        channels: int = 1,
        properties: dict[str, object] | None = None,
    ) -> None:
        """Plug in a source of one or two channels, which gives out what a Player feeds it."""
        own = {
            "media.class": "Audio/Source/Virtual",
            "node.description": name.replace("_", " ").title(),
            "priority.session": priority,
        }
        self.add_device(name, channels, own | (properties or {}))

    def remove_microphone(self, name: str = FAKE_MIC) -> None:
        self.run("pw-cli", "destroy", self.nodes(name)[0]["id"])

    def objects(self, kind: str) -> list[dict[str, Any]]:
        """What pw-dump says of each "Node", "Port" or "Link"."""
        text = self.run("pw-dump", "--no-colors").strip()
        found: dict[int, dict[str, Any]] = {}
        while text:  # a change during the dump adds a further array
            batch, end = json.JSONDecoder().raw_decode(text)
            found |= {item["id"]: item for item in batch}
            text = text[end:].lstrip()
        return [item for item in found.values() if item.get("type", "").endswith(f":{kind}")]

    def nodes(self, name: str) -> list[dict[str, Any]]:
        return [n for n in self.objects("Node") if n["info"]["props"].get("node.name") == name]

    def ports(self, node: str, direction: str) -> list[str]:
        listed = self.run("pw-link", f"--{direction}").splitlines()
        return sorted(port for port in listed if port.startswith(f"{node}:"))

    def feeders(self, node: str) -> set[str]:
        """The names of the nodes that are linked into `node`."""
        found, port = set(), ""
        for line in self.run("pw-link", "--links").splitlines():
            if not line.startswith(" "):
                port = line
            elif "|<-" in line and port.startswith(f"{node}:"):
                found.add(line.split("|<-")[1].strip().rpartition(":")[0])
        return found

    def link(self, outputs: Sequence[str], inputs: Sequence[str]) -> None:
        for output, into in zip(outputs, inputs, strict=True):
            self.run("pw-link", output, into)
