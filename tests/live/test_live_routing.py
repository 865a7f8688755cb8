"""Which microphone is captured, and when."""

import signal
import time
from pathlib import Path

import pytest
from desktop import FILTER, OTHER, make_default, mute
from listening import FIRST, SECOND, call, hum, stays_at, wait_to_hear
from sandbox import CLEAN_MIC, FAKE_MIC, RATE, Recorder, wait_until


def test_an_unmuted_call_goes_on_without_the_daemon_and_then_returns(box, daemon):
    with call(daemon) as recorder, hum(box):
        assert daemon.stop() == 0
        assert not box.nodes(CLEAN_MIC)
        wait_until(lambda: box.feeders(recorder.name) == {FAKE_MIC}, "the raw microphone")
        wait_to_hear(recorder, FIRST)
        daemon.start()
        wait_until(lambda: box.feeders(recorder.name) == {CLEAN_MIC}, "Clean Mic")


def test_scenario_13_as_the_default_it_keeps_the_previous_default(box, daemon, other):
    make_default(box, OTHER)
    daemon.wait_for(Microphone=OTHER, IsDefault=False)
    make_default(box, CLEAN_MIC)
    for _ in "after the start", "before the start":
        daemon.wait_for(IsDefault=True)
        with call(daemon, source=None) as recorder:
            wait_to_hear(recorder, SECOND)
            assert box.feeders(recorder.name) == {CLEAN_MIC}
            assert box.feeders(FILTER) == {OTHER}
        daemon.stop()
        daemon.start()


def test_scenario_13_make_default_does_it_once(box, daemon):
    assert not daemon["IsDefault"]
    daemon.configure("make_default = true")
    daemon.call("Reload")
    daemon.wait_for(IsDefault=True, Microphone=FAKE_MIC)
    make_default(box, FAKE_MIC)
    daemon.call("Reload")
    daemon.wait_for(IsDefault=False)
    time.sleep(0.2)
    assert not daemon["IsDefault"]


def add_filter(box, name, capture=""):
    """A virtual source fed from another, as an echo canceller is."""
    box.spawn(
        *("pw-loopback", "-m", "[ MONO ]", "-c", 1),
        f"--capture-props=node.name={name}_input node.passive=true {capture}",
        f"--playback-props=node.name={name} media.class=Audio/Source priority.session=100",
    )
    wait_until(lambda: box.ports(name, "output") and box.feeders(f"{name}_input"), name)


def test_scenario_13_it_never_captures_what_it_feeds(box, daemon):
    add_filter(box, "effects", f"target.object={CLEAN_MIC}")
    make_default(box, "effects")
    with Recorder(box, "effects") as recorder, hum(box):
        wait_to_hear(recorder, FIRST)
        assert box.feeders(FILTER) == {FAKE_MIC}


