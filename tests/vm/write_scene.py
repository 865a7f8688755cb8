"""Runs on the host, because SciPy is slow to load under emulation."""

import sys

import numpy as np
from typing_scene import make_scene

scene = make_scene(7, keys_per_second=4)
voice, heard = (np.round(x * 32768) / 32768 for x in (scene.voice, scene.heard))  # as ALSA has it
np.savez(sys.argv[1], voice=voice, heard=heard, events=scene.events)
