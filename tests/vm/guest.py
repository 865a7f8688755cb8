"""The guest's users, units, devices and key service, as the tests drive them."""

import json
import os
import pwd
import select
import signal
import socket
import struct
import subprocess
import time
from contextlib import closing, contextmanager
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import evdev
from evdev import ecodes

BUILD = Path(os.environ["CLEANMIC_BUILD"]).resolve()
BUS_OBJECT = "org.cleanmic.Daemon1 /org/cleanmic/Daemon1"
KEYS_SOCKET = "/run/cleanmic-keys.socket"
PATIENCE_SECONDS = 90  # only catches hangs, even under emulation


def wait_until(condition, what="a condition"):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


def as_user(user, command):
    if user == "root":
        return ["sh", "-c", command]
    account = pwd.getpwnam(user)
    environment = f"export HOME={account.pw_dir} XDG_RUNTIME_DIR=/run/user/{account.pw_uid}"
    identity = ["--reuid", user, "--regid", str(account.pw_gid), "--init-groups"]
    return ["setpriv", *identity, "sh", "-c", f"{environment}; {command}"]


def attempt(command, user="root"):
    return subprocess.run(
        as_user(user, command),
        capture_output=True,
        text=True,
        errors="replace",
        cwd="/",
        timeout=10 * PATIENCE_SECONDS,
    )


def succeeds(command, user="root"):
    return attempt(command, user).returncode == 0


def run(command, user="root"):
    result = attempt(command, user)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout.strip()


def systemctl(arguments, user="root"):
    return run(f"systemctl {'' if user == 'root' else '--user'} {arguments}", user)


def unit_property(unit, name, user="root"):
    return systemctl(f"show --value --property {name} {unit}", user)


def main_pid(unit, user="root"):
    return int(unit_property(unit, "MainPID", user))


def wait_for_state(unit, state, user="root"):
    wait_until(lambda: unit_property(unit, "ActiveState", user) == state, f"{unit} to be {state}")


def journal(selection):
    return run(f"journalctl --sync; journalctl --output cat {selection}")


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_until(lambda: "State:\tT" in Path(f"/proc/{pid}/status").read_text())
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextmanager
def realtime():
    os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(40))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def seconds_asleep():
    return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()


def wakeups(pid):
    """How often the threads of a process have gone to sleep."""
    return sum(
        int(line.split()[1])
        for status in Path(f"/proc/{pid}/task").glob("*/status")
        for line in status.read_text().splitlines()
        if line.startswith("voluntary_ctxt_switches")
    )


def is_installed():
    return attempt("dpkg-query -Wf '${db:Status-Status}' cleanmic").stdout == "installed"


def install_package():
    run(f"dpkg --install {BUILD}/cleanmic_*.deb")


def seat():
    """logind's own file, since starting loginctl is slow under emulation."""
    lines = Path("/run/systemd/seats/seat0").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line)


def switch_to(console, user):
    run(f"chvt {console}")
    uid = str(pwd.getpwnam(user).pw_uid)
    wait_until(lambda: seat().get("ACTIVE_UID") == uid, f"{user} to be at the seat")
    wait_until(lambda: succeeds("systemctl --user is-active default.target", user))


def log_in_again():
    run("systemctl stop getty@tty1 user@1000.service")
    wait_until(lambda: not succeeds("loginctl show-user alice"), "alice to be logged out")
    run("systemctl reset-failed; systemctl start getty@tty1")
    switch_to(1, "alice")


def set_locked(locked):
    """As a screen locker does."""
    session = f"_3{seat()['ACTIVE']}"  # the bus escapes a leading digit
    run(
        f"busctl call org.freedesktop.login1 /org/freedesktop/login1/session/{session}"
        f" org.freedesktop.login1.Session SetLockedHint b {locked:d}",
        "alice",
    )


@contextmanager
def drop_in(unit, setting):
    path = Path(f"/run/systemd/system/{unit}.d/test.conf")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"[Service]\n{setting}\n")
    try:
        run(f"systemctl daemon-reload; systemctl stop {unit}")
        yield
    finally:
        path.unlink()
        run(f"systemctl daemon-reload; systemctl stop {unit}")


def configure(text):
    run("mkdir -p ~/.config/cleanmic", "alice")
    Path("/home/alice/.config/cleanmic/cleanmic.conf").write_text(text)


