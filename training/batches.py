"""Deals scenes out a second at a time, and keeps the network's memory of each in between."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from training.examples import ROW, describe
from training.model import Network, State
from training.scenes import Mixer

CHUNK = 99  # frames; a scene is six chunks
STREAMS = 64

Batch = dict[str, torch.Tensor]  # the fields of a row, as [time, example, ...]


@dataclass
class Stream:
    rows: NDArray[np.void]
    noise_power: float  # mean over the scene
    state: State


def to_batch(chunks: list[NDArray[np.void]]) -> Batch:
    batch = {}
    for name in ROW.names or ():
        fields = [torch.from_numpy(chunk[name]) for chunk in chunks]
        dtype = torch.bfloat16 if name in ("bands", "frame") else fields[0].dtype
        batch[name] = torch.empty(len(fields[0]), len(fields), *fields[0].shape[1:], dtype=dtype)
        for example, field in enumerate(fields):
            batch[name][:, example] = field
    return batch


class Dealer:
    def __init__(self, mixer: Mixer, network: Network) -> None:
        self.mixer, self.network = mixer, network
        self.streams = [Stream(np.zeros(0, ROW), 0, network.blank_state()) for _ in range(STREAMS)]
        self.dealt: list[Stream] = []

    def refill(self, stream: Stream) -> None:
        scene = self.mixer.scene()
        stream.rows = describe(scene.heard, scene.wanted, scene.rate, scene.events)
        noise = scene.heard - scene.wanted
        stream.noise_power = float(np.dot(noise, noise)) / len(noise)
        # Live, the network wakes with whatever it last heard, which can be hours of other things.
        if self.mixer.studio.chance(0.6):
            stream.state = self.network.blank_state()

    def deal(self, size: int) -> tuple[Batch, State]:
        self.dealt = [self.streams[i] for i in self.mixer.rng.choice(STREAMS, size, replace=False)]
        chunks = []
        for stream in self.dealt:
            if len(stream.rows) < CHUNK:
                self.refill(stream)
            chunks.append(stream.rows[:CHUNK])
            stream.rows = stream.rows[CHUNK:]
        batch = to_batch(chunks)
        batch["noise_power"] = torch.tensor([stream.noise_power for stream in self.dealt])
        parts = zip(*(stream.state for stream in self.dealt), strict=True)
        return batch, [torch.cat(part, 1) for part in parts]

    def remember(self, state: State) -> None:
        parts = [part.detach().chunk(len(self.dealt), 1) for part in state]
        for stream, own in zip(self.dealt, zip(*parts, strict=True), strict=True):
            stream.state = list(own)
