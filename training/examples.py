"""The network's input and target for each frame of a scene, worked out by the C code."""

import ctypes
import functools
from collections.abc import Sequence

import numpy as np
from build_tree import build_folder
from dsp_binding import CEvent, Event, Samples, event_array
from numpy.typing import NDArray

HOPS_PER_SECOND = 100
LOOKAHEAD = 2
BANDS = 96
FINE_BANDS = 64
TREBLE_BANDS = 10
SPEECH_BINS = 161
BAND_FEATURES = 16
FRAME_FEATURES = 48
CANDIDATES = 6

ROW = np.dtype(
    [
        ("bands", np.float32, (BANDS, BAND_FEATURES)),
        ("frame", np.float32, (FRAME_FEATURES,)),
        ("views", np.float32, (CANDIDATES, 2, FINE_BANDS)),
        ("heard", np.complex64, (SPEECH_BINS,)),
        ("wanted", np.complex64, (SPEECH_BINS,)),
        ("treble_heard", np.float32, (TREBLE_BANDS,)),
        ("treble_wanted", np.float32, (TREBLE_BANDS,)),
    ]
)


class CScene(ctypes.Structure):
    _fields_ = (
        ("rate", ctypes.c_uint),
        ("heard", ctypes.c_void_p),
        ("wanted", ctypes.c_void_p),
        ("events", ctypes.POINTER(CEvent)),
        ("event_count", ctypes.c_size_t),
        ("has_key_times", ctypes.c_bool),
    )


@functools.cache
def library() -> ctypes.CDLL:
    examples = ctypes.CDLL(str(build_folder() / "lib/libcleanmic_examples.so"))
    examples.examples_describe.restype = ctypes.c_bool
    if examples.examples_row_size() != ROW.itemsize:
        raise RuntimeError("examples.c and examples.py disagree on the layout of a row")
    return examples


def band_of_each_speech_bin() -> list[int]:
    edges = [library().band_edge(ctypes.c_size_t(band)) for band in range(BANDS + 1)]
    return [int(band) for band in np.repeat(np.arange(BANDS), np.diff(edges))[:SPEECH_BINS]]


def describe(
    heard: Samples, wanted: Samples, rate: int, events: Sequence[Event] | None
) -> NDArray[np.void]:
    heard, wanted = (np.ascontiguousarray(x, np.float32) for x in (heard, wanted))
    c_events = event_array(events or ())
    scene = CScene(
        rate, heard.ctypes.data, wanted.ctypes.data, c_events, len(c_events), events is not None
    )
    rows = np.zeros(len(heard) // (rate // HOPS_PER_SECOND) - LOOKAHEAD, ROW)
    address, count = ctypes.c_void_p(rows.ctypes.data), ctypes.c_size_t(len(rows))
    if not library().examples_describe(ctypes.byref(scene), address, count):
        raise MemoryError
    return rows
