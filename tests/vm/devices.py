"""Real evdev devices, made through uinput."""

import time
from contextlib import closing
from pathlib import Path

import evdev
from evdev import ecodes
from guest import PATIENCE_SECONDS, run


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
    run(f"udevadm settle --timeout {5 * PATIENCE_SECONDS}")


def settled(device):
    """Once udev has announced it."""
    settle()
    return device
