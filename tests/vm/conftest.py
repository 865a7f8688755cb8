import syslog

import pytest

pytest.register_assert_rewrite("guest", "devices", "keys_client", "sound")

import devices  # noqa: E402
import guest  # noqa: E402
import keys_client  # noqa: E402
import sound  # noqa: E402


@pytest.fixture
def installed(request):
    """The package is installed, and alice is at the unlocked seat."""
    syslog.syslog(request.node.name)
    guest.switch_to(1, "alice")
    guest.set_locked(False)
    if not guest.is_installed():
        guest.install_package()


@pytest.fixture
def keyboard():
    with devices.settled(devices.make_keyboard()) as device:
        yield device


@pytest.fixture
def client(installed, keyboard):
    with keys_client.Client() as connected:
        connected.catch_up(keyboard)
        yield connected


@pytest.fixture
def daemon(installed):
    """alice's daemon has just started, on the loopback microphone."""
    guest.wait_until(lambda: sound.MICROPHONE in sound.sources(), "the microphone")
    guest.configure('method = "lmap";')  # an emulator barely keeps up with mask
    guest.run(
        f"pactl set-default-source {sound.MICROPHONE}"
        f" && pactl set-source-volume {sound.MICROPHONE} 100%"
        f" && pactl set-sink-volume {sound.MICROPHONE.replace('input', 'output')} 100%"
        " && systemctl --user restart cleanmic",
        "alice",
    )
    guest.wait_for_status(State="idle", Microphone=sound.MICROPHONE)
    yield
    guest.configure("")


def pytest_runtest_logreport(report):
    """Show a failure at once, because a run that hangs later never gets to its summary."""
    if report.failed:
        print(f"\n{report.longreprtext}\nSources: {sound.sources()}")
        print(guest.attempt("journalctl --lines 30 --output short-monotonic").stdout)
