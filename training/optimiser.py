"""Adam in the eigenbasis of each matrix's gradient covariances (SOAP; Vyas and others, 2024).

On a network this small it costs little more than Adam, and needs far fewer steps.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
SMOOTHING = 0.99
WEIGHT_DECAY = 0.03
STEPS_PER_BASIS = 20

Moments = dict[str, Tensor]


class Optimiser:
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self.parameters = list(parameters)
        self.moments = [self.blank_moments(self.as_matrix(p)) for p in self.parameters]

    @staticmethod
    def as_matrix(tensor: Tensor) -> Tensor:
        return tensor.reshape(len(tensor), -1)

    @staticmethod
    def blank_moments(matrix: Tensor) -> Moments:
        moments = {"mean": torch.zeros(matrix.shape), "square": torch.zeros(matrix.shape)}
        for side, size in zip(("left", "right"), matrix.shape, strict=True):
            moments[side] = torch.zeros(size, size)
            moments[f"{side} basis"] = torch.eye(size)
        return moments

    @staticmethod
    def refresh_bases(moments: Moments) -> None:
        """One step of power iteration, with the second moments kept in the order of the basis."""
        for axis, side in enumerate(("left", "right")):
            basis = moments[f"{side} basis"]
            image = moments[side] @ basis
            strengths = (basis * image).sum(0)
            order = strengths.argsort(descending=True)
            moments["square"] = moments["square"].index_select(axis, order)
            regular = image + (1e-6 * strengths.max() + 1e-30) * basis
            moments[f"{side} basis"] = torch.linalg.qr(regular[:, order]).Q

    def step(self, number: int, rate: float) -> None:
        """`number` counts from 1."""
        correction = (1 - SMOOTHING**number) ** 0.5 / (1 - MOMENTUM**number)
        for parameter, moments in zip(self.parameters, self.moments, strict=True):
            if parameter.grad is None:
                continue
            gradient = self.as_matrix(parameter.grad)
            left, right = moments["left basis"], moments["right basis"]
            moments["mean"].lerp_(gradient, 1 - MOMENTUM)
            moments["square"].lerp_((left.T @ gradient @ right).square(), 1 - SMOOTHING)
            rotated = left.T @ moments["mean"] @ right / (moments["square"].sqrt() + 1e-9)
            update = (left @ rotated @ right.T).view(parameter.shape)
            parameter.data.mul_(1 - rate * WEIGHT_DECAY).sub_(update, alpha=rate * correction)
            parameter.grad = None

            if number % 2 == 0:
                moments["left"].lerp_(gradient @ gradient.T, 1 - SMOOTHING)
                moments["right"].lerp_(gradient.T @ gradient, 1 - SMOOTHING)
            if number % STEPS_PER_BASIS == 0:
                self.refresh_bases(moments)
