"""A private PipeWire with fake microphones and a fake key service, for tests, demos and benchmarks.

with Sandbox() as box, FakeKeyService(box) as keys, Daemon(box) as daemon:
    with Recorder(box) as recorder:
        daemon.wait_for(Detection="keys")
        play(box, samples, keys=keys, events=[(0.5, True), (0.6, False)])
    cleaned = recorder.samples()
"""

from .audio import Player, Probe, Recorder, measure_delay, play
from .daemon import Daemon
from .keys import FakeKeyService
from .server import BUILD, CLEAN_MIC, FAKE_MIC, RATE, Sandbox, wait_until

__all__ = [
    "BUILD",
    "CLEAN_MIC",
    "FAKE_MIC",
    "RATE",
    "Daemon",
    "FakeKeyService",
    "Player",
    "Probe",
    "Recorder",
    "Sandbox",
    "measure_delay",
    "play",
    "wait_until",
]
