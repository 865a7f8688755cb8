"""A client of the key service, written from input/protocol.h."""

import os
import pwd
import select
import socket
import struct
import time
from enum import IntEnum
from typing import NamedTuple

from guest import wait_until

KEYS_SOCKET = "/run/cleanmic-keys.socket"

State = IntEnum(
    "State", "FLOWING INACTIVE LOCKED NO_KEYBOARD NO_LOGIND NO_SEAT BUSY PROTOCOL", start=0
)


class Event(NamedTuple):
    time_ns: int
    down: bool
    button: bool
    packet: bytes


class Client:
    """A program of `user` that talks to the key service."""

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
