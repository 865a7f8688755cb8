"""Who gets key times, and that nobody gets more."""

import os
from contextlib import ExitStack
from pathlib import Path

import devices
import guest
import pytest
from evdev import ecodes
from guest import run
from keys_client import Client, State

pytestmark = pytest.mark.usefixtures("installed")


def test_packets_and_the_log_are_the_same_whatever_is_typed(client, keyboard):
    log = guest.journal("--identifier cleanmic-keys")
    for letter in "CORRECTHORSE19":
        keyboard.tap(ecodes.ecodes[f"KEY_{letter}"])
    events = client.catch_up(keyboard)
    press, release = bytes([1, 1, 1, 0, 0, 0, 0, 0]), bytes([1, 1, 0, 0, 0, 0, 0, 0])
    assert [event.packet[:8] for event in events] == [press, release] * 14
    assert all(event.time_ns % 1000 == 0 for event in events)
    assert guest.journal("--identifier cleanmic-keys") == log


def test_the_user_can_read_neither_keyboards_nor_the_service(client):
    assert "input" not in run("id --name --groups alice").split()
    pid = guest.main_pid("cleanmic-keys")
    for path in [*Path("/dev/input").glob("event*"), f"/proc/{pid}/mem", f"/proc/{pid}/fd"]:
        assert "Permission denied" in guest.attempt(f": <{path}", "alice").stderr


def test_every_connection_is_logged(client):
    log = guest.journal(f"_PID={guest.main_pid('cleanmic-keys')}")
    assert f"Process {os.getpid()} of user 1000 connected" in log


def test_only_the_user_at_the_seat_gets_events(client, keyboard):
    guest.switch_to(2, "bob")
    with Client("bob") as bob:
        client.wait_for(State.INACTIVE)
        bob.catch_up(keyboard)
        keyboard.tap()
        assert bob.strokes(keyboard) == "v^"

        guest.switch_to(1, "alice")
        bob.wait_for(State.INACTIVE)
        assert client.strokes(keyboard) == ""

        guest.switch_to(2, "bob")
        assert bob.strokes(keyboard) == ""


def test_nobody_gets_events_from_a_console_without_a_login(client, keyboard):
    run("chvt 12")
    client.wait_for(State.INACTIVE)
    keyboard.tap()
    guest.switch_to(1, "alice")
    assert client.strokes(keyboard) == ""


def test_nobody_gets_events_while_the_screen_is_locked(client, keyboard):
    guest.set_locked(True)
    client.wait_for(State.LOCKED)
    with Client() as latecomer:
        assert latecomer.state == State.LOCKED
        keyboard.tap()
        guest.set_locked(False)
        assert client.strokes(keyboard) == ""


def test_a_password_stays_private_though_the_service_slept_through_the_lock(client, keyboard):
    with guest.frozen(guest.main_pid("cleanmic-keys")):
        guest.set_locked(True)
        keyboard.tap()
        guest.set_locked(False)
    assert client.strokes(keyboard) == ""


def test_nobody_gets_events_at_a_greeter(client, keyboard):
    run(
        "systemd-run --unit greeter --uid alice -p PAMName=login -p TTYPath=/dev/tty11"
        " -E XDG_SESSION_CLASS=greeter -E XDG_SEAT=seat0 -E XDG_VTNR=11 sleep infinity"
    )
    try:
        run("chvt 11")
        client.wait_for(State.LOCKED)
        keyboard.tap()
    finally:
        guest.switch_to(1, "alice")
        run("systemctl stop greeter")
    assert client.strokes(keyboard) == ""


def test_events_stop_while_logind_does_not_answer(client, keyboard):
    with guest.frozen(guest.main_pid("cleanmic-keys")):
        guest.set_locked(True)
        guest.set_locked(False)
        logind = ExitStack()
        logind.enter_context(guest.frozen(guest.main_pid("systemd-logind")))
    with logind:
        client.wait_for(State.NO_LOGIND)
    client.wait_for(State.FLOWING)
    client.catch_up(keyboard)


def test_a_keyboard_on_another_seat_is_not_heard(client, keyboard):
    rule = Path("/run/udev/rules.d/72-seat.rules")
    rule.parent.mkdir(exist_ok=True)
    with devices.make_keyboard("Other Seat") as other:
        client.catch_up(other)
        keyboards = client.keyboards
        rule.write_text('ATTRS{name}=="Other Seat", ENV{ID_SEAT}="seat1", TAG+="master-of-seat"\n')
        run("udevadm control --reload; udevadm trigger --settle --subsystem-match input")
        rule.unlink()
        client.wait(lambda: client.keyboards == keyboards - 1)
        other.tap()
        assert client.strokes(keyboard) == ""


@pytest.mark.parametrize("user", ["nobody", "cleanmic", "root"])
def test_an_account_without_a_seat_is_refused(user):
    with Client(user) as client:
        client.wait(lambda: client.closed)
    assert client.state == State.NO_SEAT


def test_the_account_that_root_names_is_served_except_at_a_lock(keyboard):
    named = guest.drop_in("cleanmic-keys.service", "Environment=CLEANMIC_KEYS_ACCOUNT=cleanmic")
    with named, Client("cleanmic") as client, Client("nobody") as other:
        assert other.state == State.NO_SEAT
        client.catch_up(keyboard)
        guest.set_locked(True)
        client.wait_for(State.LOCKED)
        keyboard.tap()
        run("chvt 12")
        assert client.strokes(keyboard) == ""


def test_a_client_that_stalls_is_dropped_and_the_other_loses_nothing(client, keyboard):
    with Client() as stalled:
        taps = 0
        while not stalled.has_hung_up():
            keyboard.tap()
            client.read()
            taps += 1
            assert taps < 1000
    assert client.strokes(keyboard) == "v^" * taps


@pytest.mark.parametrize(
    "packets",
    [[b"\1"], [b"\2\1"], [b"\1\1unended"], [b"\1\1" + b"x\0" * 33], [b"\1" * 9999], [b"\1\1"] * 99],
)
def test_a_client_that_sends_garbage_or_floods_is_dropped(client, keyboard, packets):
    with Client(subscribe=False) as rude:
        for packet in packets:
            rude.send(packet)
        keyboard.tap()
        rude.wait(lambda: rude.closed)
    assert rude.state == State.PROTOCOL
    assert client.strokes(keyboard) == "v^"


def test_one_user_cannot_take_every_place(keyboard):
    guest.switch_to(2, "bob")
    guest.switch_to(1, "alice")
    with ExitStack() as stack:
        states = [stack.enter_context(Client("bob")).state for _ in range(10)]
        assert states == [State.INACTIVE] * 8 + [State.BUSY] * 2
        for _ in range(300):
            Client("bob", subscribe=False).socket.close()
        with Client() as client:
            client.catch_up(keyboard)
