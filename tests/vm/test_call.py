"""The whole chain: ALSA and evdev in, an ordinary user's daemon, a recording out."""

import os
import time
import wave
from pathlib import Path

import devices
import guest
import numpy as np
import pytest
import sound
from evdev import ecodes
from guest import run, status, wait_for_status
from key_reduction import align, keys_fell_db
from sound import RATE

pytestmark = pytest.mark.usefixtures("daemon")

SCENE = np.load(guest.BUILD / "vm-scene.npz")
VOICE, HEARD, EVENTS = SCENE["voice"], SCENE["heard"], SCENE["events"]
CLEARLY_LOWER_DB = 3
MOST = 0.6


@pytest.fixture
def call(daemon, keyboard):
    with sound.Recorder() as recorder:
        wait_for_status(State="running", Detection="keys")
        yield recorder


def typing_falls_by(call, keyboard):
    fell = keys_fell_db(VOICE, HEARD, align(VOICE, call.take(HEARD, keyboard, EVENTS)))
    print(f"the keys fell by {fell:.1f} dB")
    return fell


def wait_for_event_count(count):
    guest.wait_until(lambda: status()["KeyEvents"] >= count, f"{count} events")
    assert status()["KeyEvents"] == count


def test_typing_is_removed_where_its_events_say_and_only_there(call, keyboard):
    assert sound.share_unchanged(HEARD, call.take(HEARD)) > MOST
    assert typing_falls_by(call, keyboard) > CLEARLY_LOWER_DB
    wait_for_event_count(len(EVENTS))


def test_the_packaged_network_cleans_a_recording(tmp_path):
    """On a file, because an emulator barely runs it as fast as the sound comes."""
    before, after, keys = (tmp_path / name for name in ("before.wav", "after.wav", "keys.tsv"))
    with wave.open(str(before), "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((HEARD * 32768).astype(np.int16))
    keys.write_text("".join(f"{time}\t{'down' if down else 'up'}\n" for time, down in EVENTS))
    run(f"cleanmic process {before} {after} --keys {keys} --method mask")
    with wave.open(str(after)) as file:
        cleaned = np.frombuffer(file.readframes(len(HEARD)), np.int16) / 32768
    assert keys_fell_db(VOICE, HEARD, cleaned) > CLEARLY_LOWER_DB


def test_a_held_key_leaves_the_voice_between_press_and_release(call, keyboard):
    held = [(0, 1), *((seconds, 2) for seconds in np.arange(0.25, 7, 0.033)), (7, 0)]
    assert sound.share_unchanged(VOICE, call.take(VOICE, keyboard, held)) > MOST
    wait_for_event_count(2)


def test_settings_turn_off_buttons_and_devices_mid_call(call, keyboard):
    # The service opens devices in order, so the count of keyboards vouches for the mouse too.
    with devices.settled(devices.make_mouse()) as mouse, devices.make_keyboard("Pedal") as pedal:
        wait_for_status(Keyboards=3)
        mouse.tap()
        pedal.tap()
        wait_for_event_count(4)

        guest.configure('mouse_buttons = false;\nignore_devices = ["Pedal"];\n')
        guest.systemctl("reload cleanmic", "alice")
        wait_for_status(Keyboards=2, Detection="keys")
        for device in (mouse, pedal, keyboard):
            device.tap()
        wait_for_event_count(6)


def test_a_locked_screen_or_a_stopped_key_service_means_going_by_sound(call):
    guest.set_locked(True)
    wait_for_status(KeyService="paused", Detection="sound")
    guest.set_locked(False)
    wait_for_status(KeyService="connected", Detection="keys")

    guest.systemctl("stop cleanmic-keys.socket")
    try:
        wait_for_status(KeyService="unavailable", Detection="sound")
        assert "cleanmic-keys.socket" in guest.attempt("cleanmic doctor", "alice").stdout
    finally:
        guest.systemctl("start cleanmic-keys.socket")
    wait_for_status(KeyService="connected", Detection="keys")


def test_the_audio_thread_has_realtime_priority_and_doctor_is_content(call):
    wait_for_status(Realtime=True)
    pid = guest.main_pid("cleanmic", "alice")
    policies = {
        int(task.name): os.sched_getscheduler(int(task.name)) & ~os.SCHED_RESET_ON_FORK
        for task in Path(f"/proc/{pid}/task").iterdir()
    }
    assert policies.pop(pid) == os.SCHED_OTHER
    assert {os.SCHED_RR, os.SCHED_FIFO} & set(policies.values())
    run("cleanmic doctor", "alice")


def test_an_overrun_of_the_sound_card_counts_as_missed_cycles(call):
    call.wait(1)
    before = status()["MissedCycles"]
    with guest.frozen(guest.main_pid("pipewire", "alice")):
        time.sleep(3)
    # The guest's cycles last at most 2048 frames.
    guest.wait_until(lambda: status()["MissedCycles"] > before + 2 * RATE / 2048, "the count")


def test_without_a_recorder_everything_rests(keyboard):
    with sound.Recorder():
        wait_for_status(State="running", Detection="keys")
        assert sound.microphone_is_open()
        running = guest.unit_property("cleanmic", "StatusText", "alice")
    guest.wait_until(lambda: not sound.microphone_is_open(), "the microphone to close")
    guest.wait_for_state("cleanmic-keys.service", "inactive")
    assert guest.unit_property("cleanmic", "StatusText", "alice") not in ("", running)

    pid = guest.main_pid("cleanmic", "alice")

    def type_and_read_last_ping():
        keyboard.tap(ecodes.KEY_B)
        return guest.unit_property("cleanmic", "WatchdogTimestampMonotonic", "alice")

    def sleeps_until_the_next_ping():
        before, ping = guest.wakeups(pid), type_and_read_last_ping()
        guest.wait_until(lambda: type_and_read_last_ping() != ping, "the watchdog")
        return guest.wakeups(pid) - before <= 2

    # PipeWire may still be reporting the end of the call during the first wait.
    assert sleeps_until_the_next_ping() or sleeps_until_the_next_ping()
    assert guest.unit_property("cleanmic-keys.service", "ActiveState") == "inactive"


def test_keys_and_sound_still_line_up_after_a_suspend(call, keyboard):
    asleep = guest.seconds_asleep()
    call.take(VOICE[:RATE])
    start = call.frames()
    run("rtcwake --mode no --seconds 15 && systemctl suspend")
    guest.wait_until(lambda: guest.seconds_asleep() > asleep + 1, "the suspend")
    wait_for_status(State="running", Detection="keys")
    call.wait(1)
    assert not np.any(call.since(start))
    assert typing_falls_by(call, keyboard) > CLEARLY_LOWER_DB
    wait_for_event_count(len(EVENTS))
