"""A mute means silence, whatever else happens."""

import signal
import time

import pytest
from desktop import FILTER, OTHER, is_muted, make_default, mute
from listening import FIRST, SECOND, call, hum, stays_at, wait_to_hear
from sandbox import CLEAN_MIC, FAKE_MIC, RATE, wait_until


def fall_silent(daemon, recorder, source):
    """Mutes it, and returns the frame from which the recording must be silent."""
    mute(daemon.box, source)
    daemon.wait_for(Muted=True)
    wait_to_hear(recorder, 0)
    return recorder.frames()


@pytest.mark.parametrize("source", [FAKE_MIC, CLEAN_MIC])
def test_scenario_12_either_mute_gives_silence_even_while_typing(box, keys, daemon, source):
    with call(daemon) as recorder, hum(box):
        wait_to_hear(recorder, FIRST)
        mute(box, source)
        daemon.wait_for(Muted=True)
        assert "muted" in daemon["Problem"]
        wait_to_hear(recorder, 0)
        keys.send(time.monotonic_ns(), True)
        daemon.call("Reload")
        assert stays_at(recorder, 0)
        assert [is_muted(box, s) for s in (FAKE_MIC, CLEAN_MIC)] == [
            s == source for s in (FAKE_MIC, CLEAN_MIC)
        ]
        mute(box, source, False)
        wait_to_hear(recorder, FIRST)
        daemon.wait_for(Muted=False, Problem="")


@pytest.mark.parametrize("way_out", ["default", "request", "unmute"])
def test_scenario_12_no_live_microphone_replaces_a_muted_one(box, daemon, other, way_out):
    with call(daemon) as recorder:
        start = fall_silent(daemon, recorder, FAKE_MIC)
        box.remove_microphone(FAKE_MIC)
        daemon.wait_for(State="no-microphone", Muted=True)
        daemon.stop()
        daemon.start()
        recorder.listen(RATE // 2)
        assert not recorder.samples(start).any()
        assert not box.feeders(FILTER)

        if way_out == "default":
            box.run("pactl", "set-default-source", OTHER)
        elif way_out == "request":
            daemon.call("SetMicrophone", OTHER)
        else:
            box.halt(daemon.process)  # so that it hears of both at once
            for muted in True, False:
                mute(box, CLEAN_MIC, muted)
                wait_until(lambda wanted=muted: is_muted(box, CLEAN_MIC) == wanted)
            daemon.process.send_signal(signal.SIGCONT)
        wait_to_hear(recorder, SECOND)


def test_scenario_12_a_replugged_microphone_is_still_muted(box, daemon):
    with call(daemon):
        mute(box, FAKE_MIC)
        daemon.wait_for(Muted=True)
        box.remove_microphone()
        daemon.wait_for(State="no-microphone", Muted=True)
        box.add_microphone()
        daemon.wait_for(State="running", Muted=True)
        assert is_muted(box, FAKE_MIC)


def test_scenario_12_a_newly_plugged_microphone_does_not_end_a_mute(box, daemon):
    with call(daemon) as recorder:
        mute(box, FAKE_MIC)
        daemon.wait_for(Muted=True)
        box.add_microphone(OTHER, priority=3000)
        with hum(box, OTHER, SECOND):
            assert stays_at(recorder, 0)
        assert daemon["Microphone"] == FAKE_MIC


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "crash"])
@pytest.mark.parametrize(("source", "program"), [(CLEAN_MIC, "parec"), (OTHER, "pw-record")])
def test_scenario_12_a_muted_call_stays_silent_through_a_restart(
    box, daemon, other, ending, source, program
):
    """The first microphone is live, and is where the session manager would move the call."""
    daemon.call("SetMicrophone", OTHER)
    daemon.configure(f"microphone = {OTHER}")
    with call(daemon, program=program) as recorder:
        wait_to_hear(recorder, SECOND)
        start = fall_silent(daemon, recorder, source)
        daemon.process.send_signal(ending)
        daemon.process.wait()
        recorder.listen(RATE // 2)
        daemon.start()
        daemon.wait_for(State="running", Muted=True)
        recorder.listen(RATE // 4)
        assert not recorder.samples(start).any()
        assert len(box.nodes(CLEAN_MIC)) == 1
        mute(box, source, False)
        wait_to_hear(recorder, SECOND)


def test_a_muted_call_can_be_unmuted_after_the_daemon_has_stopped(box, daemon):
    with call(daemon) as recorder, hum(box):
        fall_silent(daemon, recorder, CLEAN_MIC)
        assert daemon.stop() == 0
        mute(box, CLEAN_MIC, False)
        wait_to_hear(recorder, FIRST)


@pytest.mark.parametrize("program", ["pw-record", "parec"])
def test_scenario_12_nothing_is_left_behind_where_the_muted_microphone_is_the_default(
    box, daemon, other, program
):
    make_default(box, OTHER)
    with call(daemon, program=program) as recorder:
        wait_to_hear(recorder, SECOND)
        start = fall_silent(daemon, recorder, OTHER)
        assert daemon.stop() == 0
        assert not box.nodes(CLEAN_MIC)
        recorder.listen(RATE // 2)
        daemon.start()
        daemon.wait_for(State="running", Muted=True)
        recorder.listen(RATE // 4)
        assert not recorder.samples(start).any()
        mute(box, OTHER, False)
        wait_to_hear(recorder, SECOND)