def status(user="alice", bus="--user"):
    """The daemon's properties, or none while it is not on the bus."""
    reply = attempt(
        f"busctl {bus} --json=short call {BUS_OBJECT} org.freedesktop.DBus.Properties"
        " GetAll s org.cleanmic.Daemon1",
        user,
    ).stdout
    properties = json.loads(reply)["data"][0] if reply else {}
    return {name: variant["data"] for name, variant in properties.items()}


def wait_for_status(user="alice", bus="--user", **wanted):
    try:
        wait_until(lambda: wanted.items() <= status(user, bus).items())
    except AssertionError:
        links = attempt("pw-link --links", user).stdout
        raise AssertionError(f"wanted {wanted}, saw {status(user, bus)}\n{links}") from None


class Device(evdev.UInput):
    """A real evdev device, there until close()."""

    def __init__(self, events, name, usual_code, **identity):
        self.usual_code = usual_code
        super().__init__(events, name=name, **identity)

    def _find_device(self, *_):
        return None  # the library would wait, and open every device to find it

    def emit(self, value, *codes):
        for code in codes:
            self.write(ecodes.EV_KEY, code, value)
        self.syn()

    def tap(self, *codes):
        for value in (1, 0):
            self.emit(value, *codes or [self.usual_code])
            time.sleep(0.02)


def make_keyboard(name="Test Keyboard", **identity):
    return Device({ecodes.EV_KEY: list(range(1, 128))}, name, ecodes.KEY_A, **identity)


def make_mouse():
    events = {ecodes.EV_KEY: [ecodes.BTN_LEFT], ecodes.EV_REL: [ecodes.REL_X, ecodes.REL_Y]}
    return Device(events, "Test Mouse", ecodes.BTN_LEFT)


def listening_to(name):
    """Open a device as root, beside the key service."""
    names = Path("/sys/class/input").glob("event*/device/name")
    found = next(path for path in names if path.read_text() == f"{name}\n")
    return closing(evdev.InputDevice(f"/dev/input/{found.parents[1].name}"))


def settle():
    run("udevadm settle")


State = IntEnum(
    "State", "FLOWING INACTIVE LOCKED NO_KEYBOARD NO_LOGIND NO_SEAT BUSY PROTOCOL", start=0
)


class Event(NamedTuple):
    time_ns: int
    down: bool
    button: bool
    packet: bytes


class Client:
    """A program of `user` that talks to the key service, written from input/protocol.h."""

    def __init__(self, user="alice", buttons=True, ignored=(), subscribe=True):
        self.events, self.state, self.keyboards, self.closed = [], None, None, False
        self._caught_up_ns = 0
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        os.seteuid(pwd.getpwnam(user).pw_uid)
        try:
            self.socket.connect(KEYS_SOCKET)
        finally:
            os.seteuid(0)
        if subscribe:
            self.send(bytes([1, buttons]) + b"".join(f"{name}\0".encode() for name in ignored))
            self.wait(lambda: self.state is not None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, packet):
        try:
            self.socket.send(packet)
        except (BrokenPipeError, ConnectionResetError):
            return False
        return True

    def has_hung_up(self):
        """Without reading."""
        poll = select.poll()
        poll.register(self.socket, select.POLLHUP)
        return bool(poll.poll(0))

    def read(self):
        while not self.closed and select.select([self.socket], [], [], 0)[0]:
            try:
                packet = self.socket.recv(100)
            except ConnectionResetError:
                continue
            self.closed = not packet
            if packet:
                _, kind, first, button, keyboards, time_ns = struct.unpack("=BBBBIq", packet)
                if kind == 1:
                    self.events.append(Event(time_ns, bool(first), bool(button), packet))
                else:
                    self.state, self.keyboards = State(first), keyboards

    def wait(self, condition, what="a message"):
        wait_until(lambda: self.read() or condition(), what)

    def wait_for(self, state):
        self.wait(lambda: self.state == state, state.name)

    def catch_up(self, keyboard):
        """Type until a key arrives, and take all earlier events. So absence needs no timeout."""
        start = time.monotonic_ns()
        time.sleep(0.01)  # or the service would merge this key with the last
        self.wait(
            lambda: (
                any(event.time_ns > start and not event.down for event in self.events)
                or keyboard.tap()
            ),
            "a key",
        )
        earlier = [event for event in self.events if self._caught_up_ns < event.time_ns < start]
        self.events, self._caught_up_ns = [], time.monotonic_ns()
        return earlier

    def strokes(self, keyboard):
        """catch_up() in short: "v" and "^" for a key, "(" and ")" for a button."""
        return "".join(["^v", ")("][e.button][e.down] for e in self.catch_up(keyboard))
