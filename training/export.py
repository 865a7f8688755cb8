"""Writes a checkpoint's weights for the C code, and the reference that tests hold it to."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.batches import to_batch
from training.examples import describe
from training.loss import filtered
from training.model import Network

ROOT = Path(__file__).parents[1]
WEIGHTS = ROOT / "dsp/mask/weights.bin"
REFERENCE = ROOT / "tests/dsp/network_reference.bin"
REFERENCE_FRAMES = slice(27, 33)


def packed(matrix: Tensor, bias: Tensor) -> bytes:
    """An [output, input] matrix and its bias, laid out as DENSE_WEIGHTS in dsp/mask/dense.h."""
    scales = matrix.abs().amax(1).clamp(min=1e-9) / 127
    steps = (matrix / scales[:, None]).round()
    panels = steps.reshape(len(matrix) // 16, 16, -1, 4).permute(0, 2, 1, 3)
    fields = (panels, "i1"), (steps.sum(1), "<i4"), (scales, "<f4"), (bias, "<f4")
    return b"".join(values.numpy().astype(kind).tobytes() for values, kind in fields)


def layer_bytes(network: Network, name: str, layer: nn.Module) -> bytes:
    if isinstance(layer, nn.LSTM):
        matrix = torch.cat([layer.weight_ih_l0, layer.weight_hh_l0], 1)
        return packed(matrix, layer.bias_ih_l0 + layer.bias_hh_l0)
    matrix = layer.weight.movedim(1, -1).flatten(1)
    return packed(matrix, getattr(network, f"{name}_bias") if layer.bias is None else layer.bias)


def reference_bytes(network: Network) -> bytes:
    """A few frames around a click on a hummed note, through the network in full precision."""
    rate, rng = 48000, np.random.default_rng(0)
    time = np.arange(rate // 2) / rate
    hum = sum(np.sin(2 * np.pi * 140 * n * time) / n for n in range(1, 20))
    click = 20 * np.exp(-np.abs(time - 0.3) / 0.004) * (time > 0.3)
    heard = (hum + (click + 0.01) * rng.standard_normal(len(time))).astype(np.float32)
    batch = to_batch([describe(heard, heard, rate, [(int(0.3 * rate), True)])[REFERENCE_FRAMES]])

    features = batch["bands"].float(), batch["frame"].float()
    verdicts, presence, _ = network(*features, [part.float() for part in network.blank_state()])
    spectra = (torch.view_as_real(x) for x in (batch["heard"], filtered(verdicts, batch)[0]))
    fields = [*features, batch["views"], next(spectra), verdicts, presence, next(spectra)]
    return bytes(torch.cat([x.flatten(1) for x in fields], 1).numpy().astype("<f4").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    checkpoint = torch.load(parser.parse_args().checkpoint)

    network = Network().requires_grad_(False)
    network.load_state_dict(checkpoint["network"])
    WEIGHTS.write_bytes(
        b"".join(layer_bytes(network, *child) for child in network.named_children())
    )
    REFERENCE.write_bytes(reference_bytes(network))


if __name__ == "__main__":
    main()
