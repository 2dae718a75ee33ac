"""Muon (Jordan et al., 2024), which needs fewer steps than Adam. PyTorch's own wants bfloat16."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.9


class Muon:
    """For layers that a batch norm follows. Their norm is held, so the rate is a relative step."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._weights = list(weights)
        self._momenta = [torch.zeros_like(weight) for weight in self._weights]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def step(self, rate: float) -> None:
        for weight, momentum in zip(self._weights, self._momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            norm = weight.norm()
            weight.sub_(direction.view(weight.shape) * (rate * norm / (direction.norm() + 1e-12)))
            weight.mul_(norm / weight.norm())
            weight.grad = None


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Newton-Schulz steps on the smaller Gram matrix."""
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    identity = torch.eye(len(gram))
    product = identity
    for _ in range(5):
        factor = 3.4445 * identity - 4.7750 * gram + 2.0315 * gram @ gram
        gram = factor @ gram @ factor
        product = factor @ product
    return product @ matrix
