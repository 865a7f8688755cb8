"""Trains the mask's network on one core. Run it again with the same arguments to resume."""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from training import loss
from training.batches import Dealer
from training.corpus import read_corpus
from training.model import Network
from training.optimiser import Optimiser
from training.scenes import Mixer

EXAMPLES_PER_STEP = 16
LEARNING_RATE = 2.6e-3
WARM_UP_STEPS = 100
DECAYING_SHARE = 0.7
LARGEST_GRADIENT = 12
STEPS_PER_CHECKPOINT = 500


def learning_rate(step: int, steps: int) -> float:
    return LEARNING_RATE * min(
        step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAYING_SHARE * steps)
    )


def learn(network: Network, dealer: Dealer) -> dict[str, float]:
    """Leaves one batch's gradient in the network, and returns the parts of its loss."""
    batch, state = dealer.deal(EXAMPLES_PER_STEP)
    with torch.autocast("cpu", torch.bfloat16):
        verdicts, presence, state = network(batch["bands"], batch["frame"], state)
    dealer.remember(state)
    parts = loss.losses(verdicts, presence, batch)
    loss.total(parts).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT, error_if_nonfinite=True)
    return {name: value.item() for name, value in parts.items()}


def train(corpus: Path, checkpoint: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    network = Network()
    optimiser = Optimiser(network.parameters())
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.moments, done = saved["moments"], saved["step"]
    dealer = Dealer(Mixer(read_corpus(corpus), np.random.default_rng([seed, done])), network)

    sums: Counter[str] = Counter()
    for step in range(done + 1, steps + 1):
        sums.update(learn(network, dealer))
        optimiser.step(step, learning_rate(step, steps))
        if step % STEPS_PER_CHECKPOINT == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save(
                {"network": network.state_dict(), "moments": optimiser.moments, "step": step},
                partial,
            )
            partial.replace(checkpoint)
            means = (f"{name} {total / (step - done):.3f}" for name, total in sums.items())
            print(time.strftime("%X"), f"step {step}", *means, sep="  ", flush=True)
            sums.clear()
            done = step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with speech/, strokes/ and rooms/")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=41000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    train(arguments.corpus, arguments.checkpoint, arguments.steps, arguments.seed)


if __name__ == "__main__":
    main()
