"""The network. dsp/mask/network.c is the same in C, and export.py writes its weights.

Bands are gathered into groups of four. Convolutions run across frequency; time is left to one
LSTM that all groups share, each with its own state, and one that sees the whole spectrum.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

from training.examples import BAND_FEATURES, BANDS, FRAME_FEATURES

GROUPS = 24
BAND_WIDTH = 16
GROUP_WIDTH = 48
GROUP_MEMORY = 32
SUMMARY_WIDTH = 16  # for each pair of groups
CONTEXT_WIDTH = 16  # for each group
WHOLE_MEMORY = 96
BASS_HEARD = 6  # the lowest bands hold the most error, so they have weights of their own
BASS_TOLD = 7
VERDICTS = 8

State = list[Tensor]  # hidden and cell state of the whole spectrum's LSTM, then of the groups'


class Across(nn.Conv2d):
    """Three taps across frequency, on [frame, place, channel]."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__(inputs, outputs, (1, 3), padding=(0, 1), bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x[None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(0)


class Network(nn.Module):
    """The layers are exported in the order in which they are made here."""

    def __init__(self) -> None:
        super().__init__()
        group_of_bands = BANDS // GROUPS * BAND_WIDTH
        summary = GROUPS // 2 * SUMMARY_WIDTH + FRAME_FEATURES + BASS_HEARD * BAND_WIDTH
        self.advice = [GROUPS * CONTEXT_WIDTH, BASS_TOLD * BAND_WIDTH, 16]

        self.embed = Across(BAND_FEATURES, BAND_WIDTH, bias=False)
        self.embed_bias = nn.Parameter(torch.zeros(BANDS, BAND_WIDTH))
        self.gather = nn.Linear(group_of_bands, GROUP_WIDTH, bias=False)
        self.gather_bias = nn.Parameter(torch.zeros(GROUPS, GROUP_WIDTH))
        self.mix_first = Across(GROUP_WIDTH, GROUP_WIDTH)
        self.mix_second = Across(GROUP_WIDTH, GROUP_WIDTH)
        self.summarise = nn.Linear(2 * GROUP_WIDTH, SUMMARY_WIDTH)
        self.whole = nn.LSTM(summary, WHOLE_MEMORY)
        self.advise = nn.Linear(WHOLE_MEMORY, sum(self.advice))
        self.group = nn.LSTM(GROUP_WIDTH + CONTEXT_WIDTH, GROUP_MEMORY)
        self.recall = Across(GROUP_MEMORY, GROUP_WIDTH)
        self.mix_last = Across(GROUP_WIDTH, GROUP_WIDTH)
        self.scatter = nn.Linear(GROUP_WIDTH, group_of_bands)
        self.refine = Across(BAND_WIDTH, BAND_WIDTH)
        self.decide = nn.Linear(2 * BAND_WIDTH, 2 * VERDICTS)

        # It starts out keeping most of the frame and little of its neighbours, and remembering.
        self.decide.bias.data.view(2, VERDICTS)[:] = torch.tensor([1.0, 0, 0, -3, -3, -3, -3, 0])
        for lstm in self.whole, self.group:
            lstm.bias_ih_l0.data.view(4, -1)[1] += 1

    def blank_state(self) -> State:
        shapes = 2 * [(1, 1, WHOLE_MEMORY)] + 2 * [(1, GROUPS, GROUP_MEMORY)]
        return [torch.zeros(shape, dtype=torch.bfloat16) for shape in shapes]

    def forward(self, bands: Tensor, frame: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """From [time, example, ...] features to each band's verdict and the stroke's presence."""
        time, examples = bands.shape[:2]
        frames = time * examples
        fine = relu(self.embed(bands.flatten(0, 1)) + self.embed_bias.to(bands.dtype))
        groups = relu(self.gather(fine.view(frames, GROUPS, -1)) + self.gather_bias.to(bands.dtype))
        groups = groups + relu(self.mix_first(groups))
        groups = groups + relu(self.mix_second(groups))

        summary = relu(self.summarise(groups.view(frames, GROUPS // 2, -1)))
        seen = [x.reshape(time, examples, -1) for x in (summary, frame, fine[:, :BASS_HEARD])]
        whole, whole_state = self.whole(torch.cat(seen, 2), tuple(state[:2]))
        context, bass, presence = self.advise(whole).split(self.advice, 2)

        seen = [x.reshape(time, examples * GROUPS, -1) for x in (groups, context)]
        memory, group_state = self.group(torch.cat(seen, 2), tuple(state[2:]))
        groups = groups + relu(self.recall(memory.view(frames, GROUPS, -1)))
        groups = groups + relu(self.mix_last(groups))

        fine = fine + pad(bass.reshape(frames, BASS_TOLD, -1), (0, 0, 0, BANDS - BASS_TOLD))
        fine = relu(fine + self.scatter(groups).view(frames, BANDS, -1))
        fine = fine + relu(self.refine(fine))
        verdicts = self.decide(fine.view(frames, BANDS // 2, -1)).view(time, examples, BANDS, -1)
        return verdicts, presence[..., 0], [*whole_state, *group_state]