def test_scenario_14_without_a_microphone_it_is_silent_while_music_plays(box, daemon):
    box.add_device("speakers", 1, {"media.class": "Audio/Sink", "priority.session": 2500})
    with call(daemon) as recorder, hum(box, "speakers", SECOND):
        box.remove_microphone()
        daemon.wait_for(State="no-microphone", Microphone="")
        recorder.listen(RATE // 2)
        assert not recorder.samples().any()
        assert CLEAN_MIC in box.run("pactl", "list", "short", "sources")
        assert box.feeders(recorder.name) == {CLEAN_MIC}


def test_scenario_15_a_named_source_is_the_only_one_opened(box, unstarted):
    unstarted.configure('microphone = "Other Mic"')
    unstarted.start()
    with Recorder(box) as recorder:
        for _ in range(2):
            unstarted.wait_for(State="no-microphone", RequestedMicrophone="Other Mic")
            assert '"Other Mic" is missing' in unstarted["Problem"]
            wait_to_hear(recorder, 0)
            assert not box.feeders(FILTER)
            assert box.nodes(FAKE_MIC)[0]["info"]["state"] != "running"
            box.add_microphone(OTHER, priority=1)
            with hum(box, OTHER, SECOND):
                wait_to_hear(recorder, SECOND)
            box.remove_microphone(OTHER)


@pytest.mark.parametrize(
    ("named", "present", "is_same"),
    [
        ("alsa_input.usb-Mic.analog-stereo", "alsa_input.usb-Mic.analog-stereo.2", True),
        ("alsa_input.usb-Mic.analog-stereo.2", "alsa_input.usb-Mic.analog-stereo", True),
        ("alsa_input.usb-Mic.analog-stereo", "alsa_input.usb-Mic.2.analog-stereo", False),
        ("line", "line.2", False),
    ],
)
def test_scenario_15_a_renamed_source_is_still_the_named_one(
    box, unstarted, named, present, is_same
):
    box.add_microphone(present, priority=1, properties={"node.description": "Desk"})
    unstarted.configure(f'microphone = "{named}"')
    unstarted.start()
    unstarted.wait_for(SessionManager=True, Microphone=present if is_same else "")


def test_scenario_15_a_named_filter_works_while_clean_mic_is_the_default(box, daemon):
    make_default(box, CLEAN_MIC)
    add_filter(box, "echo_canceller")
    daemon.wait_for(Microphone=FAKE_MIC)
    daemon.call("SetMicrophone", "echo_canceller")
    with Recorder(box) as recorder, hum(box):
        wait_until(lambda: box.feeders(FILTER) == {"echo_canceller"}, "the filter")
        wait_to_hear(recorder, FIRST)
        assert box.feeders("echo_canceller_input") == {FAKE_MIC}


def context_switches(process):
    statuses = [path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/status")]
    return sum(int(line.split()[1]) for s in statuses for line in s.splitlines() if "ctxt" in line)


def sleeps_through(process, seconds):
    before = context_switches(process)
    time.sleep(seconds)
    return context_switches(process) == before


def test_scenario_16_idle_means_no_microphone_no_keys_and_no_wake_ups(box, keys, daemon):
    with call(daemon):
        assert len(keys.clients) == 1
    daemon.wait_for(State="idle", KeyService="unused", Detection="none")
    wait_until(lambda: not keys.clients, "the key service to be let go")
    wait_until(lambda: box.nodes(FAKE_MIC)[0]["info"]["state"] != "running", "the microphone")
    assert not box.feeders(FILTER)
    # Not even another application's use of the microphone wakes it, for a whole period of the
    # slow clock after its last tick.
    last_tick = (time.monotonic() // 5 + 1) * 5
    with Recorder(box, FAKE_MIC):
        wait_until(lambda: sleeps_through(daemon.process, 0.5) and time.monotonic() > last_tick)
        wait_until(lambda: sleeps_through(daemon.process, 5.2), "quiet")


def test_scenario_16_a_recording_holds_nothing_of_the_previous_one(box, daemon):
    for _ in range(3):
        with hum(box), call(daemon) as recorder:
            wait_to_hear(recorder, FIRST)
        daemon.wait_for(State="idle")
        with call(daemon) as recorder:
            recorder.listen(RATE // 4)
        assert not recorder.samples().any()


def test_scenario_17_the_call_follows_a_replug_or_a_new_choice(box, daemon, other):
    with call(daemon, program="parec") as recorder:
        serial = box.nodes(CLEAN_MIC)[0]["info"]["props"]["object.serial"]
        wait_to_hear(recorder, FIRST)
        box.remove_microphone()
        wait_to_hear(recorder, SECOND)
        box.add_microphone()
        hum(box)
        wait_to_hear(recorder, FIRST)
        make_default(box, OTHER)
        wait_to_hear(recorder, SECOND)
        daemon.call("SetMicrophone", FAKE_MIC)
        wait_to_hear(recorder, FIRST)
        daemon.call("SetMicrophone", "")
        wait_to_hear(recorder, SECOND)
        assert [n["info"]["props"]["object.serial"] for n in box.nodes(CLEAN_MIC)] == [serial]


def test_scenario_17_a_new_choice_is_followed_though_pipewire_does_not_announce_it(
    box, daemon, other
):
    """A client that dies while it binds the metadata holds back the announcements for good."""
    box.halt(box.servers["wireplumber"])
    box.run("timeout", "--signal=KILL", 1, "pw-metadata", check=False)
    box.run("pw-link", "--links")  # so that PipeWire has seen it go
    box.servers["wireplumber"].send_signal(signal.SIGCONT)
    for microphone in OTHER, FAKE_MIC:
        make_default(box, microphone)
        daemon.wait_for(Microphone=microphone)


@pytest.mark.parametrize("program", ["pw-record", "parec"])
def test_scenario_17_the_call_stays_when_the_only_microphone_is_replugged(box, daemon, program):
    with call(daemon, program=program) as recorder:
        box.remove_microphone()
        daemon.wait_for(State="no-microphone")
        recorder.listen(RATE // 4)
        box.add_microphone()
        with hum(box):
            wait_to_hear(recorder, FIRST)
        daemon.wait_for(State="running", IsDefault=False)
        mute(box, CLEAN_MIC)
        with hum(box):
            recorder.listen(RATE // 2)
            assert stays_at(recorder, 0)


def test_scenario_23_a_headset_is_asked_for_call_mode_only_during_a_recording(box, daemon):
    """WirePlumber switches the profile while it has a stream linked to the headset's source."""
    box.add_microphone("headset", priority=3000, properties={"bluez5.loopback": True})
    daemon.wait_for(Microphone="headset")
    assert not box.nodes("clean_mic_headset")
    with call(daemon) as recorder, hum(box, "headset"):
        wait_until(lambda: box.feeders("clean_mic_headset") == {"headset"}, "the request")
        wait_to_hear(recorder, FIRST)
    wait_until(lambda: not box.nodes("clean_mic_headset"), "the request to end")
